"""A learner as an archive: a model, or a checkpoint that adds the state of training."""

from dataclasses import replace
from typing import Any

import numpy as np

from bdpi.config import Config, configure
from bdpi.exploration.base import ExplorerFactory
from bdpi.exploration.choice import default_explorer
from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.preprocessing.meaning import Meaning
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.storage.archive import Archive

FIXED_BY_WEIGHTS = (
    "critics",
    "hidden",
    "scale_observations",
    "octaves",
    "zoom",
    "return_scale",
    "actor",
)
FIXED_BY_MACHINE = {"backend", "device"}


def capture(learner: Learner, training: bool) -> Archive:
    """Copy out the model and, with `training`, all else that the next update depends on."""
    with learner.lock:
        arrays = {f"scaling.{name}": array for name, array in learner.scaling.state.items()}
        progress = {
            "steps": learner.replay.added,
            "updates": learner.updates,
            "on_trial": learner.on_trial,
            "acting_rng": learner.acting_rng.bit_generator.state,
            "update_rng": learner.update_rng.bit_generator.state,
        }
    for role, networks in vars(learner.nets).items():
        weights, means, squares, steps = networks.state()
        parts = networks.architecture.split(weights)
        if training:
            parts |= {"adam_means": means, "adam_squares": squares, "adam_steps": np.array([steps])}
        arrays |= {f"{role}.{name}": array for name, array in parts.items()}
    policy = learner.policy
    arrays |= {f"policy.{k}": v for k, v in policy.architecture.split(policy.state()[0]).items()}
    about = {
        "age": learner.age,
        "spaces": learner.spaces.to_json(),
        "config": learner.config.model_dump(exclude=FIXED_BY_MACHINE),
    }
    return Archive(arrays, about | ({"training": progress} if training else {}))


def stored_spaces(archive: Archive) -> Spaces:
    """The spaces that a model was made for."""
    return Spaces.from_json(archive.about["spaces"])


def from_model(
    archive: Archive,
    seed: int | None,
    threads: int,
    explorer: ExplorerFactory = default_explorer,
    /,
    **settings: Any,
) -> Learner:
    """A learner with the archive's networks and scaling, and no experience."""
    if "config" not in archive.about:
        raise ValueError("this is a checkpoint of a baseline, not a BDPI model")
    stored = Config.model_validate(archive.about["config"])
    config, spaces = configure(stored, **settings), stored_spaces(archive)
    for name in FIXED_BY_WEIGHTS:
        if getattr(config, name) != getattr(stored, name):
            raise ValueError(f"{name} cannot change: the model has {getattr(stored, name)}")
    scaling = Scaling(spaces, config, _group(archive, "scaling"))
    learner = Learner(spaces, scaling, config, explorer, seed, threads)
    for role, networks in vars(learner.nets).items():
        weights = networks.architecture.join(_group(archive, role))
        fresh, means, squares, steps = networks.state()
        networks.set_state(weights.reshape(fresh.shape), means, squares, steps)
    policy = learner.policy.architecture.join(_group(archive, "policy"))
    learner.take_over(policy, archive.about["age"])
    learner.on_trial = True
    return learner


def from_checkpoint(archive: Archive, threads: int, /, **settings: Any) -> Learner:
    """A learner that goes on where the archive was made, once its experience is given back."""
    learner, progress = from_model(archive, None, threads, **settings), archive.about["training"]
    for role, networks in vars(learner.nets).items():
        parts = _group(archive, role)
        weights = networks.state()[0]
        adam = (
            parts["adam_means"].reshape(weights.shape),
            parts["adam_squares"].reshape(weights.shape),
        )
        networks.set_state(weights, *adam, int(parts["adam_steps"][0]))
    learner.updates, learner.on_trial = progress["updates"], progress["on_trial"]
    learner.acting_rng.bit_generator.state = progress["acting_rng"]
    learner.update_rng.bit_generator.state = progress["update_rng"]
    return learner


def require_fit(own: Spaces, needed: Spaces, name: object) -> None:
    """Refuse a model whose inputs or actions have other shapes, or mean something else."""
    if own != needed:
        raise ValueError(f"{name} does not fit: it has {own}, where {needed} are needed")
    if conflict := own.meaning.conflict(needed.meaning):
        raise ValueError(f"{name} does not fit: {conflict}")


def for_spaces(archive: Archive, spaces: Spaces, name: object) -> Archive:
    """The same model for an environment that it fits, with what that says of its spaces."""
    require_fit(own := stored_spaces(archive), spaces, name)
    if spaces.meaning == Meaning():
        spaces = replace(spaces, meaning=own.meaning)
    return Archive(archive.arrays, archive.about | {"spaces": spaces.to_json()})


def _group(archive: Archive, group: str) -> dict[str, Array]:
    prefix = f"{group}."
    return {
        name.removeprefix(prefix): array.copy()
        for name, array in archive.arrays.items()
        if name.startswith(prefix)
    }
