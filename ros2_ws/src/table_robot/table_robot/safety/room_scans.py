"""Making a real scanner's scans fit for the guard: dated, placed, upright and judged."""

import math

import numpy as np

from table_robot.bases.base import Fault, LaserScan, PlacedScan, Reading
from table_robot.bases.profile import Scan
from table_robot.geometry import Pose
from table_robot.localisation.deskew import deskewed, upright
from table_robot.localisation.pose_history import OLDEST, PoseHistory
from table_robot.safety.scan_check import ScanCheck
from table_robot.safety.scan_odometry import JITTER, TIMING, ScanOdometry

LONGEST_SWEEP = 0.5  # seconds; a scanner that claims more is mistaken
LONGEST_DELAY = 60.0  # seconds; a scanner whose stamps fall further behind has had its clock set
IN_A_ROW = 3  # scans that must differ from odometry for a fault
CAUSES = "the wheels slip, or the scanner is late or wrongly mounted (see `bdpi doctor --arm`)"
STUCK, STUCK_SHARE = 15, 1 / 24  # returns in a row at the least, and their share of the beams
EVERYWHERE = ((0.0, math.tau),)


class RoomScans:
    """Each scan is paired with the odometry of its own time."""

    def __init__(self, mounting: Scan) -> None:
        self._mounting, self.check = mounting, ScanCheck(mounting, TIMING + JITTER)
        self._odometry = ScanOdometry(Pose(mounting.x, mounting.y, mounting.yaw))
        self._is_dated = False  # whether its stamps have been on a clock that is known
        self._last = np.zeros(0)  # ranges
        self.clock_offset = 0.0  # from the scanner's clock to odometry's
        self.mismatch: Fault | None = None  # of the newest scan

    def forget(self) -> None:
        """The robot may have been carried."""
        self.check.forget()
        self._odometry.forget()

    def take(
        self,
        scan: LaserScan,
        stamp: float,
        sweep: float,
        now: float,
        reading: Reading,
        history: PoseHistory,
    ) -> PlacedScan | None:
        """What the guard is to have of a scan, if anything.

        One that contradicts odometry casts doubt on those before it. It is handed on as unseen and
        out of date, so that the robot brakes until a better one comes.
        """
        mounting, newest, self.mismatch = self._mounting, history.time_of(now), None
        sweep = sweep if abs(sweep) < LONGEST_SWEEP else 0.0
        began = history.time_of_stamp(stamp, now, LONGEST_DELAY if self._is_dated else OLDEST)
        self._is_dated |= began is not None
        began = newest - max(sweep, 0.0) if began is None else began
        self.clock_offset, age = began - stamp, newest - began - sweep / 2
        odometry = history.at(began + sweep / 2)
        pose = reading.pose.then(odometry.seen_from(reading.odometry))
        doubted = PlacedScan(-math.inf, upright(scan, mounting), odometry, pose, EVERYWHERE)
        scan = scan._replace(ranges=self._without_stuck(scan))
        late = f"it comes {age:.1f} s after odometry" if age > mounting.stale_after else ""
        if not self.check.on_scan(scan, stamp, now, odometry, late):
            return doubted if self.check.frozen else None
        seen = self.check.obstacles
        assert seen
        scan = scan._replace(ranges=np.where(seen.own | seen.doubtful, math.nan, seen.ranges))
        if sweep and len(seen.ranges) > 1:
            poses = history.during(np.linspace(began, began + sweep, len(seen.ranges)))
            scan = deskewed(scan, mounting, poses, odometry)
        scan, velocity = upright(scan, mounting), (reading.linear, reading.angular)
        if difference := self._odometry.disagreement(scan, now, odometry, velocity):
            if self._odometry.in_a_row >= IN_A_ROW:
                self.mismatch = Fault("scan_mismatch", f"{difference}: {CAUSES}")
            return doubted
        return PlacedScan(now, scan, odometry, pose, seen.dark_sectors + seen.out_of_view)

    def _without_stuck(self, scan: LaserScan) -> np.ndarray:
        """A sector whose returns repeat to the last bit, while others change, shows nothing."""
        last, ranges = self._last, np.asarray(scan.ranges, float)
        self._last = ranges
        if len(last) != len(ranges):
            return ranges
        nearest, farthest = scan.limits
        returns = (np.minimum(ranges, last) > nearest) & (np.maximum(ranges, last) < farthest)
        same = returns & (ranges == last)
        if (changed := returns & ~same).any():
            run = changed.cumsum()
            stuck = np.bincount(run, same)[run] >= max(STUCK, STUCK_SHARE * len(ranges))
            return np.where(stuck & ~changed, math.nan, ranges)
        return ranges
