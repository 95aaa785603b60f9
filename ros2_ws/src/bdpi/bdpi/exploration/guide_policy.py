"""The search of a small, bounded space, along a model of what each action does."""

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Search
from bdpi.exploration.coverage import CoveragePlanner
from bdpi.exploration.dyna import DynaRollouts
from bdpi.exploration.dynamics import TRIES, DynamicsModel
from bdpi.networks.base import Array

SPARE_STEPS = 10  # on top of the patience, for short routes
MOST_FAILURES = 3  # in a row, after which the model is not trusted to lead


class GuidePolicy(Search):
    """Sweeps until a first success, and then shows the critics the way back to it.

    It leads the first few episodes there, and later ones once the actor has taken much longer
    than the model's route would have.
    """

    def __init__(self, config: Config, actions: int, moves: DynamicsModel) -> None:
        super().__init__(config, actions)
        self._dynamics, self._coverage = moves, CoveragePlanner(moves, config.search_margin)
        self._dyna = DynaRollouts(config, moves)
        self._goal: tuple[Array, int] | None = None  # the last success, and the action that made it
        self._start, self._length, self._shortest = np.empty(0), 0, np.inf
        self._allowed: float | None = None  # steps that the actor gets in this episode
        self._failures, self._leading = 0, False

    @property
    def stands_by(self) -> bool:
        able = self._goal is not None and self._config.patience > 0
        return able and self._allowed != np.inf and not self._leading

    @property
    def imagination(self) -> DynaRollouts | None:
        """Only while the model knows the way, and every step on it pays the same."""
        return self._dyna if self._goal and not self._rewards_vary else None

    def warm_up(self) -> None:
        moves, rng = self._dynamics, np.random.default_rng(0)
        actions = np.arange(self._actions * TRIES, dtype=np.int32) % self._actions
        points = moves.points(np.zeros((len(actions), len(moves.low))))
        moves.add(points, actions, points)
        moves.advance(points, actions, moves.models())
        moves.distances(points, points)
        self._coverage.visit(points[:1], 1 - points[:1] / 3)
        self._coverage.repeat(moves.low, points[0], 0, rng)

    def _make_plan(self, observation: Array, rng: np.random.Generator) -> list[int]:
        if self._searching:
            return self._coverage.explore(observation, rng) or super()._make_plan(observation, rng)
        if not self._goal:
            return super()._make_plan(observation, rng)
        if not self._is_due(rng):
            return []
        self._leading = True
        if not (route := self._coverage.repeat(observation, *self._goal, rng)):
            self._allowed = self._length + SPARE_STEPS  # the actor has a while before the next try
        return route

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        if steps["first"][0]:
            if self._length:  # the last episode broke off, and its route leads from elsewhere
                self._forget_episode()
            self._start = steps["obs"][0].copy()
        self._length += len(steps)
        if self._goal or not self._found:
            self._learn_from(steps, actions, success)
        if ended:
            self._failures = 0 if success else self._failures + self._leading
            self._goal = self._goal if self._failures < MOST_FAILURES else None
            self._forget_episode()

    def _learn_from(self, steps: Array, actions: Array, success: bool) -> None:
        points, reached = (
            self._dynamics.points(steps["obs"]),
            self._dynamics.points(steps["next_obs"]),
        )
        failure = bool(steps["terminated"][-1]) and not success
        moved = slice(len(steps) - failure)  # a failure may be reported short of where it lies
        self._dynamics.add(points[moved], actions[moved], reached[moved])
        self._dyna.observe(steps, points, reached, success)
        if not self._found:
            self._coverage.visit(points, reached)
        if failure:
            self._coverage.avoid(reached[-1])
        if success:
            self._goal = reached[-1], int(actions[-1])
            self._shortest = min(self._shortest, self._length)
            self._dyna.reward = self._usual_reward or 0.0

    def _forget_episode(self) -> None:
        self._plan, self._allowed, self._leading, self._length = [], None, False, 0

    def _is_due(self, rng: np.random.Generator) -> bool:
        assert self._goal
        patience = self._config.patience
        if self._allowed is None:
            if self._successes <= self._config.led_episodes:
                return True
            if not patience or self._length < patience * self._shortest:
                return False
            route = self._coverage.repeat(self._start, *self._goal, rng)
            self._allowed = patience * len(route) + SPARE_STEPS if route else np.inf
        return self._length >= self._allowed
