"""A model is used only where its inputs and actions mean what they meant when it learnt."""

import json

import gymnasium
import pytest
from gymnasium.spaces import Box, Discrete

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.cli.main import main
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from helpers.envs import Spaced
from helpers.runs import changed_task
from table_robot.task.file import load_task

LEFT, RIGHT, FORWARD = load_task().actions


def start(folder, model, task, **how):
    open_run(RunOptions(run_dir=str(folder), model=str(model)), Problem.of(task), **how).close()


@pytest.fixture(params=["shipped", "saved"])
def model(request, tmp_path):
    BDPI("bdpi/Table-v0").save(tmp_path / "model")
    return "table" if request.param == "shipped" else tmp_path / "model"


@pytest.mark.parametrize("needs_policy", [True, False])
@pytest.mark.parametrize(
    ("task", "message"),
    [
        (load_task("floor"), "its x runs from 0 to 1, not from 0 to 2"),
        (changed_task(actions=(FORWARD, LEFT, RIGHT)), "its action 0 means"),
        (changed_task(actions=(LEFT, RIGHT, {"name": "forward", "forward": 0.01})), "action 2"),
    ],
)
def test_it_neither_drives_nor_learns_on_another_task(tmp_path, model, task, message, needs_policy):
    with pytest.raises(ValueError, match=message):
        start(tmp_path / "run", model, task, needs_policy=needs_policy)
    assert not (tmp_path / "run").exists()


def test_a_moved_dock_and_a_renamed_action_mean_the_same(tmp_path, model):
    actions = LEFT, RIGHT, {"name": "ahead", "forward": 0.005}
    start(tmp_path / "run", model, changed_task(dock={"x": 0.7}, actions=actions, hide_dock=False))
    assert BDPI.load(tmp_path / "run").learner.spaces.goal.centre[0] == 0.7


def test_a_model_of_another_environment_with_the_same_shapes_is_refused(tmp_path):
    BDPI(Spaced(Box(0, 1, (3,)), Discrete(3))).save(tmp_path / "model")
    with pytest.raises(ValueError, match="does not say what its actions mean"):
        start(tmp_path / "run", tmp_path / "model", load_task())


def test_eval_assumes_no_task(tmp_path, capsys):
    BDPI(gymnasium.make("bdpi/Table-v0", task="floor")).learn(800).save(model := tmp_path / "model")
    for task, message in (([], "give --task"), (["--task", "table"], "does not fit")):
        assert main(["eval", str(model), *task]) == 2
        assert message in capsys.readouterr().err
    assert main(["eval", str(model), "--task", "floor", "--episodes", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["success_rate"] == 1


def test_saving_a_model_never_replaces_a_runs_checkpoint(tmp_path):
    start(folder := tmp_path / "run", "table", load_task())
    before = (checkpoint := folder / "checkpoint.safetensors").read_bytes()
    for path in (folder, checkpoint):
        with pytest.raises(ValueError, match="a run's checkpoint"):
            BDPI.load(folder).save(path)
    assert checkpoint.read_bytes() == before
    for _ in range(2):
        BDPI.load(folder).save(folder / "best.safetensors")
