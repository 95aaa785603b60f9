"""Geometry for compiled code. Poses are plain (x, y, yaw) tuples, and no number is NaN or inf."""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from table_robot import geometry
from table_robot.control import velocities
from table_robot.task import room_parts

Array = NDArray[Any]
Triple = tuple[float, float, float]
Pair = tuple[float, float]

compiled: Any = njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
f32 = np.float32
FAR = 1e4  # stands for infinity, in metres or seconds
ORIGIN = 0.0, 0.0, 0.0

arc_end, approach = compiled(geometry.arc_end), compiled(velocities.approach)
is_docked = compiled(room_parts.is_docked)


@compiled
def wrap(angle: float) -> float:
    """The same direction, within [−π, π)."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@compiled
def then(pose: Triple, change: Triple) -> Triple:
    """As `Pose.then`."""
    cos, sin, (x, y, yaw) = math.cos(pose[2]), math.sin(pose[2]), change
    return pose[0] + cos * x - sin * y, pose[1] + sin * x + cos * y, wrap(pose[2] + yaw)


@compiled
def seen_from(pose: Triple, origin: Triple) -> Triple:
    """As `Pose.seen_from`."""
    cos, sin = math.cos(origin[2]), math.sin(origin[2])
    x, y = pose[0] - origin[0], pose[1] - origin[1]
    return cos * x + sin * y, cos * y - sin * x, wrap(pose[2] - origin[2])


@compiled
def into_frame(xs: Array, ys: Array, origin: Triple, new_xs: Array, new_ys: Array) -> None:
    """Write points as they are seen from `origin`."""
    cos, sin = f32(math.cos(origin[2])), f32(math.sin(origin[2]))
    for i in range(len(xs)):
        x, y = xs[i] - f32(origin[0]), ys[i] - f32(origin[1])
        new_xs[i], new_ys[i] = cos * x + sin * y, cos * y - sin * x


@compiled
def turns(y: Any, x: Any) -> Any:
    """A direction as a share of a turn, from 0 to 1, within 2e-5. Unlike atan2, it vectorises."""
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y), f32(1e-12))
    t = low / high
    s = t * t
    share = t * (f32(0.1590298) + s * (f32(-0.0511166) + s * (f32(0.0232787) - s * f32(0.0062049))))
    share = f32(0.25) - share if abs(y) > abs(x) else share
    share = f32(0.5) - share if x < 0 else share
    return f32(1) - share if y < 0 else share
