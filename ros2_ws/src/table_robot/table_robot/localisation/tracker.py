"""The pose of a real robot, from sensors that are believed only while they agree."""

import math

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.estimator import DeadReckoning, Fix, Localisation, drift_of
from table_robot.localisation.motion_history import CommandHistory, MotionHistory
from table_robot.localisation.odometry_check import JITTER, OdometryCheck
from table_robot.safety.freshness import Freshness

STUCK_FOR = 1.0  # seconds for which a localiser may talk without news


class PoseTracker:
    """Times are of arrival. Once the sensors contradict, the pose is lost until the next homing."""

    def __init__(self, profile: Profile, start: Pose) -> None:
        self._profile, self._start = profile, start
        self.commands, self.moves = CommandHistory(), MotionHistory()
        self.reading = Reading(-math.inf, start, start, 0.0, 0.0)
        self.lost: Fault | None = Fault("not_homed", "put the robot at the start and home it")
        self._estimate: DeadReckoning | Localisation | None = None
        self._check = OdometryCheck(profile, self.commands, self.moves)
        self._odometry, self._fixes = Freshness(), Freshness()
        self._stamp = 0.0
        self.fix: Fix | None = None  # the last one, carried on by odometry
        self._stuck_since = math.inf

    @property
    def fixed_at(self) -> float:
        """When the localiser last brought news."""
        return self._fixes.fresh_at

    def home(self) -> None:
        """Take it that the robot stands at the start."""
        profile, start, fix = self._profile, self._start, self.fix
        self._estimate = Localisation(profile, start, fix) if fix else DeadReckoning(profile, start)
        self.lost = None
        self._check.reset()
        self._locate()

    def lose(self, fault: Fault) -> None:
        """Give up the pose."""
        if self._estimate:
            self._estimate, self.lost = None, Fault(fault.reason, f"{fault.detail}: home the robot")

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
        if last.time == -math.inf:
            return
        change = new.odometry.seen_from(last.odometry)
        self.moves.add(now, math.hypot(change.x, change.y), change.yaw)
        if self.fix:
            self.fix = self._carried_on(self.fix, change)
        if self._estimate:
            try:
                self._check.check(last, new, stamps_apart)
                self._estimate.move(change)
                if any(creep := self._check.creep):
                    self._estimate.widen(*(rate * (now - last.time) for rate in creep))
            except Fault as fault:
                self.lose(fault)
        self._locate()

    def on_fix(self, pose: Pose, stamp: float, now: float) -> None:
        """Take a pose from the localiser. One that is not finite means that tracking is lost."""
        localiser = self._profile.localiser
        assert localiser
        if not math.isfinite(sum(pose)):
            self._fixes.take(now, 0.0, "its position or its quaternion is not valid")
            return
        if not self._fixes.take(now, stamp):
            self._stuck_since = min(self._stuck_since, now)
            return
        self._stuck_since = math.inf
        since = now - max(localiser.latency, self._profile.limits.latency) - JITTER
        self.commands.advance(now)
        travel, turn = map(max, self.commands.since(since), self.moves.since(since))
        self.fix = Fix(pose, localiser.error + travel, localiser.yaw_error + turn)
        if isinstance(self._estimate, Localisation):
            try:
                self._estimate.correct(pose, travel, turn)
            except Fault as fault:
                self.lose(fault)
            self._locate()

    def check_sensors(self, now: float) -> None:
        """Raise a fault if one brings no news. A localiser may pause: the bound then grows."""
        profile = self._profile
        if now - self._odometry.fresh_at > profile.stale_after:
            source = profile.odom or profile.port
            if why := self._odometry.why_stale(now, profile.stale_after):
                raise Fault("stale_odometry", f"odometry from {source} is of no use: {why}")
            raise Fault("stale_odometry", f"no recent odometry from {source}")
        if localiser := profile.localiser:
            why = self._fixes.why_stale(now, STUCK_FOR)
            if not self.fix:
                raise Fault("no_localiser", f"no pose yet on {localiser.topic}{why and ': '}{why}")
            if why and self._fixes.complaint_at - self._stuck_since > STUCK_FOR:
                raise Fault("stale_localiser", f"{localiser.topic} is of no use: {why}")

    def _carried_on(self, fix: Fix, change: Pose) -> Fix:
        error, yaw_error = drift_of(change, self._profile)
        yaw_error += fix.yaw_error
        error += fix.error + yaw_error * math.hypot(change.x, change.y)
        return Fix(fix.pose.then(change), error, yaw_error)

    def _locate(self) -> None:
        """Complete the newest reading. A pose that is lost stays as it was."""
        if estimate := self._estimate:
            distance, x, y = (error + self._check.unseen for error in estimate.bound)
            self.reading = self.reading._replace(
                pose=estimate.pose, uncertainty=distance, axis_uncertainty=(x, y)
            )
