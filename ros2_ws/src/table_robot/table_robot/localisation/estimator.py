"""Where the robot is in the arena, and how wrong that can be at worst."""

import math
from typing import NamedTuple

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.localisation.drift import DriftBound
from table_robot.localisation.intervals import PoseIntervals
from table_robot.task.file import Task

# By which the localiser and odometry may contradict, past both their bounds, in m and rad.
# Whatever they use of this is added to the bound on error.
CONFLICT, YAW_CONFLICT = 0.02, 0.15


class Fix(NamedTuple):
    """A pose in the localiser's frame, with the largest errors of its position and heading."""

    pose: Pose
    error: float
    yaw_error: float


class ErrorBound(NamedTuple):
    """Metres by which a position may be wrong: in all, along x and along y."""

    distance: float
    x: float
    y: float


class Frame(NamedTuple):
    """How far the arena, as homing laid it, may be shifted and turned about the start."""

    start: Pose
    error: float
    yaw_error: float

    def bound(self, pose: Pose, own: ErrorBound) -> ErrorBound:
        """The bound at a pose that is itself known within `own` in this frame."""
        dx, dy = abs(pose.x - self.start.x), abs(pose.y - self.start.y)
        turned = self.yaw_error * (math.hypot(dx, dy) + own.distance)
        dx, dy, bend = dx + own.x, dy + own.y, self.yaw_error / 2
        return ErrorBound(
            self.error + own.distance + turned,
            self.error + own.x + min(self.yaw_error * (dy + bend * dx), turned),
            self.error + own.y + min(self.yaw_error * (dx + bend * dy), turned),
        )


def drift_of(change: Pose, profile: Profile) -> tuple[float, float]:
    """The largest errors of a short move's distance and turn, as odometry gives them."""
    distance, share = math.hypot(change.x, change.y), profile.drift / (1 - profile.drift)
    return share * distance, share * max(abs(change.yaw), 2 * distance / profile.limits.track)


def least_uncertainty(profile: Profile, task: Task) -> float:
    """The error towards an edge, in the worst corner of the arena, that no fix can remove."""
    localiser = profile.localiser
    error, yaw_error = (localiser.error, localiser.yaw_error) if localiser else (0.0, 0.0)
    start, arena = task.start.pose, task.arena
    farthest = max(start.x, start.y, arena.width - start.x, arena.height - start.y)
    return profile.homing_error + 2 * error + (profile.homing_yaw_error + yaw_error) * farthest


class DeadReckoning:
    """The pose by odometry alone, from a start with these errors, or else with those of homing."""

    def __init__(
        self, profile: Profile, start: Pose, errors: tuple[float, float] | None = None
    ) -> None:
        self._profile, self.pose = profile, start
        self._frame = Frame(start, *errors or (profile.homing_error, profile.homing_yaw_error))
        self._drift = DriftBound(start, 0.0, 0.0)

    @property
    def bound(self) -> ErrorBound:
        """How wrong the position may be."""
        return self._frame.bound(self.pose, ErrorBound(*self._drift.errors(self.pose)))

    @property
    def yaw_error(self) -> float:
        """How wrong the heading may be."""
        return self._frame.yaw_error + self._drift.yaw_error

    def move(self, change: Pose) -> None:
        """Move on by what the wheels have done."""
        self.pose = self.pose.then(change)
        self._drift.add(self.pose, *drift_of(change, self._profile))

    def widen(self, error: float, yaw_error: float) -> None:
        """Count an error that odometry is known to have made."""
        self._drift.add(self.pose, error, yaw_error)


class Agreement:
    """The poses that odometry and a localiser both allow from one fix on, in its frame."""

    def __init__(self, profile: Profile, fix: Fix) -> None:
        assert profile.localiser
        self._profile = profile
        error, yaw_error = profile.localiser.error, profile.localiser.yaw_error
        self._intervals = PoseIntervals(fix.pose, error, yaw_error)
        self._intervals.widen(fix.error - error, fix.yaw_error - yaw_error)

    def move(self, change: Pose) -> None:
        """Move on by what the wheels have done."""
        drift = self._profile.drift
        self._intervals.move(change, drift / (1 - drift), drift_of(change, self._profile)[1])

    def widen(self, error: float, yaw_error: float) -> None:
        """Count an error that odometry is known to have made."""
        self._intervals.widen(error, yaw_error)

    def correct(self, fix: Pose, travel: float, turn: float) -> None:
        """Take a fix, since which the robot has driven at most `travel` and turned `turn`."""
        intervals = self._intervals
        intervals.narrow(fix, travel, turn)
        gap, yaw_gap = max(intervals.x.conflict, intervals.y.conflict), intervals.yaw.conflict
        if gap > CONFLICT or yaw_gap > YAW_CONFLICT:
            raise Fault(
                "pose_jump",
                f"the localiser and odometry disagree by {gap:.2f} m and {yaw_gap:.2f} rad "
                "more than their errors explain, so one has frozen, slid or jumped",
            )


class Localisation(Agreement):
    """The pose from one homing on, by odometry and a localiser, which must keep agreeing.

    `fix` ties the localiser's frame to the arena, so its errors stay in every later pose.
    """

    def __init__(self, profile: Profile, start: Pose, fix: Fix) -> None:
        super().__init__(profile, fix._replace(pose=start))
        self._first_fix = fix.pose
        self._frame = Frame(
            start, profile.homing_error + fix.error, profile.homing_yaw_error + fix.yaw_error
        )

    @property
    def pose(self) -> Pose:
        """The best estimate."""
        return self._intervals.pose

    @property
    def bound(self) -> ErrorBound:
        """How wrong the position may be."""
        x, y = self._intervals.x.error, self._intervals.y.error
        return self._frame.bound(self.pose, ErrorBound(math.hypot(x, y), x, y))

    def correct(self, fix: Pose, travel: float, turn: float) -> None:
        super().correct(self._frame.start.then(fix.seen_from(self._first_fix)), travel, turn)
