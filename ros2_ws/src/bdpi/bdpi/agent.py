"""The library's front door, in the vocabulary of Stable-Baselines3."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from bdpi.config import Config, configure, preset_for
from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env, RolloutCollector
from bdpi.storage import archive, state


class BDPI:
    """Learns any Gymnasium environment with Discrete actions and Box or Discrete observations.

    Further keywords change settings of the preset; `Config` lists them.
    """

    def __init__(
        self,
        env: Env,
        preset: str | Config = "default",
        seed: int | None = 0,
        threads: int = 1,
        **settings: Any,
    ) -> None:
        base = preset_for(preset, env.observation_space) if isinstance(preset, str) else preset
        config = configure(base, **settings)
        learner = Learner.fresh(env.observation_space, env.action_space, config, seed, threads)
        self._attach(learner, env, seed)

    def _attach(self, learner: Learner, env: Env | None, seed: int | None) -> None:
        self.learner = learner
        self._collector = None if env is None else RolloutCollector(env, seed)
        self._predict_rng = np.random.default_rng(seed)  # so that predicting never alters a run

    @property
    def num_timesteps(self) -> int:
        """Steps taken since the agent was made or loaded."""
        return self.learner.replay.added

    def learn(
        self, total_timesteps: int, callback: Callable[[np.void], bool | None] | None = None
    ) -> "BDPI":
        """Take this many further steps, by default with an update after each.

        `callback` gets each step, a record with the fields `obs`, `action`, `reward`,
        `next_obs`, `terminated`, `truncated` and `first`, and may return False to stop.
        """
        if self._collector is None:
            raise ValueError("learning needs an environment: BDPI.load(path, env)")
        self._collector.resume()
        for _ in range(int(total_timesteps)):
            step = self._collector.step(self.learner.act)
            self.learner.remember(step)
            self.learner.after_steps(1)
            if callback and (go_on := callback(step[0])) is not None and not go_on:
                break
        self._collector.pause()
        return self

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Array, None]:
        """The action for an observation, or the actions for a batch. The policy has no state."""
        observation, shape = np.asarray(observation), self.learner.spaces.shape
        single = observation.shape == shape
        if not single and (not observation.ndim or observation.shape[1:] != shape):
            raise ValueError(
                f"expected an observation of shape {shape} or a batch, not {observation.shape}"
            )
        rng = None if deterministic else self._predict_rng
        actions = self.learner.choose(observation[None] if single else observation, rng)
        return (actions[0] if single else actions), None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model: the networks, their input scaling and the configuration."""
        archive.write(path, state.capture(self.learner, training=False))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        env: Env | None = None,
        seed: int | None = 0,
        threads: int = 1,
        **settings: Any,
    ) -> "BDPI":
        """Read a model, or the model in a run folder. Without `env` it can only predict."""
        stored = archive.read(path)
        if env is not None:
            state.require_spaces(stored, Spaces.of(env.observation_space, env.action_space), path)
        agent = cls.__new__(cls)
        agent._attach(state.from_model(stored, seed, threads, **settings), env, seed)
        return agent
