"""What the policy sees in a room, and what it is paid: the same on a robot and in training.

Both look at the pose where the robot would come to rest if it braked now. That takes latency and
momentum out of the problem, and shows the effect of a command in the very next step.
"""

import math

import numpy as np

from table_robot.navigation.kernels import (
    FAR,
    ORIGIN,
    Array,
    Pair,
    Triple,
    arc_end,
    compiled,
    f32,
    is_docked,
    seen_from,
    turns,
)
from table_robot.navigation.lattice import Field
from table_robot.navigation.robot_model import Goal, Motion, RobotModel, resting_pose
from table_robot.navigation.route import seconds_to_go, trace
from table_robot.safety.guard import GAP, LEEWAY, X, Y, mask_actions
from table_robot.task import room_spaces
from table_robot.task.room_spaces import BOUND, GRACE, PROBE_TIMES, SECTORS, WAYPOINTS

PROBES = tuple(room_spaces.PROBES)
NEAR = 0.15  # metres: the gap at which a sector's input is zero
CENTRED, OFF_CENTRE = 2.5, 1.5  # for aiming at the dock's middle, and what its edge loses of that
DOCKED = 1.5  # for coming to rest there
LINEAR_EFFORT, ANGULAR_EFFORT = 0.25, 0.85  # seconds lost by a second at the highest acceleration
IDLE = 0.5  # seconds lost by a step of standing where there is a route, or of moving where none is
MOST_PROGRESS = 1.0  # seconds in one step


@compiled
def stopping_pose(robot: RobotModel, motion: Motion) -> Triple:
    """Where the robot would come to rest, in the goal's frame."""
    changes = robot.acceleration, robot.angular_acceleration
    return resting_pose(motion, (0.0, 0.0), 0.0, changes)


@compiled
def sense(
    robot: RobotModel,
    goal: Goal,
    field: Field,
    motion: Motion,
    points: Array,
    margin: float,
    observation: Array,
    masked: Array,
) -> None:
    """Fill in the guard's mask, and the observation in the order of `room_spaces.NAMES`."""
    mask_actions(robot, goal, motion, points, robot.period + GRACE, margin, masked)
    masked[robot.stop] = False
    (linear, angular), measured = motion.commanded, motion.measured
    x, y, yaw = pose = stopping_pose(robot, motion)
    ahead, left, _ = seen_from(ORIGIN, pose)
    here, along = seconds_to_go(field.ticks, pose), min(goal.tolerance, goal.reach)
    top = max(robot.forward_speed, robot.reverse_speed)
    values = (
        BOUND * linear / top,
        BOUND * angular / robot.turn_speed,
        BOUND * (measured[0] - linear) / top,
        BOUND * (measured[1] - angular) / robot.turn_speed,
        BOUND * motion.drift * top / robot.turn_speed * 3,
        _squash(ahead / 1.0),
        _squash(left / 1.0),
        math.cos(yaw),
        -math.sin(yaw),
        _squash(x / 0.15),
        _squash(y / 0.15),
        _squash(yaw / 0.3),
        _squash(x / along),
        _squash(y / goal.tolerance),
        _squash(yaw / goal.yaw_tolerance),
        math.log(goal.tolerance / 0.04),
        math.log(goal.yaw_tolerance / 0.08),
        BOUND * is_docked(x, y, yaw, goal.tolerance, goal.yaw_tolerance, goal.reach),
        math.log(0.1 + here / 4),
        BOUND * (here >= FAR),
    )
    for at, value in enumerate(values):
        observation[at] = min(max(value, -BOUND), BOUND)
    at = _describe_route(robot, field, pose, here, observation, len(values))
    _describe_sectors(robot, points, observation[at : at + SECTORS])
    for action in range(len(masked)):
        observation[at + SECTORS + action] = masked[action]


