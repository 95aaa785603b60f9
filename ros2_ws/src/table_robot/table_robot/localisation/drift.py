"""The pose from odometry alone, and how far it can have drifted."""

import math

from table_robot.geometry import Pose


class DriftBound:
    """A bound on the error of dead reckoning, when each wheel's travel is wrong by a share.

    An error of heading, made at one point, turns all the later path about that point. It costs
    its angle times the robot's distance from there, and moments of those points bound the sum of
    the costs. Each cost lies across the line from its point, give or take the error of heading.
    """

    def __init__(self, at: Pose, error: float, yaw_error: float) -> None:
        self._error, self.yaw_error = error, 0.0
        self._x = self._y = self._xx = self._yy = 0.0  # weighted by the errors of heading
        self.add(at, 0.0, yaw_error)

    def add(self, at: Pose, error: float, yaw_error: float) -> None:
        """Count errors that may have been made at this pose."""
        self._error += error
        self.yaw_error += yaw_error
        self._x, self._xx = self._x + yaw_error * at.x, self._xx + yaw_error * at.x**2
        self._y, self._yy = self._y + yaw_error * at.y, self._yy + yaw_error * at.y**2

    def errors(self, at: Pose) -> tuple[float, float, float]:
        """Metres by which this position may be wrong: in all, along x and along y."""
        angle, own = self.yaw_error, self._error
        lever_x = math.sqrt(angle * max(angle * at.x**2 - 2 * at.x * self._x + self._xx, 0.0))
        lever_y = math.sqrt(angle * max(angle * at.y**2 - 2 * at.y * self._y + self._yy, 0.0))
        turned = math.hypot(lever_x, lever_y)
        # A cost is itself turned by half its own angle and by those before it, which on average
        # is half of all; the moments bound that mean by 1/√3 of all.
        skew = angle / math.sqrt(3)
        along_x, along_y = lever_y + skew * lever_x, lever_x + skew * lever_y
        return own + turned, own + min(along_x, turned), own + min(along_y, turned)
