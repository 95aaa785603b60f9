"""The agent's side of the contract: results in, commands and experience out."""

from collections import deque

import numpy as np

from bdpi_agent.runs.run import Run
from table_robot.body import Result
from table_robot.geometry import Pose
from table_robot.task import Outcome, Task

REMEMBERED = 256  # results, to recognise those that come again
LONGEST_TRAIL = 2_000


class Agent:
    """Copes with results that are lost, late or repeated, and with a body that restarts."""

    def __init__(self, run: Run, task: Task, steps: int | None) -> None:
        self.run, self._task, self._limit = run, task, steps
        self.answering = True
        self.awaited: int | None = None  # the id of the result that the last command will bring
        self.trail: deque[Pose] = deque(maxlen=LONGEST_TRAIL)
        self._seen: dict[int, tuple[Pose, int | None]] = {}  # the observation, and the answer

    @property
    def finished(self) -> bool:
        """Whether the run has all its steps."""
        return self._limit is not None and self.run.steps >= self._limit

    def on_result(self, result: Result) -> int | None:
        """Keep the step that led here, and return the action to answer with, if any."""
        step_id, outcome = result.step_id, result.outcome
        if step_id in self._seen:
            return self._seen[step_id][1] if self.answering else None
        if outcome is Outcome.START and step_id - 2 in self._seen and step_id - 1 not in self._seen:
            return None  # the last episode's end is missing, and the body will send both again
        self.awaited = None
        observation = self._task.observe(result.pose)
        is_step = outcome not in (Outcome.START, Outcome.ABORTED) and step_id - 1 in self._seen
        if is_step and step_id not in self.run.newest_ids and not self.finished:
            self._record(self._seen[step_id - 1][0], result, observation)
        if outcome is Outcome.START:
            self.trail.clear()
        self.trail.append(result.pose)

        action = None
        if self.answering and not self.finished and not outcome.ends_episode:
            action, self.awaited = self._choose(observation), step_id + 1
        self._seen[step_id] = observation, action
        if len(self._seen) > REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return action

    def _choose(self, observation: Pose) -> int:
        if self.run.learning:
            return self.run.learner.act(observation)
        return int(self.run.learner.choose(np.array([observation]), None)[0])

    def _record(self, before: Pose, result: Result, after: Pose) -> None:
        run, outcome = self.run, result.outcome
        first = not run.newest_ids or run.newest_ids[-1] != result.step_id - 1
        reward, timeout = self._task.reward(outcome), outcome is Outcome.TIMEOUT
        step = before, result.action, reward, after, outcome.terminal, timeout, first
        run.record(
            np.array([step], run.learner.spaces.step_dtype),
            outcome.value,
            result.by,
            result.step_id,
        )
