"""One dock with all that is round it, in the dock's frame, ready for robots to train in."""

from typing import NamedTuple

import numpy as np

from table_robot.geometry import Pose
from table_robot.navigation import costmap
from table_robot.navigation.kernels import ORIGIN, Array
from table_robot.navigation.lattice import Field
from table_robot.navigation.planner import Planner
from table_robot.navigation.robot_model import Goal, RobotModel
from table_robot.navigation.route import START_GAP, draw_starts, least_gaps
from table_robot.task.room import START_RANGE, RoomTask
from table_robot.task.room_parts import RoomDock
from table_sim.rooms import walls

STARTS = 200  # of each kind
NEAR_RANGE = 0.1, START_RANGE[0]
EXTENT = costmap.RANGE + 1.0  # metres from the dock to which the room is built


class Scene(NamedTuple):
    """The dock's own charger is no wall: it may be touched."""

    goal: Goal
    field: Field
    walls: Array
    charger: Array
    seen: Array  # both of them
    forbidden: Array
    starts: Array  # as in the task's episodes
    near_starts: Array


def walls_round(task: RoomTask, pose: Pose, boxes: Array, distance: float) -> Array:
    """Those of the task's map and of some boxes, in the frame of a pose."""
    parts = [walls.of_boxes(boxes)]
    if task.map:
        at = tuple(pose.seen_from(Pose(*task.map.origin)))
        parts.append(walls.of_map(task.map.occupied, task.map.resolution, at, distance))
    return np.concatenate(parts, axis=1)


def make_scene(
    task: RoomTask, dock: RoomDock, rng: np.random.Generator, narrowest: float = 0.0
) -> Scene | None:
    """None if no start has a route to the dock that keeps a gap of `narrowest` metres."""
    robot = RobotModel.of(task)
    field, gaps = Planner(task, robot, dock, wait=True).survey
    starts, near = (
        draw_starts(field, gaps, START_GAP * task.clearance, distances, STARTS, rng)[:STARTS]
        for distances in (START_RANGE, NEAR_RANGE)
    )
    if narrowest:
        starts, near = (each[least_gaps(field, gaps, each) >= narrowest] for each in (starts, near))
    if not len(starts) and not len(near):
        return None
    solid = costmap.boxes_near(costmap.solid_boxes(task, dock), dock.pose, EXTENT)
    fixed = len(solid) - bool(dock.charger)
    room, charger = (
        walls_round(task, dock.pose, solid[:fixed], EXTENT),
        walls.of_boxes(solid[fixed:]),
    )
    return Scene(
        *(Goal.of(task, dock), field, room, charger, np.concatenate([room, charger], axis=1)),
        costmap.forbidden_points(task, dock, ORIGIN, EXTENT),
        *(starts if len(starts) else near, near if len(near) else starts),
    )
