"""Which dock a robot rests in."""

import math

from table_robot.control.episode import Episode
from table_robot.control.goals import Goal
from table_robot.control.room_body import RoomBody

NEAR = 0.5  # metres by which a localiser may jump while the robot stays docked
STILL_THERE = 0.01, 0.03  # in m and rad by odometry, for a robot that has docked


class Parking:
    """It knows the task's docks, the one that was last `asked` for and the one last reached."""

    def __init__(self, body: RoomBody) -> None:
        self._body = body
        self.asked: Goal | None = None
        self._parked: Goal | None = None

    @property
    def nearest(self) -> Goal | None:
        """The nearest dock, if there is any."""
        return next(iter(self._docks()), None)

    @property
    def dock(self) -> Goal | None:
        """The one in which the robot rests."""
        return next(filter(self.is_in, self._docks()), None)

    def park(self, dock: Goal) -> None:
        """The robot has just docked."""
        self._parked, self._body.parked_at = dock, self._body.read().odometry

    def start_afresh(self) -> None:
        """Forget all but the task's own docks."""
        self.asked = None
        if self._parked and not self._parked.is_of(self._body.task):
            self._parked = None

    def is_in(self, dock: Goal) -> bool:
        """A localiser may jump while the robot stays docked, so odometry has a say."""
        body, reading = self._body, self._body.read()
        distance = reading.pose.distance_to(dock.place.pose)
        if distance > NEAR + reading.uncertainty or not body.motion.at_rest:
            return False
        apart = dock.place.charger and reading.contact is False
        if body.parked_at and self._parked and self._parked.place == dock.place and not apart:
            x, y, yaw = reading.odometry.seen_from(body.parked_at)
            if math.hypot(x, y) <= STILL_THERE[0] and abs(yaw) <= STILL_THERE[1]:
                return True
        if reading.contact and self._is_on_another_charger(dock):
            reading = reading._replace(contact=False)
        doubt = dock.is_of(self._body.task) and body.locator and body.locator.doubt(dock.name)
        return Episode(dock, body.task, 0.0).is_there(reading, not doubt)

    def _is_on_another_charger(self, dock: Goal) -> bool:
        """The contact does not say which charger it touches, so it is the nearest one."""
        nearest = next((each for each in self._docks() if each.place.charger), dock)
        pose, own, other = self._body.read().pose, dock.place, nearest.place
        is_nearer = pose.distance_to(other.pose) < pose.distance_to(own.pose)
        return is_nearer and own.pose.distance_to(other.pose) > own.tolerance + other.tolerance

    def _docks(self) -> list[Goal]:
        """The nearest first."""
        pose = self._body.read().pose
        own = [dock for dock in (self._parked, self.asked) if dock]
        docks = [*own, *(Goal(*dock) for dock in self._body.task.docks.items())]
        return sorted(docks, key=lambda dock: pose.distance_to(dock.place.pose))
