"""A baseline's run: its model drives the environment, and every step is journalled."""

import uuid
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3 import DQN

from bdpi.networks.base import Array
from bdpi.replay.collector import Env, RolloutCollector
from bdpi.storage.archive import Archive
from bdpi_agent.research.baselines import models
from bdpi_agent.research.baselines.acer import ACER
from bdpi_agent.runs.baseline_settings import Baseline
from bdpi_agent.runs.folders import Beginning, Problem, hold, require_settings
from bdpi_agent.runs.identity import Identity
from bdpi_agent.runs.journal import Journal
from bdpi_agent.training.environments import outcome_of

RETURNED = ["next_obs", "reward", "terminated", "truncated"]


class _Journalled(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, run: "BaselineRun") -> None:
        super().__init__(env)
        self._run, self._collector = run, RolloutCollector(env, None)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        return self._collector.reset(seed), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        step, info = self._collector.step(lambda *_: int(action)), self._collector.info
        outcome, pose, room = outcome_of(step, info, bool(self._run.task))
        self._run.record(step, outcome, "agent", pose, room=room)
        next_obs, reward, terminated, truncated = step[RETURNED][0].item()
        return next_obs, reward, terminated, truncated, {}


class BaselineRun(Journal):
    """On resuming, a replay buffer is refilled from the log, and a new rollout begins."""

    def __init__(self, run_dir: str, env: Env, problem: Problem, peer: Baseline, seed: int) -> None:
        self._spaces, arguments = problem.spaces, problem.env_arguments or {}

        def begin() -> Beginning:
            origin: dict[str, Any] = {"env_id": problem.env_id, "env_arguments": arguments}
            identity = Identity(id=uuid.uuid4().hex, seed=seed, peer=peer, **origin)
            return Beginning(identity, models.capture(self.model, self._spaces, 0))

        self.model = models.build(peer, _Journalled(models.encoded(env), self), seed)
        with hold(run_dir, problem, begin) as held:
            require_settings(held, seed=seed, peer=peer, env_arguments=arguments)
            super().__init__(held.folder, held.identity, problem.task, self._spaces)
            models.restore(self.model, held.stored)
            self._resume(held.stored, self._recall)
            self.cleanup.push(held.lock.pop_all())
        if self.steps:
            self.model.set_random_seed((seed + self.steps) % 2**32)

    def play(self, goes_on: Callable[[], bool]) -> None:
        """Learn for as long as `goes_on` says so."""

        def after_step(*_: object) -> bool:
            self.maintain()
            return goes_on()

        if not goes_on():
            return
        if isinstance(self.model, ACER):
            self.model.play(after_step)
        else:
            self.model.num_timesteps = self.steps
            self.model.learn(models.HORIZON, after_step, reset_num_timesteps=False)

    def _recall(self, records: Array) -> None:
        if isinstance(self.model, ACER):
            self.model.replay.refill(records)
        if not isinstance(self.model, DQN) or not (buffer := self.model.replay_buffer):
            return
        for step in records:
            seen = [np.asarray(step[name]) for name in ("obs", "next_obs")]
            if seen[0].ndim == 3 and seen[0].shape != buffer.obs_shape:  # it puts channels first
                seen = [image.transpose(2, 0, 1) for image in seen]
            done = np.array(step["terminated"])
            buffer.add(seen[0], seen[1], np.array(step["action"]), step["reward"], done, [{}])

    def _take(self, record: Array) -> None:
        """The model gets the step from the environment."""

    def _snapshot(self) -> Archive:
        return models.capture(self.model, self._spaces, self.steps)
