"""The body in an arena: each command is a step from rest to rest, within a geofence."""

import math
from collections.abc import Callable

from table_robot.bases.base import Base, Fault, Reading
from table_robot.control.common import AnyBody, BodySettings, Phase, in_contact
from table_robot.control.return_to_start import ReturnToStart
from table_robot.control.steps import StepController, is_at_rest
from table_robot.geometry import Pose
from table_robot.safety.geofence import Geofence
from table_robot.task.file import Outcome, Task

MAY_FINISH = 0.025  # metres at a wheel that the agent's step may still go after a takeover
NUDGE, YAW_NUDGE = 0.02, 0.1  # by which a waiting robot may shift, in m and rad


class Body(AnyBody):
    """Between episodes it places the robot at the start, or drives it there."""

    task: Task
    base: Base

    def __init__(
        self,
        task: Task,
        base: Base,
        clock: Callable[[], float],
        settings: BodySettings | None = None,
    ) -> None:
        super().__init__(len(task.actions), clock, settings)
        self.task, self.base = task, base
        self.start = task.start.pose
        self.next_start: Callable[[], Pose] = lambda: self.start  # asked as each episode ends
        self._geofence = Geofence(task, base.limits, base.least_uncertainty)
        self._controller = StepController(base.limits)
        self._steps, self._listen_until = 0, -math.inf
        self._left_at = base.read().odometry
        self._docked_at: Pose | None = None  # by odometry, until the next episode begins

    def start_at(self, pose: Pose) -> None:
        """Abort any episode, and begin the next one at this pose."""
        self._abort()
        self.start = pose

    def _advance(self) -> None:
        self._begin_persons_step()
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
        left = self.settings.back_off - reading.odometry.distance_to(self._docked_at)
        return left if left > self.settings.back_off / 10 else 0.0

    def _go_back(self) -> None:
        if not (move := self._return.next_move(self.base.read().pose)):
            self._begin_episode()
        elif self.taken_over:
            self.phase = Phase.BETWEEN_EPISODES
        else:
            self._begin_move(*move)
            self.phase = Phase.RETURNING

    def _begin_episode(self) -> None:
        self._steps, self._docked_at = 0, None
        self._report(Outcome.START)

    def _begin_step(self, action: int, by: str) -> None:
        shift = self.base.read().odometry.seen_from(self._left_at)
        if math.hypot(shift.x, shift.y) > NUDGE or abs(shift.yaw) > YAW_NUDGE:
            raise Fault("moved", "something else has moved the robot")
        move = self.task.actions[action]
        self._begin_move(move.forward, move.turn)
        self._action, self.by, self.phase = action, by, Phase.STEPPING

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
            self._listen_until = self.now() + expected * self.settings.contact_delay
            self.phase = Phase.LISTENING
        if docked:
            self.base.drive(0.0, 0.0)
        if docked or self.now() >= self._listen_until:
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
        return in_contact(reading, self.task.dock.pose, self.task.dock.tolerance)

    def _begin_move(self, forward: float, turn: float) -> None:
        reading = self.base.read()
        self._geofence.check(reading, forward)
        self._controller.begin(forward, turn, reading, self.now())

    def _move(self) -> bool:
        """Drive on for one period; false once the move is over."""
        reading = self.base.read()
        if self.taken_over and (
            self.phase is Phase.RETURNING
            or (self.by == "agent" and self._controller.left > MAY_FINISH)
        ):
            self._controller.cut_short(self.now())
        if (velocity := self._controller.velocity(reading, self.now())) is None:
            return False
        if speed := velocity[0]:
            self._geofence.check(
                reading, math.copysign(self.base.limits.stopping_distance(speed), speed)
            )
        self.base.drive(*velocity)
        return True

    def _report(self, outcome: Outcome) -> None:
        reading = self.base.read()
        self._left_at = reading.odometry
        self._add_result(outcome, reading.pose)
        if outcome.ends_episode:
            self.start = self.next_start()
