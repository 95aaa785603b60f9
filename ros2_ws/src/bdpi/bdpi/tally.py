"""What has followed each action in each of a few discrete states."""

import numpy as np

from bdpi.networks.base import Array, compiled
from bdpi.replay import Batch
from bdpi.spaces import Spaces

MOST_PAIRS = 20_000  # of a state and an action
MOST_SUCCESSORS = 8  # of one pair
ROUNDING = 1e-6  # of a reward


@compiled
def _count(pairs: Array, reached: Array, successors: Array, counts: Array) -> int:
    """Count where pairs led, and return the most successors that one of them has."""
    widest = 1
    for step, pair in enumerate(pairs):
        k = 0
        while k < MOST_SUCCESSORS and counts[pair, k] and successors[pair, k] != reached[step]:
            k += 1
        if k < MOST_SUCCESSORS:
            successors[pair, k] = reached[step]
            counts[pair, k] += 1
        widest = max(widest, k + 1)
    return widest


class Tally:
    """Replays a pair with all its outcomes at their true odds, so that targets hold no luck."""

    def __init__(self, spaces: Spaces) -> None:
        self.spaces, pairs = spaces, spaces.states * spaces.actions
        self.tries, self._rewards = np.zeros(pairs, int), np.zeros(pairs)
        self.successors = np.zeros((pairs, MOST_SUCCESSORS), int)
        self.counts = np.zeros_like(self.successors)  # a terminal step is counted nowhere
        self._fined = np.zeros(pairs, bool)  # a time limit may charge any pair that it falls on
        self.width = 1
        self.lucky = False  # whether any pair has had two different outcomes

    @property
    def complete(self) -> bool:
        """Whether every outcome has found room."""
        return self.width <= MOST_SUCCESSORS

    def add(self, steps: Array) -> None:
        """Take in steps."""
        pairs, going_on = self.pairs(steps), ~steps["terminated"]
        np.add.at(self.tries, pairs, 1)
        np.add.at(self._rewards, pairs, steps["reward"])
        reached = steps["next_obs"][going_on] - self.spaces.first_state
        self.width = max(self.width, _count(pairs[going_on], reached, self.successors, self.counts))
        tries, first = self.tries[pairs], self.counts[pairs, 0]
        surprise = abs(self._rewards[pairs] / tries - steps["reward"]) > ROUNDING
        self._fined[pairs[steps["truncated"]]] = True
        self.lucky |= bool(((surprise & ~self._fined[pairs]) | (first % tries > 0)).any())

    def pairs(self, steps: Array) -> Array:
        """The number of each step's state and action."""
        spaces = self.spaces
        states = steps["obs"].astype(int) - spaces.first_state
        return states * spaces.actions + steps["action"] - spaces.first_action

    def batch(self, shape: tuple[int, int], gamma: float, rng: np.random.Generator) -> Batch:
        """Draw evenly from the pairs that have been tried."""
        tried = np.flatnonzero(self.tries)
        pairs = tried[rng.integers(len(tried), size=shape)]
        states, actions = np.divmod(pairs, self.spaces.actions)
        tries = self.tries[pairs]
        return Batch(
            states[..., None].astype(np.float32),
            self.successors[pairs, : self.width].reshape(len(pairs), -1, 1).astype(np.float32),
            actions.astype(np.int32),
            (self._rewards[pairs] / tries).astype(np.float32),
            (gamma * self.counts[pairs, : self.width] / tries[..., None]).astype(np.float32),
        )
