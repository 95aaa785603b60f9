"""A real base in a room. The body's guard keeps it clear of things, by the scans handed on here."""

import math
from collections import deque
from collections.abc import Callable, Sequence

from table_robot.bases.base import Fault, LaserScan, PlacedScan
from table_robot.bases.profile import Profile, Scan
from table_robot.bases.real import RealBase, Send
from table_robot.geometry import Pose, wrap
from table_robot.localisation.map_tracker import MapTracker
from table_robot.localisation.mounting import mounted, same_place
from table_robot.safety.room_scans import RoomScans
from table_robot.safety.scan_check import ScanCheck
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Scanner

KEPT_SCANS = 4
ROUNDING = 0.01  # metres by which a profile's sizes may pass the outline's


class RealRoomBase(RealBase):
    """It needs no homing. Each scan is paired with the odometry of its own time."""

    tracker: MapTracker
    scans: ScanCheck
    scanner: Scanner

    def __init__(
        self,
        profile: Profile,
        task: RoomTask,
        clock: Callable[[], float],
        date: Callable[[], float],
        send: Send,
    ) -> None:
        check_fit(profile, task)
        super().__init__(profile, clock, send)
        self.task, self.limits, self.tracker = task, profile.limits, MapTracker(profile, date)
        self._placed: deque[PlacedScan] = deque(maxlen=KEPT_SCANS)
        self._use(self.scans.mounting)
        self._bad_mounting, self._epoch = "", self.tracker.epoch

    @property
    def located(self) -> bool:
        return self.tracker.located

    def anchor(self, pose: Pose, error: float = 0.02, yaw_error: float = 0.02) -> None:
        """With no localiser, take it that the robot is at this pose in the map now."""
        self.tracker.anchor(pose, error, yaw_error)

    def home(self) -> None:
        """Take it that the localiser is right or, with none, that this is the task's first dock."""
        self.check_sensors()
        self.tracker.vouch()
        if not self.located:
            self.anchor(
                home_of(self.task), self.profile.homing_error, self.profile.homing_yaw_error
            )

    def mount(self, position: Sequence[float], rotation: Sequence[float]) -> None:
        """Take the transform from the robot to its scanner, which overrules the profile."""
        try:
            mounting, self._bad_mounting = mounted(self.scans.mounting, position, rotation), ""
        except ValueError as error:
            self._bad_mounting = str(error)
            return
        if not same_place(mounting, self.scans.mounting):
            self.tracker.lose(Fault("bad_mounting", "the scanner's transform has changed"))
            self._use(mounting)

    def on_transform(self, correction: Pose, stamp: float, robot: Pose, robot_stamp: float) -> None:
        """Take the newest transforms from map to odom, and from odom to the robot."""
        self.tracker.on_transform(correction, stamp, robot, robot_stamp, self._clock())

    def on_scan(self, scan: LaserScan, stamp: float = 0.0, sweep: float = 0.0) -> None:
        if self._epoch != self.tracker.epoch:
            self._epoch = self.tracker.epoch
            self._scans.forget()
        if not self.tracker.history:  # which a jump of odometry clears
            return
        now, reading = self._clock(), self.tracker.reading
        if taken := self._scans.take(scan, stamp, sweep, now, reading, self.tracker.history):
            self._placed.append(taken)
        self.tracker.scanner_offset = self._scans.clock_offset
        if self._scans.mismatch:
            self.tracker.lose(self._scans.mismatch)
        if self.scans.frozen and not self.tracker.engaged():  # the wheels may have slipped
            self.scans.forget()

    def take_scans(self) -> list[PlacedScan]:
        """The scans that have come since the last call, oldest first."""
        return [self._placed.popleft() for _ in range(len(self._placed))]

    def check_sensors(self) -> None:
        super().check_sensors()
        if self._bad_mounting:
            raise Fault("bad_mounting", self._bad_mounting)

    def check(self) -> None:
        super().check()
        self.tracker.check(self._clock())
        if self.contact:
            self.contact.check_place(self.tracker.reading, self.task.docks.values())

    def drive(self, linear: float, angular: float) -> None:
        self.tracker.on_command(self._clock(), linear, angular)
        self._send(linear, angular)

    def _use(self, mounting: Scan) -> None:
        place = {"x": mounting.x, "y": mounting.y, "yaw": wrap(mounting.yaw)}
        nearest = max(self.task.scanner.range_min, mounting.min_range)
        self.scanner = self.task.scanner.model_copy(
            update=place | {"blind": mounting.blind, "range_min": nearest}
        )
        self._scans = RoomScans(mounting)
        self.scans = self._scans.check
        self._placed.clear()


def home_of(task: RoomTask) -> Pose:
    """Where a robot without a localiser is homed: in the first dock, or at the map's origin."""
    return next((dock.pose for dock in task.docks.values()), Pose(0.0, 0.0, 0.0))


def check_fit(profile: Profile, task: RoomTask) -> None:
    """Refuse a base without a scanner, and one that is larger than the task's outline."""
    if not profile.scan:
        raise ValueError("a room task needs a laser scanner: give `scan` in the base's profile")
    limits, radius = profile.limits, max(math.hypot(*corner) for corner in task.outline)
    sides = [y for _, y in task.outline]
    if limits.radius > radius + ROUNDING or limits.track > max(sides) - min(sides) + ROUNDING:
        raise ValueError(
            f"the task's outline is too small for this base, whose radius is {limits.radius:g} m "
            f"and whose track is {limits.track:g} m: give the robot's own `outline` in the task"
        )
