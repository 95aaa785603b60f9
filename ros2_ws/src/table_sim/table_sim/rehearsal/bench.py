"""The real driver's logic on a rehearsed base, in simulated time and without ROS."""

from collections.abc import Callable

from table_robot.bases.profile import load_base
from table_robot.bases.real import RealBase, body_over
from table_robot.bases.whill import Whill
from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_robot.protocol.contract import Result
from table_robot.safety.monitor import SafetyMonitor
from table_sim.rehearsal.base import RehearsedBase, Report
from table_sim.rehearsal.chair import Chair

EPOCH = 1.8e9  # the computer's clock at the start


class Bench:
    """A WHILL is driven through its pseudo-terminal. The dead-man is held unless told otherwise."""

    def __init__(self, options: RehearsalOptions) -> None:
        self.profile, self.task = profile, task = load_base(options)
        self.rehearsed = RehearsedBase(profile, task, options, EPOCH + options.clock_offset)
        self.world, self._offset = self.rehearsed.world, 0.0
        track = profile.limits.track
        self.chair = Chair(self.rehearsed, track, simulated_time=True) if profile.port else None
        self.whill = self.chair and Whill(
            self.chair.device, track, profile.odom_rate, self.chair.wait
        )
        self.base = RealBase(profile, task, self.world.now, self._send)
        self.body = body_over(self.base, task, self.world.now)
        self.monitor = SafetyMonitor(self.body, profile, self.world.now)
        self.deadman, self.odometry_flows, self.sent = True, True, (0.0, 0.0)
        self.closest = task.arena.margin  # that the footprint has come to the edge, in m
        self.on_period: Callable[[], None] = lambda: None
        # For `odometry`, `localiser` or `scanner`: what changes or drops its reports.
        self.filters: dict[str, Callable[[Report], Report | None]] = {}

    @property
    def true_pose(self) -> Pose:
        """Where the robot really is."""
        return self.world.read().pose

    def period(self) -> list[Result]:
        """One control period of driver and base."""
        self.on_period()
        self.monitor.on_deadman(self.deadman)
        self.monitor.check()
        results = self.body.tick()
        if self.chair:
            self.chair.listen()
        for report in self.rehearsed.advance():
            self._deliver(report)
        for sample in self.whill.read(self.world.now()) if self.whill else ():
            self.base.on_odometry(*sample)
        if self.whill and self.whill.fault and not self.body.fault:
            self.body.halt(self.whill.fault)
        room = self.task.arena.margin - self.profile.limits.radius
        self.closest = min(self.closest, room - self.task.arena.excess(self.true_pose))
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

    def home_and_arm(self, misplaced: Pose = Pose(0, 0, 0)) -> list[Result]:  # noqa: B008
        """As a person would: carry the robot to the start, give or take `misplaced`."""
        self.wait(0.3)
        self.rehearsed.carry_to(self.task.start.pose.then(misplaced))
        self.wait(0.7)
        self.base.home()
        self.monitor.reset()
        self.body.arm()
        return self.settle()

    def close(self) -> None:
        """Free the physics and the terminal."""
        for part in (self.whill, self.chair, self.world):
            if part:
                part.close()

    def _deliver(self, report: Report) -> None:
        def told_by(sensor: str) -> Report | None:
            return self.filters[sensor](report) if sensor in self.filters else report

        if self.profile.localiser and (told := told_by("localiser")):
            self.base.on_fix(told.fix, told.stamp)
        if self.odometry_flows and (told := told_by("odometry")):
            if self.chair:
                self.chair.tell(told)
            else:
                self._offset = told.stamp - self.world.now()
                self.base.on_odometry(told.odometry, told.linear, told.angular, told.stamp)
        if report.scan and (told := told_by("scanner")) and told.scan:
            self.base.on_scan(told.scan, told.stamp)

    def _send(self, linear: float, angular: float) -> None:
        self.sent = linear, angular
        if self.whill:
            self.whill.send(linear, angular)
        else:
            self.rehearsed.command(linear, angular, self.world.now() + self._offset)
