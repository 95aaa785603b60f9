"""The geofence: no part of the robot may come to rest past the margin."""

import math

from table_robot.bases.base import CONTROL_PERIOD, Fault, Limits, Reading
from table_robot.task.file import Task


class Geofence:
    """Counts the footprint, the stopping distance and how wrong the pose may be."""

    def __init__(self, task: Task, limits: Limits, least_uncertainty: float) -> None:
        self._arena = task.arena
        self._room = task.arena.margin - limits.radius  # for the centre, outside the arena
        step = max(abs(action.forward) for action in task.actions)
        peak = min(math.sqrt(step * limits.acceleration), limits.max_speed)
        peak = max(peak, limits.min_speed)
        # `check` looks ahead by a whole step before it, and by the stopping distance during it.
        reach = max(step + peak * CONTROL_PERIOD, limits.stopping_distance(peak))
        needed = limits.radius + reach + least_uncertainty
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
        pose, arena = reading.pose, self._arena
        end = pose.moved(distance)
        error_x, error_y = reading.axis_uncertainty or (reading.uncertainty, reading.uncertainty)
        past_x, past_y = max(-end.x, end.x - arena.width), max(-end.y, end.y - arena.height)
        if max(past_x + error_x, past_y + error_y) <= self._room:
            return
        if max(past_x, past_y) <= self._room:
            raise Fault("drift", f"the pose may be {reading.uncertainty:.2f} m off: home the robot")
        raise Fault("fence", f"the robot at ({pose.x:.2f}, {pose.y:.2f}) is too near the edge")
