"""The body in a room: commands are target velocities, and the robot never stops between them."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import CONTROL_PERIOD, PlacedScan, Reading, RoomBase
from table_robot.control.common import AnyBody, BodySettings, Phase
from table_robot.control.episode import Episode
from table_robot.control.goals import Directing, Goal, Locator
from table_robot.control.motion import GuardedMotion
from table_robot.control.navigator import GRACE, Navigator, RobotState
from table_robot.geometry import Pose
from table_robot.protocol.contract import Result
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import Outcome
from table_robot.task.room import RoomTask

MAY_FINISH = 0.25  # seconds that a step may still last after a takeover


class RoomBody(AnyBody):
    """It plays the episodes that `go` asks for, which a `director` does again and again.

    With `lock_step`, time passes only while it is `busy`, and each result waits for its answer.
    With `threaded`, routes are planned beside the caller's thread.
    """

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
        self.task, self.base, self._lock_step = task, base, lock_step
        self.motion = GuardedMotion(task, base, clock, threaded)
        self.director: Directing | None = None
        self.goal: Goal | None = None  # the one that the navigator has
        self.episode: Episode | None = None  # the newest
        self._stop, self._period = task.velocities.stop, task.velocities.period
        self._pending = self._planned = self._touched = False
        self._still, self._refused = True, ""  # at the newest result, and since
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
    def locator(self) -> Locator | None:
        """What corrects the pose near a dock."""
        return self.motion.locator

    @locator.setter
    def locator(self, locator: Locator | None) -> None:
        self.motion.locator = locator

    @property
    def moving(self) -> bool:
        return self.engaged and not self.held

    @property
    def engaged(self) -> bool:
        steered = self.taken_over or self._persons_action is not None
        return not self.fault and (self.in_episode or steered or not self._is_idle())

    @property
    def going_back(self) -> bool:
        return not (self.in_episode and self.goal and self.goal.name)

    @property
    def why(self) -> str:
        between = self.engaged and not self.in_episode
        reasons = {
            "held": self.held,
            "no_scan": not self.motion.sees,
            "guard": self.moving and (self.motion.braked or self._refused == "guard"),
            "late": self.moving and self._refused == "late",
            "person": self.taken_over,
            "planning": between and self.goal and not self.navigator.ready,
            "waiting": self.phase is Phase.WAITING and self._is_late(),
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def read(self) -> Reading:
        return self.motion.read()

    def aim(self, goal: Goal) -> None:
        """Between episodes, plan the route to a goal. It is there once the navigator is `ready`."""
        self.goal, self._planned = goal, True
        self.navigator.set_goal(goal.place)
        self.motion.dock = goal.name if self.task.docks.get(goal.name) == goal.place else ""

    def go(self, dock: str | Goal) -> None:
        """Play one episode, from where the robot comes to rest. Any other is aborted."""
        goal = Goal(dock, self.task.docks[dock]) if isinstance(dock, str) else dock
        self.abandon()
        self.episode = Episode(goal, self.task, self.settings.contact_delay)
        self._pending, self._planned = True, self._planned and goal == self.goal

    def move_goal(self, goal: Goal) -> None:
        """Shift the goal of the episode under way a little."""
        if self.episode and self.in_episode:
            self.goal = self.episode.goal = goal
            self.navigator.move_goal(goal.place)

    def abandon(self, at_once: bool = False) -> None:
        """Abort any episode, and come to rest without disarming."""
        if at_once and self.engaged:
            self.motion.abort()
        self._end_episode()

    def place(self, pose: Pose) -> bool:
        """Abort any episode, and put the robot at this pose; false if it has to drive there."""
        self.abandon(at_once=True)
        self.base.take_scans()
        if placed := self.base.place(pose):
            self.motion.reset()
            self.forget()
            self._sensed_at = self._taken_over_until = -math.inf
        return placed

    def forget(self) -> None:
        """The robot was carried, or its odometry has jumped."""
        self.motion.forget()
        self._planned = False

    def set_task(self, task: RoomTask) -> None:
        """Go on with other docks and boxes. Any episode is aborted."""
        self.abandon(at_once=True)
        self.motion.set_task(task)
        self.task, self.goal, self._planned = task, None, False
        if self.director:
            self.director.start_afresh("the task's docks or boxes were changed")

    def tick(self) -> list[Result]:
        self.motion.look()
        if self.director:
            self.director.watch()
        return super().tick()

    def _is_idle(self) -> bool:
        if self.phase is Phase.BETWEEN_EPISODES:
            directed = self._pending or (self.director and self.director.busy)
            return not (directed or self.motion.active or not self.motion.is_over)
        stays = self._lock_step or (self._still and (self.taken_over or not self.going_back))
        return self.phase is Phase.WAITING and stays

    def _can_be_steered(self) -> bool:
        return not self.fault

    def _is_late(self) -> bool:
        return self.now() - self._sensed_at > GRACE - CONTROL_PERIOD / 2

    def _advance(self) -> None:
        if self.phase is Phase.STEPPING:
            self._step()
        elif self.phase is Phase.BETWEEN_EPISODES:
            if not self.engaged:
                self.motion.dock = ""
                return
            self._between_episodes()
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

    def _between_episodes(self) -> None:
        """A person may drive, under the guard. Otherwise the robot stops, and the next begins."""
        motion = self.motion
        if not motion.is_over:
            return
        motion.begin(self._stop, -math.inf)
        if self._persons_action is not None and not (self._pending and motion.at_rest):
            action, until = motion.within_limits(self._persons_action), self.now() + self._period
            self._refused = "guard" if motion.sense(motion.state()).masked[action] else ""
            motion.begin(self._stop if self._refused else action, until)
            self._persons_action = None
        elif motion.at_rest and motion.sees:
            if self.director and not self._pending:
                self.director.proceed()
            if self._pending and self.episode:
                if not self._planned:
                    self.aim(self.episode.goal)
                if self.navigator.ready:
                    self._pending = self._planned = False
                    self._report(Outcome.START)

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
        motion = self.motion
        self._touched |= self.episode.touches(motion.read())
        if self._touched:
            motion.stop_at_once()
        elif self.taken_over and self.by != "person" and motion.seconds_left > MAY_FINISH:
            motion.braked = True
        if motion.is_over and (motion.at_rest or not self._touched):
            reading = motion.read()
            to_go = self.navigator.seconds_to_go(reading.pose)
            self._report(
                self.episode.judge(reading, motion.at_rest, not motion.doubt, to_go, self.by)
            )

    def _abort(self) -> None:
        self.motion.abort()
        self._end_episode()
        self._persons_action = None
        if self.director:
            self.director.watch()

    def _end_episode(self) -> None:
        if self._pending and self.episode:
            self._pending, self.episode.outcome = False, Outcome.ABORTED
        super()._end_episode()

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
