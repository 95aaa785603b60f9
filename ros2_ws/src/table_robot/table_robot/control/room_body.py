"""The body in a room: commands are target velocities, and the robot never stops between them."""

import math
from collections.abc import Callable

from table_robot.bases.base import Fault
from table_robot.control.common import Phase
from table_robot.control.episode import Episode
from table_robot.control.goals import Directing, Goal, Locator
from table_robot.control.room_steps import RoomSteps
from table_robot.geometry import Pose
from table_robot.protocol.contract import Result
from table_robot.task.file import Outcome
from table_robot.task.room import RoomTask

IDLE_SILENCE = 3.0  # seconds for which a sensor may be stale while nothing drives the robot


class RoomBody(RoomSteps):
    """It plays the episodes that `go` asks for, which a `director` does again and again.

    With `lock_step`, time passes only while it is `busy`, and each result waits for its answer.
    With `threaded`, routes are planned beside the caller's thread.
    """

    director: Directing | None = None
    _pending = False  # whether `episode` has yet to begin
    _planned = False  # whether the navigator was aimed at `goal` since the last episode began
    _stale_since = math.inf  # while the body is idle, and a sensor brings no news
    parked_at: Pose | None = None  # by odometry, while that says whether it is still in its dock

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
    def why(self) -> str:
        between = self.engaged and not self.in_episode
        reasons = {
            "held": self.held,
            "no_scan": not self.motion.sees,
            "waiting": self.phase is Phase.WAITING and self._is_late() and not self.taken_over,
            "guard": self.moving and (self.motion.braked or self._refused == "guard"),
            "late": self.moving and self._refused == "late",
            "person": self.taken_over,
            "planning": between and self.goal and not self.navigator.ready,
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def aim(self, goal: Goal) -> None:
        """Between episodes, plan the route to a goal. It is there once the navigator is `ready`."""
        self.goal, self._planned = goal, True
        self.navigator.set_goal(goal.place)
        self.motion.dock = goal.name if goal.is_of(self.task) else ""

    def go(self, dock: str | Goal) -> None:
        """Play one episode, from where the robot comes to rest. Any other is aborted."""
        goal = Goal(dock, self.task.docks[dock]) if isinstance(dock, str) else dock
        self.abandon()
        self.episode = Episode(goal, self.task, self.settings.contact_delay)
        self._pending = True
        self._planned &= self.goal is not None and goal[:2] == self.goal[:2]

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
        self._planned, self.parked_at = False, None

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
        return super()._is_idle()

    def _can_be_steered(self) -> bool:
        return not self.fault

    def _guarded(self, act: Callable[[], None]) -> None:
        """A robot that waits all day must outlast a hiccup. One that is driven stops at once."""
        since, self._stale_since = min(self._stale_since, self.now()), math.inf
        if self.engaged or self.yielding:
            return super()._guarded(act)
        try:
            self.base.check()
            act()
        except Fault as fault:
            if fault.reason.startswith("stale_") and self.now() < since + IDLE_SILENCE:
                self._stale_since = since
            else:
                self.halt(fault)

    def _advance(self) -> None:
        if self.phase is Phase.BETWEEN_EPISODES:
            if not self.engaged:
                self.motion.dock = ""
                return
            self._between_episodes()
        super()._advance()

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
