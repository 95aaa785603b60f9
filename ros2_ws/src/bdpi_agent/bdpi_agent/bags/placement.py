"""Where a bag's odometry lies in the arena."""

import numpy as np

from bdpi_agent.bags.contents import Contents
from bdpi_agent.bags.track import longest_silence
from bdpi_agent.options import BagOptions
from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_robot.task.world import Dock

ORIGIN = Pose(0.0, 0.0, 0.0)
UNPLACED = "say where the odometry lies in the arena: --ends-docked, --dock-at or --arena-at"
AT_REST, NOT_TURNING = 0.01, 0.05  # m/s and rad/s, below which a recorded speed is noise
REACTION = 1.0  # seconds by which a person may be early or late in stopping a recording


def is_placed(bag: Contents, options: BagOptions) -> bool:
    """Whether it is known where the recording lies in the arena."""
    return bool(bag.in_arena or options.ends_docked or options.dock_at or options.arena_at)


def is_placed_by_its_end(bag: Contents, options: BagOptions) -> bool:
    """Whether the last pose is taken for the dock. A bag in the arena's frame needs no placing."""
    return options.ends_docked and not bag.in_arena


def arena_frame(bag: Contents, task: Task, options: BagOptions) -> Pose:
    """The arena's origin in the odometry's frame."""
    if not is_placed(bag, options):
        raise ValueError(f"{bag.path}: {UNPLACED}")
    if bag.in_arena:
        return ORIGIN
    if options.arena_at:
        return Pose(*options.arena_at)
    if options.ends_docked and (reason := _why_the_end_is_unknown(bag, task.dock)):
        raise ValueError(
            f"{bag.path}: --ends-docked cannot tell where the dock is, because {reason}; "
            "give --dock-at or --arena-at in its place"
        )
    dock = options.dock_at or bag.track.poses[-1].tolist()
    return Pose(*dock).then(ORIGIN.seen_from(task.dock.pose))


def ends_in_motion(bag: Contents, dock: Dock) -> bool:
    """Whether the dock's place depends on the very moment at which the recording was stopped."""
    return _may_leave(dock, *_last_speeds(bag), REACTION)


def _why_the_end_is_unknown(bag: Contents, dock: Dock) -> str | None:
    """Why the last pose may not be where the robot was when the recording ended."""
    if bag.end is None:
        return "the recording is cut off"
    rows = bag.odometry[bag.track.valid]
    if not len(rows):
        return "no pose is finite and has a heading"
    stamps, logged = rows[:, 0], rows[:, 6]

    def seconds_after(row: int) -> float:
        return float(max(bag.odometry[-1, 0] - stamps[row], (bag.end or 0.0) - logged[row], 0.0))

    def misses_motion(row: int) -> bool:
        unseen, allowed = seconds_after(row), max(map(longest_silence, (stamps, logged)))
        return unseen > allowed or _may_leave(dock, *_last_speeds(bag), unseen)

    if misses_motion(-1):
        return f"the last valid pose comes {seconds_after(-1):.1f} s before the end of the bag"
    same_pose, same_message = (_first_repeat(rows[:, first:4]) for first in (1, 0))
    linear, angular = rows[-1, 4:6].tolist()
    if misses_motion(same_message) or _may_leave(dock, linear, angular, seconds_after(same_pose)):
        return f"the odometry is frozen for the last {seconds_after(same_pose):.1f} s"
    return None


def _first_repeat(rows: np.ndarray) -> int:
    """The row from which all are equal to the last."""
    return int(np.flatnonzero((rows != rows[-1]).any(axis=1)).max(initial=-1)) + 1


def _last_speeds(bag: Contents) -> tuple[float, float]:
    track = bag.track
    return float(track.linear[-1:].sum()), float(track.angular[-1:].sum())


def _may_leave(dock: Dock, linear: float, angular: float, seconds: float) -> bool:
    """Whether a robot at these speeds uses up half of the dock's tolerance in that time."""
    drives = linear > AT_REST and linear * seconds > dock.tolerance / 2
    return drives or (angular > NOT_TURNING and angular * seconds > dock.yaw_tolerance / 2)
