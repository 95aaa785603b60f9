"""Made-up rooms, as a map would show them: walls, doors, corridors, furniture and specks."""

import math

import numpy as np

from table_robot.geometry import Pose
from table_robot.navigation import costmap
from table_robot.navigation.kernels import Array
from table_robot.navigation.robot_model import RobotModel
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import TOUCH_SPEEDS, Box, Charger, RoomDock
from table_sim.rooms import walls
from table_sim.rooms.scenes import walls_round

HALF = 5.5  # metres from the middle of the floor to its edge
RESOLUTIONS = 0.025, 0.05, 0.05, 0.1
DOCK_GAPS = 2.2, 7.0  # times the clearance: from a docked outline to the nearest obstacle
TOLERANCES = 0.35, 1.3  # times those of the task's dock
CHARGER_TOLERANCE = 0.02
IN_A_BAY, TRIES = 0.35, 300

Rectangle = tuple[float, float, float, float, float]  # x, y, yaw, half the length and the width


def generate(task: RoomTask, rng: np.random.Generator) -> tuple[RoomTask, RoomDock]:
    """The task's robot in a new room, with one dock of any kind that it can use."""
    robot, docks = RobotModel.of(task), _kinds_of_dock(task)
    like = docks[rng.integers(len(docks))]
    in_a_bay, dock_gap = (
        like.charger or rng.random() < IN_A_BAY,
        task.clearance * np.array(DOCK_GAPS),
    )
    while True:
        emptied = {"obstacles": (), "keep_out": (), "docks": {}, "hide_map": False}
        room = task.model_copy(update=emptied | {"map": _floor(robot, rng)})
        assert room.map
        sides = walls_round(room, Pose(0.0, 0.0, 0.0), np.zeros((0, 5)), HALF)
        for pose in rng.uniform((-2, -2, -math.pi), (2, 2, math.pi), (TRIES, 3)).tolist():
            row, column = (
                int((value - room.map.origin[0]) / room.map.resolution) for value in pose[1::-1]
            )
            if room.map.occupied[row, column]:
                continue
            gap = walls.gap(sides, robot, tuple(pose), 1.0)
            if dock_gap[0] < gap and (in_a_bay or gap < dock_gap[1]):
                shares = rng.uniform(*((0.8, 1.1) if like.charger else TOLERANCES), 2).tolist()
                sizes = {
                    "tolerance": like.tolerance * max(shares[0], 0.4),
                    "yaw_tolerance": like.yaw_tolerance * shares[1],
                }
                dock = like.model_copy(update=dict(zip(Pose._fields, pose, strict=True)) | sizes)
                bay = _bay(room, robot, dock, rng) if in_a_bay else ()
                return room.model_copy(update={"obstacles": bay, "docks": {"dock": dock}}), dock


def _kinds_of_dock(task: RoomTask) -> list[RoomDock]:
    """The task's own, then a plain one and a charger at each end, where it has none like them."""
    docks = list(task.docks.values())
    known = {dock.charger and dock.charger.end for dock in docks}
    if None not in known:
        docks.append(RoomDock(x=0, y=0, yaw=0))
    for charger in (Charger(end="front"), Charger(end="rear")):
        if charger.end not in known and task.velocities.slowest(charger) <= TOUCH_SPEEDS[0]:
            docks.append(RoomDock(x=0, y=0, yaw=0, tolerance=CHARGER_TOLERANCE, charger=charger))
    return docks


def _floor(robot: RobotModel, rng: np.random.Generator) -> OccupancyMap:
    """The building stands at any angle to the map's cells, or in line with them."""
    resolution = float(rng.choice(RESOLUTIONS))
    solid: list[Rectangle] = []
    doors: list[Rectangle] = []
    _divide(np.array([[-HALF, HALF]] * 2), rng.uniform(2.2, 7), robot, rng, solid, doors)
    furniture = _furniture(solid, rng)
    grid = np.zeros((2 * round(HALF / resolution) + 1,) * 2, bool)
    turn = rng.uniform(0, math.tau) * (rng.random() < 0.6)
    for rectangles, value in ((solid + furniture, True), (doors, False)):
        table = np.array(rectangles).reshape(-1, 5)
        middles = (table[:, 0] + 1j * table[:, 1]) * np.exp(1j * turn)
        table = np.c_[middles.real, middles.imag, table[:, 2] + turn, table[:, 3:]]
        costmap.paint_boxes(table, resolution, 0.0, grid, value)
    if rng.random() < 0.5:  # ragged, as a map that was made by driving
        beside = (
            np.roll(grid, 1, 0) | np.roll(grid, -1, 0) | np.roll(grid, 1, 1) | np.roll(grid, -1, 1)
        )
        grid |= rng.random(grid.shape, np.float32) < np.where(
            beside, rng.uniform(0, 0.3), 0.1 * resolution**2
        )
    corner = -len(grid) / 2 * resolution
    return OccupancyMap.of(np.ascontiguousarray(grid.T), resolution, Pose(corner, corner, 0.0))


