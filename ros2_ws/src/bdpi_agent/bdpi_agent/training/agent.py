"""The agent's side of the contract: results in, commands and experience out."""

from collections import deque

import numpy as np

from bdpi_agent.runs.run import Run
from bdpi_agent.training.steps import step_row
from table_robot.geometry import Pose
from table_robot.protocol.contract import REMEMBERED, Result, StepFinder
from table_robot.task.file import Outcome, Task
from table_robot.task.observations import observe

LONGEST_TRAIL = 2_000


class Agent:
    """Copes with results that are lost, late or repeated, and with a body that restarts."""

    def __init__(self, run: Run, task: Task, steps: int | None) -> None:
        self.run, self._task, self._limit = run, task, steps
        self.answering = True
        self.awaited: int | None = None  # the id of the result that the last command will bring
        self.trail: deque[Pose] = deque(maxlen=LONGEST_TRAIL)
        self._finder, self._dtype = StepFinder(run.newest_ids), run.learner.spaces.step_dtype
        self._answers: dict[int, tuple[int, str]] = {}  # the action, and what chose it

    @property
    def finished(self) -> bool:
        """Whether the run has all its steps."""
        return self._limit is not None and self.run.steps >= self._limit

    def on_result(self, result: Result) -> int | None:
        """Keep the step that led here, and return the action to answer with, if any."""
        step_id, outcome, seen = result.step_id, result.outcome, self._finder.seen
        if step_id in seen:
            return (
                self._answers[step_id][0] if self.answering and step_id in self._answers else None
            )
        if outcome is Outcome.START and step_id - 2 in seen and step_id - 1 not in seen:
            return None  # the last episode's end is missing, and the body will send both again
        self.awaited = None
        if (found := self._finder.add(result)) and not self.finished:
            row = step_row(self._task, found[0], result.action, result.pose, outcome, found[1])
            step = np.array([row], self._dtype)
            ours = result.by == "agent" and step_id - 1 in self._answers
            by = self._answers[step_id - 1][1] if ours else result.by
            self.run.record(step, outcome.value, by, result.pose, step_id)
        if outcome is Outcome.START:
            self.trail.clear()
        self.trail.append(result.pose)
        if not self.answering or self.finished or outcome.ends_episode:
            return None
        self.awaited = step_id + 1
        action = self._choose(observe(self._task, result.pose))
        self._answers[step_id] = action, self.run.chooser
        if len(self._answers) > REMEMBERED:
            del self._answers[next(iter(self._answers))]
        return action

    def _choose(self, observation: tuple[float, ...]) -> int:
        if self.run.learning:
            return self.run.learner.act(observation)
        return int(self.run.learner.choose(np.array([observation]), None)[0])
