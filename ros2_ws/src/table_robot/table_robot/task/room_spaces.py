"""The layout of a room task's observation, and what its actions mean, as Gymnasium spaces."""

import re
from itertools import product
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from table_robot.task.room import RoomTask

SECTORS = 32
PROBE_TIMES = 0.4, 1.2  # seconds at the highest speeds
PROBES = [way for way in product((-1, 0, 1), repeat=2) if any(way)]  # the signs of both velocities
WAYPOINTS = 3, 7, 15  # moves along the route
BOUND = 2.0
GRACE = 0.06  # seconds past its period for which a command may be held while the next is awaited
SIDEWAYS = re.compile(
    r"angular(_lag)?|drift|dock_(left|sin)|\w+_(y|yaw)"
)  # inputs that a mirror negates

NAMES = (
    *("linear", "angular", "linear_lag", "angular_lag", "drift"),
    *("dock_ahead", "dock_left", "dock_cos", "dock_sin"),
    *(f"{size}_{axis}" for size in ("coarse", "fine") for axis in ("x", "y", "yaw")),
    *("tolerance", "yaw_tolerance", "would_dock", "time_to_go", "no_route"),
    *(f"probe_{time}_{linear}_{angular}" for time in PROBE_TIMES for linear, angular in PROBES),
    *(f"waypoint_{moves}_{axis}" for moves in WAYPOINTS for axis in ("x", "y", "yaw")),
    *(f"sector_{sector}" for sector in range(SECTORS)),
)


class ScanSpace(Box):
    """The velocity, the dock, the route, the gaps round the outline, and the guard's mask."""

    dense_reward = True

    def __init__(self, task: RoomTask) -> None:
        masks = (f"masked_{action}" for action in range(len(task.velocities.targets)))
        self.names = (*NAMES, *masks)
        super().__init__(-BOUND, BOUND, (len(self.names),), np.float32)
        if actions := _mirrored_actions(task):
            images = [*map(_mirrored, NAMES), *(f"masked_{action}" for action in actions)]
            self.mirror = [self.names.index(name) for name in images]
            self.mirror_signs = [-1 if SIDEWAYS.fullmatch(name) else 1 for name in self.names]


class VelocitySpace(Discrete):
    """Places in the task's list of target velocities."""

    def __init__(self, task: RoomTask) -> None:
        super().__init__(len(targets := task.velocities.targets))
        moves = task.velocities
        self.meanings = [{"linear": v, "angular": w, "period": moves.period} for v, w in targets]
        if actions := _mirrored_actions(task):
            self.mirror = actions
        # In the units of the observation. A command may run on a little, while the next is awaited.
        gains = BOUND / abs(np.array(targets)).max(0)
        self.target_axes, self.targets = (0, 1), gains * targets
        rates = moves.acceleration, moves.angular_acceleration
        self.max_changes = gains * rates * (moves.period + GRACE)


def room_spaces(task: RoomTask) -> tuple[Space[Any], Space[Any]]:
    """The observation space and the action space."""
    return ScanSpace(task), VelocitySpace(task)


def _mirrored(name: str) -> str:
    """The input that takes this one's value in a mirror."""
    stem, _, number = name.rpartition("_")
    if stem.startswith("probe"):
        return f"{stem}_{-int(number)}"
    return f"{stem}_{-int(number) % SECTORS}" if stem == "sector" else name


def _mirrored_actions(task: RoomTask) -> list[int]:
    """Each action's mirror image; none unless the robot is the same on both sides."""
    targets, outline = task.velocities.targets, set(task.outline)
    if any({(x, -y) for x, y in each} != each for each in (set(targets), outline)):
        return []
    return [targets.index((linear, -angular)) for linear, angular in targets]
