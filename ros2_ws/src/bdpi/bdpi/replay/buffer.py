"""The replay buffer that all critics share."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, compiled
from bdpi.replay.batch import Batch

MAX_BYTES = 4 * 2**30  # for observations; large ones lower the capacity
RECENT = 300  # steps
BEST_BAND = 0.25  # the best episodes end within this top share of the returns seen


@compiled
def _look_ahead(
    rows: Array,
    rewards: Array,
    following: Array,
    goes_on: Array,
    terminated: Array,
    n_step: int,
    gamma: float,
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
            row = following[row]
            total += discount * rewards[row]
            discount *= gamma
        last[index], returns[index] = row, total
        discounts[index] = 0.0 if terminated[row] else discount
    return last, returns, discounts


@dataclass
class _Episode:
    """The one that is under way in a stream. Steps are counted from the buffer's first."""

    spans: deque[tuple[int, int]]
    total_reward: float = 0.0


class Replay:
    """A ring of the newest steps of any number of streams, which knows its best episodes."""

    def __init__(self, config: Config, example: Array, actions: int) -> None:
        self._config = config
        self.capacity = rows = min(config.buffer_size, MAX_BYTES // (example.nbytes + 2 * actions))
        self.added = 0
        self._obs = np.empty((rows, *example.shape), example.dtype)
        self._next = np.empty(rows, np.int64)  # the row of the same stream's next step
        self._last_obs: dict[int, Array] = {}  # by row, where the next row does not begin with it
        self._has_last = np.zeros(rows, bool)
        self._action, self._reward = np.empty(rows, np.int32), np.empty(rows, np.float32)
        self._terminated, self._goes_on = np.zeros(rows, bool), np.zeros(rows, bool)
        self._masked: Array | None = None  # [before or after, row, action], once any is masked
        # Of the row's episode, once that has ended: its return, and whether it succeeded.
        self._score, self._succeeded = np.empty(rows), np.zeros(rows, bool)
        # By row, so that a resumed run has the same bootstrap masks. The first row is everyone's.
        owners = (config.critics, rows if config.mask_share < 1 else 1)
        self._owners = np.random.default_rng(0).random(owners) < config.mask_share
        self._owners[:, 0] = True
        self._episodes: dict[int, _Episode] = {}  # by stream
        self._worst, self._best = np.inf, -np.inf
        self._best_rows: Array | None = None

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def extend(self, steps: Array, obs: Array, action: Array, next_obs: Array) -> None:
        """Add consecutive steps of one episode, with their encoded observations and actions."""
        start, stream, first = self.added, int(steps["stream"][0]), steps["first"][0]
        self.added += len(steps)
        rows, kept = self._rows(start, self.added), slice(-self.capacity, None)
        episode = self._episodes.get(stream)
        if episode and (before := episode.spans[-1][1] - 1) >= self.added - self.capacity:
            self._link(before % self.capacity, rows[0], obs[0], not first)
        if first or not episode:
            episode = self._episodes[stream] = _Episode(deque(maxlen=self.capacity))
        elif episode.spans[-1][1] == start:
            start = episode.spans.pop()[0]
        episode.spans.append((start, self.added))
        episode.total_reward += sum(steps["reward"].tolist())
        self._keep_observations(rows, obs[kept], next_obs[kept])
        self._keep_masks(rows, steps["masked"][kept], steps["next_masked"][kept])
        self._action[rows], self._reward[rows] = action[kept], steps["reward"][kept]
        self._terminated[rows], self._score[rows] = steps["terminated"][kept], -np.inf
        self._goes_on[rows], self._goes_on[rows[-1]] = True, False
        if steps["terminated"][-1] or steps["truncated"][-1]:
            rows = np.concatenate([self._rows(*span) for span in episode.spans])
            self._score[rows], self._succeeded[rows] = episode.total_reward, steps["success"][-1]
            self._worst = min(self._worst, episode.total_reward)
            self._best = max(self._best, episode.total_reward)
            self._best_rows = None

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Choose so many rows for each critic, with replacement."""
        config = self._config
        dice = rng.random((config.critics, size))
        rows = (dice * len(self)).astype(int)
        share = round(config.success_share * size)
        if share and self._best > self._worst:
            if self._best_rows is None:
                self._best_rows = self._rows_of_best_episodes()
            if best := len(self._best_rows):
                rows[:, :share] = self._best_rows[(dice[:, :share] * best).astype(int)]
        if share := round(config.recent_share * size):
            ages = (dice[:, -share:] * min(len(self), RECENT)).astype(int)
            rows[:, -share:] = (self.added - 1 - ages) % self.capacity
        while (
            config.mask_share < 1 and (foreign := ~np.take_along_axis(self._owners, rows, 1)).any()
        ):
            rows[foreign] = rng.integers(len(self), size=foreign.sum())
        return rows

    def batch(self, rows: Array) -> Batch:
        """Copy out the steps in `rows`."""
        chains = self._next, self._goes_on, self._terminated
        last, reward, discount = _look_ahead(
            rows, self._reward, *chains, self._config.n_step, self._config.gamma
        )
        obs, next_obs = self._obs.take(rows, axis=0), self._obs.take(self._next[last], axis=0)
        if len(apart := last[ends := self._has_last[last]].tolist()):
            next_obs[ends] = [self._last_obs[row] for row in apart]
        masks = () if self._masked is None else (self._masked[0, rows], self._masked[1, last])
        return Batch(obs, next_obs, self._action.take(rows), reward, discount[..., None], *masks)

    def _rows_of_best_episodes(self) -> Array:
        """Once the environment has called an episode a success, only such episodes count."""
        scores, best = self._score[: len(self)], self._best
        if (succeeded := self._succeeded[: len(self)] & (scores > -np.inf)).any():
            scores = np.where(succeeded, scores, -np.inf)
            best = scores.max()
        return np.flatnonzero(scores >= best - BEST_BAND * (self._best - self._worst))

    def _link(self, before: int, row: int, obs: Array, goes_on: bool) -> None:
        """Each observation is kept once, though it ends one step and begins the next."""
        self._next[before], self._goes_on[before] = row, goes_on
        if self._last_obs[before].tobytes() == obs.tobytes():
            del self._last_obs[before]
            self._has_last[before] = False

    def _keep_observations(self, rows: Array, obs: Array, next_obs: Array) -> None:
        self._obs[rows] = obs
        for step, row in enumerate(rows.tolist()):
            follows = step + 1 < len(rows) and next_obs[step].tobytes() == obs[step + 1].tobytes()
            self._next[row], self._has_last[row] = (row + 1) % self.capacity, not follows
            self._last_obs.pop(row, None)
            if not follows:
                self._last_obs[row] = next_obs[step].copy()

    def _keep_masks(self, rows: Array, masked: Array, next_masked: Array) -> None:
        if self._masked is None and (np.count_nonzero(masked) or np.count_nonzero(next_masked)):
            self._masked = np.zeros((2, self.capacity, masked.shape[1]), bool)
        if self._masked is not None:
            self._masked[:, rows] = masked, next_masked

    def _rows(self, start: int, end: int) -> Array:
        """Of those of these steps that are still kept."""
        return np.arange(max(start, self.added - self.capacity), end) % self.capacity
