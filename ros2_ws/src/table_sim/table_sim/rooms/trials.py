"""Measuring a controller in the fast simulator."""

from collections.abc import Callable

import numpy as np

from table_robot.navigation.kernels import Array
from table_sim.rooms.fleet import Fleet
from table_sim.rooms.robots import RUNNING

Controller = Callable[[Array, Array], Array]  # from observations and masks to actions
EPISODE = np.dtype([("outcome", int), ("seconds", float), ("expected", float), ("reward", float)])


def first_episodes(fleet: Fleet, controller: Controller) -> Array:
    """Each robot's episode, by `EPISODE`. Fleets of one seed begin alike, so trials are paired."""
    episodes, running = np.zeros(fleet.size, EPISODE), np.ones(fleet.size, bool)
    while running.any():
        steps = fleet.step(controller(fleet.obs, fleet.masked), running)
        episodes["reward"] += steps.reward * running
        for name in ("outcome", "seconds", "expected"):
            episodes[name][running] = getattr(steps, name)[running]
        running &= steps.outcome == RUNNING
    return episodes
