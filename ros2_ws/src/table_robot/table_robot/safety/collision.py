"""Whether a laser scan shows something in the robot's way, or shows too little to tell."""

import math

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import LaserScan as LaserScan
from table_robot.bases.base import Limits
from table_robot.bases.profile import Scan

CLEARANCE = 0.02  # metres kept free ahead, past the stopping distance
SWEEP = 0.2  # seconds that a scan's oldest beam may be older than the message
AHEAD, BLIND_SECTOR = math.radians(5), math.radians(20)  # to each side, and in all
ENCLOSED = 0.7  # share of the other beams that return, in a room whose walls are in range
IN_RANGE = 5.0  # metres, past which a wall may fade whatever range the scanner states

Points = NDArray[np.complex128]


class Obstacles:
    """The returns of one scan, as points about the turning centre.

    As in REP 117, +inf says that a beam met nothing and -inf that it met something too near.
    A range of `range_max` or more also says that it met nothing. NaN and zero say nothing at all,
    although many scanners also give them for open space.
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
        self._returns = returns = self._answered & ~self._own & (distances < farthest)
        self.points: Points = self.origin + distances[returns] * np.exp(1j * self._angles[returns])
        if not self.complaint and not (self._answered & ~self._own).any():
            self.complaint = "no beam has a return"
        self._blind: dict[bool, float] = {}

    def blind_sector(self, forwards: bool) -> float:
        """The angle of a gap straight ahead or behind that no open space explains, or zero."""
        if forwards not in self._blind:
            self._blind[forwards] = self._find_blind_sector(0.0 if forwards else math.pi)
        return self._blind[forwards]

    def _find_blind_sector(self, direction: float) -> float:
        bearings, distances = (self._angles - direction) % math.tau, self._distances
        gap, sides = self._gap(bearings, self._answered)
        if not gap:
            return 0.0
        if np.isposinf(distances).any():  # it has another word for open space
            return gap
        others = len(bearings) - gap / self._step
        enclosed = self._returns.sum() >= max(ENCLOSED * others, len(bearings) / 3)
        if enclosed and distances[sides].max() < self._in_range:
            return gap
        return self._gap(bearings, ~np.isnan(distances))[0] if (distances == 0).any() else 0.0

    def _gap(
        self, bearings: NDArray[np.float64], known: NDArray[np.bool_]
    ) -> tuple[float, list[int]]:
        """The angle of a wide gap in the known beams at bearing zero, and the beams beside it."""
        beams = np.flatnonzero(known)
        if not len(beams):
            return 0.0, []
        sides = beams[[bearings[beams].argmin(), bearings[beams].argmax()]].tolist()
        left, right = bearings[sides]
        width = float(((bearings < left) | (bearings > right)).sum() * self._step)
        looks_there = np.minimum(bearings, math.tau - bearings).min() <= max(AHEAD, self._step)
        wide = min(left, math.tau - right) >= AHEAD and width >= BLIND_SECTOR
        return width if wide and looks_there else 0.0, sides


def in_the_way(points: Points, limits: Limits, linear: float, margin: float = 0.0) -> bool:
    """Whether the footprint would meet a point before it can stop. `linear` is zero for a turn."""
    if linear:
        points = points if linear > 0 else -points
        points = points[points.real > 0]  # it may always drive away
        reach = limits.stopping_distance(linear) + abs(linear) * SWEEP + CLEARANCE
        points = points - np.minimum(points.real, reach)
    return bool((abs(points) < limits.radius + margin).any())
