"""The replay buffer that all critics share."""

from typing import NamedTuple

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, compiled

MAX_BYTES = 4 * 2**30  # for observations; large ones lower the capacity
RECENT = 300  # steps
BEST_BAND = 0.25  # the best episodes end within this top share of the returns seen


class Batch(NamedTuple):
    """Steps for every critic: each array starts with the axis [critic].

    A sample may have several outcomes, which follow each other in `next_obs`.
    """

    obs: Array
    next_obs: Array
    action: Array
    reward: Array  # discounted and summed over up to `n_step` steps
    discount: Array  # [critic, sample, outcome]: of its value; zero after termination alone

    def of(self, critics: Array) -> "Batch":
        """The part of a group of critics."""
        whole = critics.tolist() == list(range(len(self.obs)))
        return self if whole else Batch(*(array[critics] for array in self))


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


class Replay:
    """A ring of the newest steps, which also knows the best episodes among them."""

    def __init__(self, config: Config, example: Array) -> None:
        self._config = config
        self.capacity = rows = min(config.buffer_size, MAX_BYTES // example.nbytes)
        self.added = 0
        self._obs = np.empty((rows, *example.shape), example.dtype)
        self._last_obs: dict[int, Array] = {}  # by row, where the next row does not begin with it
        self._has_last = np.zeros(rows, bool)
        self._action, self._reward = np.empty(rows, np.int32), np.empty(rows, np.float32)
        self._terminated, self._goes_on = np.zeros(rows, bool), np.zeros(rows, bool)
        self._score = np.empty(rows)  # the return of the row's episode, once that has ended
        # By row, so that a resumed run has the same masks. The first row is everyone's.
        masks = (config.critics, rows if config.mask_share < 1 else 1)
        self._masks = np.random.default_rng(0).random(masks) < config.mask_share
        self._masks[:, 0] = True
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
        self._keep_observations(rows, obs[kept], next_obs[kept])
        self._action[rows], self._reward[rows] = action[kept], steps["reward"][kept]
        self._terminated[rows], self._score[rows] = steps["terminated"][kept], -np.inf
        self._goes_on[rows], self._goes_on[rows[-1]] = True, False
        if steps["terminated"][-1] or steps["truncated"][-1]:
            rows = self._rows_since(self._episode_start)
            self._score[rows] = self._episode_return
            self._worst = min(self._worst, self._episode_return)
            self._best = max(self._best, self._episode_return)
            self._best_rows = None

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Choose so many rows for each critic, with replacement."""
        config = self._config
        dice = rng.random((config.critics, size))
        rows = (dice * len(self)).astype(int)
        share = round(config.success_share * size)
        if share and self._best > self._worst:
            if self._best_rows is None:
                bar = self._best - BEST_BAND * (self._best - self._worst)
                self._best_rows = np.flatnonzero(self._score[: len(self)] >= bar)
            if best := len(self._best_rows):
                rows[:, :share] = self._best_rows[(dice[:, :share] * best).astype(int)]
        if share := round(config.recent_share * size):
            ages = (dice[:, -share:] * min(len(self), RECENT)).astype(int)
            rows[:, -share:] = (self.added - 1 - ages) % self.capacity
        while (
            config.mask_share < 1 and (foreign := ~np.take_along_axis(self._masks, rows, 1)).any()
        ):
            rows[foreign] = rng.integers(len(self), size=foreign.sum())
        return rows

    def batch(self, rows: Array) -> Batch:
        """Copy out the steps in `rows`."""
        last, reward, discount = _look_ahead(
            rows,
            self._reward,
            self._terminated,
            self._goes_on,
            self._config.n_step,
            self._config.gamma,
        )
        obs, next_obs = self._obs.take(rows, axis=0), self._obs.take(last + 1, axis=0, mode="wrap")
        if len(apart := last[ends := self._has_last[last]].tolist()):
            next_obs[ends] = [self._last_obs[row] for row in apart]
        return Batch(obs, next_obs, self._action.take(rows), reward, discount[..., None])

    def _keep_observations(self, rows: Array, obs: Array, next_obs: Array) -> None:
        """Each observation is kept once, though it ends one step and begins the next."""
        before, stored = (int(rows[0]) - 1) % self.capacity, self._last_obs
        if before in stored and stored[before].tobytes() == obs[0].tobytes():
            del stored[before]
            self._has_last[before] = False
        self._obs[rows] = obs
        for step, row in enumerate(rows.tolist()):
            follows = step + 1 < len(rows) and next_obs[step].tobytes() == obs[step + 1].tobytes()
            self._has_last[row] = not follows
            stored.pop(row, None)
            if not follows:
                stored[row] = next_obs[step].copy()

    def _rows_since(self, step: int) -> Array:
        return np.arange(max(step, self.added - self.capacity), self.added) % self.capacity
