"""A real base in a room. The body's guard keeps it clear of things, by the scans handed on here."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from table_robot.bases.base import Fault, PlacedScan
from table_robot.bases.profile import Profile, Scan
from table_robot.bases.real import RealBase, Send
from table_robot.geometry import Pose, wrap
from table_robot.localisation.deskew import deskewed, upright
from table_robot.localisation.map_tracker import MapTracker
from table_robot.localisation.mounting import mounted, same_place
from table_robot.localisation.pose_history import OLDEST
from table_robot.safety.collision import LaserScan
from table_robot.safety.scan_check import ScanCheck
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Scanner

KEPT_SCANS = 4
LONGEST_SWEEP = 0.5  # seconds; a scanner that claims more is mistaken
LONGEST_DELAY = 60.0  # seconds; a scanner whose stamps fall further behind has had its clock set
ROUNDING = 0.01  # metres by which a profile's sizes may pass the outline's


class RealRoomBase(RealBase):
    """It needs no homing. Each scan is paired with the odometry of its own time."""

    tracker: MapTracker
    scans: ScanCheck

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
        self.scanner = self._scanner_at(self.scans.mounting)
        self._placed: deque[PlacedScan] = deque(maxlen=KEPT_SCANS)
        self._bad_mounting = ""
        self._is_dated = False  # whether the scanner's stamps have been on a clock that is known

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
            self.scans, self.scanner = ScanCheck(mounting), self._scanner_at(mounting)
            self._placed.clear()

    def on_transform(self, correction: Pose, stamp: float, robot: Pose, robot_stamp: float) -> None:
        """Take the newest transforms from map to odom, and from odom to the robot."""
        self.tracker.on_transform(correction, stamp, robot, robot_stamp, self._clock())

    def on_scan(self, scan: LaserScan, stamp: float = 0.0, sweep: float = 0.0) -> None:
        history, now, mounting = self.tracker.history, self._clock(), self.scans.mounting
        if not history:
            return
        sweep = sweep if abs(sweep) < LONGEST_SWEEP else 0.0
        newest = history.time_of(now)
        began = history.time_of_stamp(stamp, now, LONGEST_DELAY if self._is_dated else OLDEST)
        self._is_dated |= began is not None
        began = newest - max(sweep, 0.0) if began is None else began
        self.tracker.scanner_offset, middle = began - stamp, began + sweep / 2
        odometry, age = history.at(middle), newest - middle
        late = f"it comes {age:.1f} s after odometry" if age > mounting.stale_after else ""
        if not self.scans.on_scan(scan, stamp, now, odometry, late):
            return
        seen = self.scans.obstacles
        assert seen
        scan = scan._replace(ranges=np.where(seen.own, math.nan, seen.ranges))
        if sweep and len(seen.ranges) > 1:
            poses = history.during(np.linspace(began, began + sweep, len(seen.ranges)))
            scan = deskewed(scan, mounting, poses, odometry)
        reading = self.tracker.reading
        pose = reading.pose.then(odometry.seen_from(reading.odometry))
        unseen = seen.dark_sectors + seen.out_of_view
        self._placed.append(PlacedScan(now, upright(scan, mounting), odometry, pose, unseen))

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
        if self.contact and self.task.docks:
            self.contact.check_place(self.tracker.reading, self.task.docks.values())

    def drive(self, linear: float, angular: float) -> None:
        self.tracker.on_command(self._clock(), linear, angular)
        self._send(linear, angular)

    def _scanner_at(self, mounting: Scan) -> Scanner:
        place = {"x": mounting.x, "y": mounting.y, "yaw": wrap(mounting.yaw)}
        nearest = max(self.task.scanner.range_min, mounting.min_range)
        return self.task.scanner.model_copy(
            update=place | {"blind": mounting.blind, "range_min": nearest}
        )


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
