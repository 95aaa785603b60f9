"""The pose from odometry alone, and how far it can have drifted."""

import math

from table_robot.geometry import Pose


class DriftBound:
    """A bound on the error of dead reckoning, when each wheel's travel is wrong by a share.

    An error of heading, made at one point, turns all the later path about that point. It costs
    its angle times the robot's distance from there; three moments bound the sum of those costs.
    """

    def __init__(self, at: Pose, error: float, yaw_error: float) -> None:
        self._error, self.yaw_error = error, 0.0
        self._first, self._second = 0j, 0.0
        self.add(at, 0.0, yaw_error)

    def add(self, at: Pose, error: float, yaw_error: float) -> None:
        """Count errors that may have been made at this pose."""
        point = complex(at.x, at.y)
        self._error += error
        self.yaw_error += yaw_error
        self._first += yaw_error * point
        self._second += yaw_error * abs(point) ** 2

    def error(self, at: Pose) -> float:
        """Metres by which this position may be wrong."""
        point = complex(at.x, at.y)
        cross = (point * self._first.conjugate()).real
        squares = self.yaw_error * abs(point) ** 2 - 2 * cross + self._second
        return self._error + math.sqrt(self.yaw_error * max(squares, 0.0))
