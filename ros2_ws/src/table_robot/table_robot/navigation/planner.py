"""Keeping the route to one goal up to date with what the scans show."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property

import numpy as np

from table_robot.navigation import costmap, lattice
from table_robot.navigation.kernels import FAR, Array, Triple
from table_robot.navigation.lattice import Field
from table_robot.navigation.robot_model import Goal, RobotModel
from table_robot.navigation.route import seconds_to_go
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock

EXPLAINED = 0.08  # metres from a known obstacle within which a return is that obstacle
REPLAN_AFTER = 4  # steps
NEWS = 4  # cells that have changed
STRAYED = 2.5  # seconds that the robot may lose before it nears the edge of what was searched

_thread = cache(ThreadPoolExecutor)


class Planner:
    """Poses are in the goal's frame. Without `wait`, a search runs beside the caller."""

    def __init__(self, task: RoomTask, robot: RobotModel, dock: RoomDock, wait: bool) -> None:
        self.dock, self._task, self._wait = dock, task, wait
        self._lattice, self._goal = lattice.lattice_for(robot), Goal.of(task, dock)
        self._half = costmap.half_size(robot.radius)
        self.field: Field | None = None
        self._search: Future[tuple[Field, Array]] | None = None
        self._steps, self._expected = REPLAN_AFTER, FAR
        self._planned_with = np.zeros((2 * self._half + 1,) * 2, bool)
        self._evidence = np.zeros(self._planned_with.shape, np.int8)
        self._known: Array | None = None  # distances, once the first search has worked them out
        self._begin(None, self._planned_with)

    @cached_property
    def survey(self) -> tuple[Field, Array]:
        """The whole field and its gaps by the task's own map, even if that is hidden."""
        return lattice.plan(self._obstacles(use_map=True), self._lattice, self._goal)

    @property
    def ready(self) -> bool:
        """Whether there is a field, and take over a newer one if its search has ended."""
        if self._search and self._search.done():
            self.field, self._search = self._search.result()[0], None
        return self.field is not None

    def add_scan(self, scanner: Triple, ranges: Array, uncertainty: float) -> None:
        """Take ranges by bearing, from a scanner at this position on a robot at this heading."""
        if self._known is not None:
            costmap.add_scan(self._evidence, self._known, EXPLAINED + uncertainty, scanner, ranges)

    def forget(self) -> None:
        """Drop what the scans have shown, and any route that was planned round it."""
        self._evidence[:] = 0
        if self._planned_with.any():
            self.field, self._search, self._expected = None, None, FAR
            self._planned_with = np.zeros_like(self._planned_with)
            self._begin(None, self._planned_with)

    def update(self, pose: Triple) -> None:
        """Call it once a step. It searches again if there is news, or the robot has strayed."""
        self._steps += 1
        if not self.ready or self._search or self._steps < REPLAN_AFTER:
            return
        assert self.field
        seen, seconds = self._evidence >= costmap.SURE, seconds_to_go(self.field.ticks, pose)
        strayed = self._planned_with.any() and seconds > self._expected + STRAYED
        self._expected = min(self._expected, seconds)
        if strayed or np.count_nonzero(seen != self._planned_with) >= NEWS:
            self._steps, self._expected, self._planned_with = 0, FAR, seen
            self._begin(pose if seen.any() else None, seen)

    def _begin(self, pose: Triple | None, seen: Array) -> None:
        if self._wait:
            self.field = self._plan(pose, seen)[0]
        else:
            self._search = _thread(1).submit(self._plan, pose, seen)

    def _plan(self, pose: Triple | None, seen: Array) -> tuple[Field, Array]:
        if self._known is None:
            self._grid = self._obstacles(use_map=not self._task.hide_map)
            self._known = costmap.distances(self._grid)
        if pose is None and not self._task.hide_map:
            return self.survey
        return lattice.plan(self._grid | seen, self._lattice, self._goal, pose)

    def _obstacles(self, use_map: bool) -> Array:
        task, goal = self._task, self.dock.pose
        boxes = [*costmap.solid_boxes(task, self.dock), *task.keep_out]
        near = costmap.boxes_near(boxes, goal, 1.5 * self._half * costmap.CELL)
        return costmap.known_obstacles(task, goal, near, self._half, use_map)
