"""Stepping a Gymnasium environment, episode after episode."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces

Env = gymnasium.Env[Any, Any]
Act = Callable[[Array, Array | None, int], int]  # from an observation, its mask and its stream


class StepBuilder:
    """Puts the steps of one stream together, from what its environment returns.

    An action mask is true for the actions that are allowed, as in Gymnasium, or is None.
    """

    def __init__(self, spaces: Spaces, stream: int) -> None:
        self._spaces, self._stream = spaces, stream
        self._step: Array | None = None  # the next one, as far as it is known
        self._masked: Array | None = None

    @property
    def in_episode(self) -> bool:
        """Whether there is an observation to act on."""
        return self._step is not None

    def begin(self, observation: Any, action_mask: Any) -> None:
        """Take an episode's first observation."""
        self._masked = masked_actions(action_mask, self._spaces.actions)
        self._prepare(self._spaces.encode(observation), first=True)

    def drop(self) -> None:
        """Give up on the episode."""
        self._step = None

    def choose(self, act: Act) -> int:
        """The next action. The episode is dropped if `finish` never follows."""
        assert self._step is not None
        self._chosen, self._step = self._step, None
        action = self._chosen["action"] = act(self._chosen["obs"][0], self._masked, self._stream)
        return action

    def finish(
        self,
        observation: Any,
        reward: Any,
        terminated: bool,
        truncated: bool,
        is_success: Any,
        action_mask: Any,
    ) -> Array:
        """Take what the action brought, and return the step as an array of one row."""
        step, ended = self._chosen, terminated or truncated
        step["next_obs"], step["reward"] = self._spaces.encode(observation), reward
        if terminated or (ended and not np.any(action_mask)):  # no action follows
            action_mask = None
        self._masked = masked_actions(action_mask, self._spaces.actions)
        if self._masked is not None:
            step["next_masked"] = self._masked
        if not ended:
            self._prepare(step["next_obs"], first=False)
            return step
        step["terminated"], step["truncated"] = terminated, truncated
        if is_success is not None:
            step["success"], step["failure"] = bool(is_success), not is_success
        return step

    def _prepare(self, observation: Array, first: bool) -> None:
        """The observation is copied, as some environments write into the same array again."""
        self._step = step = np.zeros(1, self._spaces.step_dtype)
        step["obs"], step["first"], step["stream"] = observation, first, self._stream
        if self._masked is not None:
            step["masked"] = self._masked


def masked_actions(action_mask: Any, actions: int) -> Array | None:
    """The actions that a mask, or a batch of masks, does not allow; None if it allows all."""
    if action_mask is None:
        return None
    masked = np.asarray(action_mask) == 0
    if masked.shape[-1:] != (actions,):
        raise ValueError(f"an action mask has the shape {masked.shape}, for {actions} actions")
    if masked.all(-1).any():
        raise ValueError("an action mask allows no action at all")
    return masked if masked.any() else None


def mask_reader(env: Env) -> Callable[[dict[str, Any]], Any]:
    """From a step's `info` to the action mask: `env.action_masks()`, or `info["action_mask"]`."""
    try:
        action_masks = env.get_wrapper_attr("action_masks")
    except AttributeError:
        return lambda info: info.get("action_mask")
    return lambda _: action_masks()


class RolloutCollector:
    """Turns a way of choosing actions into steps of experience."""

    def __init__(self, env: Env, seed: int | None) -> None:
        self.env, self._seed, self._mask_of = env, seed, mask_reader(env)
        self.spaces = Spaces.of(env.observation_space, env.action_space)
        self._builder = StepBuilder(self.spaces, 0)
        self.info: dict[str, Any] = {}  # of the last step
        self._left_as: list[str] = []

    def reset(self, seed: int | None) -> Any:
        """Begin an episode, which `step` otherwise does by itself, and return its observation."""
        observation, info = self.env.reset(seed=seed)
        self._builder.begin(observation, self._mask_of(info))
        self._seed = None
        return observation

    def step(self, act: Act) -> Array:
        """Take one step, and return it as an array of one row."""
        if not self._builder.in_episode:
            self.reset(self._seed)
        obs, reward, terminated, truncated, self.info = self.env.step(self._builder.choose(act))
        told = self.info.get("is_success"), self._mask_of(self.info)
        return self._builder.finish(obs, reward, terminated, truncated, *told)

    def pause(self) -> None:
        """Note how the environment is left."""
        self._left_as = self._fingerprint()

    def resume(self) -> None:
        """Drop the episode if the environment was used meanwhile, to evaluate for instance."""
        if self._fingerprint() != self._left_as:
            self._builder.drop()

    def _fingerprint(self) -> list[str]:
        layers = [self.env]
        while isinstance(layers[-1], gymnasium.Wrapper):
            layers.append(layers[-1].env)
        plain = (int, float, tuple, list, np.generic, np.ndarray)
        return [repr(v) for layer in layers for v in vars(layer).values() if isinstance(v, plain)]
