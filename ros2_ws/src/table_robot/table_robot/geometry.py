"""Poses in the plane: metres and radians, x ahead, y to the left."""

import math
from typing import NamedTuple


def wrap(angle: float) -> float:
    """The same direction, within [−π, π]."""
    return math.remainder(angle, math.tau)


class Pose(NamedTuple):
    """A position and a heading."""

    x: float
    y: float
    yaw: float

    def moved(self, forward: float, turn: float = 0.0) -> "Pose":
        """The pose at the end of an arc of this length and angle."""
        chord = forward * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else forward
        heading = self.yaw + turn / 2
        x, y = self.x + chord * math.cos(heading), self.y + chord * math.sin(heading)
        return Pose(x, y, wrap(self.yaw + turn))

    def seen_from(self, origin: "Pose") -> "Pose":
        """This pose, in the frame of `origin`."""
        dx, dy = self.x - origin.x, self.y - origin.y
        cos, sin = math.cos(origin.yaw), math.sin(origin.yaw)
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, wrap(self.yaw - origin.yaw))

    def distance_to(self, other: "Pose") -> float:
        """Metres between the two positions."""
        return math.hypot(self.x - other.x, self.y - other.y)
