"""Features of a pose in the plane, relative to a known goal.

The best action changes within centimetres of a small goal and hardly at all far from it. In the
goal's polar coordinates, and on the scale of its tolerance, a small network can represent that.
"""

from typing import Any

import numpy as np

from bdpi.networks.base import Array, compiled
from bdpi.preprocessing.meaning import Goal

PLANAR_POSE = [False, False, True]  # which of x, y and yaw are angles
FEATURES = 18


def goal_frame(goal: Goal, diagonal: float) -> Array:
    """All that the features depend on: the goal, its tolerance, and the size of the space."""
    return np.array([*goal.centre, *goal.tolerance, diagonal])


@compiled
def relative_pose(x: Any, y: Any, yaw: Any, frame: Array) -> tuple[Any, ...]:
    """Each within about ±2. It uses only ufuncs, so that the ONNX export can trace it."""
    goal_x, goal_y, goal_yaw, x_tolerance, y_tolerance, yaw_tolerance, diagonal = frame
    dx, dy, turn, size = goal_x - x, goal_y - y, goal_yaw - yaw, min(x_tolerance, y_tolerance)
    turn = turn - 2 * np.pi * np.rint(turn / (2 * np.pi))
    distance = np.sqrt(dx * dx + dy * dy)
    ahead, left = np.cos(yaw) * dx + np.sin(yaw) * dy, np.cos(yaw) * dy - np.sin(yaw) * dx
    along = np.cos(goal_yaw) * dx + np.sin(goal_yaw) * dy
    across = np.cos(goal_yaw) * dy - np.sin(goal_yaw) * dx
    reach = distance + size  # a bearing fades out within the goal, where it would spin
    cos_bearing, sin_bearing = ahead / reach, left / reach
    inside = np.tanh(4 - 4 * np.maximum(abs(dx) / x_tolerance, abs(dy) / y_tolerance))
    side = np.tanh(turn / yaw_tolerance / 2)
    return (
        2 * cos_bearing,
        2 * sin_bearing,
        3 * abs(cos_bearing) - 1.5,
        3 * abs(sin_bearing) - 1.5,
        3 * cos_bearing * sin_bearing,
        np.tanh(10 * sin_bearing),
        2 * along / reach,
        2 * across / reach,
        np.arcsinh(ahead / size) / 2,
        np.arcsinh(left / size) / 2,
        np.arcsinh(distance / size) - 2,
        4 * distance / diagonal - 2,
        2 * inside,
        1.5 * np.cos(turn),
        1.5 * np.sin(turn),
        abs(turn) - 1.5,
        side,
        side * (1 + inside),
    )


@compiled
def encode_relative(poses: Array, frame: Array, features: Array) -> None:
    """Fill in the last `FEATURES` columns for a batch."""
    for row in range(len(poses)):
        for i, value in enumerate(
            relative_pose(poses[row, 0], poses[row, 1], poses[row, 2], frame)
        ):
            features[row, i - FEATURES] = value
