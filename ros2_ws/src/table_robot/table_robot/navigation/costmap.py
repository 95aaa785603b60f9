"""The obstacles round a goal, on a grid in the goal's own frame."""

import math
from collections.abc import Iterable

import numpy as np

from table_robot.geometry import Pose
from table_robot.navigation.kernels import Array, Triple, compiled, f32
from table_robot.safety.scan_memory import BEARINGS, COS, SIN
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Box, RoomDock

CELL = 0.025  # metres
RANGE = 4.2  # metres from the goal within which there are routes
FARTHEST = 250  # in tenths of a cell: larger distances are not told apart
SPACING = 0.02  # metres between the points that stand for a box's sides
HIT, MISS, SURE, MOST = 3, -1, 3, 9  # evidence: of a return, of a beam through, needed, and kept


def half_size(radius: float) -> int:
    """Cells from the middle one, which is the goal's, to the grid's edge."""
    return round(RANGE / CELL) + math.ceil(radius / CELL) + 2


def boxes_near(boxes: Iterable[Box], goal: Pose, distance: float) -> Array:
    """[box, 5]: x, y and yaw in the goal's frame, half the length and half the width."""
    rows = [(*box.pose.seen_from(goal), box.length / 2, box.width / 2) for box in boxes]
    table = np.array(rows, float).reshape(-1, 5)
    return table[np.hypot(*table.T[:2]) - np.hypot(*table.T[3:]) < distance]


def solid_boxes(task: RoomTask, dock: RoomDock) -> list[Box]:
    """The task's, where the goal's charger replaces that of a dock which has been moved to it."""
    if not (charger := task.charger_of(dock)):
        return task.solid_boxes
    others = task.solid_boxes[len(task.obstacles) :]
    apart = [box for box in others if box.pose.distance_to(charger.pose) > charger.width]
    return [*task.obstacles, *apart, charger]


def forbidden_points(task: RoomTask, dock: RoomDock, middle: Triple, distance: float) -> Array:
    """[3, point] near a place: x and y in the dock's frame, and 1 unless it is a charger's.

    A charger is found with its dock, so it need not grow when the robot's pose is uncertain.
    """
    solid, parts = solid_boxes(task, dock), []
    fixed, chargers = [*task.obstacles, *task.keep_out], solid[len(task.obstacles) :]
    for boxes, grows in ((fixed, 1), (chargers, 0)):
        points = _points_along(boxes_near(boxes, dock.pose, math.inf), middle, distance)
        parts.append(np.r_[points, np.full((1, points.shape[1]), grows, f32)])
    return np.concatenate(parts, axis=1)


@compiled
def _points_along(boxes: Array, middle: Triple, distance: float) -> Array:
    """[x or y, point]: the boxes' sides, as far as they lie within a distance of a place."""
    found = []
    for x, y, yaw, length, width in boxes:
        if math.hypot(x - middle[0], y - middle[1]) > distance + math.hypot(length, width):
            continue
        for side in range(4):
            cos, sin = math.cos(yaw + side * math.pi / 2), math.sin(yaw + side * math.pi / 2)
            out, half = (width, length) if side % 2 else (length, width)
            for along in np.linspace(-half, half, math.ceil(2 * half / SPACING) + 1)[1:]:
                u, v = x + cos * out - sin * along, y + sin * out + cos * along
                if math.hypot(u - middle[0], v - middle[1]) < distance:
                    found.append((u, v))
    points = np.empty((2, len(found)), f32)
    for i, (u, v) in enumerate(found):
        points[0, i], points[1, i] = u, v
    return points


def known_obstacles(task: RoomTask, goal: Pose, boxes: Array, half: int, use_map: bool) -> Array:
    """[x, y]: the cells that the boxes cover, and the map if it is to be used."""
    grid = np.zeros((2 * half + 1, 2 * half + 1), bool)
    if use_map and task.map:
        at = tuple(goal.seen_from(Pose(*task.map.origin)))
        _sample_map(task.map.occupied, task.map.resolution, at, grid)
    paint_boxes(boxes, CELL, 0.3 * CELL, grid, True)
    return grid


