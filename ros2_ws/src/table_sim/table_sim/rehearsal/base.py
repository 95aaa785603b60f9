"""A simulated base with a real one's faults: latency, dead band, time-out, drift and noise."""

import math
from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

from table_robot.bases.base import CONTROL_PERIOD, LaserScan
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_sim.physics.robots import Robot
from table_sim.physics.world import World

ACCELERATION = 1.7  # m/s² at a wheel, whatever is asked
EXACT = 1e-9


class Report(NamedTuple):
    """What the base, a localiser and the scanner say of one moment."""

    stamp: float  # on the base's clock
    odometry: Pose
    linear: float
    angular: float
    fix: Pose | None  # a room's localiser gives one only now and then
    true: Pose
    scan: LaserScan | None = None  # in some reports, as the scanner is slower
    contact: bool = False
    sweep: float = 0.0  # seconds from the scan's first beam to its last, which was cast at `stamp`
    fix_age: float = 0.0  # seconds from the fix's own time to `stamp`
    correction: Pose | None = None  # odometry's frame in the map, as a room's localiser has it


class RehearsedBase(ABC):
    """Odometry has a frame of its own, somewhere.

    Drift never cancels: every metre is counted too long or too short, and every turn, either
    way, leaves the heading wrong to the same side. `epoch` is the base's clock at the start.
    """

    robot: Robot

    def __init__(
        self, profile: Profile, world: World, options: RehearsalOptions, epoch: float
    ) -> None:
        self._habits, self._limits, self._options = profile.rehearsal, profile.limits, options
        self._period, self.epoch = 1 / profile.odom_rate, epoch
        self.world, self.seed, rng = world, options.seed or 0, world.rng
        self._odometry, self._elsewhere = (Pose(*rng.uniform(-3, 3, 3).tolist()) for _ in range(2))
        self._distance_error, self._turn_error = (options.drift * rng.choice([-1, 1], 2)).tolist()
        self._true, self._report_at = self.world.read().pose, 0.0
        self._commands: deque[tuple[float, float, float, float]] = deque()
        self._reports: deque[tuple[float, Report]] = deque()
        self.velocity, self._valid_from = (0.0, 0.0), 0.0  # the command in force
        self._wheels = [0.0, 0.0]

    @abstractmethod
    def start(self) -> Pose:
        """Where a person would put the robot to begin."""

    @abstractmethod
    def _complete(self, report: Report, now: float) -> Report:
        """Add what the localiser, the scanner and the contact say."""

    def command(self, linear: float, angular: float, stamp: float | None = None) -> None:
        """Take a velocity, which comes into force after the latency."""
        due = self.world.now() + self._options.latency
        by_stamp = self._habits.timeout_from_stamp and stamp
        self._commands.append((due, linear, angular, by_stamp - self.epoch if by_stamp else due))

    def carry_to(self, pose: Pose) -> None:
        """Lift the robot and put it down elsewhere. Its wheels know nothing of that."""
        self.world.place(pose)
        self._true, self._wheels = self.world.read().pose, [0.0, 0.0]

    def advance(self) -> list[Report]:
        """Simulate one control period, and return the reports that arrive by its end."""
        now = self.world.now()
        while self._commands and self._commands[0][0] <= now + CONTROL_PERIOD / 2 + EXACT:
            _, linear, angular, self._valid_from = self._commands.popleft()
            self.velocity = linear, angular
        if now - self._valid_from > (self._habits.timeout or math.inf):
            self.velocity = 0.0, 0.0
        self._turn_wheels(*self.velocity)
        self.world.advance()
        now = self.world.now()
        if now >= self._report_at - EXACT:
            self._report_at = max(self._report_at + self._period, now - CONTROL_PERIOD)
            self._reports.append((now + self._options.latency, self._report(now)))
        arrived = []
        while self._reports and self._reports[0][0] <= now + EXACT:
            arrived.append(self._reports.popleft()[1])
        return arrived

    def _turn_wheels(self, linear: float, angular: float) -> None:
        if step := self._habits.speed_step:
            linear, angular = (
                math.trunc(v / step + math.copysign(EXACT, v)) * step for v in (linear, angular)
            )
        track, most = self._limits.track, ACCELERATION * CONTROL_PERIOD
        for side, wanted in enumerate((linear - angular * track / 2, linear + angular * track / 2)):
            if abs(wanted) < max(0.9 * self._limits.min_speed, self._options.dead_band):
                wanted = 0.0
            wanted *= 1 if side else 1 - self._options.weak_wheel
            self._wheels[side] += min(max(wanted - self._wheels[side], -most), most)
        left, right = self._wheels
        self.world.drive((left + right) / 2, (right - left) / track)

    def _report(self, now: float) -> Report:
        reading = self.world.read()
        change, self._true = reading.pose.seen_from(self._true), reading.pose
        scale, turn = 1 + self._distance_error, change.yaw + self._turn_error * abs(change.yaw)
        self._odometry = self._odometry.then(Pose(change.x * scale, change.y * scale, turn))
        speeds = reading.linear, reading.angular
        report = Report(self.epoch + now, self._odometry, *speeds, None, reading.pose)
        return self._complete(report, now)
