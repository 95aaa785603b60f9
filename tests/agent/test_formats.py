"""What earlier releases stored. The files were made by those releases, and must never be remade.

`format_1` and `format_2` are from `bdpi sim --steps 60`, and `format_1_gymnasium` from
`bdpi train`, all with tiny networks. The models beside them are from `BDPI.save`.
"""

import shutil
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from bdpi import BDPI
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import experience
from bdpi_agent.cli.main import main
from bdpi_agent.options import BagOptions, RunOptions
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.environments import make_env
from bdpi_agent.training.gymnasium_runs import play
from helpers.runs import changed_task, episodes, logged
from table_robot.task.file import load_task

HERE = Path(__file__).parent
OTHERS = HERE / "format_1_gymnasium"


def resume(folder, steps):
    task = load_task(folder / "task.yaml")
    with closing(open_run(RunOptions(run_dir=str(folder)), Problem.of(task))) as run:
        state = run.steps, run.learner.updates, run.episodes.count
        play(run, make_env("bdpi/Table-v0", task=task), lambda: run.steps < steps)
    return state


def assert_kept(folder, old_steps, old_rows):
    for name in set(old_steps.dtype.names) - {"crc"}:
        assert (logged(folder)[name][: len(old_steps)] == old_steps[name]).all()
    assert all(
        old.items() <= new.items() for old, new in zip(old_rows, episodes(folder), strict=False)
    )
    assert len(episodes(folder)) >= len(old_rows)


def test_a_docking_run_opens_whole_and_resumes(tmp_path):
    folder = shutil.copytree(HERE / "format_1", tmp_path / "run")
    rows, steps, policy = episodes(folder), logged(folder), BDPI.load(folder)
    assert policy.learner.probabilities(steps["obs"][:1])[0] == pytest.approx(
        [0.26096, 0.45713, 0.28191], abs=1e-4
    )
    bag = read_bag(folder)
    assert (experience(bag, bag.task, BagOptions()).steps["next_obs"] == steps["next_obs"]).all()
    assert [(each.total_steps, each.unaided) for each in read_csv(folder)] == [
        (25, False),
        (50, False),
    ]
    assert main(["report", str(folder)]) == 0
    assert load_task(folder / "task.yaml").hide_dock
    assert resume(folder, 70) == (60, 60, len(rows))
    assert resume(folder, 80)[:2] == (70, 70)
    assert_kept(folder, steps, rows)
    assert (logged(folder)["pose"] == logged(folder)["next_obs"]).all()
    assert np.flatnonzero(logged(folder)["failure"]).tolist() == [24, 49]


def test_a_run_of_format_2_opens_whole_with_its_bag_and_its_model(tmp_path):
    folder = shutil.copytree(HERE / "format_2", tmp_path / "run")
    rows, steps, bag = episodes(folder), logged(folder), read_bag(folder)
    for model in (folder, folder / "model.safetensors"):
        policy = BDPI.load(model).learner.probabilities(np.array([[0.3, 0.4, 0.5]]))
        assert policy[0] == pytest.approx([0.38538, 0.38470, 0.22992], abs=1e-4)
        options = RunOptions(run_dir=str(tmp_path / f"from {model.name}"), model=str(model))
        open_run(options, Problem.of(load_task())).close()
    assert bag.task == load_task(folder / "task.yaml")
    assert (experience(bag, bag.task, BagOptions()).steps["next_obs"] == steps["next_obs"]).all()
    assert [each.total_steps for each in read_csv(folder)] == [25, 50]
    assert resume(folder, 80) == (60, 60, 2)
    assert len(logged(folder)) == 80
    assert_kept(folder, steps, rows)


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "episodes.csv", "experience.log"])
def test_a_migration_that_was_cut_short_is_finished(tmp_path, name):
    folder = shutil.copytree(HERE / "format_1", tmp_path / "run")
    resume(folder, 60)
    shutil.copy(HERE / "format_1" / name, folder)
    assert resume(folder, 70) == (60, 60, 2)
    assert_kept(folder, logged(HERE / "format_1"), episodes(HERE / "format_1"))


def test_a_gymnasium_run_with_float64_observations_resumes(tmp_path):
    def in_float64():
        space = gymnasium.spaces.Box(-np.inf, np.inf, (4,), np.float64)
        return gymnasium.wrappers.TransformObservation(
            gymnasium.make("CartPole-v1"), np.float64, space
        )

    folder, env = shutil.copytree(OTHERS / "pole", tmp_path / "run"), in_float64()
    problem = Problem(env.observation_space, env.action_space, None, "CartPole-v1")
    for steps in (120, 140):
        with closing(open_run(RunOptions(run_dir=str(folder)), problem)) as run:
            play(run, env, lambda: run.steps < steps)  # noqa: B023
    assert len(logged(folder)) == 140
    assert_kept(folder, logged(OTHERS / "pole"), episodes(OTHERS / "pole"))


def test_a_saved_model_drives_only_the_shipped_task_with_its_bounds_until_told_more(tmp_path):
    def start(task, model=OTHERS / "table.safetensors"):
        options = RunOptions(run_dir=str(tmp_path / str(hash(task))), model=str(model))
        open_run(options, Problem.of(task)).close()

    start(load_task())
    with pytest.raises(ValueError, match="its x runs from 0 to 1, not from 0 to 2"):
        start(load_task("floor"))
    reordered = changed_task(actions=load_task().actions[::-1])
    with pytest.raises(ValueError, match="does not say what its actions mean"):
        start(reordered)
    env = gymnasium.make("bdpi/Table-v0", task=reordered)
    BDPI.load(OTHERS / "table.safetensors", env).save(tmp_path / "new")
    start(reordered, tmp_path / "new")
