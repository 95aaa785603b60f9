"""Steps that were never taken: the actor's, near the paths that succeeded, by the model of moves.

A robot that docks keeps to one path, and a policy is weak where it has never been. Imagined steps
earn the usual reward and stop short of every known ending, so they only carry values outwards.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from bdpi.config import Config
from bdpi.exploration.dynamics import DynamicsModel
from bdpi.networks.base import Array
from bdpi.replay.buffer import Batch

ROLLOUTS, LENGTH, EVERY = 32, 20, 40  # so many, of so many steps, once in so many updates
CAPACITY = 30_000  # imagined steps
CLEARANCE = 0.03  # from endings, as a share of each axis
RANDOM_SHARE = 0.1  # of the actions, besides the first of each rollout
PATH_STEPS, PATH_POINTS = 300, 3_000  # from the end of one success, and from the latest ones
ENDINGS = 30

Mapping = Callable[[Array], Array]


class DynaRollouts:
    """Rolls the actor out from scattered points of those paths, and keeps the newest steps."""

    def __init__(self, config: Config, moves: DynamicsModel) -> None:
        self._config, self._dynamics = config, moves
        self.reward = 0.0
        self._episode: deque[Array] = deque(maxlen=PATH_STEPS)
        self._paths = self._endings = np.empty((0, len(moves.angle)))
        self._ring: list[Array] = []
        self._calls, self._added = 0, 0

    def observe(self, steps: Array, points: Array, reached: Array, success: bool) -> None:
        """Take in consecutive steps of one episode."""
        if steps["first"][0]:
            self._episode.clear()
        self._episode.extend(points[-PATH_STEPS:])
        if success:
            self._paths = np.concatenate([self._paths, np.array(self._episode)])[-PATH_POINTS:]
        if steps["terminated"][-1]:
            self._endings = np.concatenate([self._endings, reached[-1:]])[-ENDINGS:]

    def batch(
        self, size: int, features: Mapping, policy: Mapping, rng: np.random.Generator
    ) -> Batch | None:
        """Imagined steps for every critic, if the model can be trusted with any."""
        if self._calls % EVERY == 0:
            if self._dynamics.accurate:
                self._keep(self._steps(*self._roll_out(policy, rng), features))
            else:
                self._added = 0
        self._calls += 1
        if not self._added:
            return None
        rows = rng.integers(min(self._added, CAPACITY), size=(self._config.critics, size))
        return Batch(*(array.take(rows, axis=0) for array in self._ring))

    def _roll_out(self, policy: Mapping, rng: np.random.Generator) -> tuple[Array, Array]:
        moves, models = self._dynamics, self._dynamics.models()
        points = np.empty((LENGTH + 1, ROLLOUTS, len(moves.angle)))
        start = rng.normal(rng.choice(self._paths, ROLLOUTS), self._config.imagined_scatter)
        points[0] = np.where(moves.angle, start % 1, start)
        actions = rng.integers(len(models), size=(LENGTH, ROLLOUTS), dtype=np.int32)
        follows = rng.random(actions.shape) > RANDOM_SHARE
        for step in range(LENGTH):
            if step:
                chosen = policy(moves.observations(points[step])).argmax(1)
                np.copyto(actions[step], chosen, where=follows[step])
            points[step + 1] = points[step]
            moves.advance(points[step + 1], actions[step], models)
        return points, actions

    def _steps(self, points: Array, actions: Array, features: Mapping) -> Batch:
        moves, gamma = self._dynamics, self._config.gamma
        flat = points.reshape(-1, len(moves.angle))
        free = (moves.distances(flat, self._endings) > CLEARANCE) & (abs(flat - 0.5) <= 0.5).all(1)
        last = free.reshape(-1, ROLLOUTS).cumprod(0).sum(0) - 1
        step, rollout = np.nonzero(np.arange(LENGTH)[:, None] < last)
        then = np.minimum(step + self._config.n_step, last[rollout])
        seen = features(moves.observations(flat)).reshape(LENGTH + 1, ROLLOUTS, -1)
        discount = (gamma ** (then - step)).astype(np.float32)
        reward = self.reward * (1 - discount) / (1 - gamma)
        obs, next_obs = seen[step, rollout], seen[then, rollout]
        return Batch(obs, next_obs, actions[step, rollout], reward, discount[:, None])

    def _keep(self, new: Batch) -> None:
        self._ring = self._ring or [np.empty((CAPACITY, *a.shape[1:]), a.dtype) for a in new]
        rows = (self._added + np.arange(len(new.obs))) % CAPACITY
        for ring, array in zip(self._ring, new, strict=True):
            ring[rows] = array
        self._added += len(rows)
