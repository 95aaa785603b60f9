"""The replay buffer that all critics share."""

from typing import NamedTuple

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, compiled

MAX_BYTES = 4 * 2**30  # for observations; large ones lower the capacity
RECENT = 300  # steps
BEST_BAND = 0.25  # the best episodes end within this top share of the returns seen


class Batch(NamedTuple):
    """Steps for every critic: each array starts with the axes [critic, sample]."""

    obs: Array
    action: Array
    reward: Array  # discounted and summed over up to `n_step` steps
    next_obs: Array
    discount: Array  # of the value of `next_obs`: zero after termination, never after truncation
    floor: Array  # a return that was really had from this step on, or −∞


@compiled
def _look_ahead(
    rows: Array, rewards: Array, terminated: Array, goes_on: Array, n_step: int, gamma: float
) -> tuple[Array, Array, Array]:
    """Follow each row for up to `n_step` steps: the last row, the return and the discount."""
    last = np.empty_like(rows)
    returns, discounts = np.empty(rows.shape, np.float32), np.empty(rows.shape, np.float32)
    for index in np.ndindex(rows.shape):
        row = int(rows[index])
        total, discount = rewards[row], gamma
        for _ in range(n_step - 1):
            if not goes_on[row]:
                break
            row = row + 1 if row + 1 < len(rewards) else 0
            total += discount * rewards[row]
            discount *= gamma
        last[index], returns[index] = row, total
        discounts[index] = 0.0 if terminated[row] else discount
    return last, returns, discounts


@compiled
def _returns_to_go(rewards: Array, gamma: float) -> Array:
    for step in range(len(rewards) - 2, -1, -1):
        rewards[step] += gamma * rewards[step + 1]
    return rewards


class Replay:
    """A ring of the newest steps, which also knows the best episodes among them."""

    def __init__(self, config: Config, example: Array) -> None:
        self._config = config
        self.capacity = rows = min(config.buffer_size, MAX_BYTES // (2 * example.nbytes))
        self.added = 0
        self._obs = np.empty((rows, *example.shape), example.dtype)
        self._next_obs = np.empty_like(self._obs)
        self._action, self._reward = np.empty(rows, np.int32), np.empty(rows, np.float32)
        self._terminated, self._goes_on = np.zeros(rows, bool), np.zeros(rows, bool)
        self._score = np.empty(rows)  # the return of the row's episode, once that has ended
        self._floor = np.empty(rows, np.float32)
        self._episode_start, self._episode_return = 0, 0.0
        self._worst, self._best = np.inf, -np.inf
        self._best_rows: Array | None = None

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def extend(self, steps: Array, obs: Array, action: Array, next_obs: Array) -> None:
        """Add consecutive steps of one episode, with their encoded observations and actions."""
        if steps["first"][0]:
            self._episode_start, self._episode_return = self.added, 0.0
        elif self.added:
            self._goes_on[(self.added - 1) % self.capacity] = True
        self.added += len(steps)
        self._episode_return += float(steps["reward"].sum())
        rows, kept = self._rows_since(self.added - len(steps)), slice(-self.capacity, None)
        self._obs[rows], self._next_obs[rows] = obs[kept], next_obs[kept]
        self._action[rows], self._reward[rows] = action[kept], steps["reward"][kept]
        self._terminated[rows], self._score[rows] = steps["terminated"][kept], -np.inf
        self._floor[rows] = -np.inf
        self._goes_on[rows], self._goes_on[rows[-1]] = True, False
        if steps["terminated"][-1] or steps["truncated"][-1]:
            rows = self._rows_since(self._episode_start)
            self._score[rows] = self._episode_return
            if steps["terminated"][-1]:
                self._floor[rows] = _returns_to_go(self._reward[rows], self._config.gamma)
            self._worst = min(self._worst, self._episode_return)
            self._best = max(self._best, self._episode_return)
            self._best_rows = None

    def draw(self, rng: np.random.Generator) -> Array:
        """Choose each critic's rows, with replacement."""
        config = self._config
        rows = rng.integers(len(self), size=(config.critics, config.batch_size))
        share = round(config.success_share * config.batch_size)
        if share and self._best > self._worst:
            if self._best_rows is None:
                bar = self._best - BEST_BAND * (self._best - self._worst)
                self._best_rows = np.flatnonzero(self._score[: len(self)] >= bar)
            if best := len(self._best_rows):
                rows[:, :share] = self._best_rows[rng.integers(best, size=(len(rows), share))]
        if share := round(config.recent_share * config.batch_size):
            ages = rng.integers(min(len(self), RECENT), size=(len(rows), share))
            rows[:, -share:] = (self.added - 1 - ages) % self.capacity
        return rows

    def batch(self, rows: Array, floors: bool = False) -> Batch:
        """Copy out the steps in `rows`. `floors` are sound only where luck plays no part."""
        last, reward, discount = _look_ahead(
            rows,
            self._reward,
            self._terminated,
            self._goes_on,
            self._config.n_step,
            self._config.gamma,
        )
        obs, next_obs = self._obs.take(rows, axis=0), self._next_obs.take(last, axis=0)
        floor = self._floor.take(rows) if floors else np.full_like(reward, -np.inf)
        return Batch(obs, self._action.take(rows), reward, next_obs, discount, floor)

    def _rows_since(self, step: int) -> Array:
        return np.arange(max(step, self.added - self.capacity), self.added) % self.capacity
