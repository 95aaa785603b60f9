"""From a body's results to steps of experience: the same for the live agent and for a bag."""

from collections.abc import Iterable
from typing import Any

from table_robot.body import Result
from table_robot.geometry import Pose
from table_robot.task import Outcome, Task

REMEMBERED = 256  # results, to recognise those that come again


def step_row(
    task: Task, before: Pose, action: int, after: Pose, outcome: Outcome, first: bool
) -> tuple[Any, ...]:
    """The fields of `Spaces.step_dtype`."""
    ends = outcome.terminal, outcome is Outcome.TIMEOUT
    return task.observe(before), action, task.reward(outcome), task.observe(after), *ends, first


class StepFinder:
    """Two results with consecutive ids are a step. `known` holds ids of steps already kept."""

    def __init__(self, known: Iterable[int] = ()) -> None:
        self._known = dict.fromkeys(known)
        self._last = next(reversed(self._known), None)
        self.seen: dict[int, Pose] = {}

    def add(self, result: Result) -> tuple[Pose, bool] | None:
        """The pose that this result's step began at, and whether it follows no kept step."""
        step_id, new = result.step_id, result.step_id not in self.seen
        self.seen[step_id] = result.pose
        if len(self.seen) > REMEMBERED:
            del self.seen[next(iter(self.seen))]
        is_step = result.outcome not in (Outcome.START, Outcome.ABORTED)
        if not (new and is_step and step_id - 1 in self.seen) or step_id in self._known:
            return None
        first, self._last = self._last != step_id - 1, step_id
        return self.seen[step_id - 1], first