@compiled
def paint_boxes(boxes: Array, cell: float, rim: float, grid: Array, value: bool) -> None:
    """Set the cells whose middles lie within `rim` of a box. The grid's middle is the origin."""
    half = len(grid) // 2
    for x, y, yaw, length, width in boxes:
        cos, sin = math.cos(yaw), math.sin(yaw)
        length, width = max(length + rim, 0.7 * cell), max(width + rim, 0.7 * cell)
        dx, dy = abs(cos) * length + abs(sin) * width, abs(sin) * length + abs(cos) * width
        for i in range(
            max(int((x - dx) / cell + half), 0), min(int((x + dx) / cell + half + 2), len(grid))
        ):
            for j in range(
                max(int((y - dy) / cell + half), 0), min(int((y + dy) / cell + half + 2), len(grid))
            ):
                u, v = (i - half) * cell - x, (j - half) * cell - y
                if abs(cos * u + sin * v) <= length and abs(cos * v - sin * u) <= width:
                    grid[i, j] = value


@compiled
def _sample_map(occupied: Array, resolution: float, goal: Triple, grid: Array) -> None:
    """Each cell is sampled at several points, so that no wall slips between them."""
    half, (rows, columns) = len(grid) // 2, occupied.shape
    cos, sin = math.cos(goal[2]) * CELL / resolution, math.sin(goal[2]) * CELL / resolution
    samples = max(2, math.ceil(1.5 * CELL / resolution))
    for part in range(samples**2):
        du, dv = (part // samples + 0.5) / samples - 0.5, (part % samples + 0.5) / samples - 0.5
        for i in range(len(grid)):
            for j in range(len(grid)):
                u, v = i - half + du, j - half + dv
                x, y = (
                    goal[0] / resolution + cos * u - sin * v,
                    goal[1] / resolution + sin * u + cos * v,
                )
                grid[i, j] |= not (0 <= x < columns and 0 <= y < rows) or occupied[int(y), int(x)]


@compiled
def distances(grid: Array) -> Array:
    """From each cell to the nearest occupied one, in tenths of a cell, up to `FARTHEST`."""
    size, most = len(grid), FARTHEST // 10
    along = np.full((size, size + 2 * most), most, np.int16)
    for order in (range(size), range(size - 1, -1, -1)):
        run = np.full(size, most, np.int16)
        for i in order:
            for j in range(size):
                run[j] = 0 if grid[i, j] else min(run[j] + 1, most)
                along[i, most + j] = min(along[i, most + j], run[j])
    result, least = np.empty((size, size), np.uint8), np.empty(size, np.int16)
    for i in range(size):
        squares = along[i] * along[i]
        least[:] = most**2
        for shift in range(2 * most + 1):
            shifted, added = squares[shift : shift + size], np.int16((shift - most) ** 2)
            for j in range(size):
                least[j] = min(least[j], np.int16(shifted[j] + added))
        for j in range(size):
            result[i, j] = np.uint8(f32(10) * np.sqrt(f32(least[j])) + f32(0.5))
    return result


@compiled
def add_scan(
    evidence: Array, known: Array, explained: float, scanner: Triple, ranges: Array
) -> None:
    """Count returns and beams through, cell by cell.

    A return within `explained` metres of an obstacle in `known`, a grid of distances, is no news.
    """
    size, cos, sin = len(evidence), math.cos(scanner[2]), math.sin(scanner[2])
    x, y = scanner[0] / CELL + size // 2 + 0.5, scanner[1] / CELL + size // 2 + 0.5
    for hits in (False, True):
        for b in range(BEARINGS):
            dx, dy, length = (
                cos * COS[b] - sin * SIN[b],
                sin * COS[b] + cos * SIN[b],
                ranges[b] / CELL,
            )
            along = length if hits else 0.0
            while length > 0 and along <= length - (0 if hits else 0.8):
                u, v, along = x + along * dx, y + along * dy, along + 1
                if not (0 <= u < size and 0 <= v < size):
                    break
                if not hits:
                    evidence[int(u), int(v)] = max(evidence[int(u), int(v)] + MISS, 0)
                elif known[int(u), int(v)] * (CELL / 10) > explained:
                    evidence[int(u), int(v)] = min(evidence[int(u), int(v)] + HIT, MOST)
