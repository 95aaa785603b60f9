"""Whether a scan's returns move as odometry says that they must.

A scanner that loops over old scans, delivers them late or has a frozen sector shows returns that
keep their place about the robot, and so an obstacle that recedes as the robot drives at it.
"""

import cmath
import math

import numpy as np

from table_robot.geometry import Pose
from table_robot.safety.collision import Obstacles
from table_robot.task.shapes import Points

CHANGE = 0.025  # metres by which a beam's range must be due to change, to tell anything
FEWEST_BEAMS = 8  # that tell
UNMOVED, MOST_UNMOVED = 0.3, 0.7  # share of the change that was due; share of the beams that tell
ODOMETRY_LAG = 0.3  # seconds by which odometry may be older than a scan
AHEAD = math.radians(30)  # to each side of the way that the robot drives


class ScanMotion:
    """Compares each scan with the last one that was seen to have moved.

    Odometry may be late, so that scan was taken somewhere between two poses. Only a change that is
    due from both of them tells anything.
    """

    _taken_at: float
    _late_at: float

    def __init__(self, lag: float = ODOMETRY_LAG) -> None:
        self._lag = lag
        self.forget()

    def forget(self) -> None:
        """Begin anew, as odometry says nothing of a robot that was carried."""
        self._keep(np.zeros(0, complex), Pose(0, 0, 0), 0.0)

    def stands_still(self, scan: Obstacles, odometry: Pose, now: float) -> bool:
        """Whether the whole scan, or the part that the robot drives into, has failed to move."""
        if not len(scan.points):
            return False
        if not len(self._points):
            self._keep(scan.points, odometry, now)
        if self._late_at - self._taken_at < self._lag:
            self._late_pose, self._late_at = odometry, now
        rays, shift = scan.points - scan.origin, odometry.seen_from(self._early_pose)
        if not any(odometry.seen_from(self._late_pose)):  # so no change is due
            return False
        bearings = np.angle(rays)
        before = _ranges_towards(bearings, self._points - scan.origin)
        early, late = (
            _ranges_towards(bearings, self._seen_after(each) - scan.origin)
            for each in (shift, odometry.seen_from(self._late_pose))
        )
        due = np.minimum(abs(early - before), abs(late - before))
        tells = due > CHANGE
        unmoved = tells & (abs(abs(rays) - before) < UNMOVED * due)
        ahead = abs(np.angle(rays * math.copysign(1, shift.x))) < AHEAD
        counts = [(tells[part].sum(), unmoved[part].sum()) for part in (ahead, slice(None))]
        if any(told >= FEWEST_BEAMS and still > MOST_UNMOVED * told for told, still in counts):
            return True
        enough_ahead, enough = (told >= FEWEST_BEAMS for told, _ in counts)
        if enough_ahead or (enough and max(map(abs, shift)) > 4 * CHANGE):
            self._keep(scan.points, odometry, now)
        return False

    def _keep(self, points: Points, odometry: Pose, now: float) -> None:
        self._points, self._early_pose, self._late_pose = points, odometry, odometry
        self._taken_at = self._late_at = now

    def _seen_after(self, shift: Pose) -> Points:
        return (self._points - complex(shift.x, shift.y)) * cmath.rect(1, -shift.yaw)


def _ranges_towards(bearings: np.ndarray, rays: Points) -> np.ndarray:
    """As `np.interp` with a period would give them, in half the time."""
    angles = np.angle(rays)
    order = angles.argsort(kind="stable")
    order = np.concatenate([order[-1:], order, order[:1]])
    angles = angles[order]
    angles[0], angles[-1] = angles[0] - math.tau, angles[-1] + math.tau
    return np.interp(bearings, angles, abs(rays)[order])
