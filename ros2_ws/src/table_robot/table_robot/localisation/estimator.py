"""Where the robot is in the arena, and how wrong that can be at worst."""

import math

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose, wrap

JUMP, YAW_JUMP = 0.05, 0.15  # by which a localiser may disagree, past both bounds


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


class Localisation:
    """From one homing on: odometry carries the pose, and a localiser's fixes may correct it."""

    def __init__(self, profile: Profile, start: Pose, odometry: Pose, fix: Pose | None) -> None:
        self._profile, self._start, self._odometry, self._first_fix = profile, start, odometry, fix
        self.pose = start
        self._drift = DriftBound(start, 0.0, 0.0)

    @property
    def uncertainty(self) -> float:
        """Metres by which the position may be wrong."""
        return homing_uncertainty(self._profile, self._start, self.pose) + self._drift.error(
            self.pose
        )

    def on_odometry(self, odometry: Pose) -> None:
        """Move on by what the wheels have done."""
        change, self._odometry = odometry.seen_from(self._odometry), odometry
        distance, share = math.hypot(change.x, change.y), self._profile.drift
        wheels = max(abs(change.yaw), 2 * distance / self._profile.limits.track)
        self.pose = self.pose.then(change)
        self._drift.add(self.pose, share * distance, share * wheels)

    def on_fix(self, fix: Pose, travel: float, turn: float) -> None:
        """Take whichever of a fix's position and heading is surer than what is known.

        A fix is of some recent moment, since when the robot has made at most `travel` and `turn`.
        """
        localiser = self._profile.localiser
        assert localiser and self._first_fix
        seen = self._start.then(fix.seen_from(self._first_fix))
        error, yaw_error = self._drift.error(self.pose), self._drift.yaw_error
        fix_error, fix_yaw_error = localiser.error + travel, localiser.yaw_error + turn
        off, yaw_off = seen.distance_to(self.pose), abs(wrap(seen.yaw - self.pose.yaw))
        if off > error + fix_error + JUMP or yaw_off > yaw_error + fix_yaw_error + YAW_JUMP:
            raise Fault("pose_jump", f"the localiser is {off:.2f} m and {yaw_off:.2f} rad off")
        if fix_error < error:
            self.pose, error = self.pose._replace(x=seen.x, y=seen.y), fix_error
        if fix_yaw_error < yaw_error:
            self.pose, yaw_error = self.pose._replace(yaw=seen.yaw), fix_yaw_error
        if error == fix_error or yaw_error == fix_yaw_error:
            self._drift = DriftBound(self.pose, error, yaw_error)


def homing_uncertainty(profile: Profile, start: Pose, pose: Pose) -> float:
    """The error that comes of placing the robot by hand, which no localiser can see."""
    return profile.homing_error + profile.homing_yaw_error * start.distance_to(pose)
