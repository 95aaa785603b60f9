"""When the agent does not follow its actor: to find a first reward, and to get back to it."""

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array
from bdpi.search.sweep import Sweep

ZIPF_EXPONENT = 2.0
LONGEST_HOLD = 200
SPARE_STEPS = 10  # on top of the patience, for short routes
MOST_FAILURES = 3  # in a row, after which the model is not trusted to lead


class Search:
    """Explores until the rewards give a lead, and then shows the critics the way back to it.

    A lead is a positive reward, rewards that vary within episodes, or a success: an ending worth
    more than going on for ever. Before one, the critics can only learn what to avoid. Small
    bounded spaces are swept; elsewhere random actions are held for Zipf-distributed times.

    After a sweep, its model leads the first few episodes to the success, and later ones once the
    actor has taken much longer than the model's route would have.
    """

    def __init__(
        self, config: Config, actions: int, bounds: tuple[Array, Array, Array] | None
    ) -> None:
        self._config, self._actions = config, actions
        self._sweep = Sweep(*bounds, actions) if bounds and config.search_steps else None
        self._steps, self._found = 0, False
        self._usual_reward: float | None = None
        self._goal: tuple[Array, int] | None = None  # the last success, and the action that made it
        self._plan: list[int] = []
        self._start, self._length, self._shortest = np.empty(0), 0, np.inf
        self._allowed: float | None = None  # steps that the actor gets in this episode
        self._failures = 0
        self._successes = 0
        self._leading = False

    @property
    def knows_the_way(self) -> bool:
        """Whether a model of the moves has a success to lead to, and has not kept failing."""
        return self._goal is not None

    @property
    def stands_by(self) -> bool:
        """Whether it would take over from an actor that is stuck."""
        able = self.knows_the_way and self._config.patience > 0
        return able and self._allowed != np.inf and not self._leading

    def warm_up(self) -> None:
        """Compile what planning needs."""
        if self._sweep:
            self._sweep.warm_up()

    def act(self, observation: Array, rng: np.random.Generator) -> int | None:
        """The index of an action, or None to leave the choice to the actor."""
        if not self._found and self._steps < self._config.search_steps:
            if not self._plan and self._sweep:
                self._plan = self._sweep.explore(observation, rng)
            if not self._plan:
                length = min(int(rng.zipf(ZIPF_EXPONENT)), LONGEST_HOLD)
                self._plan = [int(rng.integers(self._actions))] * length
        elif self._sweep and self._goal and not self._plan and self._is_due(rng):
            self._plan = self._sweep.repeat(observation, *self._goal, rng)
            self._leading = True
            if not self._plan:  # the actor has a while before the next try
                self._allowed = self._length + SPARE_STEPS
        return self._plan.pop() if self._plan else None

    def observe(self, steps: Array, actions: Array) -> None:
        """Take in consecutive steps of one episode."""
        if steps["first"][0]:
            if self._length:  # the last episode broke off, and its route leads from elsewhere
                self._forget_episode()
            self._start = steps["obs"][0].copy()
        self._steps, self._length = self._steps + len(steps), self._length + len(steps)
        ended = bool(steps["terminated"][-1] or steps["truncated"][-1])
        rewards = steps["reward"]
        inner = rewards[: len(steps) - ended]
        if self._usual_reward is None and len(inner):
            self._usual_reward = float(inner[0])
        usual = self._usual_reward
        going_on = (np.inf if usual is None else usual) / (1 - self._config.gamma)
        success = bool(steps["terminated"][-1] and rewards[-1] > going_on)
        if self._sweep and (not self._found or self._goal):
            self._sweep.observe(steps, actions, success, exploring=not self._found)
            if success:
                self._goal = steps["next_obs"][-1].copy(), int(actions[-1])
                self._shortest = min(self._shortest, self._length)
        if ended:
            self._successes += success
            self._failures = 0 if success else self._failures + self._leading
            self._goal = self._goal if self._failures < MOST_FAILURES else None
            self._forget_episode()
        if not self._found and (success or (rewards > 0).any() or (inner != usual).any()):
            self._found, self._plan = True, []

    def _forget_episode(self) -> None:
        self._plan, self._allowed, self._leading, self._length = [], None, False, 0

    def _is_due(self, rng: np.random.Generator) -> bool:
        assert self._sweep and self._goal
        patience = self._config.patience
        if self._allowed is None:
            if self._successes <= self._config.led_episodes:
                return True
            if not patience or self._length < patience * self._shortest:
                return False
            route = self._sweep.repeat(self._start, *self._goal, rng)
            self._allowed = patience * len(route) + SPARE_STEPS if route else np.inf
        return self._length >= self._allowed
