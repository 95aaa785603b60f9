"""A baseline's model as an archive, as Stable-Baselines3's own files are pickles."""

from typing import Any

import numpy as np
import torch
from gymnasium.wrappers import TransformObservation
from stable_baselines3 import DQN, PPO

from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env
from bdpi.storage.archive import Archive
from bdpi_agent.research.baselines.acer import ACER
from bdpi_agent.runs.baseline_settings import ACERSettings, Baseline, DQNSettings

Model = DQN | PPO | ACER
HORIZON = 10**12  # steps that `learn` is asked for; a callback ends it


def encoded(env: Env) -> Env:
    """The same environment, with an observation of several parts encoded as BDPI encodes it."""
    spaces = Spaces.of(env.observation_space, env.action_space)
    if spaces.image_parts:
        raise ValueError(
            "a baseline takes an image only by itself: keep the image or the other parts with "
            "gymnasium.wrappers.FilterObservation"
        )
    return TransformObservation(env, spaces.encode, spaces.encoded) if spaces.parts else env


def build(baseline: Baseline, env: Env, seed: int) -> Model:
    """A model with random weights."""
    torch.set_num_threads(1)
    settings: dict[str, Any] = baseline.model_dump(exclude={"name"})
    settings |= {"policy_kwargs": {"net_arch": list(settings.pop("net_arch"))}, "device": "cpu"}
    spaces = Spaces.of(env.observation_space, env.action_space)
    if spaces.first_state or spaces.first_action:
        raise ValueError(f"{baseline.name} needs Discrete spaces that start at 0, not {spaces}")
    image = spaces.kind == "image"
    policy, seed = "CnnPolicy" if image else "MlpPolicy", seed % 2**32
    if isinstance(baseline, ACERSettings):
        return ACER(baseline, env, seed)
    if isinstance(baseline, DQNSettings):
        settings["exploration_fraction"] = settings.pop("exploration_steps") / HORIZON
        return DQN(policy, env, seed=seed, **settings)
    return PPO(policy, env, seed=seed, **settings)


def capture(model: Model, spaces: Spaces, steps: int) -> Archive:
    """The networks and the optimiser's state. ACER adds what the log lacks of its replay."""
    tensors = {f"policy.{name}": value for name, value in model.policy.state_dict().items()}
    optimiser = "rmsprop" if isinstance(model, ACER) else "adam"
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"{optimiser}.{index}.{name}": value for name, value in moments.items()}
    training = {"steps": steps, "updates": model._n_updates}
    if isinstance(model, ACER):
        tensors["mu"] = model.replay.mu[: model.replay.count]
        training["steps"] = model.replay.count
    about = {"spaces": spaces.to_json(), "training": training}
    return Archive({name: np.asarray(value).copy() for name, value in tensors.items()}, about)


def restore(model: Model, stored: Archive) -> None:
    """Undo `capture`."""
    weights, optimiser = {}, model.policy.optimizer.state_dict()
    for key, array in stored.arrays.items():
        group, _, name = key.partition(".")
        if group == "policy":
            weights[name] = torch.tensor(array)
        elif group == "mu" and isinstance(model, ACER):
            model.replay.restore(array, stored.about["training"]["steps"])
        else:
            index, name = name.split(".")
            moment = torch.tensor(array)
            moments = optimiser["state"].setdefault(int(index), {})
            moments[name] = moment[0] if name == "step" else moment
    model.policy.load_state_dict(weights)
    model.policy.optimizer.load_state_dict(optimiser)
    model._n_updates = stored.about["training"]["updates"]
