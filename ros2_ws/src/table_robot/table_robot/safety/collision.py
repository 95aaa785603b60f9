"""Whether a laser scan shows something in the robot's way."""

import numpy as np
from numpy.typing import ArrayLike

from table_robot.bases.base import Fault, Limits
from table_robot.bases.profile import Scan

CLEARANCE = 0.02  # metres kept free ahead, past the stopping distance


class Obstacles:
    """The returns of one scan, as points about the turning centre."""

    def __init__(
        self, scan: Scan, ranges: ArrayLike, first: float, step: float, nearest: float
    ) -> None:
        distances = np.asarray(ranges, float)
        distances = np.where(np.isneginf(distances), nearest, distances)  # too near to measure
        angles = scan.yaw + first + step * np.arange(len(distances))
        real = (
            np.isfinite(distances) & (distances > 0) & (distances >= max(nearest, scan.min_range))
        )
        self._points = complex(scan.x, scan.y) + distances[real] * np.exp(1j * angles[real])

    def check(self, limits: Limits, linear: float, age: float) -> None:
        """Raise a fault if the footprint would meet a point. `linear` is zero for a turn."""
        points = self._points
        if linear:
            points = points * np.sign(linear)
            points = points[points.real > 0]  # it may always drive away
            reach = limits.stopping_distance(linear) + abs(linear) * age + CLEARANCE
            points = points - np.minimum(points.real, reach)
        if (abs(points) < limits.radius).any():
            raise Fault("obstacle", "the scanner sees something in the way")
