"""The library's front door, in the vocabulary of Stable-Baselines3."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from bdpi import arguments
from bdpi.config import Config, configure, preset_for
from bdpi.exploration.base import ExplorerFactory
from bdpi.exploration.choice import default_explorer
from bdpi.learner import Learner
from bdpi.monitoring.monitor import Monitor
from bdpi.networks.base import Array
from bdpi.preprocessing.scaling import Scaling
from bdpi.replay.collector import masked_actions
from bdpi.replay.vector_collector import Collector, collector_for
from bdpi.storage import archive, state

PathLike = str | os.PathLike[str]


class BDPI:
    """Learns any Gymnasium environment with Discrete actions.

    `env` is an environment, its id, or a vector environment of Gymnasium or Stable-Baselines3.
    Further keywords change settings of the preset; `Config` lists them.
    """

    def __new__(cls, *given: Any, **_: Any) -> "BDPI":
        """`BDPI("MlpPolicy", env=env)` would not get as far as `__init__`."""
        if given and isinstance(given[0], str) and given[0].endswith("Policy"):
            arguments.refuse_unknown({"policy": given[0]})
        return super().__new__(cls)

    def __init__(
        self,
        env: Any,
        preset: str | Config = "default",
        seed: int | None = 0,
        threads: int = 1,
        *,
        tensorboard_log: PathLike | None = None,
        explorer: ExplorerFactory = default_explorer,
        **settings: Any,
    ) -> None:
        collector = collector_for(arguments.environment(env), seed)
        arguments.check_settings(settings)
        spaces = collector.spaces
        base = preset if isinstance(preset, Config) else preset_for(str(preset), spaces)
        config = configure(base, **settings)
        learner = Learner(spaces, Scaling.fresh(spaces, config), config, explorer, seed, threads)
        self._attach(learner, collector, seed, tensorboard_log)

    def _attach(
        self, learner: Learner, collector: Collector | None, seed: int | None, log: PathLike | None
    ) -> None:
        self.learner, self._collector, self._seed = learner, collector, seed
        self._monitor, self._logs = Monitor(Path(log).expanduser() if log else None), bool(log)
        self._predict_rng = np.random.default_rng(seed)  # so that predicting never alters a run

    @property
    def num_timesteps(self) -> int:
        """Steps taken since the agent was made or loaded, in all copies of the environment."""
        return self.learner.replay.added

    def get_env(self) -> Any:
        """The environment that it learns in, if any."""
        return self._collector and self._collector.env

    def set_env(self, env: Any, **unknown: Any) -> None:
        """Go on learning in another environment with the same spaces."""
        arguments.refuse_unknown(unknown)
        collector = collector_for(arguments.environment(env), self._seed)
        state.require_fit(self.learner.spaces, collector.spaces, "the agent")
        if collector.spaces.goal != self.learner.spaces.goal:
            raise ValueError("the goal has moved: save the agent, and write BDPI.load(path, env)")
        self._collector = collector

    def learn(
        self,
        total_timesteps: int,
        callback: Callable[[np.void], bool | None] | None = None,
        *,
        progress_bar: bool = False,
        tb_log_name: str = "BDPI",
        **unknown: Any,
    ) -> "BDPI":
        """Take this many further steps, by default with an update after each.

        `callback` gets each step, a record with the fields of `Spaces.step_dtype`, and may return
        False to stop. The copies of a vector environment step together, so a few more may be taken.
        """
        arguments.refuse_unknown(unknown)
        arguments.check_callback(callback)
        if self._collector is None:
            raise ValueError("learning needs an environment: BDPI.load(path, env)")
        learner, more, shown = self.learner, int(total_timesteps), progress_bar or self._logs
        end, stopped = self.num_timesteps + more, False
        self._collector.resume()
        with ExitStack() as stack:
            stack.callback(self._collector.pause)
            if shown:
                stack.push(self._monitor.start(self.num_timesteps, more, progress_bar, tb_log_name))
            while self.num_timesteps < end and not stopped:
                steps = self._collector.step(learner.act)
                learner.remember(steps)
                learner.after_steps(len(steps))
                for step in steps if shown else ():
                    self._monitor.add(step)
                for go_on in map(callback, steps) if callback else ():
                    stopped |= go_on is not None and not go_on
        return self

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Array, None]:
        """The action for an observation, or the actions for a batch. The policy has no state.

        `action_masks` is true for the actions that are allowed.
        """
        spaces = self.learner.spaces
        takes_tuples = any(part.keys and isinstance(part.keys[0], int) for part in spaces.parts)
        if (
            isinstance(observation, tuple)
            and isinstance(observation[-1], dict)
            and not takes_tuples
        ):
            raise ValueError("this is all that reset() returns: write obs, info = env.reset()")
        observation, shape = spaces.encode(observation), spaces.step_dtype["obs"].shape
        single = observation.shape == shape
        if not single and (not observation.ndim or observation.shape[1:] != shape):
            raise ValueError(
                f"expected an observation of shape {shape} or a batch, not {observation.shape}"
            )
        rng = None if deterministic else self._predict_rng
        batch = np.asarray(observation)[None] if single else observation
        masked = masked_actions(action_masks, spaces.actions)
        if np.shape(action_masks)[:-1] not in ((), (1,), (len(batch),)):
            raise ValueError(
                f"action_masks has the shape {np.shape(action_masks)}: "
                f"give one mask, or one for each observation, of which there are {len(batch)}"
            )
        actions = self.learner.choose(batch, rng, masked)
        return (actions[0] if single else actions), None

    def encode(self, observation: Any) -> Array:
        """An observation or a batch in its encoded form, which callbacks get and ONNX takes."""
        spaces = self.learner.spaces
        kind = np.int64 if spaces.states else spaces.step_dtype["obs"].base
        return np.asarray(spaces.encode(observation)).astype(kind)

    def save(self, path: PathLike) -> None:
        """Write the model: the networks, their input scaling, their meaning and the settings."""
        if archive.is_checkpoint(path):
            raise ValueError(
                f"{archive.locate(path)} is a run's checkpoint, which a model cannot replace: "
                "save it under another name"
            )
        archive.write(path, state.capture(self.learner, training=False))

    @classmethod
    def load(
        cls,
        path: PathLike,
        env: Any = None,
        seed: int | None = 0,
        threads: int = 1,
        *,
        tensorboard_log: PathLike | None = None,
        explorer: ExplorerFactory = default_explorer,
        **settings: Any,
    ) -> "BDPI":
        """Read a model, or the model in a run folder. Without `env` it can only predict."""
        arguments.check_settings(settings)
        stored, collector = archive.read(path), None
        if env is not None:
            collector = collector_for(arguments.environment(env), seed)
            stored = state.for_spaces(stored, collector.spaces, path)
        agent = cls.__new__(cls)
        learner = state.from_model(stored, seed, threads, explorer, **settings)
        agent._attach(learner, collector, seed, tensorboard_log)
        return agent
