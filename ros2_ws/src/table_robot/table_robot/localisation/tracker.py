"""The pose of a real robot, from sensors that are believed only while they agree."""

import math
from abc import ABC, abstractmethod

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.estimator import Fix, drift_of
from table_robot.localisation.motion_history import CommandHistory, MotionHistory
from table_robot.localisation.odometry_check import JITTER, OdometryCheck
from table_robot.safety.freshness import Freshness

STUCK_FOR = 1.0  # seconds for which a localiser may talk without news


class Tracker(ABC):
    """What an arena and a room have in common. Times are of arrival."""

    def __init__(self, profile: Profile, start: Pose, may_owe: float) -> None:
        self._profile = profile
        self.commands, self.moves = CommandHistory(), MotionHistory()
        self.reading = Reading(-math.inf, start, start, 0.0, 0.0)
        self._check = OdometryCheck(profile, self.commands, self.moves, may_owe)
        self._odometry, self._fixes = Freshness(), Freshness()
        self._stamp = 0.0
        self.fix: Fix | None = None  # the last one, carried on by odometry
        self.fixed_at = -math.inf  # when it came
        self._stuck_since = math.inf

    @abstractmethod
    def lose(self, fault: Fault) -> None:
        """Odometry has lost track of the robot."""

    @abstractmethod
    def on_fix(self, pose: Pose, stamp: float, now: float) -> None:
        """Take a pose from the localiser. One that is not finite means that tracking is lost."""

    def on_odometry(
        self, pose: Pose, linear: float, angular: float, stamp: float, now: float
    ) -> None:
        """Take a sample."""
        last = self.reading
        new = Reading(now, pose, last.pose, linear, angular, last.uncertainty)
        if not math.isfinite(sum(pose) + linear + angular):
            self._odometry.take(now, stamp, "its pose or its speed is not valid")
            self.lose(Fault("pose_jump", "odometry's pose or speed is not valid"))
            return
        self._odometry.take(now, stamp)
        stamps_apart, self._stamp, self.reading = stamp - self._stamp, stamp, new
        self.commands.advance(now)
        if last.time > -math.inf:
            change = new.odometry.seen_from(last.odometry)
            self.moves.add(now, math.hypot(change.x, change.y), change.yaw)
            self._follow(last, change, stamps_apart)

    def check_sensors(self, now: float) -> None:
        """Raise a fault if one brings no news. A localiser may pause: the bound then grows."""
        profile = self._profile
        if now - self._odometry.fresh_at > profile.stale_after:
            source = profile.odom or profile.port
            if why := self._odometry.why_stale(now, profile.stale_after):
                raise Fault("stale_odometry", f"odometry from {source} is of no use: {why}")
            raise Fault("stale_odometry", f"no recent odometry from {source}")
        if profile.localiser and self.fix:
            why = self._fixes.why_stale(now, STUCK_FOR)
            if why and self._fixes.complaint_at - self._stuck_since > STUCK_FOR:
                raise Fault("stale_localiser", f"{profile.localiser.topic} is of no use: {why}")

    @abstractmethod
    def _follow(self, last: Reading, change: Pose, stamps_apart: float) -> None:
        """Check the newest sample against the one before, and complete its reading."""

    def _is_news(self, pose: Pose, stamp: float, now: float) -> bool:
        if not math.isfinite(sum(pose)):
            return self._fixes.take(now, 0.0, "its position or its quaternion is not valid")
        news = self._fixes.take(now, stamp)
        self._stuck_since = math.inf if news else min(self._stuck_since, now)
        return news

    def _motion_since_fix(self, now: float) -> tuple[float, float]:
        """The most that the robot can have driven and turned since a fix that has just come."""
        assert self._profile.localiser
        since = now - max(self._profile.localiser.latency, self._profile.limits.latency) - JITTER
        self.commands.advance(now)
        travel, turn = map(max, self.commands.since(since), self.moves.since(since))
        return travel, turn

    def _carry_fix(self, change: Pose) -> None:
        if fix := self.fix:
            error, yaw_error = drift_of(change, self._profile)
            yaw_error += fix.yaw_error
            error += fix.error + yaw_error * math.hypot(change.x, change.y)
            self.fix = Fix(fix.pose.then(change), error, yaw_error)
