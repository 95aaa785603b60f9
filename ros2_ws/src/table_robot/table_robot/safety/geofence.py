"""The fence: no part of the robot may come to rest past the margin."""

import math

from table_robot.bases.base import Fault, Limits, Reading
from table_robot.task.file import Task


class Geofence:
    """Counts the footprint, the stopping distance and how wrong the pose may be."""

    def __init__(self, task: Task, limits: Limits, least_uncertainty: float) -> None:
        self._arena = task.arena
        self._room = task.arena.margin - limits.radius  # for the centre, outside the arena
        step = max(abs(action.forward) for action in task.actions)
        peak = min(math.sqrt(step * limits.acceleration), limits.max_speed)
        stopping = limits.stopping_distance(max(peak, limits.min_speed))
        needed = limits.radius + step + stopping + least_uncertainty
        if needed > task.arena.margin:
            raise ValueError(
                "the task does not fit the robot: its radius, one step, its stopping distance "
                f"and the error of its pose need a margin of {needed:.3f} m, and arena.margin "
                f"is {task.arena.margin:g} m"
            )
        for action in task.actions:
            if abs(action.forward or action.turn * limits.track / 2) < 3 * limits.shortest_move:
                raise ValueError(
                    f"the task does not fit the robot: the step {action.name!r} is too small "
                    f"for wheels that turn no slower than {limits.min_speed:g} m/s"
                )

    def check(self, reading: Reading, distance: float) -> None:
        """Raise a fault if a straight move this far might end past the fence."""
        pose = reading.pose
        excess = self._arena.excess(pose.moved(distance))
        if excess + reading.uncertainty <= self._room:
            return
        if excess <= self._room:
            raise Fault("drift", f"the pose may be {reading.uncertainty:.2f} m off: home the robot")
        raise Fault("fence", f"the robot at ({pose.x:.2f}, {pose.y:.2f}) is too near the edge")
