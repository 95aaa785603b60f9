"""A room as line segments, [x0, y0, x1, y1] by segment, each with free space on its left."""

import math

import numpy as np

from table_robot.navigation.kernels import FAR, Array, Triple, compiled, f32, into_frame, turns
from table_robot.navigation.robot_model import RobotModel
from table_robot.safety.scan_memory import BEARINGS, COS, SIN

_COS, _SIN = np.tile(COS, 2), np.tile(SIN, 2)


@compiled
def of_map(occupied: Array, resolution: float, goal: Triple, distance: float) -> Array:
    """The sides of a map's obstacles near a goal, which is given in the map's own frame."""
    found, reach = [], math.ceil(distance / resolution)
    column, row = int(goal[0] / resolution), int(goal[1] / resolution)
    for upright in (0, 1):
        for across in range(-reach, reach + 1):
            start, kind = 0, 0
            for along in range(-reach, reach + 2):
                x, y = column + (across if upright else along), row + (along if upright else across)
                side = _solid(occupied, x, y) - _solid(occupied, x - upright, y - 1 + upright)
                side *= along <= reach
                if side != kind and kind:
                    back = along - start
                    ends = x - back * (1 - upright), y - back * upright, x, y
                    forwards = (kind > 0) == (upright == 1)
                    found.append(ends if forwards else (ends[2], ends[3], ends[0], ends[1]))
                start, kind = along if side != kind else start, side
    corners, walls = np.empty((4, len(found))), np.empty((4, len(found)), f32)
    for i, segment in enumerate(found):
        for part in range(4):
            corners[part, i] = segment[part] * resolution - goal[part % 2]
    for end in (0, 2):
        into_frame(corners[end], corners[end + 1], (0.0, 0.0, goal[2]), walls[end], walls[end + 1])
    return walls


@compiled
def _solid(occupied: Array, x: int, y: int) -> int:
    inside = 0 <= x < occupied.shape[1] and 0 <= y < occupied.shape[0]
    return int(occupied[y, x]) if inside else 1


def of_boxes(boxes: Array) -> Array:
    """The sides of boxes, as `costmap.boxes_near` gives them."""
    x, y, yaw, length, width = boxes.T[..., None]
    around = length * np.array([1, 1, -1, -1]) + 1j * width * np.array([1, -1, -1, 1])
    starts = x + 1j * y + np.exp(1j * yaw) * around
    ends = np.roll(starts, -1, axis=1)
    return np.array([starts.real, starts.imag, ends.real, ends.imag], f32).reshape(4, -1)


@compiled
def cast(walls: Array, scanner: Triple, reach: float, ranges: Array) -> None:
    """The true range at each bearing, or `FAR` past the reach."""
    near, count = _seen_from(walls, scanner, reach, True)
    x0, y0, x1, y1 = near[0], near[1], near[2], near[3]
    spans, found = np.empty((2, count), np.int32), np.full(2 * BEARINGS, FAR, f32)
    for i in range(count):
        spans[0, i] = np.int32(turns(y0[i], x0[i]) * f32(BEARINGS) + f32(0.99))
        spans[1, i] = np.int32(turns(y1[i], x1[i]) * f32(BEARINGS) + f32(1.01))
    for i in range(count):
        dx, dy = x1[i] - x0[i], y1[i] - y0[i]
        first, end = spans[0, i], spans[1, i] + BEARINGS * (spans[1, i] + 1 < spans[0, i])
        twice_area, least = x0[i] * dy - y0[i] * dx, f32(1e-9)
        for b in range(np.uint64(first), np.uint64(min(end, 2 * BEARINGS))):
            found[b] = min(found[b], twice_area / max(_COS[b] * dy - _SIN[b] * dx, least))
    for b in range(BEARINGS):
        ranges[b] = min(found[b], found[b + BEARINGS])


@compiled
def gap(walls: Array, robot: RobotModel, pose: Triple, most: float) -> float:
    """From the outline to the nearest wall, up to `most`. It is negative where they overlap."""
    near, count = _seen_from(walls, pose, robot.radius + most, False)
    edges, corners, least = robot.edges, robot.corners, most
    for i in range(count):
        x0, y0, x1, y1 = near[0, i], near[1, i], near[2, i], near[3, i]
        apart, low, high = -FAR, FAR, -FAR
        for e in range(len(edges)):  # the separating axes: the outline's sides, and the wall
            a, b = edges[e, 0], edges[e, 1]
            apart = max(apart, min(a * x0 + b * y0, a * x1 + b * y1) - edges[e, 2])
            left = (x1 - x0) * (corners[e, 1] - y0) - (y1 - y0) * (corners[e, 0] - x0)
            low, high = min(low, left), max(high, left)
        least = min(least, max(apart, max(low, -high) / math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)))
    return least


@compiled
def _seen_from(walls: Array, pose: Triple, reach: float, facing: bool) -> tuple[Array, int]:
    """In a pose's frame: the walls that may be within reach and, if asked, that face the pose."""
    x, y, size = f32(pose[0]), f32(pose[1]), walls.shape[1]
    wanted, chosen, count = np.empty(size, np.int32), np.empty((4, size + 1), f32), 0
    for i in range(size):
        x0, y0, x1, y1 = walls[0, i] - x, walls[1, i] - y, walls[2, i] - x, walls[3, i] - y
        dx = max(min(x0, x1), -max(x0, x1), f32(0))
        dy = max(min(y0, y1), -max(y0, y1), f32(0))
        wanted[i] = (dx * dx + dy * dy < f32(reach**2)) & ((x0 * y1 > x1 * y0) | (not facing))
    for i in range(size):
        wanted[count], count = i, count + wanted[i]
    for part in range(4):
        for i in range(count):
            chosen[part, i] = walls[part, wanted[i]]
    near = np.empty((4, count), f32)
    for end in (0, 2):
        into_frame(chosen[end, :count], chosen[end + 1, :count], pose, near[end], near[end + 1])
    return near, count
