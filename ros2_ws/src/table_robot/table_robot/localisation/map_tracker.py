"""The pose of a real robot in a room's map: from a localiser, or by odometry from a known place."""

import math
from collections.abc import Callable

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import TF, Profile
from table_robot.control.following import wheel_speeds
from table_robot.geometry import Pose, wrap
from table_robot.localisation.estimator import DeadReckoning, Fix
from table_robot.localisation.localiser_check import LocaliserCheck
from table_robot.localisation.odometry_check import UNSEEN
from table_robot.localisation.pose_history import PoseHistory
from table_robot.localisation.tracker import Tracker

SMOOTHING = 0.5  # seconds: the time constant with which a moving robot takes up a new fix
HELD = 0.3  # seconds for which a passing fault stands, so that it is noticed
TF_SILENCE = 2.0  # seconds; a localiser repeats its transform even while the robot stands


class MapTracker(Tracker):
    """While the driver is not `engaged`, others may drive the robot or set its localiser right."""

    def __init__(self, profile: Profile, date: Callable[[], float]) -> None:
        super().__init__(profile, Pose(0, 0, 0), UNSEEN)
        self.engaged: Callable[[], bool] = lambda: True
        self.history = PoseHistory(profile.limits.latency, date)
        self.scanner_offset = 0.0  # from the scanner's clock to odometry's
        self.epoch = 0  # rises whenever what was seen before may be out of place
        self._localiser = LocaliserCheck(profile)
        self._anchored: DeadReckoning | None = None
        self._correction: Pose | None = None
        self._fault, self._fault_until = Fault("pose_jump", ""), -math.inf

    @property
    def located(self) -> bool:
        """Whether the pose in the map is known."""
        return bool(self.fix or self._anchored)

    def anchor(self, pose: Pose, error: float, yaw_error: float) -> None:
        """Take it that the robot is here, unless a localiser says where it is."""
        if not self.fix:
            self.epoch += not self._anchored
            self._anchored = DeadReckoning(self._profile, pose, (error, yaw_error))
            self._locate(pose, 1.0)

    def vouch(self) -> None:
        """A person says that the localiser is right, and that what was seen may have gone."""
        self._localiser.doubt, self.epoch = None, self.epoch + 1

    def lose(self, fault: Fault) -> None:
        """The localiser's pose stays, as it is soon set right. One from odometry alone is gone."""
        if self.engaged():
            self._fault, self._fault_until = fault, self.reading.time + HELD
        if fault.reason in ("pose_jump", "hazard"):
            self._anchored, self.epoch = None, self.epoch + 1
            self.history.clear()
        elif self._anchored:
            self._anchored.widen(self._check.unseen, 0.0)
        self._check.reset()

    def on_command(self, now: float, linear: float, angular: float) -> None:
        """Note a velocity. A wheel that is asked for less than its lowest speed owes nothing."""
        limits = self._profile.limits
        wheels = wheel_speeds(linear, angular, limits)
        left, right = (speed * (abs(speed) >= limits.min_speed) for speed in wheels)
        self.commands.send(now, (left + right) / 2, (right - left) / limits.track)

    def on_fix(self, pose: Pose, stamp: float, now: float) -> None:
        if self.history and self._is_news(pose, stamp, now):
            self._take_fix(pose, stamp, now)
        elif not math.isfinite(sum(pose)):
            self._stuck_since = min(self._stuck_since, now)

    def on_transform(
        self, correction: Pose, stamp: float, robot: Pose, robot_stamp: float, now: float
    ) -> None:
        """Take the transforms from map to odom, and from odom to the robot.

        A correction that is only repeated says nothing that odometry does not.
        """
        pose = correction.then(robot)
        if self.history and self._is_news(pose, stamp, now) and correction != self._correction:
            self._correction = correction
            self._take_fix(pose, robot_stamp, now)

    def check(self, now: float) -> None:
        """Raise a fault if the pose is not to be driven by."""
        if now < self._fault_until:
            raise self._fault.with_traceback(None)
        localiser = self._profile.localiser
        if not self.located:
            source = f"no pose has come on {localiser.topic}, and " if localiser else ""
            advice = "bring the robot near one, or teach the first with `bdpi teach`"
            raise Fault(
                "not_located", f"{source}the scanner has recognised no taught dock: {advice}"
            )
        if localiser and self.fix and self.engaged():
            if localiser.topic == TF and now - self._fixes.fresh_at > TF_SILENCE:
                raise Fault("stale_localiser", "the localiser's transform has stopped coming")
            self._localiser.check()

    def _take_fix(self, pose: Pose, stamp: float, now: float) -> None:
        localiser, history = self._profile.localiser, self.history
        assert localiser
        # A localiser's stamp is that of its scan, whose clock need not be odometry's.
        stamps = (stamp, stamp + self.scanner_offset) if stamp else ()
        times = (history.time_of_stamp(each, now) for each in stamps)
        late = max(localiser.latency - self._profile.limits.latency, 0.0)
        time = next((each for each in times if each is not None), None)
        then = history.at(history.time_of(now) - late if time is None else time)
        carried = pose.then(self.reading.odometry.seen_from(then))
        travel, turn = self._motion_since_fix(now)
        fix = Fix(carried, localiser.error + travel, localiser.yaw_error + turn)
        repeated = self._localiser.repeats(pose)
        afresh = self._localiser.on_fix(pose, fix, self.engaged())
        if afresh or not repeated:
            self.fix, self.fixed_at, self._anchored = fix, now, None
        if afresh:
            self.epoch += 1
            self._locate(carried, 1.0)

    def _follow(self, last: Reading, change: Pose, stamps_apart: float) -> None:
        try:
            self._check.check(last, self.reading, stamps_apart)
        except Fault as fault:
            self.lose(fault)
            change = Pose(0, 0, 0) if fault.reason == "pose_jump" else change
        self.history.add(self.reading, self._stamp)
        self._carry_fix(change)
        self._localiser.move(change)
        if self._anchored:
            self._anchored.move(change)
        now = self.reading.time
        driving = any(self.commands.since(now - self._profile.limits.latency - SMOOTHING))
        share = min((now - last.time) / SMOOTHING, 1.0) if driving else 1.0
        self._locate(last.pose.then(change), share)

    def _locate(self, pose: Pose, share: float) -> None:
        """Complete the newest reading, going this share of the way from `pose` to the last fix."""
        if fix := self.fix:
            x, y, yaw = fix.pose.x - pose.x, fix.pose.y - pose.y, wrap(fix.pose.yaw - pose.yaw)
            pose = Pose(pose.x + share * x, pose.y + share * y, wrap(pose.yaw + share * yaw))
            swing = fix.yaw_error + (1 - share) * abs(yaw)
            error = fix.error + (1 - share) * math.hypot(x, y)
        elif anchored := self._anchored:
            pose, error, swing = anchored.pose, anchored.bound.distance, anchored.yaw_error
        else:
            pose, error, swing = self.reading.odometry, 0.0, 0.0
        error += self._check.unseen + min(swing, 2.0) * self._profile.limits.radius
        self.reading = self.reading._replace(pose=pose, uncertainty=error)
