"""Making one upright view of a scan whose beams were cast one by one, from a moving robot."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import LaserScan
from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.safety.collision import bearings_of

STILL = 0.002  # m or rad in one sweep, which is not worth undoing


def upright(scan: LaserScan, mounting: Scan) -> LaserScan:
    """The scan as an upright scanner would give it, with its beams anticlockwise."""
    first, step = scan.angle_min, scan.angle_increment
    if mounting.upside_down:
        first, step = -first, -step
    ranges = np.asarray(scan.ranges)
    if step < 0:
        ranges, first, step = ranges[::-1], first + step * (len(ranges) - 1), -step
    return scan._replace(ranges=ranges, angle_min=first, angle_increment=step)


def deskewed(scan: LaserScan, mounting: Scan, poses: NDArray[np.float64], at: Pose) -> LaserScan:
    """The scan as seen all at once from `at`. `poses` holds the robot's x, y and yaw for each beam.

    Each return goes to the beam that now points at it, and the nearer of two stays.
    """
    if np.ptp(poses, axis=1).max() < STILL:
        return scan
    ranges, scanner = np.asarray(scan.ranges, float), complex(mounting.x, mounting.y)
    nearest, farthest = scan.limits
    returns = (ranges >= nearest) & (ranges < farthest)
    turns = np.exp(1j * (poses[2] - at.yaw))
    origins = (poses[0] - at.x + 1j * (poses[1] - at.y)) * cmath.rect(1, -at.yaw)
    bearings = bearings_of(mounting, scan)
    beams = np.exp(1j * bearings)
    rays = np.where(returns, origins + (turns - 1) * scanner, 0)
    rays += turns * beams * np.where(returns, ranges, 1)
    step = -scan.angle_increment if mounting.upside_down else scan.angle_increment
    targets = np.arange(len(ranges)) + np.rint(np.angle(rays / beams) / step).astype(int)
    targets %= round(math.tau / abs(step))
    moved = np.where(returns, np.maximum(abs(rays), nearest), ranges)
    tell = np.flatnonzero((targets < len(ranges)) & ((ranges >= nearest) | np.isneginf(ranges)))
    result = np.full(len(ranges), math.nan)
    np.fmin.at(result, targets[tell], moved[tell])
    return scan._replace(ranges=result)
