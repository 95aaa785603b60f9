"""The steps of an episode in a room: target velocities at a fixed rate, under the guard."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import CONTROL_PERIOD, PlacedScan, Reading, RoomBase
from table_robot.control.common import AnyBody, BodySettings, Phase
from table_robot.control.episode import Episode
from table_robot.control.goals import Goal
from table_robot.control.motion import GuardedMotion
from table_robot.control.navigator import Navigator, RobotState
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import Outcome
from table_robot.task.room import RoomTask
from table_robot.task.room_spaces import GRACE

MAY_FINISH = 0.25  # seconds that a step may still last after a takeover


class RoomSteps(AnyBody):
    """The half of `RoomBody` that is at work from an episode's first result to its last."""

    task: RoomTask
    base: RoomBase
    _state: RobotState  # at the newest result
    _seen: PlacedScan | None
    _masked: NDArray[np.bool_]

    def __init__(
        self,
        task: RoomTask,
        base: RoomBase,
        clock: Callable[[], float],
        settings: BodySettings | None = None,
        *,
        lock_step: bool = False,
        threaded: bool = False,
    ) -> None:
        super().__init__(len(task.velocities.targets), clock, settings)
        self.task, self.base, self._lock_step, self.threaded = task, base, lock_step, threaded
        self.motion = GuardedMotion(task, base, clock, threaded)
        self.goal: Goal | None = None  # the one that the navigator has
        self.episode: Episode | None = None  # the newest
        self._stop, self._period = task.velocities.stop, task.velocities.period
        self._touched, self._still = False, True  # the contact in this step; at the newest result
        self._refused = ""  # why the step under way only brakes
        self._sensed_at = -math.inf

    @property
    def navigator(self) -> Navigator:
        """The route and the guard."""
        return self.motion.navigator

    @property
    def scan(self) -> PlacedScan | None:
        """The newest."""
        return self.motion.scan

    @property
    def going_back(self) -> bool:
        return not (self.in_episode and self.goal and self.goal.name)

    def read(self) -> Reading:
        return self.motion.read()

    def _is_idle(self) -> bool:
        stays = self._lock_step or (self._still and (self.taken_over or not self.going_back))
        return self.phase is Phase.WAITING and stays

    def _is_late(self) -> bool:
        return self.now() - self._sensed_at > GRACE - CONTROL_PERIOD / 2

    def _advance(self) -> None:
        if self.phase is Phase.STEPPING:
            self._step()
        self._begin_persons_step()
        if self.phase is Phase.WAITING and not self._still and self.taken_over:
            self._begin_step(self._stop, "person")
        elif self.phase is Phase.WAITING and not (self._lock_step or self.taken_over):
            if self.going_back:
                self._begin_step(self._stop, "return")
            elif not self._still and self._is_late():
                self._begin_step(self._stop, "safety")
                self._refused = "late"
        if not (self._lock_step and self._is_idle()):
            self.motion.drive()

    def _begin_step(self, action: int, by: str) -> None:
        """Steps keep their rate, unless the robot stood waiting."""
        now, motion = self.now(), self.motion
        until = (now if self._still and self._is_late() else self._sensed_at) + self._period
        if by == "person":
            action = motion.within_limits(action)
        elif self.going_back:
            action, by = self.navigator.follow(self._state, self._masked), "return"
        checked = action == self._stop or (now == self._sensed_at and motion.scan is self._seen)
        self._refused = ""
        if self._masked[action] or not (checked or motion.allows(action, until)):
            action, by, self._refused = self._stop, "safety", "guard"
        motion.begin(action, until)
        self._action, self.by, self.phase, self._touched = action, by, Phase.STEPPING, False

    def _step(self) -> None:
        """A step that meets the contact lasts until the robot is at rest."""
        assert self.episode
        motion, reading = self.motion, self.motion.read()
        self._touched |= self.episode.touches(reading)
        if self._touched:
            motion.stop_at_once()
        elif self.by != "person" and self.taken_over and motion.seconds_left > MAY_FINISH:
            motion.braked = True
        if motion.is_over and (motion.at_rest or not self._touched):
            to_go = self.navigator.seconds_to_go(reading.pose)
            self._report(
                self.episode.judge(reading, motion.at_rest, not motion.doubt, to_go, self.by)
            )

    def _report(self, outcome: Outcome) -> None:
        assert self.episode
        motion, (name, place, *_) = self.motion, self.episode.goal
        state, reward = motion.state(), 0.0
        observation, self._masked = motion.sense(state)
        if outcome not in (Outcome.START, Outcome.ABORTED):
            reward = self.navigator.reward(self._state, state, outcome.terminal)
        self._state, self._seen, self._sensed_at = state, motion.scan, self.now()
        self._still, self.episode.outcome = motion.at_rest, outcome
        room = RoomResult(
            observation,
            self._masked,
            reward,
            name,
            place.pose,
            (place.tolerance, place.yaw_tolerance),
            state.measured,
            state.commanded,
            motion.braked,
            self.navigator.seconds_to_go(state.pose),
        )
        self._add_result(outcome, state.pose, room)
        if self._still or outcome.ends_episode:
            motion.begin(self._stop, -math.inf)
