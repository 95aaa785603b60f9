"""Making a Gymnasium environment by name, ours included."""

from typing import Any

import gymnasium

from bdpi.player import Env


def make_env(env_id: str, **arguments: Any) -> Env:
    """`module:Name-v0` imports the module first, as in `gymnasium.make`."""
    import table_sim  # noqa: F401  # registers bdpi/*

    try:
        return gymnasium.make(env_id, **arguments)
    except (gymnasium.error.Error, ImportError) as error:
        raise ValueError(f"cannot make {env_id}: {error}") from error
