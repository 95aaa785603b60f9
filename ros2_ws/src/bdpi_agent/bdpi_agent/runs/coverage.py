"""How much of the arena a run has driven over."""

import math

from table_robot.geometry import Pose
from table_robot.task.file import Task

MOST_CELLS = 100  # along a side


class Coverage:
    """Cuts the arena into cells about the size of the dock, and notes those that were entered."""

    def __init__(self, task: Task) -> None:
        self._arena, side = task.arena, 2 * task.dock.tolerance
        self._columns, self._rows = (
            min(math.ceil(length / side), MOST_CELLS)
            for length in (task.arena.width, task.arena.height)
        )
        self._entered: set[tuple[int, int]] = set()

    @property
    def share(self) -> float:
        """Of all cells."""
        return len(self._entered) / (self._columns * self._rows)

    def add(self, pose: Pose) -> None:
        """Note where a step ended."""
        x, y, _ = self._arena.clip(pose)
        column, row = x / self._arena.width * self._columns, y / self._arena.height * self._rows
        self._entered.add((min(int(column), self._columns - 1), min(int(row), self._rows - 1)))
