"""Stepping many copies of an environment at once: Gymnasium's, or Stable-Baselines3's."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import iterate

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Act, RolloutCollector, StepBuilder

TOLD = ("is_success", "action_mask")  # the keys of `info` that are read


class VectorCollector(ABC):
    """Each copy is a stream. After a pause, all of them begin new episodes."""

    def __init__(self, env: Any, spaces: Spaces, seed: int | None) -> None:
        self.env, self.spaces, self._seed = env, spaces, seed
        self._builders = [StepBuilder(spaces, stream) for stream in range(env.num_envs)]
        self._ready = False

    def step(self, act: Act) -> Array:
        """Step every copy, and return a row for each that was within an episode."""
        if not self._ready:
            self._reset()
        self._seed, self._ready = None, False  # if this step is interrupted, new episodes follow
        acting = [builder.in_episode for builder in self._builders]
        idle = self.spaces.first_action
        actions = [each.choose(act) if each.in_episode else idle for each in self._builders]
        steps = self._step(np.array(actions), acting)
        self._ready = True
        return np.concatenate(steps) if steps else np.zeros(0, self.spaces.step_dtype)

    def pause(self) -> None:
        """Drop the episodes: the copies may be in other processes, where any use goes unseen."""
        self._ready = False

    def resume(self) -> None:  # noqa: B027
        """The next step begins new episodes."""

    @abstractmethod
    def _reset(self) -> None: ...

    @abstractmethod
    def _step(self, actions: Array, acting: list[bool]) -> list[Array]: ...


class GymnasiumCollector(VectorCollector):
    """For a `gymnasium.vector.VectorEnv`, in any of its modes of resetting."""

    def __init__(self, env: VectorEnv[Any, Any, Any], seed: int | None) -> None:
        super().__init__(
            env, Spaces.of(env.single_observation_space, env.single_action_space), seed
        )
        mode = env.metadata.get("autoreset_mode")
        self._resets_itself = getattr(mode, "value", mode) != "Disabled"
        copies: Any = env.unwrapped
        self._asks_for_masks = hasattr(copies, "call") and all(
            copies.call("has_wrapper_attr", "action_masks")
        )

    def _reset(self, ended: Array | None = None) -> None:
        options = None if ended is None else {"reset_mask": ended}
        observations, infos = self.env.reset(seed=self._seed, options=options)
        for stream, (obs, mask) in enumerate(self._seen(observations, infos)):
            if ended is None or ended[stream]:
                self._builders[stream].begin(obs, mask)

    def _step(self, actions: Array, acting: list[bool]) -> list[Array]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        steps = []
        for stream, (obs, mask) in enumerate(self._seen(observations, infos)):
            builder, result = self._builders[stream], (rewards, terminated, truncated)
            reward, ends, cut = (array[stream] for array in result)
            if not acting[stream]:  # this call has only reset it
                builder.begin(obs, mask)
            elif (last_obs := _entry(infos, "final_obs", stream)) is not None:
                success, last_mask = (_entry(infos, key, stream, "final_info") for key in TOLD)
                steps.append(builder.finish(last_obs, reward, ends, cut, success, last_mask))
                builder.begin(obs, mask)
            else:
                success = _entry(infos, "is_success", stream)
                steps.append(builder.finish(obs, reward, ends, cut, success, mask))
        if not self._resets_itself and (ended := terminated | truncated).any():
            self._reset(ended)
        return steps

    def _seen(self, observations: Any, infos: dict[str, Any]) -> list[tuple[Any, Any]]:
        if self._asks_for_masks:
            masks = self.env.unwrapped.call("action_masks")
        else:
            masks = [_entry(infos, "action_mask", stream) for stream in range(self.env.num_envs)]
        return list(zip(iterate(self.env.observation_space, observations), masks, strict=True))


class StableBaselinesCollector(VectorCollector):
    """For a `VecEnv` of Stable-Baselines3, which resets a copy within the step that ends it."""

    def __init__(self, env: Any, seed: int | None) -> None:
        if getattr(env, "norm_obs", False):  # which goes on declaring the original space
            raise ValueError(
                "BDPI scales observations itself: leave VecNormalize out, or write norm_obs=False"
            )
        super().__init__(env, Spaces.of(env.observation_space, env.action_space), seed)
        self._asks_for_masks = all(env.env_method("has_wrapper_attr", "action_masks"))

    def _reset(self) -> None:
        if self._seed is not None:
            self.env.seed(self._seed)
        observations = self.env.reset()
        masks = self._masks(self.env.unwrapped.reset_infos)
        for stream, builder in enumerate(self._builders):
            builder.begin(_member(observations, stream), masks[stream])

    def _step(self, actions: Array, acting: list[bool]) -> list[Array]:
        observations, rewards, dones, infos = self.env.step(actions)
        firsts, steps = self.env.unwrapped.reset_infos, []
        masks = self._masks([firsts[n] if dones[n] else info for n, info in enumerate(infos)])
        for stream, (builder, info) in enumerate(zip(self._builders, infos, strict=True)):
            obs, reward = _member(observations, stream), rewards[stream]
            if not dones[stream]:
                steps.append(builder.finish(obs, reward, False, False, None, masks[stream]))
                continue
            cut, (success, last_mask) = info.get("TimeLimit.truncated", False), map(info.get, TOLD)
            last_obs = info["terminal_observation"]
            steps.append(builder.finish(last_obs, reward, not cut, cut, success, last_mask))
            builder.begin(obs, masks[stream])
        return steps

    def _masks(self, infos: list[dict[str, Any]]) -> list[Any]:
        if self._asks_for_masks:
            return list(self.env.env_method("action_masks"))
        return [info.get("action_mask") for info in infos]


Collector = RolloutCollector | VectorCollector


def collector_for(env: Any, seed: int | None) -> Collector:
    """The collector that suits this kind of environment."""
    if isinstance(env, VectorEnv):
        return GymnasiumCollector(env, seed)
    if hasattr(env, "step_async"):
        return StableBaselinesCollector(env, seed)
    return RolloutCollector(env, seed)


def _entry(infos: Any, key: str, stream: int, within: str = "") -> Any:
    """One copy's value in Gymnasium's `info`, which is batched or a list, or else None."""
    if isinstance(infos, list):
        return (infos[stream][within] if within else infos[stream]).get(key)
    infos = infos[within] if within else infos
    given = key in infos and (f"_{key}" not in infos or infos[f"_{key}"][stream])
    return infos[key][stream] if given else None


def _member(observations: Any, stream: int) -> Any:
    """One copy's observation in a batch of Stable-Baselines3."""
    if isinstance(observations, dict):
        return {key: part[stream] for key, part in observations.items()}
    if isinstance(observations, tuple):
        return tuple(part[stream] for part in observations)
    return observations[stream]
