"""Making a Gymnasium environment by name, ours and the extras' included."""

import importlib
import os
import sys
from collections.abc import Iterable
from typing import Any

import gymnasium

from bdpi.networks.base import Array
from bdpi.replay.collector import Env
from bdpi_agent.extras import require_extra
from table_robot.geometry import Pose
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import Outcome

# How the names of docking environments begin.
DOCKING = ("bdpi/Table", "bdpi/Wheelchair", "bdpi/Bedroom", "bdpi/Charger")
EXTRAS = {"LunarLander": ("Box2D", "box2d"), "MiniWorld-": ("miniworld", "miniworld")}


def import_modules(names: Iterable[str]) -> None:
    """Import the user's modules that register environments, from the working folder too."""
    for name in names:
        sys.path.append(os.curdir)
        try:
            importlib.import_module(name.removesuffix(".py"))
        except ImportError as error:
            raise ValueError(f"cannot import {name}: {error}") from error


def require_env(env_id: str) -> None:
    """Register an environment's family, and refuse one that is unknown or not installed."""
    import table_sim  # noqa: F401  # registers bdpi/*

    if ":" in env_id:  # Gymnasium would import that module, and files name environments too
        module, _, name = env_id.partition(":")
        raise ValueError(f"{env_id}: name the environment {name}, and give --modules {module}")
    for prefix, (module, extra) in EXTRAS.items():
        if env_id.startswith(prefix):
            require_extra(module, extra, env_id)
            if not os.environ.get("DISPLAY"):
                os.environ.setdefault("PYGLET_HEADLESS", "True")  # MiniWorld then draws with EGL
            import_modules([module])
    try:
        gymnasium.spec(env_id)
    except gymnasium.error.Error as error:
        raise ValueError(f"cannot make {env_id}: {error} For your own, give --modules.") from error


def make_env(env_id: str, /, **arguments: Any) -> Env:
    """As `gymnasium.make`."""
    require_env(env_id)
    try:
        return gymnasium.make(env_id, **arguments)
    except (gymnasium.error.Error, ImportError, TypeError, KeyError) as error:
        raise ValueError(f"cannot make {env_id} with {arguments}: {error}") from error


def outcome_of(
    step: Array, info: dict[str, Any], docking: bool
) -> tuple[str, Pose | None, RoomResult | None]:
    """A step's outcome, as the log and `episodes.csv` name it, and where it ended."""
    if docking:
        return str(info["outcome"]), info["pose"], info.get("room")
    if step["terminated"][0]:
        return "terminated", None, None
    return (Outcome.TIMEOUT if step["truncated"][0] else Outcome.RUNNING).value, None, None
