"""A room task's robot and goal, as plain numbers for compiled code."""

from typing import NamedTuple

import numpy as np

from table_robot.navigation.kernels import (
    FAR,
    Array,
    Pair,
    Triple,
    approach,
    arc_end,
    compiled,
    then,
    wrap,
)
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock
from table_robot.task.shapes import hull

TIME_STEP = 0.06  # seconds, in predictions of the motion


class RobotModel(NamedTuple):
    """The outline, and how the robot moves."""

    corners: Array  # [corner, x or y], anticlockwise
    edges: Array  # [edge, 3]: a point's gap is the largest a x + b y − c
    radius: float  # from the axle's middle to the farthest corner
    rear: float
    front: float
    half_width: float
    clearance: float
    targets: Array  # [action, linear or angular]
    stop: int
    period: float
    acceleration: float
    angular_acceleration: float
    forward_speed: float
    reverse_speed: float  # zero or more
    turn_speed: float

    @classmethod
    def of(cls, task: RoomTask) -> "RobotModel":
        """The task's robot."""
        corners, moves = hull(task.outline).view(float).reshape(-1, 2), task.velocities
        sides = np.roll(corners, -1, axis=0) - corners
        normals = sides[:, ::-1] * (1, -1) / np.hypot(*sides.T)[:, None]
        edges = np.c_[normals, (normals * corners).sum(1)]
        (rear, right), (front, left) = corners.min(0).tolist(), corners.max(0).tolist()
        return cls(
            *(corners, edges, float(np.hypot(*corners.T).max()), rear, front, max(left, -right)),
            *(task.clearance, np.array(moves.targets, float), moves.stop, moves.period),
            *(moves.acceleration, moves.angular_acceleration),
            *(max(moves.linear), 0.0 - min(moves.linear), max(map(abs, moves.angular))),
        )


class Goal(NamedTuple):
    """A dock in its own frame. A charger runs from `charger_from` to `charger_to` along x."""

    tolerance: float
    yaw_tolerance: float
    reach: float = FAR
    charger_from: float = 0.0
    charger_to: float = 0.0
    charger_half_width: float = 0.0
    touch_speed: float = 0.0  # zero where there is no charger

    @classmethod
    def of(cls, task: RoomTask, dock: RoomDock) -> "Goal":
        """One of the task's docks, or any other pose."""
        if not (dock.charger and (box := task.charger_of(dock))):
            return cls(dock.tolerance, dock.yaw_tolerance)
        middle, half = box.pose.seen_from(dock.pose).x, box.length / 2
        extent = middle - half, middle + half, box.width / 2
        # It aims well within the contacts' reach, so that a small error still makes contact.
        touch = dock.charger.reach / 2, *extent, task.velocities.touch_speed(dock.charger)
        return cls(dock.tolerance, dock.yaw_tolerance, *touch)


class Motion(NamedTuple):
    """Where the robot is, in the goal's frame, and how it moves."""

    pose: Triple
    in_flight: Triple  # commanded, but not yet shown by odometry
    measured: Pair
    commanded: Pair
    drift: float  # rad for each metre driven


@compiled
def gap_to(edges: Array, x: float, y: float) -> float:
    """From the outline to a point: negative inside, and too small rather than too large."""
    gap = -FAR
    for edge in range(len(edges)):
        gap = max(gap, edges[edge, 0] * x + edges[edge, 1] * y - edges[edge, 2])
    return gap


@compiled
def ramped(
    velocity: Pair, target: Pair, changes: Pair, drift: float, seconds: float
) -> tuple[Pair, Pair]:
    """The velocity after so long at these accelerations, and the distance and turn on the way."""
    linear = approach(velocity[0], target[0], changes[0] * seconds)
    angular = approach(velocity[1], target[1], changes[1] * seconds)
    forward, turn = (velocity[0] + linear) / 2 * seconds, (velocity[1] + angular) / 2 * seconds
    return (linear, angular), (forward, turn + drift * forward)


@compiled
def resting_pose(motion: Motion, target: Pair, seconds: float, changes: Pair) -> Triple:
    """Where the robot comes to rest if it follows a target for so long, and then brakes."""
    pose, velocity = then(motion.pose, motion.in_flight), motion.commanded
    while seconds > 1e-6 or velocity[0] or velocity[1]:
        time = min(seconds, TIME_STEP) if seconds > 1e-6 else TIME_STEP
        aim = target if seconds > 1e-6 else (0.0, 0.0)
        velocity, (forward, turn) = ramped(velocity, aim, changes, motion.drift, time)
        pose, seconds = arc_end(pose[0], pose[1], pose[2], forward, turn), seconds - time
    return pose[0], pose[1], wrap(pose[2])
