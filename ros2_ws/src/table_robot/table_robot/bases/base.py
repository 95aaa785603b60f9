"""What the body needs from a base, simulated or real."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from table_robot.geometry import Pose
from table_robot.settings.validation import Strict
from table_robot.task.room_parts import Scanner

CONTROL_PERIOD = 0.02  # seconds between velocity commands


class Fault(Exception):
    """A reason to stop the robot: a name for programs, and a detail for people."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason, self.detail = reason, detail


class Limits(Strict):
    """A robot's size, and how it may move."""

    radius: float = Field(
        gt=0,
        le=2,
        description="The distance from the turning centre to the robot's farthest part, in m.",
    )
    track: float = Field(gt=0, le=2, description="The distance between the driven wheels, in m.")
    min_speed: float = Field(
        0.0, ge=0, description="The lowest speed at which a wheel still turns, in m/s."
    )
    max_speed: float = Field(
        gt=0, le=2, description="The highest speed at which a wheel is driven, in m/s."
    )
    acceleration: float = Field(
        gt=0, le=5, description="The highest acceleration that is asked of a wheel, in m/s²."
    )
    latency: float = Field(
        0.0, ge=0, le=1, description="The time from a command until odometry shows it, in s."
    )

    @model_validator(mode="after")
    def _has_a_range(self) -> "Limits":
        if self.min_speed > self.max_speed:
            raise ValueError("min_speed is above max_speed")
        return self

    @property
    def shortest_move(self) -> float:
        """Metres that a wheel rolls in one period at its slowest."""
        return self.min_speed * CONTROL_PERIOD

    def capped(self, max_speed: float) -> "Limits":
        """The same, within a task's speed limit."""
        if max_speed < self.min_speed:
            raise ValueError("the task does not fit the robot, which cannot keep to its max_speed")
        return self.model_copy(update={"max_speed": min(self.max_speed, max_speed)})

    def stopping_distance(self, speed: float) -> float:
        """Metres from the pose last read to standstill."""
        return abs(speed) * (self.latency + CONTROL_PERIOD) + speed**2 / (2 * self.acceleration)


class Reading(NamedTuple):
    """The newest that a base knows of itself."""

    time: float  # of arrival, on the body's clock
    odometry: Pose  # smooth, in any frame: steps are measured with it
    pose: Pose  # the best estimate in the arena's frame
    linear: float
    angular: float
    uncertainty: float = 0.0  # metres by which `pose` may be wrong
    contact: bool | None = None  # the dock's own signal, where there is one
    axis_uncertainty: tuple[float, float] | None = None  # along x and y, where that is less


class LaserScan(NamedTuple):
    """What matters of a `sensor_msgs/LaserScan`."""

    ranges: ArrayLike
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf

    @property
    def limits(self) -> tuple[float, float]:
        """The ranges between which a beam has a return. A limit that is not valid is left out."""
        nearest = float(self.range_min) if self.range_min > 0 else 1e-3
        return nearest, float(self.range_max) if self.range_max > nearest else math.inf


class PlacedScan(NamedTuple):
    """A scan, and where the robot was when it was taken."""

    time: float  # of arrival, on the body's clock
    scan: LaserScan
    odometry: Pose
    pose: Pose
    unseen: Sequence[tuple[float, float]] = ()  # sectors in which it cannot be trusted


class AnyBase(Protocol):
    """A differential drive."""

    limits: Limits

    def check(self) -> None:
        """Raise whatever forbids motion."""

    def read(self) -> Reading:
        """The newest reading."""

    def drive(self, linear: float, angular: float) -> None:
        """Move at this velocity, in m/s and rad/s, until the next call."""

    def place(self, pose: Pose) -> bool:
        """Put the robot at rest at this pose; false if it has to drive there."""


class Base(AnyBase, Protocol):
    """One in an arena."""

    least_uncertainty: float  # towards an edge, in the arena's worst corner, even when just homed


class RoomBase(AnyBase, Protocol):
    """One in a room, which it sees by its scanner."""

    scanner: Scanner

    @property
    def located(self) -> bool:
        """Whether its pose on the map is known."""

    def take_scans(self) -> list[PlacedScan]:
        """The scans that have come since the last call, oldest first."""
