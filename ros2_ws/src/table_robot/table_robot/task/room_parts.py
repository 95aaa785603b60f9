"""The parts of a room task: its boxes and docks, and the robot's scanner and velocities."""

import math
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, model_validator

from table_robot.geometry import Pose
from table_robot.settings.validation import Strict
from table_robot.task.world import Place

Angle = Annotated[float, Field(ge=-math.tau, le=math.tau)]
TOUCH_SPEEDS = 0.05, 0.1  # m/s at a charger: the usual limit, and the highest
HEADROOM = 1.15  # for a base that is a little faster than it is told
WIDEST_BLIND = 1.5 * math.pi


class Box(Place):
    """A rectangle on the floor, by its middle."""

    yaw: Angle = Field(0.0, description="The direction of its length, in rad.")
    length: float = Field(gt=0, le=100, description="Its size along that direction, in m.")
    width: float = Field(gt=0, le=100, description="Its size across that direction, in m.")


class Charger(Strict):
    """A solid box that the docked robot touches."""

    end: Literal["front", "rear"] = Field(
        "rear", description="The end of the robot that touches it: `front` or `rear`."
    )
    length: float = Field(0.08, gt=0, le=2, description="Its size along the robot's axis, in m.")
    width: float = Field(0.2, gt=0, le=2, description="Its size across that axis, in m.")
    reach: float = Field(
        0.01, gt=0, le=0.1, description="How far its sprung contacts stand out from it, in m."
    )
    max_speed: float | None = Field(
        None,
        gt=0,
        le=TOUCH_SPEEDS[1],
        description="The highest speed at which it may be touched, in m/s. It is 0.05 by default, "
        "or a little over the robot's lowest velocity towards it if that is more.",
    )


class RoomDock(Place):
    """Where the robot is to come to rest."""

    tolerance: float = Field(
        0.05, ge=0.005, le=0.5, description="The distance that still counts as docked, in m."
    )
    yaw_tolerance: float = Field(
        0.1,
        ge=0.01,
        le=math.tau,
        description="The error in heading that still counts as docked, in rad; 3.15 allows any.",
    )
    charger: Charger | None = None

    def holds(self, pose: Pose) -> bool:
        """Whether a robot at rest at this pose is docked."""
        x, y, yaw = pose.seen_from(self.pose)
        reach = self.charger.reach if self.charger else math.inf
        return is_docked(x, y, yaw, self.tolerance, self.yaw_tolerance, reach)


def is_docked(
    x: float, y: float, yaw: float, tolerance: float, yaw_tolerance: float, reach: float
) -> bool:
    """For a pose in the dock's frame. Numba can compile this as it stands."""
    return math.hypot(x, y) <= tolerance and abs(yaw) <= yaw_tolerance and abs(x) <= reach


class Scanner(Strict):
    """The laser scanner as it is simulated. A real base's profile says where its own one is."""

    x: float = Field(0.0, ge=-2, le=2, description="How far it is ahead of the axle, in m.")
    y: float = Field(0.0, ge=-2, le=2, description="How far it is to the left, in m.")
    yaw: Angle = Field(0.0, description="The direction of the scan's angle zero, in rad.")
    height: float = Field(0.18, gt=0, le=2, description="Its height above the floor, in m.")
    beams: int = Field(360, ge=90, le=4096, description="The number of beams in a whole turn.")
    rate: float = Field(10.0, ge=4, le=50, description="The number of scans in a second.")
    range_min: float = Field(0.12, ge=0, le=1, description="It sees nothing nearer, in m.")
    range_max: float = Field(8.0, ge=2, le=100, description="It sees nothing farther, in m.")
    blind: tuple[tuple[Angle, Angle], ...] = Field(
        (),
        max_length=16,
        description="Sectors that it cannot see, each from one bearing anticlockwise to another, "
        "in rad from straight ahead.",
    )
    noise: float = Field(
        0.01, ge=0, le=0.05, description="The standard deviation of a range, in m."
    )
    dropout: float = Field(
        0.1, ge=0, le=0.5, description="The share of the beams that give no return, at random."
    )

    @model_validator(mode="after")
    def _sees_something(self) -> "Scanner":
        if any((high - low) % math.tau > WIDEST_BLIND or low == high for low, high in self.blind):
            raise ValueError(
                "a blind sector is empty, or most of a turn: it goes anticlockwise from its first "
                "bearing to its second"
            )
        return self


class Velocities(Strict):
    """The commands: every pair of a linear and an angular target velocity."""

    linear: tuple[Annotated[float, Field(ge=-2, le=2)], ...] = Field(
        min_length=2, max_length=16, description="The linear velocities, in m/s, with 0 among them."
    )
    angular: tuple[Annotated[float, Field(ge=-3, le=3)], ...] = Field(
        min_length=3,
        max_length=16,
        description="The angular velocities, in rad/s, with 0 among them.",
    )
    period: float = Field(0.24, ge=0.1, le=1, description="The time between two commands, in s.")
    acceleration: float = Field(
        ge=0.1, le=5, description="How fast the linear velocity changes, in m/s²."
    )
    angular_acceleration: float = Field(
        ge=0.2, le=20, description="How fast the angular velocity changes, in rad/s²."
    )

    @model_validator(mode="after")
    def _can_stop_and_turn(self) -> "Velocities":
        if 0 not in self.linear or 0 not in self.angular:
            raise ValueError("linear and angular must each include 0")
        if any(len(set(each)) < len(each) for each in (self.linear, self.angular)):
            raise ValueError("a velocity is listed twice")
        if not (max(self.linear) > 0 and min(self.angular) < 0 < max(self.angular)):
            raise ValueError("the robot must be able to drive forwards, and to turn both ways")
        return self

    @property
    def targets(self) -> list[tuple[float, float]]:
        """The linear and angular velocity of each action, by its number."""
        return list(product(self.linear, self.angular))

    @property
    def stop(self) -> int:
        """The action that brakes, which is always allowed."""
        return self.targets.index((0, 0))

    def slowest(self, charger: Charger) -> float:
        """The lowest speed towards a charger; infinite if the robot cannot drive that way."""
        towards = (speed if charger.end == "front" else -speed for speed in self.linear)
        return min((speed for speed in towards if speed > 0), default=math.inf)

    def touch_speed(self, charger: Charger) -> float:
        """The highest speed at which this robot may touch a charger."""
        usual, highest = TOUCH_SPEEDS
        return charger.max_speed or min(max(HEADROOM * self.slowest(charger), usual), highest)
