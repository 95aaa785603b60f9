"""What the built-in explorers share: a search for the first reward signal, by plans of actions."""

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Explorer
from bdpi.exploration.reward_signal import RewardSignal
from bdpi.networks.base import Array
from bdpi.networks.probabilities import random_action
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces

ZIPF_EXPONENT = 2.0
LONGEST_HOLD = 200


class Search(Explorer):
    """Holds random actions for Zipf-distributed times (εz-greedy) until the first reward signal."""

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        super().__init__(spaces, scaling, config)
        self.signal = RewardSignal(config.gamma)
        self._plans: dict[int, list[int]] = {}  # by stream, each with its last action first

    def act(
        self, observation: Array, masked: Array | None, stream: int, rng: np.random.Generator
    ) -> int | None:
        plan = self._plans.get(stream)
        if not plan or (masked is not None and masked[plan[-1]]):
            plan = self._plans[stream] = self._make_plan(observation, masked, stream, rng)
        if plan and masked is not None and masked[plan[-1]]:  # the search must go on all the same
            plan[:] = [random_action(self.spaces.actions, masked, rng)]
        return plan.pop() if plan else None

    def observe(self, steps: Array, actions: Array) -> None:
        found, stream = self.signal.found, int(steps["stream"][0])
        success = self.signal.observe(steps)
        ended = bool(steps["terminated"][-1] or steps["truncated"][-1])
        self._note(steps, actions, ended, success)
        if self.signal.found and not found:
            self._plans.clear()
        if ended:
            self._plans.pop(stream, None)

    def epsilon(self) -> float:
        """Critics all agree on an action that none has seen, so the actor may never try it."""
        half_life = self.config.dither
        return half_life and half_life / (half_life + self.signal.steps)

    def _searching(self, stream: int) -> bool:
        return not self.signal.found and self.signal.steps < self.config.search_steps

    def _make_plan(
        self, observation: Array, masked: Array | None, stream: int, rng: np.random.Generator
    ) -> list[int]:
        """The next actions, last first; none leaves the step to the actor."""
        if not self._searching(stream):
            return []
        length = min(int(rng.zipf(ZIPF_EXPONENT)), LONGEST_HOLD)
        return [random_action(self.spaces.actions, masked, rng)] * length

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        """Take in consecutive steps of one episode, which `signal` has already counted."""
