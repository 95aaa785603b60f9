"""The simulated robots, by the name that a task gives."""

from pathlib import Path
from typing import NamedTuple

from table_robot.bases.base import Limits


class Robot(NamedTuple):
    """A URDF with the joints `left_wheel` and `right_wheel`, and how the body may drive it."""

    urdf: Path
    wheel_radius: float
    limits: Limits
    scale: float = 1.0

    def resized(self, limits: Limits) -> "Robot":
        """The same build, scaled to another track."""
        factor = limits.track / self.limits.track
        return Robot(self.urdf, self.wheel_radius * factor, limits, self.scale * factor)


URDFS = Path(__file__).with_name("urdf")
_SMALL = Robot(
    URDFS / "table.urdf", 0.033, Limits(radius=0.105, track=0.16, max_speed=0.22, acceleration=1.5)
)
ROBOTS = {
    "table": _SMALL,
    "turtlebot3": _SMALL._replace(urdf=URDFS / "turtlebot3.urdf"),
    "round": _SMALL.resized(Limits(radius=0.171, track=0.233, max_speed=0.3, acceleration=1.5)),
    "wheelchair": Robot(
        URDFS / "wheelchair.urdf",
        0.1325,
        Limits(radius=0.76, track=0.496, max_speed=0.3, acceleration=1.0),
    ),
}
