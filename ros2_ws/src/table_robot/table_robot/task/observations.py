"""A task's observations and actions, as Gymnasium spaces."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from table_robot.task.file import Task


def spaces_of(task: Task) -> tuple[Space[Any], Space[Any]]:
    """Observations are (x, y, yaw); actions are places in the task's list."""
    low = np.array([0, 0, -np.pi], np.float32)
    high = np.array([task.arena.width, task.arena.height, np.pi], np.float32)
    return Box(low, high), Discrete(len(task.actions))
