"""The collision guard: which commands leave the outline room to stop.

A command is allowed if the motion already under way, then the command, and then braking keep every
point at least a margin away, or no nearer than it is now. The margin grows with the distance that
the outline travels, for wheels that do not do quite what they are told. Past a point that is within
that margin already, the robot may go only so fast that such an error could not close the gap.
"""

import math
from typing import Any

import numpy as np

from table_robot.navigation.kernels import (
    FAR,
    ORIGIN,
    Array,
    Pair,
    Triple,
    approach,
    arc_end,
    compiled,
    f32,
    into_frame,
    seen_from,
)
from table_robot.navigation.robot_model import TIME_STEP, Goal, Motion, RobotModel, ramped
from table_robot.safety.scan_memory import BEARINGS

GROWTH = 0.15  # of the margin, for each metre travelled
FLOOR = 0.4  # the share of the margin that must be left even if the wheels err all they can
CHARGER_RIM = 0.035  # metres round a charger in which a point is taken to be part of it
TOUCH_OFFSET, TOUCH_ANGLE = 0.04, 0.3  # from the dock's axis, in m and rad
X, Y, GAP, LEEWAY, ON_CHARGER, LEVER = range(6)  # the rows of an array of points


@compiled
def gather(
    robot: RobotModel,
    goal: Goal,
    pose: Triple,
    memory: Any,
    since_scan: Triple,
    forbidden: Array,
    uncertainty: float,
) -> Array:
    """What the scans show, and the near ones of the forbidden points, in the robot's frame."""
    xs, ys = np.empty(forbidden.shape[1], f32), np.empty(forbidden.shape[1], f32)
    into_frame(forbidden[X], forbidden[Y], pose, xs, ys)
    count = 0
    reach = robot.radius + uncertainty + 1.0 + 2 * robot.forward_speed
    chosen = np.empty(len(xs), np.int32)
    for i in range(len(xs)):
        chosen[count] = i
        count += xs[i] ** 2 + ys[i] ** 2 < reach**2
    points = np.zeros((6, BEARINGS + count), f32)
    into_frame(memory.x, memory.y, since_scan, points[X], points[Y])
    for at, i in enumerate(chosen[:count], BEARINGS):
        points[X, at], points[Y, at] = xs[i], ys[i]
        points[LEEWAY, at] = -uncertainty * forbidden[2, i]
    _gaps(robot.edges, ORIGIN, points[X], points[Y], points[GAP])
    for i in range(points.shape[1]):
        points[LEVER, i] = min(math.sqrt(points[X, i] ** 2 + points[Y, i] ** 2), robot.radius)
    if goal.touch_speed:
        along, across = np.empty(points.shape[1], f32), np.empty(points.shape[1], f32)
        into_frame(points[X], points[Y], seen_from(ORIGIN, pose), along, across)
        for i in range(len(along)):
            beside = max(goal.charger_from - along[i], along[i] - goal.charger_to)
            points[ON_CHARGER, i] = (
                max(beside, abs(across[i]) - goal.charger_half_width) < CHARGER_RIM
            )
    return points


@compiled
def mask_actions(
    robot: RobotModel,
    goal: Goal,
    motion: Motion,
    points: Array,
    seconds: float,
    margin: float,
    masked: Array,
) -> None:
    """Mark the actions that may not be followed for so many seconds."""
    targets, changes = robot.targets, (robot.acceleration, robot.angular_acceleration)
    top = max(robot.forward_speed, robot.reverse_speed), robot.turn_speed
    velocity = motion.commanded
    linear = min(abs(velocity[0]) + changes[0] * seconds, max(top[0], abs(velocity[0])))
    angular = min(abs(velocity[1]) + changes[1] * seconds, max(top[1], abs(velocity[1])))
    x, y, yaw = motion.in_flight
    farthest = math.hypot(x, y) + linear * (seconds + linear / changes[0] / 2 + TIME_STEP)
    farthest += robot.radius * (
        abs(yaw) + angular * (seconds + angular / changes[1] / 2 + TIME_STEP)
    )
    near = _within(points, margin + (1 + GROWTH + abs(motion.drift) * robot.radius) * farthest)
    lined_up = abs(motion.pose[1]) < TOUCH_OFFSET and abs(motion.pose[2]) < TOUCH_ANGLE
    fastest = max(abs(velocity[0]), abs(motion.measured[0]))
    work, reached = np.empty(near.shape[1], f32), np.empty((len(targets), 2))
    for action in range(len(targets)):
        target = targets[action, 0], targets[action, 1]
        reached[action, 0] = approach(velocity[0], target[0], changes[0] * seconds)
        reached[action, 1] = approach(velocity[1], target[1], changes[1] * seconds)
        twin = 0  # targets that the acceleration puts out of reach give one and the same motion
        while reached[twin, 0] != reached[action, 0] or reached[twin, 1] != reached[action, 1]:
            twin += 1
        if twin < action or not near.shape[1]:
            masked[action] = twin < action and masked[twin]
            continue
        turning = max(abs(velocity[1]), abs(reached[action, 1])) * robot.radius
        slow = max(fastest, abs(reached[action, 0]), turning) <= goal.touch_speed
        limits = margin, FAR * (slow and lined_up)
        masked[action] = _collides(
            robot.edges, robot.radius, changes, motion, target, seconds, near, limits, work
        )


