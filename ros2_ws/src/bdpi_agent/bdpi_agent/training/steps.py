"""A docking step as the learner takes it: the same for the live agent and for a bag."""

from typing import Any

from table_robot.geometry import Pose
from table_robot.task.file import Outcome, Task
from table_robot.task.observations import observe


def step_row(
    task: Task, before: Pose, action: int, after: Pose, outcome: Outcome, first: bool
) -> tuple[Any, ...]:
    """The fields of `Spaces.step_dtype`. A body is one stream, and masks no action."""
    moved = observe(task, before), action, task.reward(outcome), observe(task, after)
    success = outcome is Outcome.DOCKED
    ends = outcome.terminal, outcome is Outcome.TIMEOUT, first
    return *moved, *ends, success, outcome.ends_episode and not success, 0, False, False
