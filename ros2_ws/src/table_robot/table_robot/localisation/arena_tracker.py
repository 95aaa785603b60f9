"""The pose of a real robot in an arena, which homing lays out."""

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.estimator import DeadReckoning, Fix, Localisation
from table_robot.localisation.odometry_check import UNSEEN_FOR_GOOD
from table_robot.localisation.tracker import STUCK_FOR, Tracker


class ArenaTracker(Tracker):
    """Once the sensors contradict, the pose is lost until the next homing."""

    def __init__(self, profile: Profile, start: Pose) -> None:
        super().__init__(profile, start, UNSEEN_FOR_GOOD)
        self._start = start
        self.lost: Fault | None = Fault("not_homed", "put the robot at the start and home it")
        self._estimate: DeadReckoning | Localisation | None = None

    def home(self) -> None:
        """Take it that the robot stands at the start."""
        profile, start, fix = self._profile, self._start, self.fix
        self._estimate = Localisation(profile, start, fix) if fix else DeadReckoning(profile, start)
        self.lost = None
        self._check.reset()
        self._locate()

    def lose(self, fault: Fault) -> None:
        if self._estimate:
            self._estimate, self.lost = None, Fault(fault.reason, f"{fault.detail}: home the robot")

    def on_fix(self, pose: Pose, stamp: float, now: float) -> None:
        localiser = self._profile.localiser
        assert localiser
        if not self._is_news(pose, stamp, now):
            return
        travel, turn = self._motion_since_fix(now)
        self.fix = Fix(pose, localiser.error + travel, localiser.yaw_error + turn)
        self.fixed_at = now
        if isinstance(self._estimate, Localisation):
            try:
                self._estimate.correct(pose, travel, turn)
            except Fault as fault:
                self.lose(fault)
            self._locate()

    def check_sensors(self, now: float) -> None:
        super().check_sensors(now)
        if (localiser := self._profile.localiser) and not self.fix:
            why = self._fixes.why_stale(now, STUCK_FOR)
            raise Fault("no_localiser", f"no pose yet on {localiser.topic}{why and ': '}{why}")

    def _follow(self, last: Reading, change: Pose, stamps_apart: float) -> None:
        self._carry_fix(change)
        if self._estimate:
            try:
                self._check.check(last, self.reading, stamps_apart)
                self._estimate.move(change)
                if any(creep := self._check.creep):
                    elapsed = self.reading.time - last.time
                    self._estimate.widen(*(rate * elapsed for rate in creep))
            except Fault as fault:
                self.lose(fault)
        self._locate()

    def _locate(self) -> None:
        """Complete the newest reading. A pose that is lost stays as it was."""
        if estimate := self._estimate:
            distance, x, y = (error + self._check.unseen for error in estimate.bound)
            self.reading = self.reading._replace(
                pose=estimate.pose, uncertainty=distance, axis_uncertainty=(x, y)
            )
