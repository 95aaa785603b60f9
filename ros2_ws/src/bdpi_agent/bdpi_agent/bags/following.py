"""Turning smooth driving into discrete steps.

A robot that has only the task's actions follows the recorded path. Each of its steps is exactly
what that action does, so the steps are true experience wherever the path goes.
"""

from collections.abc import Iterator

import numpy as np
from numba.extending import register_jitable

from bdpi.networks.base import Array, compiled
from table_robot.geometry import Pose, arc_end
from table_robot.task.file import Task

MOST_STEPS = 20_000_000
LOOK_AHEAD, STRAY = 5.0, 3.0  # in forward steps: to steer back onto the path, and to give it up
STRAY_AT_LEAST = 0.02  # metres

register_jitable(arc_end)


@compiled
def _best_action(moves: Array, ahead: float, turn: float, stride: float, swing: float) -> int:
    """The action that most reduces what is left, or -1. Turns need more, or they alternate."""
    best, most = -1, 0.0
    for action in range(len(moves)):
        forward, angle = moves[action, 0], moves[action, 1]
        if forward:
            gain = (ahead - 0.5 * forward) * forward / stride**2
        else:
            gain = (turn - 0.7 * angle) * angle / swing**2
        if gain > most:
            best, most = action, gain
    return best


@compiled
def _along_arc(dx: float, dy: float, turn: float, share: float) -> tuple[float, float]:
    """How far a share of a move leads. Between sparse samples a robot drives arcs, not chords."""
    scale = np.sin(share * turn / 2) / np.sin(turn / 2) if abs(turn) > 1e-9 else share
    cos, sin = np.cos((share - 1) * turn / 2), np.sin((share - 1) * turn / 2)
    return scale * (dx * cos - dy * sin), scale * (dx * sin + dy * cos)


@compiled
def _follow(
    path: Array, moves: Array, stride: float, swing: float, steps: Array
) -> tuple[int, float]:
    """Fill rows of `steps` with (x, y, yaw, action, first); return their count and metres lost."""
    x, y, yaw = path[0, 0], path[0, 1], path[0, 2]
    count, lost, first = 0, 0.0, 1.0
    for k in range(1, len(path) + 1):
        last = k == len(path)  # a move on the spot, to the heading that the path ends with
        start, end = path[k - 1], path[k - last]
        dx, dy, turn = end[0] - start[0], end[1] - start[1], end[2] - start[2]
        middle = start[2] + turn / 2
        sense = 0.0 if last else 1.0 if dx * np.cos(middle) + dy * np.sin(middle) >= 0 else -1.0
        parts = int(2 * max(np.hypot(dx, dy) / stride, abs(turn) / swing)) + 1
        for part in range(1, parts + 1):
            tx, ty = _along_arc(dx, dy, turn, part / parts)
            tx, ty, heading = start[0] + tx, start[1] + ty, start[2] + turn * part / parts
            cos, sin = np.cos(heading), np.sin(heading)
            while count < len(steps):
                aside = (ty - y) * cos - (tx - x) * sin
                wanted = heading + sense * np.arctan(aside / (LOOK_AHEAD * stride))
                ahead = (tx - x) * np.cos(yaw) + (ty - y) * np.sin(yaw)
                action = _best_action(moves, ahead, wanted - yaw, stride, swing)
                if action < 0:
                    break
                steps[count, 0], steps[count, 1], steps[count, 2] = x, y, yaw
                steps[count, 3], steps[count, 4] = action, first
                x, y, yaw = arc_end(x, y, yaw, moves[action, 0], moves[action, 1])
                count, first = count + 1, 0.0
            off = np.hypot(tx - x, ty - y)
            if off > max(STRAY * stride, STRAY_AT_LEAST) or abs(heading - yaw) > 1 + swing:
                x, y, yaw, first, lost = tx, ty, heading, 1.0, lost + off
    return count, lost


def _rows(poses: Array, task: Task) -> tuple[Array, float]:
    moves = np.array([(action.forward, action.turn) for action in task.actions])
    stride, swing = (float(min(abs(sizes[sizes != 0]), default=1.0)) for sizes in moves.T)
    path = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
    travel = abs(np.diff(path, axis=0)).sum(axis=0)
    needed = int((travel[0] + travel[1]) / stride + travel[2] / swing)
    if needed > MOST_STEPS:
        raise ValueError(f"the path would take over {MOST_STEPS:,} of the task's steps")
    rows = np.empty((2 * needed + 100, 5))
    count, lost = _follow(path, moves, stride, swing, rows)
    return rows[:count], lost


def count_steps(poses: Array, task: Task) -> int:
    """How many steps an unbroken path gives."""
    return len(_rows(poses, task)[0])


def follow(poses: Array, task: Task) -> tuple[Iterator[tuple[Pose, int, bool]], float]:
    """Each step's pose, action and whether it is a first; and the metres that none could follow."""
    rows, lost = _rows(poses, task)
    plain = (row.tolist() for row in rows)
    return ((Pose(x, y, yaw), int(action), bool(first)) for x, y, yaw, action, first in plain), lost
