"""Asking the scanner whether a robot in an arena may move."""

import cmath
import math

import numpy as np

from table_robot.bases.base import Fault, Limits
from table_robot.geometry import Pose
from table_robot.localisation.motion_history import MotionHistory
from table_robot.safety.collision import SWEEP, in_the_way
from table_robot.safety.obstacle_memory import ObstacleMemory
from table_robot.safety.scan_check import ScanCheck
from table_robot.task.shapes import Points

SHARP_TURN = 0.15  # radians in one sweep, past which a scan is too smeared to be remembered
DRIVING = 1.0  # seconds after a command in which scans are remembered; people may be about later
UNSEEN_MARGIN = 0.05  # metres kept from a point that is only remembered


class PathCheck:
    """Points are placed by odometry, so that they keep their place between two scans."""

    def __init__(self, scans: ScanCheck, limits: Limits, moves: MotionHistory) -> None:
        self._scans, self._limits, self._moves = scans, limits, moves
        self._memory = ObstacleMemory()
        self._points: Points = np.zeros(0, complex)
        self._unseen = self._long_unseen = self._points
        self._driven_at = self._clear_at = -math.inf

    def forget(self) -> None:
        """Drop what is only remembered, for when a person has had a look."""
        self._memory.clear()
        self._scans.forget()
        self._unseen = self._long_unseen = np.zeros(0, complex)
        self._driven_at = -math.inf

    def on_news(self, now: float) -> None:
        """Take the scan that has just been accepted."""
        new, seen_at = self._scans.obstacles, self._scans.seen_at
        assert new
        position, heading = complex(*seen_at[:2]), cmath.rect(1, seen_at.yaw)
        self._points = position + heading * new.points
        turn = self._moves.since(now - SWEEP - self._limits.latency)[1]
        keep = now - self._driven_at < DRIVING and turn < SHARP_TURN
        origin = position + heading * new.origin
        self._memory.update(self._points, origin, now, self._moves.travel, turn, keep)
        self._unseen = self._memory.unseen_since(now)
        self._long_unseen = self._memory.unseen_since(now - self._scans.mounting.stale_after)

    def check_path(self, linear: float, now: float, odometry: Pose) -> None:
        """Raise a fault if this motion is not known to be free. `linear` is zero for a turn."""
        try:
            self._check_path(linear, now, odometry)
        except Fault as fault:
            if fault.reason == "obstacle":  # which a person may now take away
                self.forget()
            raise
        self._driven_at = now

    def _check_path(self, linear: float, now: float, odometry: Pose) -> None:
        position, back = complex(odometry.x, odometry.y), cmath.rect(1, -odometry.yaw)

        def meets(points: Points, margin: float = 0.0) -> bool:
            return bool(len(points)) and in_the_way(
                (points - position) * back, self._limits, linear, margin
            )

        if meets(self._points):
            raise Fault("obstacle", "the scanner sees something in the way")
        if meets(self._unseen) or meets(self._long_unseen, UNSEEN_MARGIN):
            raise Fault(
                "blind_scan", "the scanner saw something in the way, and now has no return there"
            )
        if not linear or not self._scans.obstacles:
            return
        if not (gap := self._scans.obstacles.blind_sector(linear > 0)):
            self._clear_at = now
        elif now - self._clear_at > self._scans.mounting.stale_after:
            raise Fault(
                "blind_scan",
                f"the scanner has no return in the {math.degrees(gap):.0f}° that the robot "
                "drives into",
            )
