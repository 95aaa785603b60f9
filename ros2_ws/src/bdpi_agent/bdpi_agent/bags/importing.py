"""The experience that a new run takes from bags."""

from functools import lru_cache

import numpy as np

from bdpi.networks.base import Array
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import dockings, experience
from bdpi_agent.bags.placement import UNPLACED, is_placed
from bdpi_agent.options import RunOptions
from table_robot.task.file import Task

_read = lru_cache(maxsize=1)(read_bag)  # the first bag is asked for its task, then for its steps


def task_in_bags(options: RunOptions) -> Task:
    """The task that the first bag was recorded on, or else Table."""
    return _read(options.bag[0], options.odom_topic).task_for(None)


def import_bags(options: RunOptions, task: Task) -> Array:
    """All their steps. What each gave, and what was left out, is printed."""
    tables = []
    for path in options.bag:
        bag = _read(path, options.odom_topic)
        if not bag.odom_topic:
            raise ValueError(
                f"{path} holds no odometry, only {[t.name for t in bag.topics if t.count]}"
            )
        if not is_placed(bag, options):
            raise ValueError(f"{path}: {UNPLACED}")
        steps, left_out = experience(bag, task, options)
        if not len(steps):
            raise ValueError(f"{path} gives no steps; left out: {'; '.join(left_out) or 'nothing'}")
        print(f"{path}: {len(steps):,} steps, of which {dockings(steps, task):,} dock", flush=True)
        for line in [f"left out: {line}" for line in left_out] + bag.warnings:
            print(f"  {line}", flush=True)
        tables.append(steps)
    _read.cache_clear()
    return np.concatenate(tables)
