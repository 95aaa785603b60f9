"""The search that works in any space, and what all searches read from the rewards."""

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array

ZIPF_EXPONENT = 2.0
LONGEST_HOLD = 200


class Search:
    """Holds random actions for Zipf-distributed times, until the rewards give a lead.

    A lead is a positive reward, rewards that vary within episodes, or a success: an ending worth
    more than going on for ever. Before one, the critics can only learn what to avoid.
    """

    def __init__(self, config: Config, actions: int) -> None:
        self._config, self._actions = config, actions
        self._steps, self._successes, self._found = 0, 0, False
        self._usual_reward: float | None = None
        self._rewards_vary = False
        self._plan: list[int] = []  # last first

    @property
    def stands_by(self) -> bool:
        """Whether it would take over from an actor that is stuck."""
        return False

    def act(self, observation: Array, rng: np.random.Generator) -> int | None:
        """The index of an action, or None to leave the choice to the actor."""
        if not self._plan:
            self._plan = self._make_plan(observation, rng)
        return self._plan.pop() if self._plan else None

    def observe(self, steps: Array, actions: Array) -> None:
        """Take in consecutive steps of one episode."""
        terminated, rewards = bool(steps["terminated"][-1]), steps["reward"].tolist()
        ended = terminated or bool(steps["truncated"][-1])
        inner = rewards[: len(steps) - ended]
        if self._usual_reward is None and inner:
            self._usual_reward = inner[0]
        usual = self._usual_reward
        self._rewards_vary |= any(reward != usual for reward in inner)
        success = (
            terminated and usual is not None and rewards[-1] > usual / (1 - self._config.gamma)
        )
        self._steps, self._successes = self._steps + len(steps), self._successes + success
        self._note(steps, actions, ended, success)
        if not self._found and (success or self._rewards_vary or max(rewards) > 0):
            self._found, self._plan = True, []
        if ended:
            self._plan = []

    def warm_up(self) -> None:
        """Compile what planning needs, at the cost of this search's state."""

    @property
    def _searching(self) -> bool:
        return not self._found and self._steps < self._config.search_steps

    def _make_plan(self, observation: Array, rng: np.random.Generator) -> list[int]:
        if not self._searching:
            # Critics all agree on an action that none has seen, so the actor may never try it.
            dither = self._config.dither
            tries = dither and rng.random() < dither / (dither + self._steps)
            return [int(rng.integers(self._actions))] if tries else []
        length = min(int(rng.zipf(ZIPF_EXPONENT)), LONGEST_HOLD)
        return [int(rng.integers(self._actions))] * length

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        """Take in the same steps, before they count as a lead."""
