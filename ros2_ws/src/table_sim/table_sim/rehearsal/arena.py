"""A rehearsed base in an arena."""

import numpy as np

from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_robot.task.file import Task
from table_sim.physics.robots import ROBOTS
from table_sim.physics.world import World
from table_sim.rehearsal.base import EXACT, RehearsedBase, Report
from table_sim.rehearsal.mounting import MountedScanner
from table_sim.sensors.scanner import ScannerModel

SCAN_PERIOD = 0.2  # seconds
TO_THE_WALL = 1.5  # metres from a table's edge


class RehearsedArena(RehearsedBase):
    """Its localiser is like motion capture: prompt, noisy, and in a frame of its own."""

    def __init__(
        self, profile: Profile, task: Task, options: RehearsalOptions, epoch: float
    ) -> None:
        self.robot, seed = (
            ROBOTS[profile.rehearsal.robot].resized(profile.limits),
            options.seed or 0,
        )
        super().__init__(
            profile, World(task, seed, gui=options.gui, robot=self.robot), options, epoch
        )
        self.task, self._scan_at = task, 0.0
        self._scanner = profile.scan and MountedScanner(
            self.world, profile.scan, np.random.default_rng([seed, 1]), ScannerModel()
        )
        if profile.scan and task.arena.edge == "drop":  # a table stands in a hall, near one wall
            behind = Pose(-task.arena.margin - TO_THE_WALL, task.arena.height / 2, 0)
            self.world.scene.add_obstacle(behind, 0.1, 4.0)

    def start(self) -> Pose:
        return self.task.start.pose

    def _complete(self, report: Report, now: float) -> Report:
        noise = Pose(*self.world.rng.normal(0, self._options.noise, 3).tolist())
        fix, scan = self._elsewhere.then(report.true).then(noise), None
        if self._scanner and now >= self._scan_at - EXACT:
            scan, self._scan_at = self._scanner.scan(), now + SCAN_PERIOD
        return report._replace(fix=fix, scan=scan, contact=self.task.dock.holds(report.true))
