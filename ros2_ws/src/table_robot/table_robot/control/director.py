"""What gives a body in a room one episode after another."""

import math
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from table_robot.control.episode import Episode
from table_robot.control.goals import Directing, Goal
from table_robot.control.room_body import RoomBody
from table_robot.geometry import Pose
from table_robot.task.room_parts import RoomDock

T = TypeVar("T")
Script = Generator[None, None, T]  # it yields to wait, and goes on when the robot is next at rest

REACH = 4.5  # metres in a straight line, beyond which no route is planned
RETURN_SECONDS, RETURN_PATIENCE = 45.0, 8.0
LOOSELY, YAW_LOOSELY = 0.3, 0.8  # the tolerance of a goal that is no dock, in m and rad

_thread = ThreadPoolExecutor(1)


class Director(Directing):
    """Runs a script between the episodes of the body to which it attaches itself."""

    def __init__(self, body: RoomBody) -> None:
        self.body, body.director = body, self
        self._script: Script[None] | None = None

    @property
    def busy(self) -> bool:
        return self._script is not None

    def proceed(self) -> None:
        if (script := self._script) and next(script, "ended") and script is self._script:
            self._script = None

    def _plan(self, goal: Goal) -> Script[bool]:
        """Whether there is a route from where the robot stands."""
        if self._distance_to(goal) > REACH:
            return False
        yield from self._aim(goal)
        return self.body.navigator.seconds_to_go(self.body.read().pose) < math.inf

    def _aim(self, goal: Goal) -> Script[None]:
        self.body.aim(goal)
        while not self.body.navigator.ready:
            yield

    def _compute(self, work: Callable[[], T]) -> Script[T]:
        """Do what could outlast a control period."""
        if not self.body.threaded:
            return work()
        future = _thread.submit(work)
        while not future.done():
            yield
        return future.result()

    def _play(self, goal: Goal) -> Script[Episode]:
        self.body.go(goal)
        episode = self.body.episode
        assert episode
        yield
        return episode

    def _wait(self, seconds: float) -> Script[None]:
        until = self.body.now() + seconds
        while self.body.now() < until:
            yield

    def _distance_to(self, goal: Goal) -> float:
        return self.body.read().pose.distance_to(goal.place.pose)

    def _return_to(self, pose: Pose, tolerance: float = LOOSELY) -> Goal:
        """A goal for the path follower, which gets a bounded time."""
        place = RoomDock(
            x=pose.x, y=pose.y, yaw=pose.yaw, tolerance=tolerance, yaw_tolerance=YAW_LOOSELY
        )
        steps = round(RETURN_SECONDS / self.body.task.velocities.period)
        return Goal("", place, steps, RETURN_PATIENCE)
