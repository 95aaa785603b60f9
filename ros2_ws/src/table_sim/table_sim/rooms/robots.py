"""Kinematic robots in one scene, with the body's own guard, observation and reward."""

from typing import Any, NamedTuple

import numpy as np

from table_robot.bases.base import CONTROL_PERIOD
from table_robot.navigation import drift, observation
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
    is_docked,
    seen_from,
    then,
    wrap,
)
from table_robot.navigation.lattice import Field
from table_robot.navigation.robot_model import Motion, RobotModel
from table_robot.navigation.route import seconds_to_go
from table_robot.safety import guard, scan_memory
from table_robot.safety.scan_memory import BEARINGS, BLIND, SILENT, ScannerModel
from table_sim.rooms import walls
from table_sim.rooms.scenes import Scene

HISTORY = 64  # control periods of commands, more than any latency
RUNNING, DOCKED, TIMEOUT, CONTACT = range(4)
CLOSED_FOR = 8  # steps
CONTACT_REWARD = -8.0
NOISE = np.random.default_rng(0).standard_normal(2**13 + BEARINGS).astype(f32)
CHANCE = np.random.default_rng(1).random(len(NOISE)).astype(f32)

ROBOT = np.dtype(
    [
        ("memory", scan_memory.MEMORY),
        ("pose", float, 3),
        ("measured", float, 2),
        ("commands", float, (HISTORY, 2)),  # a ring, whose newest entry is number `ticks`
        ("gains", float, 2),
        ("drift_sums", float, drift.SUMS),
        *((name, float) for name in ("dead_band", "noise", "dropout", "gap", "expected", "drift")),
        *(
            (name, np.int64)
            for name in ("ticks", "latency", "assumed_latency", "steps", "max_steps", "closed_at")
        ),
    ],
    align=True,
)


class Variation(NamedTuple):
    """The ranges from which each episode draws its base and its scanner."""

    latency: Pair = (0.0, 0.3)  # s
    latency_error: Pair = (-0.06, 0.04)  # s by which the body takes it to be longer
    left_gain: Pair = (0.92, 1.05)
    right_gain: Pair = (0.92, 1.05)
    dead_band: Pair = (-0.012, 0.012)  # m/s at a wheel; none below zero
    noise: Pair = (0.002, 0.015)  # m
    dropout: Pair = (0.0, 0.2)


class Setup(NamedTuple):
    """What all robots share."""

    robot: RobotModel
    scanner: ScannerModel
    range_min: float
    track: float
    variation: Variation
    max_steps: int
    patience: float  # an episode is cut short at so many times its route's cost, and 10 s
    near_share: float  # of the episodes, which begin close to the dock
    closed_share: float  # of the episodes, in which there is no route for a while
    no_route: Field


@compiled
def reset(setup: Setup, scene: Scene, state: Any, obs: Array, masked: Array) -> None:
    """Begin an episode."""
    starts, vary = (
        scene.near_starts if np.random.random() < setup.near_share else scene.starts,
        setup.variation,
    )
    start = starts[int(np.random.random() * len(starts))]
    state.pose[0], state.pose[1], state.pose[2] = start[0], start[1], start[2]
    latency = np.random.uniform(*vary.latency)
    state.latency = round(latency / CONTROL_PERIOD)
    state.assumed_latency = max(
        round((latency + np.random.uniform(*vary.latency_error)) / CONTROL_PERIOD), 0
    )
    state.gains[0], state.gains[1] = (
        np.random.uniform(*vary.left_gain),
        np.random.uniform(*vary.right_gain),
    )
    state.dead_band, state.noise = (
        np.random.uniform(*vary.dead_band),
        np.random.uniform(*vary.noise),
    )
    state.dropout, state.gap, state.ticks, state.steps = np.random.uniform(*vary.dropout), 0.0, 0, 0
    state.commands[:], state.measured[:], state.drift_sums[:], state.drift = 0.0, 0.0, 0.0, 0.0
    state.expected = seconds_to_go(scene.field.ticks, _pose(state))
    state.max_steps = int(
        min(setup.max_steps, (setup.patience * state.expected + 10) / setup.robot.period)
    )
    soon = max(np.random.uniform(-0.2, 1) * state.expected / setup.robot.period, 0)
    state.closed_at = int(soon) if np.random.random() < setup.closed_share else setup.max_steps + 1
    scan_memory.forget(state.memory, setup.scanner)
    _look(setup, scene, state, ORIGIN, obs, masked)


