"""Set-membership estimation: the poses that odometry and every fix so far all allow.

Motion shifts and widens an interval for each of x, y and yaw. A fix narrows them to their overlap
with its own. No fix is forgotten until drift can explain it, so a disagreement adds up, however
slowly it grows.
"""

import math

from table_robot.geometry import Pose, wrap


class Interval:
    """A centre and a half width. The half width is negative where the sources contradict."""

    def __init__(self, centre: float, half_width: float) -> None:
        self.centre, self.half_width = centre, half_width
        self._least_error = half_width

    @property
    def conflict(self) -> float:
        """The gap between what one source allows and what another does."""
        return max(-2 * self.half_width, 0.0)

    @property
    def error(self) -> float:
        """How wrong the centre may be.

        A narrow overlap earns no credit, as that is also how a lie begins.
        """
        return max(self.half_width, self._least_error) + self.conflict

    def move(self, change: float, error: float) -> None:
        """Add a change that is known to within `error`."""
        self.centre += change
        self.half_width += error

    def narrow(self, offset: float, error: float) -> None:
        """Take a measurement, given as its offset from the centre."""
        low, high = max(-self.half_width, offset - error), min(self.half_width, offset + error)
        self.centre += (low + high) / 2
        self.half_width = (high - low) / 2


class PoseIntervals:
    """It begins at a fix. `error` and `yaw_error` are those of any fix."""

    def __init__(self, pose: Pose, error: float, yaw_error: float) -> None:
        self.x, self.y = Interval(pose.x, error), Interval(pose.y, error)
        self.yaw = Interval(pose.yaw, yaw_error)
        self._error, self._yaw_error = error, yaw_error

    @property
    def pose(self) -> Pose:
        """The centre of the intervals."""
        return Pose(self.x.centre, self.y.centre, wrap(self.yaw.centre))

    def move(self, change: Pose, share: float, yaw_error: float) -> None:
        """Follow odometry, whose distance is wrong by `share` at most, and its turn by an angle."""
        cos, sin = math.cos(self.yaw.centre), math.sin(self.yaw.centre)
        dx, dy = cos * change.x - sin * change.y, sin * change.x + cos * change.y
        self.yaw.move(change.yaw, yaw_error)
        across = self.yaw.error * (1 + share)
        along = share + across**2 / 2
        self.x.move(dx, along * abs(dx) + across * abs(dy))
        self.y.move(dy, along * abs(dy) + across * abs(dx))

    def widen(self, error: float, yaw_error: float) -> None:
        """Count an error that may lie in any direction."""
        self.x.move(0.0, error)
        self.y.move(0.0, error)
        self.yaw.move(0.0, yaw_error)

    def narrow(self, fix: Pose, travel: float, turn: float) -> None:
        """Take a fix, since which the robot has driven at most `travel` and turned `turn`."""
        self.yaw.narrow(wrap(fix.yaw - self.yaw.centre), self._yaw_error + turn)
        swing = self._yaw_error + turn
        along_x, along_y = (min(abs(f(fix.yaw)) + swing, 1.0) for f in (math.cos, math.sin))
        self.x.narrow(fix.x - self.x.centre, self._error + travel * along_x)
        self.y.narrow(fix.y - self.y.centre, self._error + travel * along_y)
