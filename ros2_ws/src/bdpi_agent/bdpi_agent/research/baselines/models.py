"""A baseline's model as an archive, as Stable-Baselines3's own files are pickles."""

from typing import Any

import torch
from gymnasium.wrappers import TransformObservation
from stable_baselines3 import DQN, PPO

from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env
from bdpi.storage.archive import Archive
from bdpi_agent.runs.baseline_settings import Baseline, DQNSettings

HORIZON = 10**12  # steps that `learn` is asked for; a callback ends it


def encoded(env: Env) -> Env:
    """The same environment, with an observation of several parts encoded as BDPI encodes it."""
    spaces = Spaces.of(env.observation_space, env.action_space)
    return TransformObservation(env, spaces.encode, spaces.encoded) if spaces.parts else env


def build(baseline: Baseline, env: Env, seed: int) -> DQN | PPO:
    """A model with random weights."""
    torch.set_num_threads(1)
    settings: dict[str, Any] = baseline.model_dump(exclude={"name"})
    settings |= {"policy_kwargs": {"net_arch": list(settings.pop("net_arch"))}, "device": "cpu"}
    spaces = Spaces.of(env.observation_space, env.action_space)
    if spaces.first_state or spaces.first_action:
        raise ValueError(f"{baseline.name} needs Discrete spaces that start at 0, not {spaces}")
    image = spaces.kind == "image"
    policy, seed = "CnnPolicy" if image else "MlpPolicy", seed % 2**32
    if isinstance(baseline, DQNSettings):
        settings["exploration_fraction"] = settings.pop("exploration_steps") / HORIZON
        return DQN(policy, env, seed=seed, **settings)
    return PPO(policy, env, seed=seed, **settings)


def capture(model: DQN | PPO, spaces: Spaces, steps: int) -> Archive:
    """The networks and Adam's state."""
    tensors = {f"policy.{name}": value for name, value in model.policy.state_dict().items()}
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"adam.{index}.{name}": value for name, value in moments.items()}
    about = {"spaces": spaces.to_json(), "training": {"steps": steps, "updates": model._n_updates}}
    return Archive({name: value.numpy().copy() for name, value in tensors.items()}, about)


def restore(model: DQN | PPO, stored: Archive) -> None:
    """Undo `capture`."""
    weights, adam = {}, model.policy.optimizer.state_dict()
    for key, array in stored.arrays.items():
        group, _, name = key.partition(".")
        if group == "policy":
            weights[name] = torch.tensor(array)
        else:
            index, name = name.split(".")
            moment = torch.tensor(array)
            adam["state"].setdefault(int(index), {})[name] = moment[0] if name == "step" else moment
    model.policy.load_state_dict(weights)
    model.policy.optimizer.load_state_dict(adam)
    model._n_updates = stored.about["training"]["updates"]
