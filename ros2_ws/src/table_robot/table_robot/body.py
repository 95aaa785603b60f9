"""The body: discrete commands in, results out, with safety between them and the base."""

import time
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from table_robot.base import Base, Fault, Reading
from table_robot.fence import Fence
from table_robot.geometry import Pose
from table_robot.motion import StepController
from table_robot.task import Outcome, Task

NO_ACTION = -1


class Result(NamedTuple):
    """Where a step ended or an episode begins. Consecutive ids are one step apart."""

    step_id: int
    action: int
    by: str  # agent, person or safety; none at a start
    outcome: Outcome
    pose: Pose


class _Phase(Enum):
    BETWEEN_EPISODES = auto()
    WAITING = auto()
    STEPPING = auto()


class Body:
    """Call `tick` once every control period. It begins disarmed."""

    def __init__(self, task: Task, base: Base, clock: Callable[[], float]) -> None:
        self.task, self.base, self._clock = task, base, clock
        self.start = task.start.pose
        self.fault: Fault | None = Fault("disarmed", "not armed yet")
        self._fence, self._controller = Fence(task, base.limits), StepController(base.limits)
        self._phase = _Phase.BETWEEN_EPISODES
        self._step_id = time.time_ns()  # above every id of an earlier start
        self._steps, self._action, self._by = 0, NO_ACTION, "none"
        self._results: list[Result] = []

    @property
    def busy(self) -> bool:
        """Whether more ticks will bring a result without a further command."""
        return bool(self._results) or (not self.fault and self._phase is not _Phase.WAITING)

    def arm(self) -> None:
        """Allow motion."""
        self.fault = None

    def halt(self, fault: Fault) -> None:
        """Stop and disarm. An episode under way is aborted."""
        self.base.drive(0.0, 0.0)
        self.fault = fault
        if self._phase is not _Phase.BETWEEN_EPISODES:
            self._action, self._by = NO_ACTION, "safety"
            self._report(Outcome.ABORTED, self.base.read())

    def command(self, action: int, step_id: int | None) -> None:
        """Begin a step, unless the command answers any but the newest result.

        A command without an id is a person's.
        """
        if not 0 <= action < len(self.task.actions):
            last = len(self.task.actions) - 1
            raise Fault("bad_command", f"action {action} is not one of 0 to {last}")
        if self._phase is _Phase.WAITING and step_id in (None, self._step_id):
            self._action, self._by = action, "person" if step_id is None else "agent"
            move = self.task.actions[action]
            self._controller.begin(move.forward, move.turn, self.base.read(), self._clock())
            self._phase = _Phase.STEPPING

    def tick(self) -> list[Result]:
        """Command the base for one period, and return what has come about since the last tick."""
        if not self.fault:
            try:
                self._advance()
            except Fault as fault:
                self.halt(fault)
        results, self._results = self._results, []
        return results

    def _advance(self) -> None:
        if self._phase is _Phase.BETWEEN_EPISODES:
            self.base.place(self.start)
            self._steps, self._action, self._by = 0, NO_ACTION, "none"
            self._report(Outcome.START, self.base.read())
        elif self._phase is _Phase.STEPPING:
            reading = self.base.read()
            velocity = self._controller.velocity(reading, self._clock())
            if velocity is None:
                self._steps += 1
                self._report(self.task.judge(reading.pose, self._steps), reading)
                return
            if velocity[0]:
                self._fence.check(reading.pose, velocity[0])
            self.base.drive(*velocity)

    def _report(self, outcome: Outcome, reading: Reading) -> None:
        self._step_id += 1
        self._results.append(Result(self._step_id, self._action, self._by, outcome, reading.pose))
        self._phase = _Phase.BETWEEN_EPISODES if outcome.ends_episode else _Phase.WAITING
