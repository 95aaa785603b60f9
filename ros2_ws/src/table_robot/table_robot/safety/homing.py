"""Homing a real base, on a person's word or on the record of its last run."""

from table_robot.bases.arena import ArenaBase
from table_robot.bases.base import Fault
from table_robot.control.steps import is_at_rest
from table_robot.geometry import Pose
from table_robot.safety.last_run import BaseIdentity, LastRun

ADVICE = "put it at the start and home it (`h` in `bdpi teleop`), and it will arm"


class Homing:
    """Keeps the record true. Only a `new_run` may be homed unasked, and only once."""

    def __init__(self, base: ArenaBase, start: Pose, new_run: bool) -> None:
        self._base, self._may_assume = base, new_run
        self._last_run = LastRun(base.profile, start)
        self._odometry = base.read().odometry
        self.awaits_person = False

    def on_request(self, identity: BaseIdentity) -> None:
        """Home the robot. An `OSError` means that it is homed, but that no record can be kept."""
        self._base.home()
        self._may_assume = self.awaits_person = False
        self._last_run.begin(identity)

    def unasked(self, identity: BaseIdentity) -> None:
        """Home a robot that can be taken to stand at the start, or raise why a person must."""
        try:
            if not self._may_assume:
                raise Fault("not_homed", "the robot may not be at the start")
            self._may_assume = False
            self._last_run.take_on(identity)
            self._base.home()
        except Fault as fault:
            self.awaits_person = True
            raise Fault("not_homed", f"{fault.detail}: {ADVICE}") from fault

    def on_odometry(self) -> None:
        """Call this after each sample."""
        reading = self._base.read()
        if self._base.located and not is_at_rest(reading, self._base.limits):
            self._last_run.on_motion(reading.odometry.seen_from(self._odometry))
        self._odometry = reading.odometry

    def end(self, now: float, unknown_because: str = "") -> None:
        """Record where a run that ends cleanly leaves the robot, unless that is unknown."""
        base, reading = self._base, self._base.read()
        fresh = now - reading.time < base.profile.stale_after
        if not (unknown_because or (base.located and fresh and is_at_rest(reading, base.limits))):
            unknown_because = "the last run ended with the robot moving or lost"
        self._last_run.end(None if unknown_because else reading.pose, unknown_because)
