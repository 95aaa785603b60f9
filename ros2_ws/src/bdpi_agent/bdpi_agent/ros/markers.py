"""The arena, the dock, the robot and its trail, for RViz."""

from collections.abc import Sequence

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.task.file import Task

MOST_POINTS = 200
LINE_WIDTH = 0.01  # of the arena's longer side, or in metres where there is no arena
RED, GREY, GREEN, BLUE = (0.9, 0.1, 0.1), (0.8, 0.8, 0.8), (0.2, 0.7, 0.35), (0.16, 0.38, 0.75)


def markers(task: Task | None, trail: Sequence[Pose], disputed: Sequence[Pose] = ()) -> MarkerArray:
    """Markers in the arena's frame. Their stamp is zero, which RViz reads as the present."""
    size = LINE_WIDTH * (max(task.arena.width, task.arena.height) if task else 1.0)
    origin, arrow, shown = Pose(0, 0, 0), (10 * size, 2 * size, 2 * size), []
    if task:
        width, height, side = task.arena.width, task.arena.height, 2 * task.dock.tolerance
        corners, dock = [(0, 0), (width, 0), (width, height), (0, height), (0, 0)], task.dock.pose
        shown += [
            _marker("arena", Marker.LINE_STRIP, origin, (size, 0, 0), GREY, corners),
            _marker("dock", Marker.CUBE, dock._replace(yaw=0), (side, side, size / 4), GREEN),
            _marker("dock_heading", Marker.ARROW, dock, arrow, GREEN),
        ]
    if trail:
        path = [pose[:2] for pose in (*list(trail)[:: len(trail) // MOST_POINTS + 1], trail[-1])]
        shown.append(_marker("robot", Marker.ARROW, trail[-1], arrow, BLUE))
        shown.append(_marker("trail", Marker.LINE_STRIP, origin, (size / 2, 0, 0), BLUE, path))
    if disputed:
        points = [pose[:2] for pose in disputed[:: len(disputed) // (10 * MOST_POINTS) + 1]]
        shown.append(_marker("disagreements", Marker.POINTS, origin, (size, size, 0), RED, points))
    return MarkerArray(markers=shown)


def _marker(
    name: str,
    shape: int,
    pose: Pose,
    scale: tuple[float, float, float],
    colour: tuple[float, float, float],
    points: Sequence[tuple[float, float]] = (),
) -> Marker:
    marker = Marker(ns=name, type=shape, points=[Point(x=float(x), y=float(y)) for x, y in points])
    marker.header.frame_id = contract.ARENA_FRAME
    marker.scale = Vector3(x=float(scale[0]), y=float(scale[1]), z=float(scale[2]))
    marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    messages.write_pose(marker.pose, pose)
    return marker
