"""Scenes that are built once and then take turns, for learning beside a real robot."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import SceneSource, generated_scenes
from table_sim.rooms.scenes import Scene, make_scene

MOST_DOCKS = 8


def at_own_docks(
    task: RoomTask, used: Iterable[str], rng: np.random.Generator, most: int = MOST_DOCKS
) -> list[Scene]:
    """At the task's docks that can be reached. Where there are many, the `used` ones go first."""
    known = task.model_copy(update={"hide_map": False})
    names = [name for name in dict.fromkeys([*used, *task.docks]) if name in task.docks]
    scenes = (make_scene(known, task.docks[name], rng) for name in names[:most])
    return [scene for scene in scenes if scene]


def in_other_rooms(task: RoomTask, count: int, rng: np.random.Generator) -> list[Scene]:
    """In so many generated rooms."""
    draw = generated_scenes(task)
    return [draw(rng) for _ in range(count)]


def in_turn(*pools: Sequence[Scene]) -> SceneSource:
    """Each pool that has scenes gets the same share."""
    turns = itertools.cycle([itertools.cycle(pool) for pool in pools if pool])
    return lambda _: next(next(turns))
