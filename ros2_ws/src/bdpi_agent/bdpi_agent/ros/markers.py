"""The arena or the room's boxes, the docks, the robot and its trail, for RViz."""

from collections.abc import Sequence

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.task.file import AnyTask, Task
from table_robot.task.room import RoomTask
from table_robot.task.shapes import hull

MOST_POINTS = 200
LINE_WIDTH = 0.01  # of the arena's longer side, or in metres where there is no arena
BOX_HEIGHT, TEXT_HEIGHT = 0.3, 0.15  # metres
RED, GREY, GREEN, BLUE = (0.9, 0.1, 0.1), (0.8, 0.8, 0.8), (0.2, 0.7, 0.35), (0.16, 0.38, 0.75)
ORIGIN = Pose(0.0, 0.0, 0.0)


def markers(
    task: AnyTask | None, trail: Sequence[Pose], disputed: Sequence[Pose] = ()
) -> MarkerArray:
    """Markers in the task's frame. Their stamp is zero, which RViz reads as the present."""
    size, shown = LINE_WIDTH, []
    if isinstance(task, Task):
        size *= max(task.arena.width, task.arena.height)
        shown += _arena(task, size)
    elif task:
        size *= 2
        shown += _room(task, trail[-1] if trail else None, size)
    if trail:
        path = [pose[:2] for pose in (*list(trail)[:: len(trail) // MOST_POINTS + 1], trail[-1])]
        shown.append(_arrow("robot", trail[-1], size, BLUE))
        shown.append(_marker("trail", Marker.LINE_STRIP, ORIGIN, (size / 2, 0, 0), BLUE, path))
    if disputed:
        points = [pose[:2] for pose in disputed[:: len(disputed) // (10 * MOST_POINTS) + 1]]
        shown.append(_marker("disagreements", Marker.POINTS, ORIGIN, (size, size, 0), RED, points))
    frame = contract.MAP_FRAME if isinstance(task, RoomTask) else contract.ARENA_FRAME
    for marker in shown:
        marker.header.frame_id = frame
    return MarkerArray(markers=shown)


def _arena(task: Task, size: float) -> list[Marker]:
    width, height, side = task.arena.width, task.arena.height, 2 * task.dock.tolerance
    corners, dock = [(0, 0), (width, 0), (width, height), (0, height), (0, 0)], task.dock.pose
    return [
        _marker("arena", Marker.LINE_STRIP, ORIGIN, (size, 0, 0), GREY, corners),
        _marker("dock", Marker.CUBE, dock._replace(yaw=0), (side, side, size / 4), GREEN),
        _arrow("dock_heading", dock, size, GREEN),
    ]


def _room(task: RoomTask, robot: Pose | None, size: float) -> list[Marker]:
    """It begins by clearing the earlier ones, since docks and boxes may have been taken away."""
    corners = [(corner.real, corner.imag) for corner in hull(task.outline)]
    outline, line, shown = [*corners, corners[0]], (size, 0.0, 0.0), []
    for box in task.solid_boxes:
        shown.append(
            _marker("boxes", Marker.CUBE, box.pose, (box.length, box.width, BOX_HEIGHT), GREY)
        )
    for box in task.keep_out:
        shown.append(_marker("keep_out", Marker.CUBE, box.pose, (box.length, box.width, size), RED))
    for name, dock in task.docks.items():
        label = _marker("names", Marker.TEXT_VIEW_FACING, dock.pose, (0, 0, TEXT_HEIGHT), GREEN)
        label.text = name
        shown += [_marker("docks", Marker.LINE_STRIP, dock.pose, line, GREEN, outline), label]
    if robot:
        shown.append(_marker("outline", Marker.LINE_STRIP, robot, line, BLUE, outline))
    for number, marker in enumerate(shown):
        marker.id = number
    return [Marker(action=Marker.DELETEALL), *shown]


def _arrow(name: str, pose: Pose, size: float, colour: tuple[float, float, float]) -> Marker:
    return _marker(name, Marker.ARROW, pose, (10 * size, 2 * size, 2 * size), colour)


def _marker(
    name: str,
    shape: int,
    pose: Pose,
    scale: tuple[float, float, float],
    colour: tuple[float, float, float],
    points: Sequence[tuple[float, float]] = (),
) -> Marker:
    marker = Marker(ns=name, type=shape, points=[Point(x=float(x), y=float(y)) for x, y in points])
    marker.scale = Vector3(x=float(scale[0]), y=float(scale[1]), z=float(scale[2]))
    marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    messages.write_pose(marker.pose, pose)
    return marker
