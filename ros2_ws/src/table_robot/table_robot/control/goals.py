"""Where a body in a room goes, what sends it there, and what corrects its pose."""

import math
from typing import NamedTuple, Protocol

from table_robot.bases.base import PlacedScan, Reading
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock


class Goal(NamedTuple):
    """The goal of one episode. One without a name is no dock, and the path follower drives."""

    name: str
    place: RoomDock
    max_steps: int | None = None  # without it, the task's
    patience: float = math.inf  # seconds without progress, after which the episode times out

    def is_of(self, task: RoomTask) -> bool:
        """Whether it is one of the task's own docks, rather than a place that a request gave."""
        return task.docks.get(self.name) == self.place


class Directing(Protocol):
    """Gives a body one episode after another."""

    @property
    def busy(self) -> bool:
        """Whether it has more for the body to do."""

    def proceed(self) -> None:
        """Called while the robot is armed and at rest, and has no episode to play."""

    def watch(self) -> None:
        """Called in every control period, and when the body is stopped."""

    def start_afresh(self, why: str) -> None:
        """The task has changed, or the robot was put elsewhere."""


class Locator(Protocol):
    """Corrects the robot's pose, so that the dock which it seeks lies where the task says."""

    def on_scan(self, scan: PlacedScan, dock: str) -> PlacedScan:
        """Take every scan, and correct its pose. `dock` is the one that is sought, or empty."""

    def correct(self, reading: Reading) -> Reading:
        """The same reading with the corrected pose."""

    def doubt(self, dock: str) -> str:
        """Why the pose is not good enough to call the robot docked there, or nothing."""

    def forget(self) -> None:
        """The robot was placed, or its odometry has jumped."""
