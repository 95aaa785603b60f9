"""Stepping a Gymnasium environment, episode after episode."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces

Env = gymnasium.Env[Any, Any]


class RolloutCollector:
    """Turns a way of choosing actions into steps of experience."""

    def __init__(self, env: Env, seed: int | None) -> None:
        self.env, self._seed = env, seed
        self._dtype = Spaces.of(env.observation_space, env.action_space).step_dtype
        self._obs: Any = None
        self.info: dict[str, Any] = {}  # of the last step
        self._left_as: list[str] = []

    def reset(self, seed: int | None) -> Any:
        """Begin an episode, which `step` otherwise does by itself, and return its observation."""
        self._obs, _ = self.env.reset(seed=seed)
        self._seed, self._first = None, True
        return self._obs

    def step(self, act: Callable[[Any], int]) -> Array:
        """Take one step, and return it as an array of one row."""
        step = np.zeros(1, self._dtype)
        if self._obs is None:
            self.reset(self._seed)
        step["first"], self._first = self._first, False
        obs, self._obs = self._obs, None  # if this step is interrupted, a new episode follows
        step["obs"] = obs  # copied now, as some environments write into the same array again
        action = step["action"] = act(obs)
        obs, step["reward"], terminated, truncated, self.info = self.env.step(action)
        step["next_obs"], step["terminated"], step["truncated"] = obs, terminated, truncated
        self._obs = None if terminated or truncated else obs
        return step

    def pause(self) -> None:
        """Note how the environment is left."""
        self._left_as = self._fingerprint()

    def resume(self) -> None:
        """Drop the episode if the environment was used meanwhile, to evaluate for instance."""
        if self._fingerprint() != self._left_as:
            self._obs = None

    def _fingerprint(self) -> list[str]:
        layers = [self.env]
        while isinstance(layers[-1], gymnasium.Wrapper):
            layers.append(layers[-1].env)
        plain = (int, float, tuple, list, np.generic, np.ndarray)
        return [repr(v) for layer in layers for v in vars(layer).values() if isinstance(v, plain)]
