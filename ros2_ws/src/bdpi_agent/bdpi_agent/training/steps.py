"""From a body's results to steps of experience: the same for the live agent and for a bag."""

from typing import Any

from table_robot.geometry import Pose
from table_robot.task.file import Outcome, Task


def step_row(
    task: Task, before: Pose, action: int, after: Pose, outcome: Outcome, first: bool
) -> tuple[Any, ...]:
    """The fields of `Spaces.step_dtype`."""
    ends = outcome.terminal, outcome is Outcome.TIMEOUT
    return task.observe(before), action, task.reward(outcome), task.observe(after), *ends, first
