"""Using what an environment says is the same as something else, so that one step teaches both."""

from functools import cache
from typing import Any

import numpy as np

from bdpi.networks.base import Array, compiled
from bdpi.preprocessing.meaning import Mirror, RateLimit
from bdpi.replay.batch import Batch


def reflect_half(mirror: Mirror, batch: Batch) -> None:
    """Replace every other sample by its mirror image, in place."""
    axes, signs, actions = _mirror_arrays(mirror)
    for observations in (batch.obs, batch.next_obs):
        _reflect(observations, axes, signs)
    for masked in (batch.masked, batch.next_masked):
        if masked is not None:
            _reflect(masked, actions, np.ones(len(actions), bool))
    batch.action[:, ::2] = actions[batch.action[:, ::2]]


def merge_actions(limit: RateLimit, steps: Array, actions: Array) -> tuple[Array, Array]:
    """Steps and their actions, where those that another stands for are replaced, and masked."""
    steps, actions = steps.copy(), actions.copy()
    for obs, masked, chosen in (("obs", "masked", actions), ("next_obs", "next_masked", None)):
        values = steps[obs].reshape(len(steps), -1)[:, limit.axes].astype(float)
        _merge(values, *_limit_arrays(limit), steps[masked], chosen)
    return steps, actions


@cache
def _mirror_arrays(mirror: Mirror) -> tuple[Array, Array, Array]:
    return np.array(mirror.axes), np.array(mirror.signs, np.float32), np.array(mirror.actions)


@cache
def _limit_arrays(limit: RateLimit) -> tuple[Array, Array, Array]:
    targets = np.reshape(limit.targets, (-1, len(limit.axes))).astype(float)
    return np.array(limit.changes, float), targets, np.argsort(-abs(targets).sum(1), kind="stable")


@compiled
def _reflect(rows: Array, order: Array, signs: Array) -> None:
    old = np.empty(len(order), rows.dtype)
    for critic in range(len(rows)):
        for sample in range(0, rows.shape[1], 2):
            for i in range(len(order)):
                old[i] = rows[critic, sample, i]
            for i in range(len(order)):
                rows[critic, sample, i] = old[order[i]] * signs[i]


@compiled
def _merge(
    values: Array, changes: Array, targets: Array, order: Array, masked: Array, actions: Any
) -> None:
    reached, kept = np.empty(targets.shape), np.empty(len(targets), np.int64)
    for row in range(len(values)):
        count = 0
        for action in order:
            if masked[row, action]:
                continue
            for axis, change in enumerate(changes):
                now = values[row, axis]
                reached[count, axis] = min(max(targets[action, axis], now - change), now + change)
            first = 0
            while True:
                same = True
                for axis in range(len(changes)):
                    same &= reached[first, axis] == reached[count, axis]
                if same:
                    break
                first += 1
            if first == count:
                kept[count], count = action, count + 1
            else:
                masked[row, action] = True
                if actions is not None and actions[row] == action:
                    actions[row] = kept[first]
