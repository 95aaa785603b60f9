"""Whether a room's scans show the motion that odometry does.

They do not if the scanner is not where it is said to be, if its scans are older than their stamps,
or if the wheels slip. The guard would then have the obstacles in the wrong place.
"""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from table_robot.bases.base import LaserScan
from table_robot.geometry import Pose
from table_robot.task.shapes import Points

SPAN = 1.5  # seconds between the two scans that are compared, at most
MOVED, TURNED = 0.03, 0.05  # in m and rad; over less there is nothing to compare
ERROR, YAW_ERROR = 0.015, 0.04  # in m and rad, by which any two may differ
SHARE, YAW_SHARE = 0.06, 0.12  # and these shares of the distance and of the turn
TIMING, JITTER = 0.07, 0.03  # seconds by which the stamps may be out: all alike, and each
AGE_WEIGHT = 0.03  # m/s of change in velocity that make as good a comparison as a second of age
ARM = 0.3  # metres that a radian counts as
LEVER = 0.02  # metres by which a robot may turn about another point than it should
SIDE = math.radians(4)  # to each side of a return, over which its surface must be flat
FLAT, CLOSE, PAIRED = 0.03, 0.03, 0.3  # metres: off that surface, off the old one, and at most
SCALES = 0.1, 0.05, 0.03  # metres at which a residual has half its weight
FEWEST_POINTS = 40
FEWEST_CLOSE, BETTER = 0.25, 0.08  # shares of the points: that fit at all; that fit only the fit


class _Seen(NamedTuple):
    time: float
    odometry: Pose
    velocity: tuple[float, float]
    points: Points  # by beam, about the turning centre; NaN where there is no return
    first: float  # the bearing of the first beam
    step: float

    def contrast(self, old: "_Seen") -> float:
        """How well a comparison would show a fault. A steady delay shows only as speed changes."""
        change = abs(self.velocity[0] - old.velocity[0]) + ARM * abs(
            self.velocity[1] - old.velocity[1]
        )
        return change + AGE_WEIGHT * (self.time - old.time)


class ScanOdometry:
    """Fits the motion between two scans by least squares, starting from that of odometry."""

    def __init__(self, scanner: Pose) -> None:
        self._origin, self._yaw = complex(scanner.x, scanner.y), scanner.yaw
        self._seen: deque[_Seen] = deque()
        self.in_a_row = 0  # scans that have disagreed

    def forget(self) -> None:
        """Begin anew."""
        self._seen.clear()
        self.in_a_row = 0

    def disagreement(
        self, scan: LaserScan, now: float, odometry: Pose, velocity: tuple[float, float]
    ) -> str:
        """Take an upright scan, and say how it differs from odometry, if it does."""
        ranges, first = np.asarray(scan.ranges, float), self._yaw + scan.angle_min
        nearest, farthest = scan.limits
        returns = (ranges > nearest) & (ranges < farthest)
        beams = np.exp(1j * (first + scan.angle_increment * np.arange(len(ranges))))
        points = self._origin + np.where(returns, ranges, math.nan) * beams
        self._seen.append(
            new := _Seen(now, odometry, velocity, points, first, scan.angle_increment)
        )
        while self._seen[0].time < now - SPAN:
            self._seen.popleft()
        oldest, unlike = self._seen[0], max(self._seen, key=new.contrast)
        text = self._compare(oldest, new) or (
            "" if unlike is oldest else self._compare(unlike, new)
        )
        self.in_a_row = self.in_a_row + 1 if text else 0
        return text

    def _compare(self, old: _Seen, new: _Seen) -> str:
        move = new.odometry.seen_from(old.odometry)
        travel, turn = math.hypot(move.x, move.y), abs(move.yaw)
        if (travel < MOVED and turn < TURNED) or not old.step:
            return ""
        jacobian, residuals = self._pairs(old, new, move)
        if len(residuals) < FEWEST_POINTS:
            return ""
        fitting = np.mean(abs(residuals) < CLOSE)
        if fitting > 1 - BETTER:
            return ""
        (x, y, yaw), left = _fit(jacobian, residuals)
        if (best := np.mean(abs(left) < CLOSE)) < FEWEST_CLOSE > fitting:
            return "one scan does not fit the one before"
        along, round_ = (
            TIMING * abs(after - before) + JITTER * max(abs(before), abs(after))
            for before, after in zip(old.velocity, new.velocity, strict=True)
        )
        across, swing = ERROR + SHARE * travel + LEVER * turn, YAW_ERROR + YAW_SHARE * turn
        agrees = abs(x) < across + along and abs(y) < across and abs(yaw) < swing + round_
        if agrees or best < fitting + BETTER:
            return ""
        return (
            f"over {travel:.2f} m and {turn:.2f} rad, the scans differ from odometry by "
            f"{math.hypot(x, y):.2f} m and {abs(yaw):.2f} rad"
        )

    def _pairs(self, old: _Seen, new: _Seen, move: Pose) -> tuple[np.ndarray, np.ndarray]:
        """How far the flat surfaces lie off the old scan, and what a shift does to that."""
        points, side = new.points[~np.isnan(new.points)], max(round(SIDE / (new.step or 1.0)), 1)
        if len(points) <= 2 * side:
            return np.zeros((3, 0)), np.zeros(0)
        right, middle, left = points[: -2 * side], points[side:-side], points[2 * side :]
        length = abs(left - right) + 1e-9
        across = (1j * (left - right) / length).conj()
        flat = abs((across * (middle - right)).real) < FLAT
        flat &= length < 8 * SIDE * abs(middle - self._origin) + FLAT
        shift, heading = complex(move.x, move.y), cmath.rect(1, move.yaw)
        bearings = np.angle(shift + heading * middle - self._origin) - old.first
        beams = np.rint((bearings + old.step / 2) % math.tau / old.step - 0.5).astype(int)
        before = np.append(old.points, math.nan).take(beams, mode="clip")
        residuals = (across * ((before - shift) / heading - middle)).real
        kept = flat & ~np.isnan(residuals)
        jacobian = np.array([across.real, -across.imag, -(across * middle).imag])
        return jacobian[:, kept], residuals[kept]


def _fit(jacobian: np.ndarray, residuals: np.ndarray) -> tuple[list[float], np.ndarray]:
    """The shift that explains the most residuals, and what it leaves. Cauchy's weights."""
    left, paired = residuals, abs(residuals) < PAIRED
    for scale in SCALES:
        weighted = jacobian * (paired / (1 + (left / scale) ** 2))
        shift = np.linalg.solve(weighted @ jacobian.T + np.eye(3), weighted @ residuals)
        left = residuals - shift @ jacobian
    return shift.tolist(), left
