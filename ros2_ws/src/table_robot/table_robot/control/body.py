"""The body: discrete commands in, results out, with safety between them and the base."""

import math
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from table_robot.bases.base import Base, Fault, Reading
from table_robot.control.return_to_start import ReturnToStart
from table_robot.control.steps import StepController, is_at_rest
from table_robot.geometry import Pose
from table_robot.protocol.contract import NO_ACTION, Result
from table_robot.safety.geofence import Geofence
from table_robot.task.file import Outcome, Task

TAKEOVER = 2.0  # seconds, wherever time is real
MAY_FINISH = 0.025  # metres at a wheel that the agent's step may still go after a takeover
NUDGE, YAW_NUDGE = 0.02, 0.1  # by which a waiting robot may shift, in m and rad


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


class Body:
    """Call `tick` once every control period. It begins disarmed."""

    def __init__(
        self,
        task: Task,
        base: Base,
        clock: Callable[[], float],
        settings: BodySettings | None = None,
    ) -> None:
        self.task, self.base, self._clock = task, base, clock
        self._settings = settings or BodySettings()
        self.start = task.start.pose
        self.next_start: Callable[[], Pose] = lambda: self.start  # asked as each episode ends
        self.fault: Fault | None = Fault("disarmed", "not armed yet")
        self.phase = Phase.BETWEEN_EPISODES
        self.step_id = time.time_ns()  # above every id of an earlier start
        self._geofence = Geofence(task, base.limits, base.least_uncertainty)
        self._controller = StepController(base.limits)
        self._held = False
        self._steps, self._action, self._by = 0, NO_ACTION, "none"
        self._persons_action: int | None = None
        self._taken_over_until = self._listen_until = -math.inf
        self._left_at = base.read().odometry
        self._docked_at: Pose | None = None  # by odometry, until the next episode begins
        self._results: list[Result] = []

    @property
    def busy(self) -> bool:
        """Whether more ticks will bring a result without a further command."""
        idle = self.phase is Phase.WAITING and self._persons_action is None
        return bool(self._results) or not (self.fault or self._held or idle)

    @property
    def moving(self) -> bool:
        """Whether the body is commanding the base."""
        return self.phase in (Phase.STEPPING, Phase.RETURNING)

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
        if held and not self._held and self.phase is not Phase.WAITING:
            self._abort()
        self._held, self._persons_action = held, None if held else self._persons_action

    def take_over(self, action: int | None) -> None:
        """A person has the controls: other motion stops, and their action is the next step."""
        self._taken_over_until = self._clock() + self._settings.takeover
        if self._in_episode and not self._held:
            self._persons_action = action

    def command(self, action: int, step_id: int | None) -> None:
        """Begin a step, unless the command answers any but the newest result.

        A command without an id is a person's.
        """
        if not 0 <= action < len(self.task.actions):
            last = len(self.task.actions) - 1
            raise Fault("bad_command", f"action {action} is not one of 0 to {last}")
        if step_id is None:
            self.take_over(action)
        elif step_id == self.step_id and self.phase is Phase.WAITING and not self._held:
            persons_turn = self._taken_over or self._persons_action is not None
            if not persons_turn:
                self._guarded(lambda: self._begin_step(action, "agent"))

    def tick(self) -> list[Result]:
        """Command the base for one period, and return what has come about since the last tick."""
        if not self.fault:
            self._guarded(self._advance)
        results, self._results = self._results, []
        return results

    @property
    def _in_episode(self) -> bool:
        return self.phase not in (Phase.BETWEEN_EPISODES, Phase.RETURNING)

    @property
    def _taken_over(self) -> bool:
        return self._clock() < self._taken_over_until

    def _guarded(self, act: Callable[[], None]) -> None:
        try:
            self.base.check()
            act()
        except Fault as fault:
            self.halt(fault)

    def _advance(self) -> None:
        if self._held:
            return
        if self.phase is Phase.WAITING and self._persons_action is not None:
            action, self._persons_action = self._persons_action, None
            self._begin_step(action, "person")
        if self.phase is Phase.BETWEEN_EPISODES:
            if self.base.place(self.start):
                self._begin_episode()
            elif is_at_rest(reading := self.base.read(), self.base.limits):
                back_off, shortest = self._back_off(reading), self.base.limits.shortest_move
                self._return = ReturnToStart(self.start, reading.pose, back_off, shortest)
                self._go_back()
        elif self.phase is Phase.RETURNING:
            if not self._move():
                self._go_back()
        elif self.phase is not Phase.WAITING:
            self._step()

    def _back_off(self, reading: Reading) -> float:
        """How far it is still to reverse out of the dock: that move may have been interrupted."""
        if self._in_contact(reading):
            self._docked_at = reading.odometry
        if not self._docked_at:
            return 0.0
        left = self._settings.back_off - reading.odometry.distance_to(self._docked_at)
        return left if left > self._settings.back_off / 10 else 0.0

    def _go_back(self) -> None:
        if not (move := self._return.next_move(self.base.read().pose)):
            self._begin_episode()
        elif self._taken_over:
            self.phase = Phase.BETWEEN_EPISODES
        else:
            self._begin_move(*move)
            self.phase = Phase.RETURNING

    def _begin_episode(self) -> None:
        self._steps, self._action, self._by = 0, NO_ACTION, "none"
        self._docked_at = None
        self._report(Outcome.START)

    def _begin_step(self, action: int, by: str) -> None:
        shift = self.base.read().odometry.seen_from(self._left_at)
        if math.hypot(shift.x, shift.y) > NUDGE or abs(shift.yaw) > YAW_NUDGE:
            raise Fault("moved", "something else has moved the robot")
        move = self.task.actions[action]
        self._begin_move(move.forward, move.turn)
        self._action, self._by, self.phase = action, by, Phase.STEPPING

    def _step(self) -> None:
        reading = self.base.read()
        docked = None if reading.contact is None else self._in_contact(reading)
        if self.phase is Phase.STEPPING and not docked:
            if self._move():
                return
            if self._controller.was_cut_short:
                self._hand_over(reading.pose)
                return
            expected = docked is False and self.task.dock.holds(reading.pose)
            self._listen_until = self._clock() + expected * self._settings.contact_delay
            self.phase = Phase.LISTENING
        if docked:
            self.base.drive(0.0, 0.0)
        if docked or self._clock() >= self._listen_until:
            self._steps += 1
            self._report(self.task.judge(reading.pose, self._steps, docked))

    def _hand_over(self, pose: Pose) -> None:
        """Half a step is no experience, so the person's episode begins where the robot stands."""
        action = self._persons_action
        self._abort()
        if self.task.judge(pose, 0) is Outcome.RUNNING:
            self._begin_episode()
            self._persons_action = action

    def _in_contact(self, reading: Reading) -> bool:
        """Far from the dock, a signal that lingers or is another charger's does not count."""
        reach = 3 * self.task.dock.tolerance + reading.uncertainty
        return bool(reading.contact) and reading.pose.distance_to(self.task.dock.pose) <= reach

    def _begin_move(self, forward: float, turn: float) -> None:
        reading = self.base.read()
        self._geofence.check(reading, forward)
        self._controller.begin(forward, turn, reading, self._clock())

    def _move(self) -> bool:
        """Drive on for one period; false once the move is over."""
        reading = self.base.read()
        if self._taken_over and (
            self.phase is Phase.RETURNING
            or (self._by == "agent" and self._controller.left > MAY_FINISH)
        ):
            self._controller.cut_short(self._clock())
        if (velocity := self._controller.velocity(reading, self._clock())) is None:
            return False
        if speed := velocity[0]:
            self._geofence.check(
                reading, math.copysign(self.base.limits.stopping_distance(speed), speed)
            )
        self.base.drive(*velocity)
        return True

    def _abort(self) -> None:
        self.base.drive(0.0, 0.0)
        if self._in_episode:
            self._action, self._by = NO_ACTION, "safety"
            self._report(Outcome.ABORTED)
        self.phase = Phase.BETWEEN_EPISODES

    def _report(self, outcome: Outcome) -> None:
        reading = self.base.read()
        self.step_id, self._left_at = self.step_id + 1, reading.odometry
        self._results.append(Result(self.step_id, self._action, self._by, outcome, reading.pose))
        self.phase = Phase.WAITING
        if outcome.ends_episode:
            self.phase, self._persons_action = Phase.BETWEEN_EPISODES, None
            self.start = self.next_start()
