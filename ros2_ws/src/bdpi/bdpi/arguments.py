"""Checking what `BDPI` is called with. A habit from Stable-Baselines3 is told what to write."""

import difflib
import inspect
from typing import Any

import gymnasium
from pydantic import ValidationError

from bdpi.config import Config, configure

_EXPLORATION = "write noise=0.05 for a fixed share of random actions"
_NOT_NEEDED = "leave it out, as BDPI has no such setting"
INSTEAD = {
    "policy": "write BDPI(env); the networks follow from the observation space",
    "policy_kwargs": "write hidden=[64, 64] for the sizes of the layers",
    "net_arch": "write hidden=[64, 64]",
    "verbose": "write learn(steps, progress_bar=True)",
    "train_freq": "write update_every=4",
    "gradient_steps": "write critic_iterations=2, or fit_steps=2",
    "n_steps": "write n_step=5 for the rewards summed before bootstrapping",
    "learning_starts": "leave it out, as BDPI learns from its first step",
    "reset_num_timesteps": "leave it out, as learn always goes on from the last call",
    "log_interval": "leave it out, and write progress_bar=True to see the progress",
    "force_reset": "leave it out, as a new environment is always reset",
    "custom_objects": "give the settings to change as keywords",
    **dict.fromkeys(("exploration_fraction", "exploration_initial_eps"), _EXPLORATION),
    **dict.fromkeys(("exploration_final_eps", "ent_coef"), _EXPLORATION),
    **dict.fromkeys(("tau", "target_update_interval", "max_grad_norm"), _NOT_NEEDED),
    **dict.fromkeys(("n_epochs", "gae_lambda", "clip_range", "vf_coef"), _NOT_NEEDED),
}


def environment(env: Any) -> Any:
    """The environment itself, or the one that an id names."""
    if not isinstance(env, str):
        if not hasattr(env, "action_space"):
            raise ValueError(f"{env!r} is no environment: give one, or its id")
        return env
    try:
        return gymnasium.make(env)
    except gymnasium.error.Error as error:
        hint = " Import table_sim first." if env.startswith("bdpi/") else ""
        raise ValueError(f"cannot make {env}: {error}{hint}") from None


def refuse_unknown(keywords: dict[str, Any], known: Any = ()) -> None:
    """Raise an error of one line for the first keyword that is not known."""
    for key in keywords:
        if key not in known:
            near = [f"is {name} meant?" for name in difflib.get_close_matches(key, known, 1)]
            advice = INSTEAD.get(key) or (near or ["docs/python.md lists the keywords"])[0]
            raise ValueError(f"BDPI takes no {key}: {advice}")


def check_settings(settings: dict[str, Any]) -> None:
    """Raise an error of one line unless these are settings, with values that they can take."""
    refuse_unknown(settings, list(Config.model_fields))
    if callable(settings.get("learning_rate")):
        raise ValueError("BDPI takes no schedule: write a number, such as learning_rate=1e-3")
    try:
        configure(Config(), **settings)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        meaning = Config.model_fields[name].description
        raise ValueError(f"{name} is {settings[name]!r}: {problem['msg']}. {meaning}") from None


def check_callback(callback: Any) -> None:
    """Refuse the callbacks of Stable-Baselines3, which need one of its own models."""
    try:
        if callback is not None:
            inspect.signature(callback).bind(None)
    except (ValueError, NameError):
        return  # a built-in function has no signature, and a deferred annotation may not resolve
    except TypeError:
        raise ValueError(
            f"BDPI takes no such {type(callback).__name__} as a callback: write a function of one "
            "argument, which gets each step and may return False to stop"
        ) from None
