"""The simulated robots, by the name that a task gives."""

from pathlib import Path
from typing import NamedTuple

from table_robot.base import Limits


class Robot(NamedTuple):
    """A URDF with the joints `left_wheel` and `right_wheel`, and how the body may drive it."""

    urdf: Path
    wheel_radius: float
    limits: Limits


URDFS = Path(__file__).with_name("urdf")
ROBOTS = {
    "table": Robot(
        URDFS / "table.urdf",
        0.033,
        Limits(radius=0.105, track=0.16, max_speed=0.22, acceleration=1.5),
    ),
}
