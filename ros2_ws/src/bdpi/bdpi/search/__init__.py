"""How the agent behaves until the critics have something to aim for."""

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array
from bdpi.search.sweep import MOST_AXES, Sweep

ZIPF_EXPONENT = 2.0
LONGEST_HOLD = 200
LONGEST_PLAN = 50  # steps, after which a route is planned afresh


class Search:
    """Explores until the rewards give a lead, and then shows the critics the way back to it.

    A lead is a positive reward, rewards that vary within episodes, or an ending that is worth
    more than going on for ever. Before one, the critics can only learn what to avoid. Small
    bounded spaces are swept; elsewhere random actions are held for Zipf-distributed times.
    """

    def __init__(
        self, config: Config, actions: int, bounds: tuple[Array, Array, Array] | None
    ) -> None:
        self._config, self._actions = config, actions
        small = bounds is not None and len(bounds[0]) <= MOST_AXES and config.search_steps
        self._sweep = Sweep(*bounds, actions) if bounds and small else None
        self._steps = 0
        self._found = False
        self._usual_reward: float | None = None
        self._goal: tuple[Array, int] | None = None  # a good ending, and the action that made it
        self._returns = 0
        self._plan: list[int] = []
        self.successes = 0

    @property
    def active(self) -> bool:
        """Whether the search, rather than the actor, chooses actions."""
        return self._returns > 0 or (not self._found and self._steps < self._config.search_steps)

    def act(self, observation: Array, rng: np.random.Generator) -> int:
        """Choose the index of an action."""
        if not self._plan and self._sweep:
            if self._goal:
                self._plan = self._sweep.repeat(observation, *self._goal, rng)
            else:
                self._plan = self._sweep.explore(observation, rng)
        if not self._plan:
            length = min(int(rng.zipf(ZIPF_EXPONENT)), LONGEST_HOLD)
            self._plan = [int(rng.integers(self._actions))] * length
        return self._plan.pop()

    def observe(self, steps: Array, actions: Array) -> None:
        """Take in consecutive steps of one episode."""
        if not self.active:
            return
        self._steps += len(steps)
        rewards = steps["reward"]
        inner = rewards[~(steps["terminated"] | steps["truncated"])]
        if self._usual_reward is None and len(inner):
            self._usual_reward = float(inner[0])
        usual = self._usual_reward
        going_on = (-np.inf if usual is None else usual) / (1 - self._config.gamma)
        success = bool(steps["terminated"][-1] and rewards[-1] > going_on)
        if self._sweep:
            self._sweep.observe(steps, actions, success)
        if len(inner) < len(steps):
            self._plan, self._returns = [], max(self._returns - 1, 0)
        if success and self._sweep:
            self._goal = steps["next_obs"][-1].copy(), int(actions[-1])
            self._returns = self._returns if self._found else self._config.returns
        self._found |= success or bool((rewards > 0).any() or (inner != usual).any())
