"""Dyna rollouts: steps that the actor takes in the dynamics model, and never on the robot.

A robot that docks keeps to one path, and a policy is weak where it has never been. Where the goal
is hidden, rollouts begin near the paths that succeeded and stop short of every ending seen, so they
only carry values outwards. Where it is known, they begin anywhere, and end as episodes do.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Policy
from bdpi.exploration.dynamics import DynamicsModel
from bdpi.exploration.planning import Grid
from bdpi.networks.base import Array
from bdpi.replay.batch import Batch

ROLLOUTS, LENGTH, EVERY = 32, 20, 40  # so many, of so many steps, once in so many updates
CAPACITY = 30_000  # simulated steps
CLEARANCE = 0.03  # from endings, as a share of each axis
RANDOM_SHARE = 0.1  # of the actions, besides the first of each rollout
PATH_STEPS, PATH_POINTS = 300, 3_000  # from the end of one success, and from the latest ones
ENDINGS = 30
NEAR, ANYWHERE = 0.6, 0.3  # shares of the starts, with a known goal; the rest lie near the paths


class DynaRollouts:
    """Rolls the actor out in the model, and keeps the newest steps."""

    def __init__(self, config: Config, dynamics: DynamicsModel, grid: Grid) -> None:
        self._config, self._dynamics, self._grid = config, dynamics, grid
        self._goal_known = bool(grid.tolerance.any())
        self.step_reward = self._goal_reward = 0.0
        self._episodes: dict[int, deque[Array]] = {}  # the newest points, by stream
        self._paths = self._endings = np.empty((0, len(dynamics.angle)))
        self._ring: list[Array] = []
        self._calls, self._added = 0, 0

    def observe(self, steps: Array, points: Array, reached: Array, success: bool) -> None:
        """Take in consecutive steps of one episode."""
        episode = self._episodes.setdefault(int(steps["stream"][0]), deque(maxlen=PATH_STEPS))
        if steps["first"][0]:
            episode.clear()
        episode.extend(points[-PATH_STEPS:])
        if success:
            self._paths = np.concatenate([self._paths, np.array(episode)])[-PATH_POINTS:]
            self._goal_reward = float(steps["reward"][-1])
        if steps["terminated"][-1]:
            self._endings = np.concatenate([self._endings, reached[-1:]])[-ENDINGS:]

    def batch(
        self,
        size: int,
        features: Callable[[Array], Array],
        policy: Policy,
        rng: np.random.Generator,
    ) -> Batch | None:
        """Simulated steps for every critic, if the model can be trusted with any."""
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

    def _starts(self, rng: np.random.Generator) -> Array:
        angle, grid = self._dynamics.angle, self._grid
        starts = rng.normal(rng.choice(self._paths, ROLLOUTS), self._config.imagined_scatter)
        if self._goal_known:
            anywhere = rng.random(starts.shape)
            reach = grid.tolerance ** rng.random((ROLLOUTS, 1))  # every scale is as likely
            near = np.where(angle, anywhere, grid.goal + reach * (2 * anywhere - 1))
            near = np.where(angle, near, 1 - abs(1 - abs(near)))  # mirrored at the bounds
            kind = rng.random((ROLLOUTS, 1))
            starts = np.where(kind < NEAR, near, np.where(kind < NEAR + ANYWHERE, anywhere, starts))
        return np.where(angle, starts % 1, starts)

    def _roll_out(self, policy: Policy, rng: np.random.Generator) -> tuple[Array, Array]:
        dynamics, models = self._dynamics, self._dynamics.models()
        points = np.empty((LENGTH + 1, ROLLOUTS, len(dynamics.angle)))
        points[0] = self._starts(rng)
        actions = rng.integers(len(models), size=(LENGTH, ROLLOUTS), dtype=np.int32)
        follows = rng.random(actions.shape) > RANDOM_SHARE
        for step in range(LENGTH):
            if step:
                chosen = policy(dynamics.observations(points[step])).argmax(1)
                np.copyto(actions[step], chosen, where=follows[step])
            points[step + 1] = points[step]
            dynamics.advance(points[step + 1], actions[step], models)
        return points, actions

    def _steps(self, points: Array, actions: Array, features: Callable[[Array], Array]) -> Batch:
        dynamics, gamma, grid = self._dynamics, self._config.gamma, self._grid
        flat = points.reshape(-1, len(dynamics.angle))
        inside = (abs(flat - 0.5) <= 0.5).all(1)
        if self._goal_known:
            offsets = flat - grid.goal
            arrived = inside & (abs(offsets - grid.angle * np.rint(offsets)) <= grid.tolerance).all(
                1
            )
            free = inside & ~arrived
        else:
            free = inside & (dynamics.distances(flat, self._endings) > CLEARANCE)
        length = free.reshape(-1, ROLLOUTS).cumprod(0).sum(0)
        last = np.minimum(length, LENGTH) if self._goal_known else length - 1
        step, rollout = np.nonzero(np.arange(LENGTH)[:, None] < last)
        then = np.minimum(step + self._config.n_step, last[rollout])
        seen = features(dynamics.observations(flat)).reshape(LENGTH + 1, ROLLOUTS, -1)
        discount = (gamma ** (then - step)).astype(np.float32)
        reward = self.step_reward * (1 - discount) / (1 - gamma)
        if self._goal_known:
            ended, docked = then == length[rollout], arrived.reshape(-1, ROLLOUTS)[then, rollout]
            failure = min(self.step_reward, 0) / (1 - gamma)  # as bad as never arriving
            worth = np.where(docked, self._goal_reward, failure)
            reward += ended * discount / gamma * (worth - self.step_reward)
            discount[ended] = 0
        obs, next_obs = seen[step, rollout], seen[then, rollout]
        return Batch(obs, next_obs, actions[step, rollout], reward, discount[:, None])

    def _keep(self, new: Batch) -> None:
        arrays = new.obs, new.next_obs, new.action, new.reward, new.discount
        self._ring = self._ring or [np.empty((CAPACITY, *a.shape[1:]), a.dtype) for a in arrays]
        rows = (self._added + np.arange(len(new.obs))) % CAPACITY
        for ring, array in zip(self._ring, arrays, strict=True):
            ring[rows] = array
        self._added += len(rows)
