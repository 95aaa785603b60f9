"""Where to drive first, when the routes to a dock do not reach as far as the robot."""

import math

import numpy as np

from table_robot.geometry import Pose
from table_robot.navigation import costmap, lattice, route
from table_robot.navigation.kernels import FAR
from table_robot.navigation.planner import Planner
from table_robot.navigation.robot_model import RobotModel
from table_robot.task.room import START_RANGE, RoomTask
from table_robot.task.room_parts import RoomDock

CANDIDATES, APART = 5, 1.0  # poses that get a search of their own, and metres between them
ROOM = 4  # times the clearance: the gap round a robot that turns at a staging pose
INSIDE = 0.6  # metres by which the robot must be within the routes' range, to manoeuvre
FIRST_LEG = 1.2  # what a second before the staging pose costs, so that the policy drives the most


def staging_pose(task: RoomTask, robot: RobotModel, dock: RoomDock, start: Pose) -> Pose | None:
    """A pose with room to turn, a route from `start` and a route to the dock, if there is one."""

    def plan(goal: RoomDock) -> Planner:
        return Planner(task, robot, goal, wait=True)

    field, gaps = plan(dock).survey
    x, y = (np.indices(gaps.shape[:2]) - lattice.HALF) * lattice.CELL
    here = start.seen_from(dock.pose)
    away, ticks = np.hypot(x - here.x, y - here.y), field.ticks.min(2)
    left = gaps.min(2) >= lattice.NO_GAP + ROOM * task.clearance / lattice.GAP_UNIT
    left &= (ticks <= route.LONGEST_START) & (np.hypot(x, y) <= START_RANGE[1])
    left &= away <= costmap.RANGE - INSIDE
    # A straight line ranks the candidates, but only a search shows a wall in between.
    least = ticks * lattice.TICK + FIRST_LEG * away / max(robot.forward_speed, robot.reverse_speed)
    best, lowest = None, FAR
    for _ in range(CANDIDATES):
        cell = np.unravel_index(np.where(left, least, math.inf).argmin(), left.shape)
        if not left[cell] or least[cell] >= lowest:
            break
        left &= np.hypot(x - x[cell], y - y[cell]) > APART
        yaw = field.ticks[cell].argmin() * math.tau / gaps.shape[2]
        pose = dock.pose.then(Pose(float(x[cell]), float(y[cell]), float(yaw)))
        first_leg = plan(RoomDock(**pose._asdict())).survey[0]
        seconds = route.seconds_to_go(first_leg.ticks, tuple(map(float, start.seen_from(pose))))
        if (total := ticks[cell] * lattice.TICK + FIRST_LEG * seconds) < lowest:
            best, lowest = pose, total
    return best
