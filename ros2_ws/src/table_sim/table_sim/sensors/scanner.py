"""A planar laser scanner, by ray casts in PyBullet."""

import math
from typing import NamedTuple

import numpy as np

from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.safety.collision import LaserScan
from table_sim.physics.world import World

FIXED_THINGS = 2  # Bullet's collision group of bodies without mass, which leaves out the robot


class ScannerModel(NamedTuple):
    """What kind of scanner it is. The defaults are those of a TurtleBot3's."""

    beams: int = 240  # over a whole turn
    range_min: float = 0.12  # m
    range_max: float = 8.0  # m
    height: float = 0.18  # m above the floor
    noise: float = 0.005  # standard deviation of a range, in m
    dropout: float = 0.12  # share of the beams that fail at random, and give NaN
    no_return: float = 0.0  # the range given when a beam meets nothing


class Scanner:
    """It sits on the world's robot where `mounting` says, and does not see the robot itself."""

    def __init__(
        self,
        world: World,
        mounting: Scan,
        rng: np.random.Generator,
        model: ScannerModel = ScannerModel(),  # noqa: B008
    ) -> None:
        self._world, self._rng, self.model = world, rng, model
        self._mounting = Pose(mounting.x, mounting.y, mounting.yaw)

    def scan(self) -> LaserScan:
        """One turn of beams, all cast at this moment."""
        model, pose = self.model, self._world.read().odometry.then(self._mounting)
        step = math.tau / model.beams
        angles = pose.yaw + step * np.arange(model.beams)
        origin = [pose.x, pose.y, model.height]
        directions = np.stack([np.cos(angles), np.sin(angles), np.zeros(model.beams)], axis=1)
        hits = self._world.bullet.rayTestBatch(
            [origin] * model.beams,
            (origin + model.range_max * directions).tolist(),
            collisionFilterMask=FIXED_THINGS,
        )
        ranges = model.range_max * np.array([hit[2] for hit in hits])
        missed = ranges >= model.range_max
        ranges += self._rng.normal(0, model.noise, model.beams)
        ranges[missed | (ranges < model.range_min)] = model.no_return
        ranges[self._rng.random(model.beams) < model.dropout] = math.nan
        return LaserScan(ranges, 0.0, step, model.range_min, model.range_max)
