"""A real base in an arena."""

from collections.abc import Callable

from table_robot.bases.base import Fault, LaserScan
from table_robot.bases.profile import Profile
from table_robot.bases.real import RealBase, Send
from table_robot.control.steps import is_at_rest
from table_robot.localisation.arena_tracker import ArenaTracker
from table_robot.localisation.estimator import least_uncertainty
from table_robot.safety.path_check import PathCheck
from table_robot.task.file import Task


class ArenaBase(RealBase):
    """It is homed at the task's start, and stops for whatever its scanner sees in the way."""

    tracker: ArenaTracker

    def __init__(
        self, profile: Profile, task: Task, clock: Callable[[], float], send: Send
    ) -> None:
        super().__init__(profile, clock, send)
        self.task, self.limits = task, profile.limits.capped(task.max_speed)
        self.least_uncertainty = least_uncertainty(profile, task)
        self.tracker = ArenaTracker(profile, task.start.pose)
        self._path = self.scans and PathCheck(self.scans, self.limits, self.tracker.moves)

    @property
    def located(self) -> bool:
        return self.tracker.lost is None

    def home(self) -> None:
        """Take it that the robot stands at the task's start."""
        self.check_sensors()
        if not is_at_rest(self.read(), self.limits):
            raise Fault("moving", "the robot must stand still to be homed")
        self.tracker.home()
        if self._path:
            self._path.forget()
        if self.contact:
            self.contact.on_homing()

    def on_scan(self, scan: LaserScan, stamp: float = 0.0, sweep: float = 0.0) -> None:
        assert self.scans and self._path
        if self.scans.on_scan(scan, stamp, now := self._clock(), self.read().odometry):
            self._path.on_news(now)
        if not self.located:  # odometry may have jumped, so it places nothing
            self._path.forget()

    def check(self) -> None:
        super().check()
        if self.tracker.lost:
            raise self.tracker.lost.with_traceback(None)
        reading = self.tracker.reading
        if max(reading.axis_uncertainty or [reading.uncertainty]) > self.task.arena.margin:
            raise Fault("drift", "odometry may have drifted by the whole margin: home the robot")
        if self.contact:
            self.contact.check_place(reading, [self.task.dock])

    def drive(self, linear: float, angular: float) -> None:
        """Command a velocity, unless something is in the way."""
        now = self._clock()
        if self._path and (linear or angular):
            self._path.check_path(linear, now, self.read().odometry)
        self.tracker.commands.send(now, linear, angular)
        self._send(linear, angular)
