"""Whether a laser scan shows something in the robot's way, or shows too little to tell."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import LaserScan, Limits
from table_robot.bases.profile import Scan
from table_robot.geometry import wrap
from table_robot.task.shapes import Points, Sector, in_sectors

CLEARANCE = 0.02  # metres kept free ahead, past the stopping distance
SWEEP = 0.2  # seconds that a scan's oldest beam may be older than the message
AHEAD, BLIND_SECTOR = math.radians(5), math.radians(20)  # to each side, and in all
ENCLOSED = 0.7  # share of the other beams that return, in a room whose walls are in range
IN_RANGE = 5.0  # metres, past which a wall may fade whatever range the scanner states


def bearings_of(mounting: Scan, scan: LaserScan) -> NDArray[np.float64]:
    """The direction of each beam, from straight ahead."""
    angles = scan.angle_min + scan.angle_increment * np.arange(np.size(scan.ranges), dtype=float)
    return mounting.yaw + (-angles if mounting.upside_down else angles)


class Obstacles:
    """The returns of one scan, as points about the turning centre.

    As in REP 117, +inf says that a beam met nothing and -inf that it met something too near.
    A range of `range_max` or more also says that it met nothing. NaN and zero say nothing at all,
    although many scanners also give them for open space.
    """

    def __init__(self, mounting: Scan, scan: LaserScan) -> None:
        self.ranges = ranges = np.asarray(scan.ranges, float)
        self.step = abs(scan.angle_increment)
        self.origin = complex(mounting.x, mounting.y)
        self.complaint = ""
        if not math.isfinite(scan.angle_min + self.step) or (len(ranges) > 1 and not self.step):
            self.complaint, ranges = "its angles are not valid", ranges[:0]
            scan = LaserScan(ranges, 0.0, 0.0)
        nearest, farthest = scan.limits
        self._in_range = min(IN_RANGE, 0.8 * farthest)
        self._distances = distances = np.where(np.isneginf(ranges), nearest, ranges)
        self._angles = bearings_of(mounting, scan)
        self.own = (distances >= nearest) & (distances < mounting.min_range)  # the robot's parts
        self.own |= in_sectors(self._angles, mounting.blind)
        self._answered = self.own | (distances >= nearest)
        self._returns = returns = self._answered & ~self.own & (distances < farthest)
        self.points: Points = self.origin + distances[returns] * np.exp(1j * self._angles[returns])
        if not self.complaint and not (self._answered & ~self.own).any():
            self.complaint = "no beam has a return"

    @cached_property
    def dark_sectors(self) -> list[Sector]:
        """The wide gaps in the returns that no open space explains."""
        distances, found = self._distances, []
        for first, count in self._gaps(self._answered):
            # With +inf, it has another word for open space.
            if np.isposinf(distances).any() or self._is_enclosed(first, count):
                found.append((first, count))
            elif (distances == 0).any():
                failed = self._gaps(self.own | ~np.isnan(distances))
                found += [gap for gap in failed if (gap[0] - first) % len(distances) < count]
        return [self._sector(*gap) for gap in found]

    @property
    def doubtful(self) -> NDArray[np.bool_]:
        """The beams that claim open space amid near walls, as they may on glass or black cloth."""
        doubtful = self._answered & ~self.own & ~self._returns
        if doubtful.any():
            for first, count in self._gaps(self._returns | self.own):
                if not self._is_enclosed(first, count):
                    doubtful.put(range(first, first + count), False, mode="wrap")
        return doubtful & self._returns.any()

    @property
    def out_of_view(self) -> list[Sector]:
        """Where a scanner of less than a whole turn does not look."""
        low, high = self._sector(0, len(self._angles))
        return [] if self._is_round else [(high, low + math.tau)]

    def blind_sector(self, forwards: bool) -> float:
        """The angle of a dark sector straight ahead or behind, or zero."""
        direction, spare = 0.0 if forwards else math.pi, AHEAD - self.step / 2
        for low, high in self.dark_sectors:
            if spare <= (direction - low) % math.tau <= high - low - spare:
                return high - low
        return 0.0

    @property
    def _is_round(self) -> bool:
        return (len(self._angles) + 2) * self.step >= math.tau - AHEAD

    def _is_enclosed(self, first: int, count: int) -> bool:
        """Whether the scanner sees the rest of the room, and near walls on both sides of a gap."""
        beams, sides = len(self.own), self._distances.take([first - 1, first + count], mode="wrap")
        needed = max(ENCLOSED * (beams - self.own.sum() - count), beams / 3)
        return bool(self._returns.sum() >= needed and not sides.max() >= self._in_range)

    def _gaps(self, known: NDArray[np.bool_]) -> list[tuple[int, int]]:
        """The first beam, and the number of beams, of each wide run that is not known."""
        beams = np.flatnonzero(known)
        if not len(beams):
            return []
        ends = ([], [beams[0] + len(known)]) if self._is_round else ([-1], [len(known)])
        beams = np.concatenate([ends[0], beams, ends[1]]).astype(int)
        counts = np.diff(beams) - 1
        wide = np.flatnonzero(counts * self.step >= BLIND_SECTOR)
        return [(int(beams[run] + 1) % len(known), int(counts[run])) for run in wide]

    def _sector(self, first: int, count: int) -> Sector:
        angles, width = self._angles, count * self.step
        clockwise = angles[-1] < angles[0]
        low = float(angles[first]) + (self.step / 2 - width if clockwise else -self.step / 2)
        return wrap(low), wrap(low) + width


def in_the_way(points: Points, limits: Limits, linear: float, margin: float = 0.0) -> bool:
    """Whether the footprint would meet a point before it can stop. `linear` is zero for a turn."""
    if linear:
        points = points if linear > 0 else -points
        points = points[points.real > 0]  # it may always drive away
        reach = limits.stopping_distance(linear) + abs(linear) * SWEEP + CLEARANCE
        points = points - np.minimum(points.real, reach)
    return bool((abs(points) < limits.radius + margin).any())
