"""A real base as the body sees it, whichever way its commands and odometry travel."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from table_robot.bases.base import Fault, LaserScan, Limits, Reading
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.tracker import Tracker
from table_robot.safety.scan_check import ScanCheck
from table_robot.safety.signals import ContactCheck, Hazards

Send = Callable[[float, float], None]


class RealBase(ABC):
    """Hands each sensor's messages to its check, in an arena or in a room.

    Times are of arrival, on the given clock, as the robot's own clock may be anywhere. A `stamp`
    is in seconds on the sensor's clock, or zero if it sets none.
    """

    limits: Limits
    tracker: Tracker

    def __init__(self, profile: Profile, clock: Callable[[], float], send: Send) -> None:
        self.profile, self._clock, self._send = profile, clock, send
        self.scans = ScanCheck(profile.scan) if profile.scan else None
        self.contact = ContactCheck(profile.contact) if profile.contact else None
        self._hazards = Hazards()

    @property
    @abstractmethod
    def located(self) -> bool:
        """Whether the pose in the task's frame is known."""

    @abstractmethod
    def home(self) -> None:
        """Take a person's word for where the robot is."""

    @abstractmethod
    def on_scan(self, scan: LaserScan, stamp: float = 0.0, sweep: float = 0.0) -> None:
        """Take a laser scan, whose last beam was cast `sweep` seconds after its first."""

    @abstractmethod
    def drive(self, linear: float, angular: float) -> None:
        """Command a velocity."""

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        """Take a sample."""
        self.tracker.on_odometry(pose, linear, angular, stamp, self._clock())

    def on_fix(self, pose: Pose, stamp: float = 0.0) -> None:
        """Take a pose from the localiser."""
        self.tracker.on_fix(pose, stamp, self._clock())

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

    def check_sensors(self) -> None:
        """Raise a fault if a sensor is silent, or talks without news."""
        now = self._clock()
        self.tracker.check_sensors(now)
        for sensor in (self.scans, self.contact):
            if sensor:
                sensor.check(now)

    def read(self) -> Reading:
        """The newest reading."""
        reading = self.tracker.reading
        return reading._replace(contact=self.contact.docked) if self.contact else reading

    def place(self, pose: Pose) -> bool:
        """A real robot has to drive there."""
        return False
