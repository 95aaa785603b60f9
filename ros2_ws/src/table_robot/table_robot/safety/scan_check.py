"""Judging a scanner: whether its scans bring news, and move as the robot does."""

import math

from table_robot.bases.base import Fault, LaserScan
from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.safety.collision import Obstacles
from table_robot.safety.freshness import Freshness
from table_robot.safety.scan_motion import ODOMETRY_LAG, ScanMotion

MOVED, TURNED = 0.01, 0.05  # in m and rad, after which a scan cannot be the same
WELL_SEEN = 0.25  # share of the beams whose returns cannot all go out of range between two scans


class ScanCheck:
    """Times are of arrival."""

    def __init__(self, mounting: Scan, odometry_lag: float = ODOMETRY_LAG) -> None:
        self.mounting = mounting
        self._freshness, self._motion = Freshness(), ScanMotion(odometry_lag)
        self.obstacles: Obstacles | None = None  # of the last scan that was news
        self.seen_at = Pose(0, 0, 0)  # where that scan's content first came, by odometry
        self._reason = "stale_scan"

    @property
    def frozen(self) -> bool:
        """Whether the newest scan has failed to move as the robot does."""
        return bool(self._freshness.complaint) and self._reason == "frozen_scan"

    def forget(self) -> None:
        """The robot may have been carried."""
        self._motion.forget()

    def on_scan(
        self, scan: LaserScan, stamp: float, now: float, odometry: Pose, complaint: str = ""
    ) -> bool:
        """Take a scan, and anything that is known against it. Return whether it is news."""
        new, last = Obstacles(self.mounting, scan), self.obstacles
        same = last is not None and new.ranges.tobytes() == last.ranges.tobytes()
        reason = "stale_scan" if complaint else "blind_scan"
        complaint = complaint or new.complaint
        if same and len(new.points):
            shift = odometry.seen_from(self.seen_at)
            if math.hypot(shift.x, shift.y) > MOVED or abs(shift.yaw) > TURNED:
                reason, complaint = "frozen_scan", "it stays the same while the robot moves"
        if not complaint and self._motion.stands_still(new, odometry, now):
            reason, complaint = "frozen_scan", "its returns do not move as the robot does"
        if last and len(last.points) > WELL_SEEN * len(last.ranges) and not len(new.points):
            complaint = complaint or "all its returns have vanished at once"
        if not self._freshness.take(now, stamp, complaint):
            self._reason = reason if self._freshness.complaint == complaint else "stale_scan"
            return False
        if not same:
            self.obstacles, self.seen_at = new, odometry
        return True

    def check(self, now: float) -> None:
        """Raise a fault unless a usable scan has come of late."""
        within, topic = self.mounting.stale_after, self.mounting.topic
        if now - self._freshness.fresh_at > within:
            if complaint := self._freshness.why_stale(now, within):
                self._motion.forget()  # or wheels that have slipped would count against it for ever
                raise Fault(self._reason, f"the scan on {topic} is of no use: {complaint}")
            raise Fault("stale_scan", f"no recent scan on {topic} (`scan: off` does without)")