@compiled
def reward(
    robot: RobotModel, goal: Goal, field: Field, before: Motion, after: Motion, docked: bool
) -> float:
    """In seconds: those gained on the route less those spent, less discomfort, and for docking."""
    start, end = stopping_pose(robot, before), stopping_pose(robot, after)
    was = seconds_to_go(field.ticks, start)
    progress = min(max(was - seconds_to_go(field.ticks, end), -MOST_PROGRESS), MOST_PROGRESS)
    total = progress - robot.period + _fit(goal, end) - _fit(goal, start) + DOCKED * docked
    total -= LINEAR_EFFORT * _effort(
        before.commanded[0], after.commanded[0], (robot.acceleration, robot.period)
    )
    total -= ANGULAR_EFFORT * _effort(
        before.commanded[1], after.commanded[1], (robot.angular_acceleration, robot.period)
    )
    if was >= FAR:
        return total - IDLE * (after.commanded != (0.0, 0.0))
    standing = before.commanded == (0.0, 0.0) and after.commanded == (0.0, 0.0)
    return total - IDLE * (standing and not _fit(goal, end))


@compiled
def _fit(goal: Goal, pose: Triple) -> float:
    """What it is worth to be about to stop at this pose: nothing, unless it is in the dock."""
    x, y, yaw = pose
    error = max(math.hypot(x, y) / goal.tolerance, abs(yaw) / goal.yaw_tolerance)
    inside = is_docked(x, y, yaw, goal.tolerance, goal.yaw_tolerance, goal.reach)
    return (CENTRED - OFF_CENTRE * error) if inside else 0.0


@compiled
def _effort(before: float, after: float, limits: Pair) -> float:
    """The seconds of a step for which the velocity was changing."""
    return min(abs(after - before) / limits[0], limits[1])


@compiled
def _squash(value: float) -> float:
    return BOUND * value / math.sqrt(1 + value * value)


@compiled
def _describe_route(
    robot: RobotModel, field: Field, pose: Triple, here: float, observation: Array, at: int
) -> int:
    """What short arcs would gain on the route, and poses along it."""
    for time in PROBE_TIMES:
        for linear, angular in PROBES:
            speed = robot.forward_speed if linear > 0 else robot.reverse_speed
            turn = angular * robot.turn_speed * time * (0.6 if linear else 1.0)
            end = arc_end(pose[0], pose[1], pose[2], linear * speed * time, turn)
            there = seconds_to_go(field.ticks, end)
            observation[at] = _squash((here - there) / (1.5 * time)) if here < FAR else 0.0
            at += 1
    route = np.empty((WAYPOINTS[-1] + 1, 3))
    count = trace(field, pose, route)
    for moves in WAYPOINTS:
        x, y, yaw = route[min(moves, count - 1)]
        x, y, yaw = seen_from((x, y, yaw) if count else ORIGIN, pose)
        size = 0.08 * moves
        observation[at], observation[at + 1] = _squash(x / size), _squash(2 * y / size)
        observation[at + 2], at = _squash(yaw / math.sqrt(size)), at + 3
    return at


@compiled
def _describe_sectors(robot: RobotModel, points: Array, inputs: Array) -> None:
    """The smallest gap in each sector, where a long outline has as many at its ends as a square."""
    middle = f32((robot.front + robot.rear) / 2)
    stretch = f32((robot.front - robot.rear) / 2 / robot.half_width)
    sectors, gaps = np.empty(points.shape[1], np.int32), np.full(SECTORS + 1, FAR, f32)
    for i in range(len(sectors)):
        share = turns(points[Y, i] * stretch, points[X, i] - middle)
        sectors[i] = np.int32(share * f32(SECTORS) + f32(0.5))
    for i, own in enumerate(sectors):
        gaps[own] = min(gaps[own], points[GAP, i] + points[LEEWAY, i])
    gaps[0] = min(gaps[0], gaps[SECTORS])
    for sector in range(SECTORS):
        inputs[sector] = 2 * BOUND * NEAR / (max(gaps[sector], 0) + NEAR) - BOUND
