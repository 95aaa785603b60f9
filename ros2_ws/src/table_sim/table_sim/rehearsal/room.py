"""A rehearsed base in a room, with a scanner that sweeps and a localiser like AMCL."""

import numpy as np

from table_robot.bases.profile import Profile
from table_robot.bases.room import check_fit, home_of
from table_robot.geometry import Pose
from table_robot.localisation.pose_history import PoseHistory
from table_robot.options import RehearsalOptions
from table_robot.task.room import RoomTask
from table_sim.physics.robots import ROBOTS
from table_sim.physics.room_world import RoomWorld
from table_sim.rehearsal.base import EXACT, RehearsedBase, Report
from table_sim.rehearsal.mounting import MountedScanner
from table_sim.sensors.localiser import BiasedLocaliser
from table_sim.sensors.scanner import ScannerModel


class RehearsedRoom(RehearsedBase):
    """The scanner is of the task's kind, and is mounted as the profile says."""

    world: RoomWorld

    def __init__(
        self, profile: Profile, task: RoomTask, options: RehearsalOptions, epoch: float
    ) -> None:
        check_fit(profile, task)
        assert profile.scan
        self.robot, seed = ROBOTS[task.robot].resized(profile.limits), options.seed or 0
        world = RoomWorld(task, seed, gui=options.gui, robot=self.robot)
        super().__init__(profile, world, options, epoch)
        self.task, rng = task, np.random.default_rng([seed, 1])
        model = ScannerModel.of(task.scanner)
        self._scanner = MountedScanner(world, profile.scan, rng, model)
        error = options.localiser_error
        self._localiser = BiasedLocaliser(error, error, np.random.default_rng([seed, 2]))
        self._scanner.scan()  # which compiles the ray casts before time begins
        self._path, self._scan_at = PoseHistory(), 0.0
        self._correction: Pose | None = None

    def start(self) -> Pose:
        return home_of(self.task)

    def carry_to(self, pose: Pose) -> None:
        super().carry_to(pose)
        self._path.clear()

    def _complete(self, report: Report, now: float) -> Report:
        reading, scanner = self.world.read(), self.task.scanner
        self._path.add(reading, now)
        if now >= self._scan_at - EXACT:
            self._scan_at = max(self._scan_at + 1 / scanner.rate, now)
            sweep = (1 - 1 / scanner.beams) / scanner.rate
            poses = self._path.during(np.linspace(now - sweep, now, scanner.beams))
            report = report._replace(scan=self._scanner.scan(poses.T), sweep=sweep)
        if fix := self._localiser.update(now, report.odometry, report.true):
            time, odometry = self._localiser.found
            self._correction = fix.then(Pose(0, 0, 0).seen_from(odometry))
            report = report._replace(fix=fix, fix_age=now - time)
        return report._replace(contact=bool(reading.contact), correction=self._correction)
