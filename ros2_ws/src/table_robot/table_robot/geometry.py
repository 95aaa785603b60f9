"""Poses in the plane: metres and radians, x ahead, y to the left."""

import math
from typing import NamedTuple


def wrap(angle: float) -> float:
    """The same direction, within [−π, π]."""
    return math.remainder(angle, math.tau)


def arc_end(
    x: float, y: float, yaw: float, forward: float, turn: float
) -> tuple[float, float, float]:
    """The end of an arc, with its heading unwrapped. Numba can compile this as it stands."""
    chord = forward * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else forward
    return x + chord * math.cos(yaw + turn / 2), y + chord * math.sin(yaw + turn / 2), yaw + turn


class Pose(NamedTuple):
    """A position and a heading."""

    x: float
    y: float
    yaw: float

    def moved(self, forward: float, turn: float = 0.0) -> "Pose":
        """The pose at the end of an arc of this length and angle."""
        x, y, yaw = arc_end(*self, forward, turn)
        return Pose(x, y, wrap(yaw))

    def seen_from(self, origin: "Pose") -> "Pose":
        """This pose, in the frame of `origin`."""
        dx, dy = self.x - origin.x, self.y - origin.y
        cos, sin = math.cos(origin.yaw), math.sin(origin.yaw)
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, wrap(self.yaw - origin.yaw))

    def then(self, change: "Pose") -> "Pose":
        """The pose that is `change` in this pose's frame: the inverse of `seen_from`."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * change.x - sin * change.y, self.y + sin * change.x + cos * change.y
        return Pose(x, y, wrap(self.yaw + change.yaw))

    def distance_to(self, other: "Pose") -> float:
        """Metres between the two positions."""
        return math.hypot(self.x - other.x, self.y - other.y)