def _divide(
    area: Array,
    largest: float,
    robot: RobotModel,
    rng: np.random.Generator,
    solid: list[Rectangle],
    doors: list[Rectangle],
) -> None:
    """Split [axis, low or high] by a wall or a corridor, and then split both sides."""
    sizes = area[:, 1] - area[:, 0]
    if sizes.max() < largest:
        return
    axis, width = int(sizes.argmax()), 2 * robot.half_width + 5 * robot.clearance
    cut = area[axis, 0] + sizes[axis] * rng.uniform(0.3, 0.7)
    corridor = (max(width, 0.6) + rng.uniform(0.1, 1.0)) * (sizes[axis] > 4 and rng.random() < 0.35)
    (low, high), yaw = area[1 - axis], math.pi / 2 * (1 - axis)
    for line in {cut - corridor / 2, cut + corridor / 2}:
        thickness = rng.uniform(0.04, 0.14)
        x, y = np.roll([line, (low + high) / 2], axis)
        solid.append((x, y, yaw, (high - low) / 2, thickness))
        for along in (
            rng.uniform(low + 0.4, high - 0.4, 1 + rng.poisson((high - low) / 5))
            if high - low > 1
            else ()
        ):
            x, y = np.roll([line, along], axis)
            opening = max(width, 0.5) + 0.05 + rng.exponential(0.3)
            doors.append(
                (x, y, yaw, opening / 2, thickness + rng.uniform(0.05, 0.6) * (not corridor) + 0.05)
            )
    for end, line in ((1, cut - corridor / 2), (0, cut + corridor / 2)):
        part = area.copy()
        part[axis, end] = line
        _divide(part, largest, robot, rng, solid, doors)


def _furniture(solid: list[Rectangle], rng: np.random.Generator) -> list[Rectangle]:
    """Cupboards along the walls, and boxes, posts and the legs of tables anywhere."""
    pieces, crowding = [], rng.uniform(0, 1)
    for x, y, yaw, length, _ in solid:
        for _ in range(rng.poisson(0.7 * crowding * length)):
            depth, wall = rng.uniform(0.1, 0.4), Pose(x, y, yaw)
            at = wall.then(Pose(rng.uniform(-length, length), rng.choice((-1, 1)) * depth, 0.0))
            pieces.append((*at, rng.uniform(0.15, 0.8), depth))
    for _ in range(rng.poisson(45 * crowding)):
        x, y = rng.uniform(-HALF, HALF, 2)
        at = Pose(x, y, rng.uniform(0, math.pi) * (rng.random() < 0.5))
        length, width = rng.uniform(0.02, (0.8, 0.45)) * rng.choice((0.15, 0.5, 1.0))
        if rng.random() < 0.25:
            legs = (
                at.then(Pose(x * (length + 0.2), y * (width + 0.2), 0.0))
                for x in (-1, 1)
                for y in (-1, 1)
            )
            pieces += [(*leg, 0.02, 0.02) for leg in legs]
        else:
            pieces.append((*at, length, width))
    return pieces


def _bay(
    task: RoomTask, robot: RobotModel, dock: RoomDock, rng: np.random.Generator
) -> tuple[Box, ...]:
    """Furniture beside the docked robot, and beyond one end: behind its charger, if it has one."""
    charger, gaps = dock.charger, task.clearance * rng.uniform(*DOCK_GAPS, 3)
    facing = charger.end == "front" if charger else rng.random() < 0.7
    sign, end = (1, robot.front) if facing else (-1, -robot.rear)
    if charger:
        gaps = np.r_[charger.length, gaps[1:] + charger.width / 4 + rng.exponential(0.25, 2)]
    parts = [(sign * (end + gaps[0] + 0.05), 0.0, 0.1, 2 * robot.half_width + rng.uniform(0.3, 2))]
    for side, gap in zip((-1, 1), gaps[1:], strict=True):
        length, width = rng.uniform(0.3, 1.2), rng.uniform(0.04, 0.7)
        parts.append(
            (
                sign * (end + gaps[0] - length / 2),
                side * (robot.half_width + gap + width / 2),
                length,
                width,
            )
        )
    kept = rng.random(3) < (1.0 if charger else 0.7, 0.7, 0.7)
    places = (
        (dock.pose.then(Pose(x, y, 0.0)), length, width)
        for x, y, length, width in np.array(parts)[kept].tolist()
    )
    return tuple(Box(**at._asdict(), length=length, width=width) for at, length, width in places)
