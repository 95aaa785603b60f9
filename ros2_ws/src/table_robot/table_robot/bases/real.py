"""A real base as the body sees it, whichever way its commands and odometry travel."""

from collections.abc import Callable

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.control.body import Body
from table_robot.control.common import TAKEOVER, BodySettings
from table_robot.control.steps import is_at_rest
from table_robot.geometry import Pose
from table_robot.localisation.estimator import least_uncertainty
from table_robot.localisation.tracker import PoseTracker
from table_robot.safety.collision import LaserScan
from table_robot.safety.scan_check import ScanCheck
from table_robot.safety.signals import ContactCheck, Hazards
from table_robot.task.file import Task


class RealBase:
    """Hands each sensor's messages to its check.

    Times are of arrival, on the given clock, as the robot's own clock may be anywhere. A `stamp`
    is in seconds on the sensor's clock, or zero if it sets none.
    """

    def __init__(
        self,
        profile: Profile,
        task: Task,
        clock: Callable[[], float],
        send: Callable[[float, float], None],
    ) -> None:
        self.profile, self._task, self._clock, self._send = profile, task, clock, send
        self.limits = profile.limits.capped(task.max_speed)
        self.least_uncertainty = least_uncertainty(profile, task)
        self.tracker = PoseTracker(profile, task.start.pose)
        self.scanner = profile.scan and ScanCheck(profile.scan, self.limits, self.tracker.moves)
        self.contact = profile.contact and ContactCheck(profile.contact, task.dock)
        self._hazards = Hazards()

    @property
    def homed(self) -> bool:
        """Whether the pose in the arena is known."""
        return self.tracker.lost is None

    def home(self) -> None:
        """Take it that the robot stands at the task's start."""
        self.check_sensors()
        if not is_at_rest(self.read(), self.limits):
            raise Fault("moving", "the robot must stand still to be homed")
        self.tracker.home()
        if self.scanner:
            self.scanner.forget()
        if self.contact:
            self.contact.on_homing()

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        """Take a sample."""
        self.tracker.on_odometry(pose, linear, angular, stamp, self._clock())

    def on_fix(self, pose: Pose, stamp: float = 0.0) -> None:
        """Take a pose from the localiser."""
        self.tracker.on_fix(pose, stamp, self._clock())

    def on_scan(self, scan: LaserScan, stamp: float = 0.0) -> None:
        """Take a laser scan."""
        assert self.scanner
        self.scanner.on_scan(scan, stamp, self._clock(), self.read().odometry)
        if not self.homed:  # odometry may have jumped, so it places nothing
            self.scanner.forget()

    def on_contact(self, docked: bool | None, stamp: float = 0.0) -> None:
        """Take the dock's signal, or None for a message that does not tell."""
        assert self.contact
        self.contact.on_contact(docked, stamp, self._clock())

    def on_hazards(self, names: list[str], lifted: bool = False) -> None:
        """Take all the hazards that the base reports now. Wheels do not notice being carried."""
        self._hazards.on_hazards(names, self._clock())
        if lifted:
            self.tracker.lose(Fault("hazard", "the robot was lifted"))

    def check(self) -> None:
        """Raise whatever forbids motion."""
        self._hazards.check(self._clock())
        self.check_sensors()
        if self.tracker.lost:
            raise self.tracker.lost.with_traceback(None)
        reading = self.tracker.reading
        if max(reading.axis_uncertainty or [reading.uncertainty]) > self._task.arena.margin:
            raise Fault("drift", "odometry may have drifted by the whole margin: home the robot")
        if self.contact:
            self.contact.check_place(reading)

    def check_sensors(self) -> None:
        """Raise a fault if a sensor is silent, or talks without news."""
        now = self._clock()
        self.tracker.check_sensors(now)
        for sensor in (self.scanner, self.contact):
            if sensor:
                sensor.check(now)

    def read(self) -> Reading:
        """The newest reading."""
        reading = self.tracker.reading
        return reading._replace(contact=self.contact.docked) if self.contact else reading

    def drive(self, linear: float, angular: float) -> None:
        """Command a velocity, unless something is in the way."""
        now = self._clock()
        if self.scanner and (linear or angular):
            self.scanner.check_path(linear, now, self.read().odometry)
        self.tracker.commands.send(now, linear, angular)
        self._send(linear, angular)

    def place(self, pose: Pose) -> bool:
        """A real robot has to drive there."""
        return False


def body_over(base: RealBase, task: Task, clock: Callable[[], float]) -> Body:
    """The body of a real robot."""
    contact = base.profile.contact
    settings = (
        BodySettings(TAKEOVER, contact.delay, contact.back_off)
        if contact
        else BodySettings(TAKEOVER)
    )
    return Body(task, base, clock, settings)
