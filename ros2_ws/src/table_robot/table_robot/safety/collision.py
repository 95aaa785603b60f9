"""Whether a laser scan shows something in the robot's way, or shows too little to tell."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from table_robot.bases.base import Limits
from table_robot.bases.profile import Scan

CLEARANCE = 0.02  # metres kept free ahead, past the stopping distance
SWEEP = 0.2  # seconds that a scan's oldest beam may be older than the message
AHEAD, BLIND_SECTOR = math.radians(5), math.radians(35)  # to each side, and in all
ENCLOSED = 0.7  # share of the other beams that return, in a room whose walls are in range
IN_RANGE = 3.0  # metres up to which any scanner sees a wall

Points = NDArray[np.complex128]


class LaserScan(NamedTuple):
    """What matters of a `sensor_msgs/LaserScan`."""

    ranges: ArrayLike
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf


class Obstacles:
    """The returns of one scan, as points about the turning centre.

    As in REP 117, +inf says that a beam met nothing and -inf that it met something too near.
    NaN and zero say nothing at all, although many scanners also give them for open space.
    """

    def __init__(self, mounting: Scan, scan: LaserScan) -> None:
        self.ranges = ranges = np.asarray(scan.ranges, float)
        self._step = abs(scan.angle_increment)
        self.origin = complex(mounting.x, mounting.y)
        self.complaint = ""
        if not math.isfinite(scan.angle_min + self._step) or (len(ranges) > 1 and not self._step):
            self.complaint, ranges = "its angles are not valid", ranges[:0]
        nearest = scan.range_min if scan.range_min > 0 else 1e-3
        farthest = scan.range_max if scan.range_max > nearest else math.inf
        self._in_range = min(IN_RANGE, 0.8 * farthest)
        self._distances = distances = np.where(np.isneginf(ranges), nearest, ranges)
        self._angles = mounting.yaw + scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        self._answered = distances >= nearest
        self._own = self._answered & (distances < mounting.min_range)
        self._returns = returns = self._answered & ~self._own & np.isfinite(distances)
        self.points: Points = self.origin + distances[returns] * np.exp(1j * self._angles[returns])
        if not self.complaint and not (self._answered & ~self._own).any():
            self.complaint = "no beam has a return"
        self._blind: dict[bool, float] = {}

    def blind_sector(self, forwards: bool) -> float:
        """The angle of a gap in the returns, straight ahead or behind, that no open space explains.

        That is a wide gap in a room that is otherwise seen, between returns that are well in range.
        """
        if forwards not in self._blind:
            self._blind[forwards] = self._find_gap(0.0 if forwards else math.pi)
        return self._blind[forwards]

    def _find_gap(self, direction: float) -> float:
        bearings = (self._angles - direction + math.pi) % math.tau - math.pi
        answered, distances = bearings[self._answered], self._distances[self._answered]
        if not len(answered) or not (abs(bearings) <= max(AHEAD, self._step)).any():
            return 0.0  # the scanner does not look that way
        around = answered % math.tau
        left, right = around.argmin(), around.argmax()
        to_left, to_right = around[left], math.tau - around[right]
        in_gap = (bearings % math.tau < to_left) | (bearings % math.tau > around[right])
        width = float(in_gap.sum() * self._step)
        if min(to_left, to_right) < AHEAD or width < BLIND_SECTOR:
            return 0.0
        enclosed = self._returns.sum() >= max(ENCLOSED * (~in_gap).sum(), len(bearings) / 3)
        return width if enclosed and max(distances[[left, right]]) < self._in_range else 0.0


def in_the_way(points: Points, limits: Limits, linear: float, margin: float = 0.0) -> bool:
    """Whether the footprint would meet a point before it can stop. `linear` is zero for a turn."""
    if linear:
        points = points if linear > 0 else -points
        points = points[points.real > 0]  # it may always drive away
        reach = limits.stopping_distance(linear) + abs(linear) * SWEEP + CLEARANCE
        points = points - np.minimum(points.real, reach)
    return bool((abs(points) < limits.radius + margin).any())
