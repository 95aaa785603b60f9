"""Judging what a base says of itself: its dock's contact signal, and its hazards."""

import math
from collections.abc import Iterable

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Contact
from table_robot.control.common import CONTACT_REACH
from table_robot.geometry import Pose
from table_robot.safety.freshness import Freshness
from table_robot.task.room_parts import RoomDock
from table_robot.task.world import Dock

STILL = 0.005  # metres by odometry, within which the robot has not driven
REPEATING = 3.0  # seconds for which a value must be repeated, before silence is a fault
MISSED, LEAST_SILENCE = 4, 2.0  # messages, and seconds
HAZARD_HELD = 0.5  # seconds, so that the briefest hazard is noticed


class ContactCheck:
    """A signal may come only when it changes. One that is repeated must keep coming."""

    def __init__(self, contact: Contact) -> None:
        self._contact, self._freshness = contact, Freshness()
        self.docked: bool | None = False  # None if the messages do not tell
        self.heard = self._tells = self._repeats = self._on_at_start = False
        self._on_elsewhere: Pose | None = None  # by odometry, where it was first on far from a dock
        self._changed_at, self._longest_gap = math.inf, 0.0

    def on_contact(self, docked: bool | None, stamp: float, now: float) -> None:
        """Take a message. One that does not tell means "no" if another has told before."""
        last = self._freshness.fresh_at
        if not self._freshness.take(now, stamp):
            return
        self._tells |= docked is not None
        docked = bool(docked) if self._tells else None
        if self.heard and docked == self.docked:
            if not self._repeats:
                self._longest_gap = max(self._longest_gap, now - last)
            self._repeats |= now - self._changed_at > max(REPEATING, 2.5 * self._longest_gap)
        else:
            self._changed_at = now
        self.heard, self.docked = True, docked
        if not docked:
            self._on_at_start, self._on_elsewhere = False, None

    def on_homing(self) -> None:
        """The start is not docked, so a signal that is on now has to go off before it counts."""
        self._on_at_start = bool(self.docked)

    def check(self, now: float) -> None:
        """Raise a fault if the signal has stopped bringing news."""
        within = max(MISSED * self._longest_gap, LEAST_SILENCE)
        complaint = self._freshness.why_stale(now, within)
        if now - self._freshness.fresh_at > within and (self._repeats or complaint):
            why = complaint or "it has fallen silent"
            raise Fault("stale_contact", f"the signal on {self._contact.topic} is of no use: {why}")

    def check_place(self, reading: Reading, docks: Iterable[Dock | RoomDock]) -> None:
        """Raise a fault if the robot nears a dock with a signal that was on all the way."""
        if not self.docked:
            return
        gaps = (
            (reading.pose.distance_to(dock.pose) - CONTACT_REACH * dock.tolerance, dock.tolerance)
            for dock in docks
        )
        beyond, tolerance = min(gaps, default=(math.inf, 0.0))
        beyond -= reading.uncertainty
        if beyond > tolerance:
            self._on_elsewhere = self._on_elsewhere or reading.odometry
        if beyond > 0:
            return
        if self._on_elsewhere and reading.odometry.distance_to(self._on_elsewhere) < STILL:
            self._on_elsewhere = None  # a dock was taught here, or the pose was set right
        if self._on_at_start or self._on_elsewhere:
            raise Fault("stuck_contact", f"{self._contact.topic} said docked away from the dock")


class Hazards:
    """They are reported only when they change, so the last report holds."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._until = -math.inf

    def on_hazards(self, names: list[str], now: float) -> None:
        """Take the whole list of what is wrong now."""
        if names:
            self._names, self._until = names, math.inf
        else:
            self._until = min(self._until, now + HAZARD_HELD)

    def check(self, now: float) -> None:
        """Raise a fault while there is a hazard."""
        if now < self._until:
            raise Fault("hazard", f"the base reports {', '.join(self._names)}")
