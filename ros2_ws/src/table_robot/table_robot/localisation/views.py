"""What a scanner sees from one place, as points about the robot's turning centre."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import LaserScan
from table_robot.task.room_parts import Scanner
from table_robot.task.shapes import Points, Sector, in_sectors

FARTHEST = 8.0  # metres, past which a return is left out
MOST_BEAMS = 720  # in a whole turn
WIDEST_STEP = 0.2  # radians between beams
STEADY = 0.04  # metres within which a beam's returns are of one surface
STEADY_SHARE = 0.6  # of the scans, for a beam to be kept


class View:
    """Returns as complex numbers, with the place of the scanner and its angle between beams."""

    def __init__(self, points: Points, origin: complex, step: float) -> None:
        self.points, self.origin, self.step = points, origin, step

    @classmethod
    def of(cls, scan: LaserScan, scanner: Scanner, unseen: Sequence[Sector] = ()) -> "View":
        """One scan, without its blind sectors and the beams that say nothing."""
        every = math.ceil(np.size(scan.ranges) / MOST_BEAMS / 1.05) or 1
        ranges, step = np.asarray(scan.ranges, float)[::every], scan.angle_increment * every
        origin = complex(scanner.x, scanner.y)
        if not (math.isfinite(scan.angle_min) and 0 < abs(step) < WIDEST_STEP):
            return cls(np.zeros(0, complex), origin, WIDEST_STEP)
        bearings = scanner.yaw + scan.angle_min + step * np.arange(len(ranges))
        nearest, farthest = scan.limits
        kept = (ranges > max(nearest, scanner.range_min)) & (ranges < min(farthest, FARTHEST))
        kept &= ~in_sectors(bearings, (*scanner.blind, *unseen))
        points = origin + ranges[kept] * np.exp(1j * bearings[kept])
        return cls(points, origin, max(math.tau / MOST_BEAMS, abs(step)))

    @classmethod
    def averaged(cls, views: Sequence["View"]) -> "View":
        """The mean of scans taken at rest, without whatever came and went."""
        origin, step = views[-1].origin, views[-1].step
        count = round(math.tau / step)
        rays = np.full((len(views), count), np.nan, complex)
        for row, view in zip(rays, views, strict=True):
            row[_sectors(view.points - origin, count)] = view.points - origin
        rays = rays[:, np.isfinite(rays).any(axis=0)]
        steady = abs(abs(rays) - np.nanmedian(abs(rays), axis=0)) < STEADY
        enough = steady.mean(axis=0) >= STEADY_SHARE
        return cls(origin + rays[:, enough].mean(axis=0, where=steady[:, enough]), origin, step)

    def outside(self, outline: Points, margin: float) -> "View":
        """The same, without the points that lie within a margin of a convex outline."""
        edges = np.roll(outline, -1) - outline
        beyond = -((self.points[:, None] - outline) * abs(edges) / edges).imag
        return View(self.points[beyond.max(axis=1) > margin], self.origin, self.step)

    def sees_past(self, points: Points, margin: float) -> NDArray[np.bool_]:
        """Which of these points lie where this view shows empty space."""
        rays = points - self.origin
        return abs(rays) + margin < self._clear[_sectors(rays, len(self._clear))]

    @cached_property
    def _clear(self) -> NDArray[np.float64]:
        """How far each sector is empty, by the shortest of its own beam and those beside it."""
        rays = self.points - self.origin
        ranges = np.full(round(math.tau / self.step), np.nan)
        ranges[_sectors(rays, len(ranges))] = abs(rays)
        nearest = np.fmin(np.roll(ranges, 1), np.roll(ranges, -1))
        return np.minimum(ranges, nearest)


def thinned(points: Points, spacing: float) -> Points:
    """The mean of the points in each square of a grid, so that near walls do not outvote far."""
    _, square, counts = np.unique(
        np.round(points / spacing), return_inverse=True, return_counts=True
    )
    sums = np.bincount(square, points.real) + 1j * np.bincount(square, points.imag)
    return np.asarray(sums / counts, complex)


def _sectors(rays: Points, count: int) -> NDArray[np.int64]:
    # A quarter sector's offset keeps beams at whole and at half steps off the borders.
    return np.floor(np.angle(rays) / math.tau * count + 0.25).astype(np.int64) % count
