"""A planar laser scanner, by ray casts in the scene."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from table_robot.bases.base import LaserScan
from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.task import room_parts
from table_robot.task.shapes import in_sectors
from table_sim.physics.world import World


class ScannerModel(NamedTuple):
    """What kind of scanner it is. The defaults are those of a TurtleBot3's."""

    beams: int = 240  # over a whole turn
    range_min: float = 0.12  # m
    range_max: float = 8.0  # m
    height: float = 0.18  # m above the floor
    noise: float = 0.005  # standard deviation of a range, in m
    dropout: float = 0.12  # share of the beams that fail at random, and give NaN
    no_return: float = 0.0  # the range given when a beam meets nothing
    too_near: float | None = None  # and when it meets something within range_min, if that differs
    blind: tuple[tuple[float, float], ...] = ()  # sectors from straight ahead, which give NaN

    @classmethod
    def of(cls, scanner: room_parts.Scanner) -> "ScannerModel":
        """A room task's scanner. It tells open space, but not what is too near, from a failure."""
        shared = {key: value for key, value in scanner if key in cls._fields}
        return cls(**shared, no_return=math.inf, too_near=0.0)


class Scanner:
    """It sits on the world's robot where `mounting` says, and does not see the robot itself."""

    def __init__(
        self,
        world: World,
        mounting: Scan | room_parts.Scanner,
        rng: np.random.Generator,
        model: ScannerModel = ScannerModel(),  # noqa: B008
    ) -> None:
        self._world, self.rng, self.model = world, rng, model
        self._mounting = Pose(mounting.x, mounting.y, mounting.yaw)
        bearings = mounting.yaw + np.arange(model.beams) * math.tau / model.beams
        self._blind = in_sectors(bearings, model.blind)
        self._directions = np.exp(1j * bearings)

    def scan(self, poses: ArrayLike | None = None) -> LaserScan:
        """One turn of beams, cast from where the robot is now, or from its pose for each beam."""
        model, mounting, step = self.model, self._mounting, math.tau / self.model.beams
        poses = self._world.read().odometry if poses is None else poses
        x, y, yaw = np.asarray(poses, float).T
        heading = np.exp(1j * yaw)
        starts = np.full(model.beams, x + 1j * y + heading * complex(mounting.x, mounting.y))
        directions = heading * self._directions
        ranges = self._world.scene.cast(starts, directions, model.height, model.range_max)
        missed = ranges >= model.range_max
        ranges += self.rng.normal(0, model.noise, model.beams)
        too_near = model.no_return if model.too_near is None else model.too_near
        ranges[ranges < model.range_min] = too_near
        ranges[missed] = model.no_return
        ranges[(self.rng.random(model.beams) < model.dropout) | self._blind] = math.nan
        return LaserScan(ranges, 0.0, step, model.range_min, model.range_max)
