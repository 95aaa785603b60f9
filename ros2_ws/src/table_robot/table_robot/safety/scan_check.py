"""Judging a scanner, and asking it whether the robot may move."""

import cmath
import math

import numpy as np

from table_robot.bases.base import Fault, Limits
from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.localisation.motion_history import MotionHistory
from table_robot.safety.collision import SWEEP, LaserScan, Obstacles, Points, in_the_way
from table_robot.safety.freshness import Freshness
from table_robot.safety.obstacle_memory import ObstacleMemory
from table_robot.safety.scan_motion import ScanMotion

MOVED, TURNED = 0.01, 0.05  # in m and rad, after which a scan cannot be the same
SHARP_TURN = 0.15  # radians in one sweep, past which a scan is too smeared to be remembered
DRIVING = 1.0  # seconds after a command in which scans are remembered; people may be about later
WELL_SEEN = 0.25  # share of the beams whose returns cannot all go out of range between two scans
UNSEEN_MARGIN = 0.05  # metres kept from a point that is only remembered


class ScanCheck:
    """Points are placed by odometry, so that they keep their place between two scans."""

    def __init__(self, mounting: Scan, limits: Limits, moves: MotionHistory) -> None:
        self._mounting, self._limits, self._moves = mounting, limits, moves
        self._freshness, self._memory, self._motion = Freshness(), ObstacleMemory(), ScanMotion()
        self.obstacles: Obstacles | None = None  # of the last scan that was news
        self._seen_at = Pose(0, 0, 0)  # where that scan's content first came
        self._points: Points = np.zeros(0, complex)
        self._unseen = self._long_unseen = self._points
        self._driven_at = self._clear_at = -math.inf
        self._reason = "stale_scan"

    def forget(self) -> None:
        """Drop what is only remembered, for when a person has had a look."""
        self._memory.clear()
        self._motion.forget()
        self._unseen = self._long_unseen = np.zeros(0, complex)
        self._driven_at = -math.inf

    def on_scan(self, scan: LaserScan, stamp: float, now: float, odometry: Pose) -> None:
        """Take a scan."""
        new, last = Obstacles(self._mounting, scan), self.obstacles
        same = last is not None and new.ranges.tobytes() == last.ranges.tobytes()
        reason, complaint = "blind_scan", new.complaint
        if same and len(new.points):
            shift = odometry.seen_from(self._seen_at)
            if math.hypot(shift.x, shift.y) > MOVED or abs(shift.yaw) > TURNED:
                reason, complaint = "frozen_scan", "it stays the same while the robot moves"
        if not complaint and self._motion.stands_still(new, odometry, now):
            reason, complaint = "frozen_scan", "its returns do not move as the robot does"
        if last and len(last.points) > WELL_SEEN * len(last.ranges) and not len(new.points):
            complaint = complaint or "all its returns have vanished at once"
        if not self._freshness.take(now, stamp, complaint):
            self._reason = reason if self._freshness.complaint == complaint else "stale_scan"
            return
        if not same:
            self.obstacles, self._seen_at = new, odometry
        position, heading = complex(*self._seen_at[:2]), cmath.rect(1, self._seen_at.yaw)
        self._points = position + heading * new.points
        turn = self._moves.since(now - SWEEP - self._limits.latency)[1]
        keep = now - self._driven_at < DRIVING and turn < SHARP_TURN
        origin = position + heading * new.origin
        self._memory.update(self._points, origin, now, self._moves.travel, turn, keep)
        self._unseen = self._memory.unseen_since(now)
        self._long_unseen = self._memory.unseen_since(now - self._mounting.stale_after)

    def check(self, now: float) -> None:
        """Raise a fault unless a usable scan has come of late."""
        within, topic = self._mounting.stale_after, self._mounting.topic
        if now - self._freshness.fresh_at > within:
            if complaint := self._freshness.why_stale(now, within):
                self._motion.forget()  # or wheels that have slipped would count against it for ever
                raise Fault(self._reason, f"the scan on {topic} is of no use: {complaint}")
            raise Fault("stale_scan", f"no recent scan on {topic} (`scan: off` does without)")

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
        if not linear or not self.obstacles:
            return
        if not (gap := self.obstacles.blind_sector(linear > 0)):
            self._clear_at = now
        elif now - self._clear_at > self._mounting.stale_after:
            raise Fault(
                "blind_scan",
                f"the scanner has no return in the {math.degrees(gap):.0f}° that the robot "
                "drives into",
            )
