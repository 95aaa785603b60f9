"""What has followed each action in each of a few discrete states."""

from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array, compiled
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.batch import Batch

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


class Counts(NamedTuple):
    """For each pair: how often it was tried, what that paid in all, and where it led how often."""

    tries: Array
    rewards: Array
    successors: Array
    counts: Array  # a terminal step is counted nowhere
    doubted: Array | None = None  # if the others hold guesses: whether it is safe and worth a try


class TabularModel:
    """Replays a pair with all its outcomes at their frequencies, so that targets hold no noise."""

    def __init__(self, spaces: Spaces) -> None:
        self.spaces, pairs = spaces, spaces.states * spaces.actions
        self.tries, self._rewards = np.zeros(pairs, int), np.zeros(pairs)
        self._successors, self._counts = np.zeros((2, pairs, MOST_SUCCESSORS), int)
        self._fined = np.zeros(pairs, bool)  # a time limit may charge any pair that it falls on
        self._width = 1
        self.masked: Array | None = None  # by state and action, once any is masked
        self.stochastic = False  # whether any pair has had two outcomes

    @property
    def complete(self) -> bool:
        """Whether every outcome has found room."""
        return self._width <= MOST_SUCCESSORS

    @property
    def counted(self) -> Counts:
        """All that is known of each pair."""
        outcomes = (array[:, : self._width] for array in (self._successors, self._counts))
        return Counts(self.tries, self._rewards, *outcomes)

    def add(self, steps: Array) -> None:
        """Take in steps."""
        pairs, going_on = self.pairs(steps), ~steps["terminated"]
        self._note_masks(steps)
        np.add.at(self.tries, pairs, 1)
        np.add.at(self._rewards, pairs, steps["reward"])
        reached = steps["next_obs"][going_on] - self.spaces.first_state
        widest = _count(pairs[going_on], reached, self._successors, self._counts)
        self._width = max(self._width, widest)
        tries, first = self.tries[pairs], self._counts[pairs, 0]
        surprise = abs(self._rewards[pairs] / tries - steps["reward"]) > ROUNDING
        self._fined[pairs[steps["truncated"]]] = True
        self.stochastic |= bool(((surprise & ~self._fined[pairs]) | (first % tries > 0)).any())

    def pairs(self, steps: Array) -> Array:
        """The number of each step's state and action."""
        spaces = self.spaces
        states = steps["obs"].astype(int) - spaces.first_state
        return states * spaces.actions + steps["action"] - spaces.first_action

    def batch(self, shape: tuple[int, int], gamma: float, rng: np.random.Generator) -> Batch:
        """Draw evenly from the pairs of which anything is known. Observations are the states."""
        counted = self.counted
        tried = np.flatnonzero(counted.tries > 0)
        pairs = tried[rng.integers(len(tried), size=shape)]
        states, actions = np.divmod(pairs, self.spaces.actions)
        tries, rewards, successors, counts = (array[pairs] for array in counted[:4])
        if counted.doubted is not None:  # a state that is only guessed at counts as staying
            known = counted.tries[successors * self.spaces.actions] > 0
            successors = np.where(known, successors, states[..., None])
        successors = successors.reshape(len(pairs), -1)
        masks = () if self.masked is None else (self.masked[states], self.masked[successors])
        return Batch(
            states + self.spaces.first_state,
            successors + self.spaces.first_state,
            actions.astype(np.int32),
            (rewards / tries).astype(np.float32),
            (gamma * counts / tries[..., None]).astype(np.float32),
            *masks,
        )

    def _note_masks(self, steps: Array) -> None:
        spaces = self.spaces
        if self.masked is None and (steps["masked"].any() or steps["next_masked"].any()):
            self.masked = np.zeros((spaces.states, spaces.actions), bool)
        if self.masked is not None:
            self.masked[steps["obs"] - spaces.first_state] = steps["masked"]
            self.masked[steps["next_obs"] - spaces.first_state] = steps["next_masked"]
