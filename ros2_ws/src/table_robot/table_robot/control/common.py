"""What every body does: it is armed, held, halted and taken over, and it numbers its results."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from table_robot.bases.base import AnyBase, Fault, Reading
from table_robot.geometry import Pose
from table_robot.protocol.contract import NO_ACTION, Result
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import AnyTask, Outcome

TAKEOVER = 2.0  # seconds, wherever time is real
CONTACT_REACH = 3  # tolerances from a dock, within which its signal is believed


class BodySettings(NamedTuple):
    """What differs between a robot in a room and one that waits for nobody."""

    takeover: float = 0.0  # seconds for which a person's command silences the agent
    contact_delay: float = 0.0  # seconds that the dock's signal may take
    back_off: float = 0.0  # metres to reverse out of a dock that has made contact


class Phase(Enum):
    """What an armed body is doing."""

    BETWEEN_EPISODES = auto()
    RETURNING = auto()
    WAITING = auto()
    STEPPING = auto()
    LISTENING = auto()  # at rest after a step, for the dock's signal


def in_contact(reading: Reading, dock: Pose, tolerance: float) -> bool:
    """Far from the dock, a signal that lingers or is another charger's does not count."""
    reach = CONTACT_REACH * tolerance + reading.uncertainty
    return bool(reading.contact) and reading.pose.distance_to(dock) <= reach


class AnyBody(ABC):
    """Call `tick` once every control period. It begins disarmed."""

    task: AnyTask
    base: AnyBase

    def __init__(
        self, actions: int, clock: Callable[[], float], settings: BodySettings | None
    ) -> None:
        self._actions, self.now = actions, clock
        self.settings = settings or BodySettings()
        self.fault: Fault | None = Fault("disarmed", "not armed yet")
        self.phase = Phase.BETWEEN_EPISODES
        self.step_id = time.time_ns()  # above every id of an earlier start
        self.held = False
        self.yielding = False  # whether another controller has the base for now
        self.by = "none"  # who chose the newest step
        self._action = NO_ACTION
        self._persons_action: int | None = None
        self._taken_over_until = -math.inf
        self._results: list[Result] = []

    @property
    def busy(self) -> bool:
        """Whether more ticks will bring a result without a further command."""
        idle = self._is_idle() and self._persons_action is None
        return bool(self._results) or not (self.fault or self.held or idle)

    @property
    def moving(self) -> bool:
        """Whether the body is commanding the base."""
        return self.phase in (Phase.STEPPING, Phase.RETURNING)

    @property
    def engaged(self) -> bool:
        """Whether the base is the body's. Otherwise it is left to whoever else may drive it."""
        return not self.fault

    @property
    def in_episode(self) -> bool:
        """Whether the newest result was one that leaves an episode open."""
        return self.phase not in (Phase.BETWEEN_EPISODES, Phase.RETURNING)

    @property
    def going_back(self) -> bool:
        """Whether the body moves, or is about to, without asking the agent."""
        return not self.in_episode

    @property
    def taken_over(self) -> bool:
        """Whether a person has the controls."""
        return self.now() < self._taken_over_until

    @property
    def why(self) -> str:
        """What keeps the robot from simply going on, in a word, or nothing."""
        return "held" if self.held else "person" if self.taken_over else ""

    def read(self) -> Reading:
        """Where the body takes the robot to be."""
        return self.base.read()

    def arm(self) -> None:
        """Allow motion, or raise the fault that still forbids it."""
        self.base.check()
        self.fault = None

    def halt(self, fault: Fault) -> None:
        """Stop and disarm. An episode under way is aborted."""
        self.fault = fault
        self._abort()

    def hold(self, held: bool) -> None:
        """Stand still for now, without disarming. A step under way aborts its episode."""
        if held and not self.held and not self._is_idle():
            self._abort()
        self.held, self._persons_action = held, None if held else self._persons_action

    def take_over(self, action: int | None) -> None:
        """A person has the controls: other motion stops, and their action is the next step."""
        self._taken_over_until = self.now() + self.settings.takeover
        if self._can_be_steered() and not self.held:
            self._persons_action = action

    def command(self, action: int, step_id: int | None) -> None:
        """Begin a step, unless the command answers any but the newest result.

        A command without an id is a person's, who lets go with `NO_ACTION`.
        """
        if step_id is None and action == NO_ACTION:
            self.take_over(None)
        elif not 0 <= action < self._actions:
            raise Fault("bad_command", f"action {action} is not one of 0 to {self._actions - 1}")
        elif step_id is None:
            self.take_over(action)
        elif step_id == self.step_id and self.phase is Phase.WAITING and not self.held:
            persons_turn = self.taken_over or self._persons_action is not None
            if not persons_turn:
                self._guarded(lambda: self._begin_step(action, "agent"))

    def tick(self) -> list[Result]:
        """Command the base for one period, and return what has come about since the last tick."""
        if not self.fault:
            self._guarded(self._advance_unless_held)
        results, self._results = self._results, []
        return results

    @abstractmethod
    def _advance(self) -> None:
        """Do the work of one control period."""

    @abstractmethod
    def _begin_step(self, action: int, by: str) -> None:
        """Leave `Phase.WAITING`."""

    @abstractmethod
    def _report(self, outcome: Outcome) -> None:
        """Pass how things stand to `_add_result`."""

    def _is_idle(self) -> bool:
        return self.phase is Phase.WAITING

    def _can_be_steered(self) -> bool:
        return self.in_episode

    def _guarded(self, act: Callable[[], None]) -> None:
        try:
            self.base.check()
            act()
        except Fault as fault:
            self.halt(fault)

    def _advance_unless_held(self) -> None:
        if not self.held:
            self._advance()

    def _begin_persons_step(self) -> None:
        if self.phase is Phase.WAITING and self._persons_action is not None:
            action, self._persons_action = self._persons_action, None
            self._begin_step(action, "person")

    def _abort(self) -> None:
        self.base.drive(0.0, 0.0)
        self._end_episode()

    def _end_episode(self) -> None:
        if self.in_episode:
            self._action, self.by = NO_ACTION, "safety"
            self._report(Outcome.ABORTED)
        self.phase = Phase.BETWEEN_EPISODES

    def _add_result(self, outcome: Outcome, pose: Pose, room: RoomResult | None = None) -> None:
        if outcome is Outcome.START:
            self._action, self.by = NO_ACTION, "none"
        self.step_id += 1
        self._results.append(Result(self.step_id, self._action, self.by, outcome, pose, room))
        self.phase = Phase.WAITING
        if outcome.ends_episode:
            self.phase, self._persons_action = Phase.BETWEEN_EPISODES, None
