"""Where a bag's odometry lies in the arena."""

from bdpi_agent.bags.contents import Contents
from bdpi_agent.options import BagOptions
from table_robot.geometry import Pose
from table_robot.task.file import Task

ORIGIN = Pose(0.0, 0.0, 0.0)
UNPLACED = "say where the odometry lies in the arena: --ends-docked, --dock-at or --arena-at"


def is_placed(bag: Contents, options: BagOptions) -> bool:
    """Whether it is known where the recording lies in the arena."""
    return bool(
        bag.in_arena or bag.results or options.ends_docked or options.dock_at or options.arena_at
    )


def arena_frame(bag: Contents, task: Task, options: BagOptions) -> Pose:
    """The arena's origin in the odometry's frame."""
    if not is_placed(bag, options):
        raise ValueError(UNPLACED)
    if bag.in_arena or bag.results:
        return ORIGIN
    if options.arena_at:
        return Pose(*options.arena_at)
    poses = bag.track.poses
    dock = options.dock_at or (poses[-1].tolist() if len(poses) else ORIGIN)
    return Pose(*dock).then(ORIGIN.seen_from(task.dock.pose))
