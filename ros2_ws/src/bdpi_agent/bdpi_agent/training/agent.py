"""The agent's side of the contract: results in, commands and experience out."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from bdpi_agent.runs.run import Run
from bdpi_agent.training.steps import fits, reported_row, seen_at
from table_robot.geometry import Pose
from table_robot.protocol.contract import REMEMBERED, Result, StepFinder
from table_robot.task.file import AnyTask, Outcome
from table_robot.task.room import RoomTask

LONGEST_TRAIL = 2_000
LONGEST_MOVE = 120.0  # seconds between two results; in a longer time the robot has stood idle


class Agent:
    """Copes with results that are lost, late or repeated, and with a body that restarts."""

    def __init__(self, run: Run, task: AnyTask, steps: int | None) -> None:
        self.run, self._task, self._limit = run, task, steps
        self.answering = True
        self.awaited: int | None = None  # the id of the result that the last command will bring
        self.trail: deque[Pose] = deque(maxlen=LONGEST_TRAIL)
        self._finder, self._dtype = StepFinder(run.newest_ids), run.learner.spaces.step_dtype
        self._answers: dict[int, tuple[int, str]] = {}  # the action, and what chose it
        self._chosen: tuple[Result, int] | None = None
        self._stamp = 0

    @property
    def finished(self) -> bool:
        """Whether the run has all its steps."""
        return self._limit is not None and self.run.steps >= self._limit

    def on_result(
        self, result: Result, stamp: int = 0, send: Callable[[int], None] = lambda _: None
    ) -> int | None:
        """Keep the step that led here, and return the action to answer with, if any.

        `send` gets it first. In a room the robot is moving, so that comes before the keeping.
        """
        step_id, outcome, seen = result.step_id, result.outcome, self._finder.seen
        if step_id in seen:
            if not (self.answering and step_id in self._answers):
                return None
            send(action := self._answers[step_id][0])
            return action
        if outcome is Outcome.START and step_id - 2 in seen and step_id - 1 not in seen:
            return None  # the last episode's end is missing, and the body will send both again
        if not fits(self._task, self.run.learner.spaces, result):
            raise ValueError("the body's results do not fit its task: is it of another release?")
        self.awaited = None
        self._count_time(seen.get(step_id - 1), stamp)
        found, entropy = self._finder.add(result), self.run.entropy
        if outcome is Outcome.START:
            self.trail.clear()
            self.run.begin_episode()
        self.trail.append(result.pose)
        is_last = self._limit is not None and self.run.steps + 1 >= self._limit
        early = self._reply(result, send) if result.room and not is_last else None
        if found and not self.finished:
            self._record(found[0], result, found[1], entropy)
        return self._reply(result, send) if early is None else early

    def has_seen(self, result: Result) -> bool:
        """Whether a repeat of this result would tell it nothing."""
        return result.step_id in self._finder.seen

    def last_choice(self) -> dict[str, Any] | None:
        """What the actor and the critics make of the newest result that it chose an action for."""
        if not self._chosen:
            return None
        (result, action), learner = self._chosen, self.run.driver
        observation, masked = seen_at(self._task, result)
        batch = np.array([observation])
        policy, votes = learner.probabilities(batch, masked)[0], learner.votes(batch, masked)[0]
        return {
            "step_id": result.step_id,
            "action": action,
            "probabilities": policy.astype(float).round(4).tolist(),
            "masked": [False] * len(policy) if masked is None else masked.tolist(),
            "votes": votes.astype(float).round(4).tolist(),
            "disagreement": round(1 - float(votes.max()), 4),
        }

    def _reply(self, result: Result, send: Callable[[int], None]) -> int | None:
        if not self.answering or self.finished or result.outcome.ends_episode:
            return None
        self.awaited = result.step_id + 1
        action, _ = self._answers[result.step_id] = self._answer(result)
        send(action)
        if len(self._answers) > REMEMBERED:
            del self._answers[next(iter(self._answers))]
        return action

    def _record(self, before: Result, result: Result, first: bool, entropy: float) -> None:
        step = np.array([reported_row(self._task, before, result, first)], self._dtype)
        ours = result.by == "agent" and before.step_id in self._answers
        by = self._answers[before.step_id][1] if ours else result.by
        where = result.pose, result.step_id, result.room
        self.run.record(step, result.outcome.value, by, *where, entropy)

    def _answer(self, result: Result) -> tuple[int, str]:
        """The action, and what chose it. A body that leaves a dock takes it only as a receipt."""
        if isinstance(self._task, RoomTask) and result.room and not result.room.dock:
            return self._task.velocities.stop, "return"
        action, chooser = self.run.choose(*seen_at(self._task, result))
        self._chosen = result, action
        return action, chooser

    def _count_time(self, before: Result | None, stamp: int) -> None:
        seconds, self._stamp = (stamp - self._stamp) / 1e9, stamp
        if before and before.outcome is not Outcome.ABORTED and 0 < seconds < LONGEST_MOVE:
            self.run.timed_seconds += seconds
