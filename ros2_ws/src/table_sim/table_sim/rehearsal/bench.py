"""The real driver's logic on a rehearsed base, in simulated time and without ROS."""

from collections.abc import Callable

import numpy as np

from table_robot.bases.arena import ArenaBase
from table_robot.bases.assembly import Surroundings, assemble
from table_robot.bases.profile import Profile, load_base
from table_robot.bases.whill import Whill
from table_robot.control.body import Body
from table_robot.geometry import Pose
from table_robot.options import DriverOptions, RehearsalOptions
from table_robot.protocol.contract import Result
from table_robot.safety.monitor import SafetyMonitor
from table_robot.task.file import AnyTask, arena_only
from table_sim.rehearsal.arena import RehearsedArena
from table_sim.rehearsal.base import RehearsedBase, Report
from table_sim.rehearsal.chair import Chair

EPOCH = 1.8e9  # the computer's clock at the start


class AnyBench:
    """A WHILL is driven through its pseudo-terminal. The dead-man is held unless told otherwise."""

    def __init__(
        self, profile: Profile, task: AnyTask, rehearsed: RehearsedBase, options: DriverOptions
    ) -> None:
        self.profile, self.rehearsed = profile, rehearsed
        self.world, self._offset = rehearsed.world, 0.0
        track = profile.limits.track
        self.chair = Chair(rehearsed, track, simulated_time=True) if profile.port else None
        self.whill = self.chair and Whill(
            self.chair.device, track, profile.odom_rate, self.chair.wait
        )
        now, rng = self.world.now, np.random.default_rng([rehearsed.seed, 3])
        around = Surroundings(now, lambda: EPOCH + now(), self._send, rng, True, threaded=False)
        self.base, self.body, self._update = assemble(profile, task, options, around)
        self.monitor = SafetyMonitor(self.body, profile, self.world.now)
        self.deadman, self.odometry_flows, self.sent = True, True, (0.0, 0.0)
        self.on_period: Callable[[], None] = lambda: None
        # For `odometry`, `localiser`, `scanner` or a room's `contact`: what alters its reports.
        self.filters: dict[str, Callable[[Report], Report | None]] = {}

    @property
    def true_pose(self) -> Pose:
        """Where the robot really is."""
        return self.world.read().pose

    def period(self) -> list[Result]:
        """One control period of driver and base."""
        self.on_period()
        self._update()
        self.monitor.on_deadman(self.deadman)
        self.monitor.check()
        results = self.body.tick()
        if self.chair:
            self.chair.listen()
        reports = self.rehearsed.advance()
        for report in reports:
            self._deliver_odometry(report)
        for sample in self.whill.read(self.world.now()) if self.whill else ():
            self.base.on_odometry(*sample)
        for report in reports:
            self._deliver_others(report)
        if self.whill and self.whill.fault and not self.body.fault:
            self.body.halt(self.whill.fault)
        return results

    def wait(self, seconds: float) -> list[Result]:
        """Let time pass."""
        until, results = self.world.now() + seconds, []
        while self.world.now() < until:
            results += self.period()
        return results

    def settle(self) -> list[Result]:
        """Run until the body waits for a command, or has been disarmed."""
        results = []
        while self.body.busy:
            results += self.period()
        return results

    def close(self) -> None:
        """Free the physics and the terminal."""
        for part in (self.whill, self.chair, self.world):
            if part:
                part.close()

    def _told_by(self, sensor: str, report: Report) -> Report | None:
        return self.filters[sensor](report) if sensor in self.filters else report

    def _deliver_odometry(self, report: Report) -> None:
        if self.odometry_flows and (told := self._told_by("odometry", report)):
            if self.chair:
                self.chair.tell(told)
            else:
                self._offset = told.stamp - self.world.now()
                self.base.on_odometry(told.odometry, told.linear, told.angular, told.stamp)

    def _deliver_others(self, report: Report) -> None:
        if self.profile.localiser and (told := self._told_by("localiser", report)):
            self._deliver_pose(told)
        if report.scan and (told := self._told_by("scanner", report)) and told.scan:
            self.base.on_scan(told.scan, told.stamp - told.sweep, told.sweep)

    def _deliver_pose(self, report: Report) -> None:
        if report.fix:
            self.base.on_fix(report.fix, report.stamp - report.fix_age)

    def _send(self, linear: float, angular: float) -> None:
        self.sent = linear, angular
        if self.whill:
            self.whill.send(linear, angular)
        else:
            self.rehearsed.command(linear, angular, self.world.now() + self._offset)


class Bench(AnyBench):
    """For a task in an arena."""

    base: ArenaBase
    body: Body

    def __init__(self, options: RehearsalOptions) -> None:
        profile, task = load_base(options)
        self.task = task = arena_only(task)
        epoch = EPOCH + options.clock_offset
        super().__init__(
            profile, task, RehearsedArena(profile, task, options, epoch), DriverOptions()
        )
        self.closest = task.arena.margin  # that the footprint has come to the edge, in m

    def period(self) -> list[Result]:
        results = super().period()
        room = self.task.arena.margin - self.profile.limits.radius
        self.closest = min(self.closest, room - self.task.arena.excess(self.true_pose))
        return results

    def home_and_arm(self, misplaced: Pose = Pose(0, 0, 0)) -> list[Result]:  # noqa: B008
        """As a person would: carry the robot to the start, give or take `misplaced`."""
        self.wait(0.3)
        self.rehearsed.carry_to(self.task.start.pose.then(misplaced))
        self.wait(0.7)
        self.base.home()
        self.monitor.reset()
        self.body.arm()
        return self.settle()
