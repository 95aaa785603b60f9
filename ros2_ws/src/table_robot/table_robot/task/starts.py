"""Where episodes begin."""

import math

import numpy as np

from table_robot.geometry import Pose
from table_robot.options import Starts
from table_robot.task.file import Task


def draw_start(task: Task, starts: Starts, rng: np.random.Generator) -> Pose:
    """The task's start, a pose within its spread, or any pose in the arena that is not docked."""
    start, arena = task.start, task.arena
    if starts == "fixed":
        return start.pose
    low, high = np.array([0, 0, -math.pi]), np.array([arena.width, arena.height, math.pi])
    if starts == "varied":
        spread = np.array([start.spread, start.spread, start.yaw_spread])
        low[2], high[2] = -np.inf, np.inf
        low, high = np.maximum(low, start.pose - spread), np.minimum(high, start.pose + spread)
    while True:
        pose = Pose(*rng.uniform(low, high).tolist()).moved(0.0)
        if not task.dock.holds(pose):
            return pose
