"""The rim of the space that is known to be free: one point for each degree round the scanner.

A beam without a return proves nothing, so the point that earlier scans left at its bearing stays.
In a blind sector the rim is carried along from where it was last seen. What was never seen lies
behind the rim, and so counts as an obstacle.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from table_robot.bases.base import LaserScan
from table_robot.navigation.kernels import (
    FAR,
    Array,
    Pair,
    Triple,
    compiled,
    f32,
    into_frame,
    turns,
)
from table_robot.navigation.robot_model import RobotModel
from table_robot.task.room_parts import Scanner
from table_robot.task.shapes import Sector, in_sectors

BEARINGS = 360
STEP = math.tau / BEARINGS
COS, SIN = (f(STEP * np.arange(BEARINGS)).astype(f32) for f in (np.cos, np.sin))
SILENT, BLIND = -1.0, -2.0  # in place of a range
UNSEEN, EMPTY = -1, -2  # in place of the number of scans that have seen past a point
MOST_MISSES = 2  # so that a thin leg or a corner that falls between two beams is not forgotten
SAME_SURFACE = 0.04  # metres within which a range is averaged with the point before it
NEW_SHARE = 0.4
HORIZON = 1.2  # metres that are kept past the outline and its stopping distance
ASSUMED_FREE = 0.015  # metres past the clearance, where no scan has looked yet

MEMORY = np.dtype([("x", f32, BEARINGS), ("y", f32, BEARINGS), ("misses", np.int32, BEARINGS)])


class ScannerModel(NamedTuple):
    """Where the scanner sits, and how far it is heeded."""

    x: float
    y: float
    reach: float
    blind: Array  # by bearing
    first_rim: Array  # the range of the rim before any scan

    @classmethod
    def of(cls, scanner: Scanner, robot: RobotModel) -> "ScannerModel":
        """This scanner on this robot."""
        edges, offset = robot.edges, math.hypot(scanner.x, scanner.y)
        room = edges[:, 2] + robot.clearance + ASSUMED_FREE - edges[:, :2] @ (scanner.x, scanner.y)
        rate = np.maximum(edges[:, :2] @ (COS, SIN), 1e-9)
        first_rim = np.maximum((room[:, None] / rate).min(0), 0.01).astype(f32)
        speed = max(robot.forward_speed, robot.reverse_speed)
        reach = offset + robot.radius + HORIZON + speed**2 / (2 * robot.acceleration) + speed
        return cls(scanner.x, scanner.y, reach, bearings_in(scanner.blind), first_rim)


def bearings_in(sectors: Iterable[Sector]) -> Array:
    """For each bearing, whether it lies in any of these sectors."""
    return in_sectors(STEP * np.arange(BEARINGS), sectors)


def by_bearing(scan: LaserScan, yaw: float, blind: Array) -> Array:
    """A scan's nearest range at each bearing from straight ahead, or `SILENT`, or `BLIND`."""
    angles = float(yaw + scan.angle_min), float(scan.angle_increment)
    return _by_bearing(np.array(scan.ranges, float), angles, scan.limits, blind)


@njit(nogil=True, cache=True)  # without fastmath, as a range may be NaN or infinite
def _by_bearing(ranges: Array, angles: Pair, limits: Pair, blind: Array) -> Array:
    (first, step), (nearest, farthest) = angles, limits
    found, covered = np.full(BEARINGS, np.inf), np.zeros(BEARINGS, np.bool_)
    parts = math.ceil(min(abs(step), math.radians(5)) / STEP - 0.01)  # a wide beam fills several
    for beam, given in enumerate(ranges):
        length = nearest if given == -np.inf else FAR if given >= farthest else given
        length = min(length, FAR) if length >= nearest else np.inf
        for part in range(parts):
            bearing = (first + step * beam) / STEP + step / STEP * ((part + 0.5) / parts - 0.5)
            at = math.floor(bearing + 0.501) % BEARINGS  # ties all go one way
            found[at], covered[at] = min(found[at], length), True
    result = np.empty(BEARINGS, f32)
    for b in range(BEARINGS):
        seen = covered[b] or (covered[b - 1] and covered[(b + 1) % BEARINGS])
        result[b] = BLIND if blind[b] or not seen else SILENT if found[b] > FAR else found[b]
    return result


