"""A docking step as the learner takes it: the same for the live agent and for a bag."""

from typing import Any

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from table_robot.geometry import Pose
from table_robot.protocol.contract import Result
from table_robot.task.file import AnyTask, Outcome, Task
from table_robot.task.observations import observe


def step_row(
    task: Task, before: Pose, action: int, after: Pose, outcome: Outcome, first: bool
) -> tuple[Any, ...]:
    """The fields of `Spaces.step_dtype`. A body is one stream, and in an arena masks no action."""
    moved = observe(task, before), action, task.reward(outcome), observe(task, after)
    return *moved, *_flags(outcome, first), False, False


def reported_row(task: AnyTask, before: Result, after: Result, first: bool) -> tuple[Any, ...]:
    """Likewise, for the step between two results. In a room, they say what was seen and paid."""
    if isinstance(task, Task):
        return step_row(task, before.pose, after.action, after.pose, after.outcome, first)
    assert before.room and after.room
    moved = before.room.observation, after.action, after.room.reward, after.room.observation
    return *moved, *_flags(after.outcome, first), before.room.masked, after.room.masked


def seen_at(task: AnyTask, result: Result) -> tuple[Any, Array | None]:
    """The observation that the next action is chosen from, and the actions that are masked."""
    if isinstance(task, Task):
        return observe(task, result.pose), None
    assert result.room
    return result.room.observation, result.room.masked


def fits(task: AnyTask, spaces: Spaces, result: Result) -> bool:
    """Whether this result can be one of that task, which has these spaces."""
    if isinstance(task, Task) or not (room := result.room):
        return isinstance(task, Task) and not result.room
    shapes = room.observation.shape, len(room.masked)
    return shapes == (spaces.shape, spaces.actions) and result.action < spaces.actions


def _flags(outcome: Outcome, first: bool) -> tuple[bool, bool, bool, bool, bool, int]:
    success = outcome in (Outcome.DOCKED, Outcome.ARRIVED)
    failure = outcome.ends_episode and not success
    return outcome.terminal, outcome is Outcome.TIMEOUT, first, success, failure, 0
