"""Judging a localiser in a room, where nobody homes the robot and others drive it too."""

import math

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.estimator import Agreement, Fix

PAUSE = 1.0  # metres from the last new pose; AMCL gives one every 0.25, and slam_toolbox every 0.5
PROOF = 1.0  # metres over which a doubted localiser must agree with odometry again
ADVICE = "set its pose again, or check it and home the robot (`h` in `bdpi teleop`)"


class LocaliserCheck:
    """Jumps within the localiser's stated errors are no fault."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.doubt: Fault | None = None
        self._agreement: Agreement | None = None
        self._last: Pose | None = None
        self._since_news = self._since_doubt = Pose(0, 0, 0)

    def repeats(self, pose: Pose) -> bool:
        """Whether this is the very pose that it gave last."""
        return pose == self._last

    def move(self, change: Pose) -> None:
        """Follow odometry."""
        if self._agreement:
            self._agreement.move(change)
            self._since_news = self._since_news.then(change)
            self._since_doubt = self._since_doubt.then(change)

    def on_fix(self, pose: Pose, fix: Fix, engaged: bool) -> bool:
        """Take a pose as given, and as carried on to now. Return whether all begins anew at it."""
        localiser, last, moved = self._profile.localiser, self._last or pose, self._since_news
        assert localiser
        if pose != self._last:
            self._last, self._since_news = pose, Pose(0, 0, 0)
        try:
            if self._agreement:
                slack = fix.error - localiser.error, fix.yaw_error - localiser.yaw_error
                self._agreement.correct(fix.pose, *slack)
                if math.hypot(*self._since_doubt[:2]) > max(PROOF, 4 * localiser.error):
                    self.doubt = None
                return False
        except Fault as fault:
            # One that leaps while the driver is idle has been set right. One that lags is frozen.
            leap = pose.seen_from(last)
            leapt = (
                math.hypot(leap.x, leap.y) > math.hypot(moved.x, moved.y) + localiser.error
                or abs(leap.yaw) > abs(moved.yaw) + localiser.yaw_error
            )
            doubt = Fault(fault.reason, f"{fault.detail}: {ADVICE}")
            self.doubt = None if leapt and not engaged else doubt
        self._agreement, self._since_doubt = Agreement(self._profile, fix), Pose(0, 0, 0)
        return True

    def check(self) -> None:
        """Raise a fault if the localiser is in doubt, or has paused for too long a way."""
        if self.doubt:
            raise self.doubt.with_traceback(None)
        if (distance := math.hypot(*self._since_news[:2])) > PAUSE:
            raise Fault(
                "stale_localiser", f"the localiser has given no new pose for {distance:.1f} m"
            )
