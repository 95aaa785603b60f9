"""Rooms that are made of boxes alone, and a navigator that scans them exactly."""

import numpy as np

from table_robot.bases.base import LaserScan
from table_robot.control.navigator import Navigator, RobotState
from table_robot.control.velocities import Velocity
from table_robot.geometry import Pose
from table_robot.navigation import costmap
from table_robot.safety.scan_memory import BEARINGS, STEP
from table_robot.task.file import load_task
from table_robot.task.room_parts import Box, RoomDock, Scanner
from table_sim.rooms import walls

ORIGIN = Pose(0.0, 0.0, 0.0)


def floor(name="bedroom", **changes):
    """A shipped room's robot on an empty floor, with a scanner that sees all round."""
    empty = {"map": None, "docks": {}, "scanner": Scanner()}
    return load_task(name).model_copy(update=empty | changes)


def box(left, right, bottom, top):
    return Box(x=(left + right) / 2, y=(bottom + top) / 2, length=right - left, width=top - bottom)


def scan_of(boxes, pose=ORIGIN):
    ranges = np.empty(BEARINGS, np.float32)
    walls.cast(walls.of_boxes(costmap.boxes_near(boxes, ORIGIN, 99)), tuple(pose), 8.0, ranges)
    return LaserScan(np.where(ranges > 8, np.inf, ranges), 0.0, STEP, 0.12, 8.0)


def state(linear=0.0, angular=0.0, pose=ORIGIN, latency=0.1):
    velocity, in_flight = (
        Velocity(linear, angular),
        ORIGIN.moved(linear * latency, angular * latency),
    )
    return RobotState(pose, pose, velocity, velocity, in_flight, expected=velocity)


def navigator_among(boxes, task=None, goal=None):
    """At the origin, where it has seen these boxes, which the task does not list."""
    task = task or floor()
    navigator = Navigator(task, task.scanner)
    if goal:
        navigator.set_goal(goal if isinstance(goal, RoomDock) else RoomDock(**goal._asdict()))
    navigator.on_scan(scan_of(boxes), ORIGIN, ORIGIN)
    return navigator


def allowed(navigator, robot):
    """The target velocities."""
    pairs = zip(navigator.task.velocities.targets, navigator.sense(robot).masked, strict=True)
    return {target for target, masked in pairs if not masked}
