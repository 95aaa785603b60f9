"""A serving robot's policies, with the real body, PyBullet and a run folder."""

import shutil
from contextlib import closing, contextmanager

import numpy as np
import pytest

from bdpi import BDPI
from bdpi.learner import Learner
from bdpi.storage import archive
from bdpi_agent.cli.main import main
from bdpi_agent.options import AgentOptions, RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.models import find_model
from bdpi_agent.runs.opening import open_run
from bdpi_agent.runs.policies import Policies
from bdpi_agent.service.folders import for_service
from bdpi_agent.service.improvement import Effort, Round
from bdpi_agent.service.service import Service
from helpers.agent_rig import AgentRig
from helpers.runs import changed_task, episodes, logged
from table_robot.task.file import load_task

MODEL, TASK = "wheelchair_lidar", load_task("bedroom")
TASK = TASK.model_copy(update={"docks": {"desk": TASK.docks["desk"]}, "max_seconds": 15})
LITTLE = Effort(steps=48_000, rooms=1, own_starts=32, other_starts=32)


class Robot(AgentRig):
    def __init__(self, run, learns):
        super().__init__(run)
        self.rounds = []
        self.service = Service(run, TASK.latency, learns, self.rounds.append)

    def dock(self, *meanwhile):
        super().dock(*meanwhile)
        self.service.maintain()


@contextmanager
def serving(folder, learns=True):
    model = None if folder.exists() else MODEL
    with closing(open_run(RunOptions(run_dir=str(folder), model=model), Problem.of(TASK))) as run:
        yield Robot(run, learns)


def spoilt(*roles):
    model = archive.read(find_model(MODEL))
    arrays = {k: v * (k.partition(".")[0] not in roles) for k, v in model.arrays.items()}
    return model._replace(arrays=arrays)


def promote(folder, model):
    with (policies := Policies(folder)).editing() as history:
        policies.promote(history, model, "<b>")


def record(folder):
    return [(int(row["policy"]), row["outcome"]) for row in episodes(folder)]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Ten dockings, of which a person corrects the first."""
    with serving(folder := tmp_path_factory.mktemp("served") / "run") as robot:
        robot.dock(lambda: robot.body.take_over(TASK.velocities.stop))
        for _ in range(9):
            assert not robot.rounds
            robot.dock()
    assert robot.rounds == [10]
    return folder


@pytest.fixture
def folder(served, tmp_path):
    return shutil.copytree(served, tmp_path / "my run")


def test_requests_get_the_likeliest_action_of_an_unchanged_policy(served):
    steps = logged(served)
    own = steps[steps["by"] == b"agent"]
    shipped = BDPI.load(find_model(MODEL))
    likeliest, _ = shipped.predict(own["obs"], deterministic=True, action_masks=~own["masked"])
    assert (own["action"] == likeliest).all()
    assert record(served) == [(1, "docked")] * 10
    assert [row["unaided"] for row in episodes(served)] == ["false"] + ["true"] * 9


def test_a_round_learns_from_corrections_too_and_promotes_a_better_policy(folder, monkeypatch):
    policies, remembered, remember = Policies(folder), [], Learner.remember
    archive.write(policies.path(1), spoilt("policy"))
    monkeypatch.setattr(Learner, "remember", lambda *a: (remembered.append(a[1]), remember(*a)))
    Round(folder, 10, LITTLE).run(TASK.latency)
    monkeypatch.undo()
    assert any(b"person" in each["by"] for each in remembered if "by" in each.dtype.names)
    assert (history := policies.read()).in_service == 2, history.news
    assert find_model(str(folder)) == policies.path(2)
    with serving(folder) as robot:
        robot.dock()
    assert record(folder)[-1] == (2, "docked") and not robot.rounds


def test_a_worse_candidate_never_drives(folder):
    archive.write(Policies(folder).candidate, spoilt("policy", "actor"))
    Round(folder, 10, LITTLE._replace(steps=1)).run(TASK.latency)
    history = Policies(folder).read()
    assert (history.in_service, history.learnt_at) == (1, 10)
    assert "not promoted" in history.news


def test_a_promotion_waits_for_the_next_try_and_real_failures_undo_it_across_restarts(folder):
    def promote_midway():
        promote(folder, spoilt("policy"))
        robot.service.look()

    with serving(folder) as robot:
        robot.dock(promote_midway)
        robot.dock()
    with serving(folder) as robot:
        for _ in range(3):
            robot.dock()
    assert record(folder)[10:] == [(1, "docked"), *[(2, "timeout")] * 2, *[(1, "docked")] * 2]
    assert "failed 2 of 2" in Policies(folder).read().policies[2].withdrawn


def test_no_learn_freezes_the_policy_until_a_person_restores_one(folder, capsys):
    promote(folder, spoilt("policy"))
    with serving(folder, learns=False) as robot:
        for _ in range(3):
            robot.dock()
        assert main(["policy", "restore", str(folder)]) == 0
        robot.service.look()
        robot.dock()
    assert record(folder)[10:] == [*[(2, "timeout")] * 3, (1, "docked")] and not robot.rounds
    capsys.readouterr()
    assert main(["policy", "list", str(folder)]) == main(["report", str(folder)]) == 0
    printed, page = capsys.readouterr().out, (folder / "report/index.html").read_text()
    assert "policy 1: in service\n  docked alone: 10 of 11" in printed
    assert "policy 2: withdrawn" in printed and "<td>0 of 3</td>" in page and "<b>" not in page


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "none before it"), (["--number=7"], "no policy 7"), (["--number=1"], "already")],
)
def test_a_restore_that_cannot_be_done_changes_nothing(folder, capsys, words, message):
    before = Policies(folder).read()
    assert main(["policy", "restore", str(folder), *words]) == 2
    assert message in capsys.readouterr().err and Policies(folder).read() == before


@pytest.mark.parametrize("name", ["history.json", "2.safetensors"])
def test_a_damaged_file_is_named_and_the_policy_in_service_drives_on(folder, name):
    with serving(folder) as robot:
        promote(folder, spoilt("policy"))
        (folder / "policies" / name).write_bytes(b"{")
        robot.service.look()
        assert name in robot.service.error
        robot.dock()
    assert record(folder)[-1] == (1, "docked")
    with pytest.raises(ValueError, match=name), serving(folder):
        pass


def test_what_practice_has_learnt_is_only_a_candidate(folder):
    with closing(open_run(RunOptions(run_dir=str(folder)), Problem.of(TASK))) as run:
        run.learner.update()
    with serving(folder):
        candidate, driving = map(
            archive.read, (Policies(folder).candidate, find_model(str(folder)))
        )
    shipped = archive.read(find_model(MODEL)).arrays["policy.w1"]
    assert np.array_equal(driving.arrays["policy.w1"], shipped)
    assert not np.array_equal(candidate.arrays["policy.w1"], shipped)


def test_each_robot_has_a_folder_of_its_own_and_needs_a_model_that_fits(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    real, moved, simulated = (
        for_service(AgentOptions(), task, robot)
        for task, robot in ((TASK, "real"), (load_task("bedroom"), "real"), (TASK, "simulated"))
    )
    assert real == moved and real.run_dir != simulated.run_dir
    assert real.model == str(find_model(MODEL))
    with pytest.raises(ValueError, match="bdpi train --task"):
        for_service(AgentOptions(), changed_task("bedroom", velocities={"period": 0.5}), "real")
