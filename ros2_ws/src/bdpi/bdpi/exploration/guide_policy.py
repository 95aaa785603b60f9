"""Exploration of a small, bounded space, by planning with a learnt dynamics model."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Policy
from bdpi.exploration.coverage import CoveragePlanner
from bdpi.exploration.dyna import DynaRollouts
from bdpi.exploration.dynamics import TRIES, DynamicsModel
from bdpi.exploration.planning import Grid, Planner
from bdpi.exploration.search import Search
from bdpi.networks.base import Array
from bdpi.networks.probabilities import random_action
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.batch import Batch

SPARE_STEPS = 10  # on top of the patience, for short routes
MOST_FAILURES = 3  # in a row, after which the model is not trusted to guide
AIMS = 0.6, 1.0  # shares of a known goal's tolerance


@dataclass
class _Episode:
    start: Array | None = None
    length: int = 0
    allowed: float | None = None  # steps that the actor gets before the guide takes over
    guided: bool = False


class GuidePolicy(Search):
    """Covers the space until a first success, and then shows the critics the way back to it.

    It guides the first few episodes there, and later ones once the actor has taken much longer
    than the planned route would have.
    """

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        super().__init__(spaces, scaling, config)
        assert scaling.bounds
        self._dynamics = dynamics = DynamicsModel(*scaling.bounds, spaces.actions)
        grid = Grid.even(dynamics.angle)
        self._planner = Planner(dynamics, grid)
        self._coverage = CoveragePlanner(dynamics, self._planner, config.search_margin)
        self._to_goal: list[Planner] = []  # if it is known: to its middle, or else to any of it
        if spaces.goal:
            centre = dynamics.points(np.array([spaces.goal.centre]))[0]
            tolerance = spaces.goal.tolerance / dynamics.span
            self._to_goal = [Planner(dynamics, grid.towards(centre, k * tolerance)) for k in AIMS]
            grid = self._to_goal[-1].grid
        self._dyna = DynaRollouts(config, dynamics, grid)
        self._goal: tuple[Array, int] | None = None  # the last success, and the action that made it
        self._episodes: dict[int, _Episode] = defaultdict(_Episode)  # by stream
        self._shortest, self._failures, self._masks_seen = np.inf, 0, False

    def epsilon(self) -> float:
        return 0.0 if self._goal and not self.signal.rewards_vary else super().epsilon()

    def stands_by(self, stream: int) -> bool:
        able, episode = self._goal is not None and self._patience > 0, self._episodes[stream]
        return able and episode.allowed != np.inf and not episode.guided

    def simulate(self, policy: Policy, rng: np.random.Generator) -> Batch | None:
        """Only while the model knows the way, all steps pay the same, and no action is masked."""
        size = int(self.config.imagined_share * self.config.batch_size)
        if not (size and self._goal) or self.signal.rewards_vary or self._masks_seen:
            return None
        return self._dyna.batch(size, self.scaling.features, policy, rng)

    def warm_up(self) -> None:
        dynamics, rng = self._dynamics, np.random.default_rng(0)
        actions = np.arange(self.spaces.actions * TRIES, dtype=np.int32) % self.spaces.actions
        points = dynamics.points(np.zeros((len(actions), len(dynamics.low))))
        dynamics.add(points, actions, points)
        dynamics.advance(points, actions, dynamics.models())
        dynamics.distances(points, points)
        self._coverage.visit(points[:1], 1 - points[:1] / 3)
        self._planner.repeat(dynamics.low, points[0], 0, rng)

    @property
    def _patience(self) -> float:
        """Where rewards vary, a slow episode may well be a good one."""
        return 0.0 if self.signal.rewards_vary else self.config.patience

    def _make_plan(
        self, observation: Array, masked: Array | None, stream: int, rng: np.random.Generator
    ) -> list[int]:
        if self._searching(stream):
            if self._to_goal:  # a young model is soon wrong, so only the route's start is driven
                route = self._route(observation, rng)[-SPARE_STEPS - self.signal.steps // 10 :]
                return route or [random_action(self.spaces.actions, masked, rng)] * 2
            route = self._coverage.explore(observation, rng)
            return route or super()._make_plan(observation, masked, stream, rng)
        episode = self._episodes[stream]
        if not self._goal or not self._is_due(episode, rng):
            return []
        episode.guided = True
        if not (route := self._route(observation, rng)):
            episode.allowed = episode.length + SPARE_STEPS  # before the next try
        return route

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        stream = int(steps["stream"][0])
        if steps["first"][0] and self._episodes[stream].length:
            del self._episodes[stream]  # it broke off, and its route leads from elsewhere
            self._plans.pop(stream, None)
        episode = self._episodes[stream]
        if not episode.length:
            episode.start = steps["obs"][0].copy()
        episode.length += len(steps)
        self._masks_seen |= bool(np.count_nonzero(steps["masked"]))
        if self._goal or success or not self.signal.found:
            self._learn_from(steps, actions, success, episode.length)
        if ended:
            self._failures = 0 if success else self._failures + episode.guided
            self._goal = self._goal if self._failures < MOST_FAILURES else None
            del self._episodes[stream]

    def _learn_from(self, steps: Array, actions: Array, success: bool, length: int) -> None:
        points, reached = (self._dynamics.points(steps[name]) for name in ("obs", "next_obs"))
        failure = bool(steps["terminated"][-1]) and not success
        moved = slice(len(steps) - failure)  # a failure may be reported short of where it lies
        self._dynamics.add(points[moved], actions[moved], reached[moved])
        self._dyna.observe(steps, points, reached, success)
        if not self.signal.found:
            self._coverage.visit(points, reached)
        if failure:
            self._planner.avoid(reached[-1])
        if success:
            self._goal = reached[-1], int(actions[-1])
            self._shortest = min(self._shortest, length)
            self._dyna.step_reward = self.signal.step_reward or 0.0

    def _route(self, observation: Array, rng: np.random.Generator) -> list[int]:
        for planner in self._to_goal:
            if route := planner.to_cell(observation, planner.grid.cells, rng):
                return route
        return self._planner.repeat(observation, *self._goal, rng) if self._goal else []

    def _is_due(self, episode: _Episode, rng: np.random.Generator) -> bool:
        patience = self._patience
        if episode.allowed is None:
            if self.signal.successes <= self.config.led_episodes:
                return True
            if not patience or episode.start is None or episode.length < patience * self._shortest:
                return False
            route = self._route(episode.start, rng)
            episode.allowed = patience * len(route) + SPARE_STEPS if route else np.inf
        return episode.length >= episode.allowed
