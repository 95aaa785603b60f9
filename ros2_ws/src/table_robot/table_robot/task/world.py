"""Where a task is played: the arena, and the start and the dock within it."""

import math
from typing import Literal

from pydantic import Field

from table_robot.geometry import Pose, wrap
from table_robot.settings.validation import Strict


class Arena(Strict):
    """Where the robot's centre may go: from (0, 0) to (width, height)."""

    width: float = Field(gt=0, le=100, description="The arena's length along x, in m.")
    height: float = Field(gt=0, le=100, description="The arena's length along y, in m.")
    margin: float = Field(
        gt=0, le=100, description="The width of the clear floor all round the arena, in m."
    )
    edge: Literal["drop", "wall"] = Field(
        "drop", description="What lies past the margin: a `drop` or a `wall`."
    )

    def excess(self, pose: Pose) -> float:
        """Metres by which a position lies past the nearest side; negative inside."""
        return max(-pose.x, pose.x - self.width, -pose.y, pose.y - self.height)

    def clip(self, pose: Pose) -> Pose:
        """The nearest pose within the arena."""
        x, y = min(max(pose.x, 0.0), self.width), min(max(pose.y, 0.0), self.height)
        return Pose(x, y, pose.yaw)


class Place(Strict):
    """A pose in the arena."""

    x: float = Field(description="The position along x, in m.")
    y: float = Field(description="The position along y, in m.")
    yaw: float = Field(
        ge=-math.tau, le=math.tau, description="The heading in rad, anticlockwise from the x axis."
    )

    @property
    def pose(self) -> Pose:
        """The same, for geometry."""
        return Pose(self.x, self.y, wrap(self.yaw))


class Start(Place):
    """Where episodes begin."""

    spread: float = Field(
        0.01, ge=0, description="How far a varied start lies from this one in x and in y, in m."
    )
    yaw_spread: float = Field(
        0.05, ge=0, le=math.pi, description="How far a varied start's heading differs, in rad."
    )


class Dock(Place):
    """The goal."""

    tolerance: float = Field(
        gt=0, description="The error in x and in y that still counts as docked, in m."
    )
    yaw_tolerance: float = Field(
        gt=0,
        le=math.tau,
        description="The error in heading that still counts as docked, in rad; 3.15 allows any.",
    )

    def holds(self, pose: Pose) -> bool:
        """Whether a robot at this pose is docked."""
        near = max(abs(pose.x - self.x), abs(pose.y - self.y)) <= self.tolerance
        return near and abs(wrap(pose.yaw - self.yaw)) <= self.yaw_tolerance
