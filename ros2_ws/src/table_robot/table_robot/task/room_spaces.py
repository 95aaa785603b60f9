"""The layout of a room task's observation, and what its actions mean, as Gymnasium spaces."""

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

NAMES = (
    *("linear", "angular", "linear_lag", "angular_lag"),
    *("dock_ahead", "dock_left", "dock_cos", "dock_sin"),
    *(f"{size}_{axis}" for size in ("coarse", "fine") for axis in ("x", "y", "yaw")),
    *("tolerance", "yaw_tolerance", "would_dock", "time_to_go"),
    *(f"probe_{time}_{linear}_{angular}" for time in PROBE_TIMES for linear, angular in PROBES),
    *(f"waypoint_{moves}_{axis}" for moves in WAYPOINTS for axis in ("x", "y", "yaw")),
    *(f"sector_{sector}" for sector in range(SECTORS)),
)


class ScanSpace(Box):
    """The velocity, the dock, the route, the gaps round the outline, and the guard's mask."""

    def __init__(self, task: RoomTask) -> None:
        masks = (f"masked_{action}" for action in range(len(task.velocities.targets)))
        self.names = (*NAMES, *masks)
        super().__init__(-BOUND, BOUND, (len(self.names),), np.float32)


class VelocitySpace(Discrete):
    """Places in the task's list of target velocities."""

    def __init__(self, task: RoomTask) -> None:
        super().__init__(len(targets := task.velocities.targets))
        period = task.velocities.period
        self.meanings = [{"linear": v, "angular": w, "period": period} for v, w in targets]


def room_spaces(task: RoomTask) -> tuple[Space[Any], Space[Any]]:
    """The observation space and the action space."""
    return ScanSpace(task), VelocitySpace(task)