@compiled
def _within(points: Array, distance: float) -> Array:
    chosen, count = np.empty(points.shape[1], np.int32), 0
    for i in range(points.shape[1]):
        chosen[count] = i
        count += points[GAP, i] + points[LEEWAY, i] < distance
    near = np.empty((len(points), -(-count // 16) * 16), f32)  # whole vectors, for speed
    for row in range(len(points)):
        for i in range(near.shape[1]):
            near[row, i] = points[row, chosen[min(i, count - 1)]]
    return near


@compiled
def _collides(
    edges: Array,
    radius: float,
    changes: Pair,
    motion: Motion,
    target: Pair,
    seconds: float,
    points: Array,
    limits: Pair,
    gaps: Array,
) -> bool:
    (margin, charger_leeway), pose, velocity = limits, motion.in_flight, motion.commanded
    driven = turned = unchecked = 0.0
    moving = True
    while moving:
        time = min(seconds, TIME_STEP) if seconds > 1e-6 else TIME_STEP
        aim = target if seconds > 1e-6 else (0.0, 0.0)
        velocity, (forward, turn) = ramped(velocity, aim, changes, motion.drift, time)
        pose, seconds = arc_end(pose[0], pose[1], pose[2], forward, turn), seconds - time
        driven, turned = driven + abs(forward), turned + abs(turn)
        unchecked += math.sqrt(forward**2 + (turn * radius) ** 2 + abs(forward * turn) * radius)
        moving = seconds > 1e-6 or velocity[0] != 0 or velocity[1] != 0
        if moving and unchecked < margin + GROWTH * driven / 2:
            continue
        unchecked, too_near = 0.0, 0
        straight, swing = f32(GROWTH * driven), f32(GROWTH * turned)
        veer = f32(GROWTH * (driven + abs(motion.in_flight[0])))
        _gaps(edges, pose, points[X], points[Y], gaps)
        for i in range(len(gaps)):
            leeway = points[LEEWAY, i] + f32(charger_leeway) * points[ON_CHARGER, i]
            needed = f32(margin) + max(straight, swing * points[LEVER, i])
            now = points[GAP, i] - f32(1e-5)
            too_near |= gaps[i] < min(needed - leeway, now)
            # An error in heading moves the outline's ends sideways, and hardly its middle.
            ahead = min((abs(points[X, i]) + f32(driven)) / f32(radius), f32(1))
            too_near |= gaps[i] - veer * ahead < min(f32(FLOOR * margin), now) - max(leeway, f32(0))
        if too_near:
            return True
    return False


@compiled
def _gaps(edges: Array, pose: Triple, xs: Array, ys: Array, gaps: Array) -> None:
    """`gap_to` for many points, from the outline at a pose."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    gaps[:] = -FAR
    for edge in range(len(edges)):
        a, b = (
            cos * edges[edge, 0] - sin * edges[edge, 1],
            sin * edges[edge, 0] + cos * edges[edge, 1],
        )
        c = edges[edge, 2] + a * pose[0] + b * pose[1]
        for i in range(len(gaps)):
            gaps[i] = max(gaps[i], f32(a) * xs[i] + f32(b) * ys[i] - f32(c))
