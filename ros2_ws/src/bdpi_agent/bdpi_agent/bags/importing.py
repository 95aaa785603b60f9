"""The experience that a new run takes from bags."""

from functools import lru_cache

import numpy as np

from bdpi.networks.base import Array
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import NO_DOCKING, experience
from bdpi_agent.bags.placement import is_placed_by_its_end
from bdpi_agent.options import RunOptions
from table_robot.task.file import AnyTask

_read = lru_cache(maxsize=1)(read_bag)  # the first bag is asked for its task, then for its steps


def task_in_bags(options: RunOptions) -> AnyTask:
    """The task that the first bag was recorded on."""
    bag = _read(options.bag[0], options.odom_topic)
    bag.require_odometry()
    if not bag.task:
        raise bag.unknown_task()
    return bag.task


def import_bags(options: RunOptions, task: AnyTask) -> Array:
    """All their steps. What each gave, and what was left out, is printed."""
    tables = []
    for path in options.bag:
        bag = _read(path, options.odom_topic)
        bag.require_odometry()
        steps, _, dockings, left_out, warnings = experience(bag, task, options)
        missing = f"left out: {'; '.join(left_out) or 'nothing'}"
        if is_placed_by_its_end(bag, options) and not dockings:
            raise ValueError(f"{path}: {NO_DOCKING}; {missing}")
        if not len(steps):
            raise ValueError(f"{path} gives no steps; {missing}")
        print(f"{path}: {len(steps):,} steps, of which {dockings:,} dock", flush=True)
        for line in [f"left out: {line}" for line in left_out] + warnings:
            print(f"  {line}", flush=True)
        tables.append(steps)
    _read.cache_clear()
    return np.concatenate(tables)
