"""A simulated scanner where a base's profile says that it is."""

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import LaserScan
from table_robot.bases.profile import Scan
from table_sim.physics.world import World
from table_sim.sensors.scanner import Scanner, ScannerModel


class MountedScanner:
    """It has the profile's blind sectors, and may hang upside down."""

    def __init__(
        self, world: World, mounting: Scan, rng: np.random.Generator, model: ScannerModel
    ) -> None:
        self._scanner = Scanner(world, mounting, rng, model._replace(blind=mounting.blind))
        beams = np.arange(model.beams)
        self._order = -beams % model.beams if mounting.upside_down else beams

    def scan(self, poses: NDArray[np.float64] | None = None) -> LaserScan:
        """One turn of beams, from the robot's pose for each, or else from where it is now."""
        scan = self._scanner.scan(None if poses is None else poses[self._order])
        return scan._replace(ranges=np.asarray(scan.ranges)[self._order])