@compiled
def forget(memory: Any, scanner: ScannerModel) -> None:
    """Know nothing but that the robot itself stands free."""
    for b in range(BEARINGS):
        memory.x[b] = scanner.x + scanner.first_rim[b] * COS[b]
        memory.y[b] = scanner.y + scanner.first_rim[b] * SIN[b]
        memory.misses[b] = UNSEEN


@compiled
def remember(memory: Any, scanner: ScannerModel, motion: Triple, ranges: Array) -> None:
    """Take a scan, made after this motion since the one before."""
    xs, ys, old, misses = _carried(memory, scanner, motion)
    reach = f32(scanner.reach)
    for b in range(BEARINGS):
        new, x, y, count = ranges[b], xs[b], ys[b], misses[b]
        if new == BLIND:
            if count == EMPTY:
                between = _between(xs, ys, misses, b, scanner.first_rim[b])
                x, y, count = between * COS[b], between * SIN[b], UNSEEN
        elif new == SILENT:
            if count < 0 or old[b] > reach:
                x, y, count = reach * COS[b], reach * SIN[b], UNSEEN
        elif count >= 0 and count < MOST_MISSES and old[b] < new - f32(SAME_SURFACE):
            count += 1
        else:
            share = f32(NEW_SHARE if count >= 0 and abs(old[b] - new) <= SAME_SURFACE else 1)
            new, count = min(new, reach), 0 if new < reach else UNSEEN
            x, y = x + share * (new * COS[b] - x), y + share * (new * SIN[b] - y)
        memory.x[b], memory.y[b], memory.misses[b] = x + f32(scanner.x), y + f32(scanner.y), count


@compiled
def _carried(memory: Any, scanner: ScannerModel, motion: Triple) -> tuple[Array, ...]:
    """The nearest old point at each new bearing, about the scanner: x, y, range and misses."""
    work, counts = np.empty((6, BEARINGS), f32), np.empty((2, BEARINGS), np.int32)
    moved_x, moved_y, distances, xs, ys, ranges = (
        work[0],
        work[1],
        work[2],
        work[3],
        work[4],
        work[5],
    )
    bearings, misses = counts[0], counts[1]
    into_frame(memory.x, memory.y, motion, moved_x, moved_y)
    for i in range(BEARINGS):
        x, y = moved_x[i] - f32(scanner.x), moved_y[i] - f32(scanner.y)
        distances[i] = math.sqrt(x * x + y * y)
        bearings[i] = np.int32(turns(y, x) * f32(BEARINGS) + f32(0.5))
    xs[:], ys[:], ranges[:], misses[:] = 0, 0, FAR, EMPTY
    for i in range(BEARINGS):
        b = bearings[i] if bearings[i] < BEARINGS else 0
        # Unseen space gives way to a surface, which a silent beam must not clear with it.
        rank = (memory.misses[i] >= 0) - (misses[b] >= 0)
        if distances[i] < ranges[b] if rank == 0 or scanner.blind[b] else rank > 0:
            xs[b], ys[b] = moved_x[i] - f32(scanner.x), moved_y[i] - f32(scanner.y)
            ranges[b], misses[b] = distances[i], memory.misses[i]
    return xs, ys, ranges, misses


@compiled
def _between(xs: Array, ys: Array, misses: Array, b: int, otherwise: Any) -> Any:
    """The range at which a bearing crosses the line between the points on either side of it."""
    right, left = b, b
    while misses[right % BEARINGS] == EMPTY:
        right -= 1
    while misses[left % BEARINGS] == EMPTY:
        left += 1
    if left - right >= BEARINGS // 2 - 1:
        return otherwise
    x, y = xs[right % BEARINGS], ys[right % BEARINGS]
    dx, dy = xs[left % BEARINGS] - x, ys[left % BEARINGS] - y
    return (x * dy - y * dx) / max(COS[b] * dy - SIN[b] * dx, f32(1e-9))
