"""The keys that a person holds on a page, and the command that they stand for."""

import math
from collections.abc import Hashable

from table_robot.control.gamepad import action_towards
from table_robot.protocol.contract import NO_ACTION
from table_robot.task.file import AnyTask

HELD_FOR = 0.4  # seconds from the frame that a page had seen when it said so

Direction = tuple[int, int]  # ahead and to the left: -1, 0 or 1


class HeldKeys:
    """A page has to answer fresh frames for its keys to count, so late messages hold nothing."""

    def __init__(self) -> None:
        self._held: tuple[Hashable, Direction, float] = None, (0, 0), -math.inf
        self._driving = False

    def hear(self, page: Hashable, direction: Direction, seen: float) -> None:
        """Take what a page holds. One that holds nothing leaves another's keys alone."""
        if any(direction) or page is self._held[0]:
            self._held = page, direction, seen + HELD_FOR

    def command(self, task: AnyTask, now: float) -> int | None:
        """The action to send now, `NO_ACTION` once for letting go, or None."""
        _, direction, until = self._held
        action = action_towards(task, *direction) if now < until else None
        was_driving, self._driving = self._driving, action is not None
        return NO_ACTION if was_driving and action is None else action
