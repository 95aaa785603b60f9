"""A simulated base with a real one's faults: latency, dead band, time-out, drift and noise."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from table_robot.bases.base import CONTROL_PERIOD
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_robot.safety.collision import LaserScan
from table_robot.task.file import Task
from table_sim.physics.robots import ROBOTS
from table_sim.physics.world import World
from table_sim.sensors.scanner import Scanner

ACCELERATION = 1.7  # m/s² at a wheel, whatever is asked
EXACT = 1e-9
SCAN_PERIOD = 0.2  # seconds
TO_THE_WALL = 1.5  # metres from a table's edge


class Report(NamedTuple):
    """What the base, a localiser and the scanner say of one moment."""

    stamp: float  # on the base's clock
    odometry: Pose
    linear: float
    angular: float
    fix: Pose
    true: Pose
    scan: LaserScan | None = None  # in some reports, as the scanner is slower


class RehearsedBase:
    """Odometry and the localiser each have a frame of their own, somewhere.

    Drift never cancels: every metre is counted too long or too short, and every turn, either
    way, leaves the heading wrong to the same side. `epoch` is the base's clock at the start.
    """

    def __init__(
        self, profile: Profile, task: Task, options: RehearsalOptions, epoch: float
    ) -> None:
        self._habits, self._limits, self._options = profile.rehearsal, profile.limits, options
        self._period, self._epoch = 1 / profile.odom_rate, epoch
        robot = ROBOTS[profile.rehearsal.robot].resized(profile.limits)
        self.world = World(task, options.seed or 0, gui=options.gui, robot=robot)
        rng = self.world.rng
        self._odometry, self._map = (Pose(*rng.uniform(-3, 3, 3).tolist()) for _ in range(2))
        self._distance_error, self._turn_error = (options.drift * rng.choice([-1, 1], 2)).tolist()
        self._true, self._report_at = self.world.read().pose, 0.0
        self._commands: deque[tuple[float, float, float, float]] = deque()
        self._reports: deque[tuple[float, Report]] = deque()
        self.velocity, self._valid_from = (0.0, 0.0), 0.0  # the command in force
        self._wheels = [0.0, 0.0]
        self._scanner = profile.scan and Scanner(
            self.world, profile.scan, np.random.default_rng([options.seed or 0, 1])
        )
        self._scan_at = 0.0
        if profile.scan and task.arena.edge == "drop":  # a table stands in a hall, near one wall
            behind = Pose(-task.arena.margin - TO_THE_WALL, task.arena.height / 2, 0)
            self.world.scene.add_obstacle(behind, 0.1, 4.0)

    def command(self, linear: float, angular: float, stamp: float | None = None) -> None:
        """Take a velocity, which comes into force after the latency."""
        due = self.world.now() + self._options.latency
        by_stamp = self._habits.timeout_from_stamp and stamp
        self._commands.append((due, linear, angular, by_stamp - self._epoch if by_stamp else due))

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
            if abs(wanted) < 0.9 * self._limits.min_speed:
                wanted = 0.0
            self._wheels[side] += min(max(wanted - self._wheels[side], -most), most)
        left, right = self._wheels
        self.world.drive((left + right) / 2, (right - left) / track)

    def _report(self, now: float) -> Report:
        reading = self.world.read()
        change, self._true = reading.pose.seen_from(self._true), reading.pose
        scale, turn = 1 + self._distance_error, change.yaw + self._turn_error * abs(change.yaw)
        self._odometry = self._odometry.then(Pose(change.x * scale, change.y * scale, turn))
        noise = Pose(*self.world.rng.normal(0, self._options.noise, 3).tolist())
        fix = self._map.then(reading.pose).then(noise)
        scan = None
        if self._scanner and now >= self._scan_at - EXACT:
            scan, self._scan_at = self._scanner.scan(), now + SCAN_PERIOD
        speeds = reading.linear, reading.angular
        return Report(self._epoch + now, self._odometry, *speeds, fix, reading.pose, scan)
