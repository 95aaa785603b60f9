"""Whether a scan's returns move as odometry says that they must.

A scanner that loops over old scans, delivers them late or has a frozen sector shows returns that
keep their place about the robot, and so an obstacle that recedes as the robot drives at it.
"""

import cmath
import math

import numpy as np

from table_robot.geometry import Pose
from table_robot.safety.collision import Obstacles, Points

CHANGE = 0.025  # metres by which a beam's range must be due to change, to tell anything
FEWEST_BEAMS = 8  # that tell
UNMOVED, MOST_UNMOVED = 0.3, 0.7  # share of the change that was due; share of the beams that tell
AHEAD = math.radians(30)  # to each side of the way that the robot drives


class ScanMotion:
    """Compares each scan with the last one that was seen to have moved."""

    def __init__(self) -> None:
        self._reference: tuple[Points, Pose] | None = None

    def forget(self) -> None:
        """Begin anew, as odometry says nothing of a robot that was carried."""
        self._reference = None

    def stands_still(self, scan: Obstacles, odometry: Pose) -> bool:
        """Whether the whole scan, or the part that the robot drives into, has failed to move."""
        if not len(scan.points):
            return False
        points, pose = self._reference = self._reference or (scan.points, odometry)
        shift, rays = odometry.seen_from(pose), scan.points - scan.origin
        expected = (points - complex(shift.x, shift.y)) * cmath.rect(1, -shift.yaw)
        before, due = (_ranges_towards(rays, each - scan.origin) for each in (points, expected))
        tells = abs(due - before) > CHANGE
        unmoved = tells & (abs(abs(rays) - before) < UNMOVED * abs(due - before))
        ahead = abs(np.angle(rays * math.copysign(1, shift.x))) < AHEAD
        counts = [(tells[part].sum(), unmoved[part].sum()) for part in (ahead, slice(None))]
        if any(told >= FEWEST_BEAMS and still > MOST_UNMOVED * told for told, still in counts):
            return True
        enough_ahead, enough = (told >= FEWEST_BEAMS for told, _ in counts)
        if enough_ahead or (enough and max(map(abs, shift)) > 4 * CHANGE):
            self._reference = scan.points, odometry
        return False


def _ranges_towards(rays: Points, others: Points) -> np.ndarray:
    return np.interp(np.angle(rays), np.angle(others), abs(others), period=math.tau)