@compiled
def step(
    setup: Setup, scene: Scene, state: Any, action: int, obs: Array, masked: Array
) -> tuple[float, int]:
    """Follow an action, or brake if it is masked. Return the reward and the outcome."""
    robot, goal, before = setup.robot, scene.goal, motion_of(state)
    touched = _drive(setup, scene, state, robot.stop if masked[action] else action)
    field, state.steps = _field(setup, scene, state), state.steps + 1
    late = (state.ticks - state.assumed_latency) % HISTORY
    expected = state.commands[late, 0], state.commands[late, 1]
    drift.update_drift(robot, state.drift_sums, expected, (state.measured[0], state.measured[1]))
    state.drift = drift.drift_of(robot, state.drift_sums)
    after = _look(setup, scene, state, seen_from(_pose(state), before.pose), obs, masked)
    x, y, yaw = after.pose
    if touched:
        return CONTACT_REWARD, CONTACT
    # The contacts of a charger tell the body to brake, so a robot need not stop by itself there.
    resting = goal.touch_speed > 0 or (
        after.commanded == (0.0, 0.0) and after.measured == (0.0, 0.0)
    )
    docked = resting and is_docked(x, y, yaw, goal.tolerance, goal.yaw_tolerance, goal.reach)
    reward = observation.reward(robot, goal, field, before, after, docked)
    lost = state.steps >= state.max_steps or seconds_to_go(scene.field.ticks, after.pose) >= FAR
    return reward, DOCKED if docked else TIMEOUT if lost else RUNNING


@compiled
def motion_of(state: Any) -> Motion:
    """As the body would know it."""
    x, y, yaw = ORIGIN
    for tick in range(state.ticks - state.assumed_latency + 1, state.ticks + 1):
        linear, angular = state.commands[tick % HISTORY, 0], state.commands[tick % HISTORY, 1]
        x, y, yaw = arc_end(x, y, yaw, linear * CONTROL_PERIOD, angular * CONTROL_PERIOD)
    commanded = state.commands[state.ticks % HISTORY, 0], state.commands[state.ticks % HISTORY, 1]
    in_flight, measured = (
        drift.drifted((x, y, yaw), state.drift),
        (state.measured[0], state.measured[1]),
    )
    return Motion(_pose(state), in_flight, measured, commanded, state.drift)


@compiled
def _field(setup: Setup, scene: Scene, state: Any) -> Field:
    return setup.no_route if 0 <= state.steps - state.closed_at < CLOSED_FOR else scene.field


@compiled
def _pose(state: Any) -> Triple:
    return state.pose[0], state.pose[1], state.pose[2]


@compiled
def _drive(setup: Setup, scene: Scene, state: Any, action: int) -> bool:
    """Move for one step, and return whether something was touched that may not be."""
    robot, commands, pose, touched = setup.robot, state.commands, _pose(state), False
    for _ in range(round(robot.period / CONTROL_PERIOD)):
        last, state.ticks = state.ticks % HISTORY, state.ticks + 1
        for axis, limit in enumerate((robot.acceleration, robot.angular_acceleration)):
            commands[state.ticks % HISTORY, axis] = approach(
                commands[last, axis], robot.targets[action, axis], limit * CONTROL_PERIOD
            )
        late = (state.ticks - state.latency) % HISTORY
        sideways = commands[late, 1] * setup.track / 2
        left, right = commands[late, 0] - sideways, commands[late, 0] + sideways
        left *= state.gains[0] * (abs(left) >= state.dead_band)
        right *= state.gains[1] * (abs(right) >= state.dead_band)
        linear, angular = (left + right) / 2, (right - left) / setup.track
        moved = arc_end(
            pose[0], pose[1], pose[2], linear * CONTROL_PERIOD, angular * CONTROL_PERIOD
        )
        state.gap -= (abs(linear) + abs(angular) * robot.radius) * CONTROL_PERIOD
        if state.gap < 0:  # only now can anything be touched
            state.gap = walls.gap(scene.walls, robot, moved, 0.3)
            touched |= state.gap < 0
            if scene.goal.touch_speed:
                to_charger = walls.gap(scene.charger, robot, moved, 0.3)
                state.gap = min(state.gap, to_charger)
                if to_charger < 0:
                    touched |= abs(linear) > scene.goal.touch_speed
                    moved, linear, angular = pose, 0.0, 0.0
        pose, state.measured[0], state.measured[1] = moved, linear, angular
    state.pose[0], state.pose[1], state.pose[2] = pose[0], pose[1], wrap(pose[2])
    return touched


@compiled
def _look(
    setup: Setup, scene: Scene, state: Any, moved: Triple, obs: Array, masked: Array
) -> Motion:
    scanner, motion, ranges = setup.scanner, motion_of(state), np.empty(BEARINGS, f32)
    walls.cast(scene.seen, then(motion.pose, (scanner.x, scanner.y, 0.0)), scanner.reach, ranges)
    noise, chance = (
        NOISE[int(np.random.random() * 2**13) :],
        CHANCE[int(np.random.random() * 2**13) :],
    )
    spread, dropout, nearest, blind = (
        f32(state.noise),
        f32(state.dropout),
        f32(setup.range_min),
        scanner.blind,
    )
    for b in range(BEARINGS):
        measured = ranges[b] + spread * noise[b]
        measured = f32(SILENT) if (chance[b] < dropout) | (measured < nearest) else measured
        ranges[b] = f32(BLIND) if blind[b] else measured
    scan_memory.remember(state.memory, scanner, moved, ranges)
    robot, goal = setup.robot, scene.goal
    points = guard.gather(robot, goal, motion.pose, state.memory, ORIGIN, scene.forbidden, 0.0)
    field = _field(setup, scene, state)
    observation.sense(robot, goal, field, motion, points, robot.clearance, obs, masked)
    return motion
