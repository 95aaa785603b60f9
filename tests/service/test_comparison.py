"""What a user is told of a policy that was learnt from bags."""

import pytest

from bdpi.storage import archive, state
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.models import find_model
from bdpi_agent.runs.opening import hold_learner
from bdpi_agent.training import validation
from bdpi_agent.training.comparison import compare
from table_robot.task.file import load_task

TASK = load_task("charger")


@pytest.fixture(autouse=True)
def few_starts(monkeypatch):
    monkeypatch.setattr(validation, "SCENES", 1)


def test_a_policy_that_cannot_dock_is_set_beside_the_shipped_one(tmp_path):
    with hold_learner(RunOptions(run_dir=str(tmp_path)), Problem.of(TASK)) as (_, learner):
        text = compare(learner, TASK, "")
    assert "docked 0 of 8 against 8" in text and "does not beat turtlebot3_lidar" in text


def test_a_policy_that_gained_nothing_is_not_called_better():
    model = find_model("turtlebot3_lidar")
    text = compare(state.from_model(archive.read(model), 0, 1), TASK, str(model))
    assert "docked 8 of 8 against 8" in text and "not clearly better" in text
