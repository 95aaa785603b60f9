"""The fence: no part of the robot may come to rest past the margin."""

import math

from table_robot.base import Fault, Limits
from table_robot.geometry import Pose
from table_robot.task import Task


class Fence:
    """Counts the footprint and the stopping distance. Refuses a task with no room for them."""

    def __init__(self, task: Task, limits: Limits) -> None:
        self._arena, self._limits = task.arena, limits
        self._room = task.arena.margin - limits.radius  # for the centre, outside the arena
        step = max(abs(action.forward) for action in task.actions)
        peak = min(math.sqrt(step * limits.acceleration), limits.max_speed)
        needed = limits.radius + step + limits.stopping_distance(max(peak, limits.min_speed))
        if needed > task.arena.margin:
            raise ValueError(
                f"the task does not fit the robot: its radius, one step and its stopping distance "
                f"need a margin of {needed:.3f} m, and arena.margin is {task.arena.margin:g} m"
            )

    def check(self, pose: Pose, speed: float) -> None:
        """Raise a fault if moving at this speed would end past the fence, and further out."""
        at_rest = pose.moved(math.copysign(self._limits.stopping_distance(speed), speed))
        excess = self._arena.excess(at_rest)
        if excess > self._room and excess >= self._arena.excess(pose):
            raise Fault("fence", f"the robot at ({pose.x:.2f}, {pose.y:.2f}) is too near the edge")
