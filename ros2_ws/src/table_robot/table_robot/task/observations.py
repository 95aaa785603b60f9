"""What the agent sees of a task, and what its actions mean, as Gymnasium spaces.

Only this file knows what is in an observation. Safety, scoring and pictures use the pose.
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from table_robot.geometry import Pose
from table_robot.task.file import AnyTask, Task
from table_robot.task.room_spaces import room_spaces


class PoseSpace(Box):
    """(x, y, yaw) in the arena. Its further attributes tell a learner what the task knows."""

    names = "x", "y", "yaw"
    angles = False, False, True

    def __init__(self, task: Task) -> None:
        arena, dock = task.arena, task.dock
        low, high = np.array([[0, 0, -np.pi], [arena.width, arena.height, np.pi]], np.float32)
        super().__init__(low, high, dtype=np.float32)
        self.goal = None if task.hide_dock else tuple(dock.pose)
        self.goal_tolerance = dock.tolerance, dock.tolerance, dock.yaw_tolerance


class StepSpace(Discrete):
    """Places in the task's list of actions, with the motion that each one means."""

    def __init__(self, task: Task) -> None:
        super().__init__(len(task.actions))
        self.meanings = [{"forward": each.forward, "turn": each.turn} for each in task.actions]


def spaces_of(task: AnyTask) -> tuple[Space[Any], Space[Any]]:
    """The observation space and the action space."""
    return (PoseSpace(task), StepSpace(task)) if isinstance(task, Task) else room_spaces(task)


def observe(task: Task, pose: Pose) -> tuple[float, ...]:
    """What the agent sees when the robot stands at this pose."""
    return task.arena.clip(pose)
