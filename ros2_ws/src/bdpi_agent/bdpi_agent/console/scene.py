"""A task as the page draws it."""

import io
import math
import zlib
from typing import Any

import numpy as np
from PIL import Image

from table_robot.geometry import Pose
from table_robot.task.file import AnyTask, Task
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import START_RANGE, RoomTask
from table_robot.task.shapes import hull

WALL = (0x74, 0x83, 0x9A)  # reads on a light floor and on a dark one
ARENA_DOCK = "dock"


def _disc(radius: float) -> list[tuple[float, float]]:
    return [(radius * math.cos(a), radius * math.sin(a)) for a in np.arange(32) * math.tau / 32]


# An arena task names its robot, and gives no outline.
OUTLINES = {
    "table": _disc(0.08),
    "round": _disc(0.17),
    "wheelchair": [(0.74, 0.28), (-0.25, 0.28), (-0.25, -0.28), (0.74, -0.28)],
}


def describe(task: AnyTask | None) -> dict[str, Any]:
    """Without a task, as in the replay of a foreign bag, there is only a robot."""
    if task is None:
        return {"outline": OUTLINES["round"]}
    return _arena(task) if isinstance(task, Task) else _room(task)


def picture(grid: OccupancyMap) -> bytes:
    """A PNG with a pixel for each cell, and the map's row 0 first. Free cells are clear."""
    image, file = Image.fromarray(grid.occupied.astype(np.uint8)), io.BytesIO()
    image.putpalette(WALL * 2)
    image.save(file, "PNG", bits=1, transparency=0, compress_level=1)
    return file.getvalue()


def _arena(task: Task) -> dict[str, Any]:
    arena = task.arena
    return task.model_dump(include={"arena", "start"}) | {
        "outline": OUTLINES[task.robot],
        "docks": [{"name": ARENA_DOCK, **task.dock.model_dump()}],
        "actions": [action.name for action in task.actions],
        "bounds": [[-arena.margin] * 2, [arena.width + arena.margin, arena.height + arena.margin]],
    }


def _room(task: RoomTask) -> dict[str, Any]:
    scene = task.model_dump(mode="json", include={"obstacles", "keep_out", "velocities"}) | {
        "outline": [(corner.real, corner.imag) for corner in hull(task.outline).tolist()],
        "docks": [{"name": name, **dock.model_dump()} for name, dock in task.docks.items()],
        "bounds": _bounds(task),
    }
    if grid := task.map:
        address = f"map.png?{zlib.crc32(grid.cells.encode())}"
        scene["map"] = grid.model_dump(exclude={"cells"}) | {"picture": address}
    return scene


def _bounds(task: RoomTask) -> list[list[float]] | None:
    """Round the map's free floor, or else round the docks and boxes."""
    if (grid := task.map) and not grid.occupied.all():
        rows, columns = (np.flatnonzero(~grid.occupied.all(axis)) for axis in (1, 0))
        xs, ys = (grid.resolution * (each[[0, -1]] + [-1, 2]) for each in (columns, rows))
        points = [Pose(*grid.origin).then(Pose(x, y, 0))[:2] for x in xs for y in ys]
    else:
        sizes = [(dock, START_RANGE[1]) for dock in task.docks.values()] + [
            (box, max(box.length, box.width) / 2) for box in (*task.obstacles, *task.keep_out)
        ]
        points = [(at.x + side, at.y + side) for at, size in sizes for side in (-size, size)]
    return [np.min(points, 0).tolist(), np.max(points, 0).tolist()] if points else None
