"""Charting a few discrete states: trying every action in every state that is within reach."""

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, compiled
from bdpi.search.base import Search
from bdpi.tally import Tally

DISCOUNT, PRECISION = 0.99, 1e-4
TRIES_BEFORE, TRIES_AFTER = (
    2,
    8,
)  # where luck plays a part: before a lead, and after
# The least prospect that is worth the way: before a success; after one; and after one, with luck.
ANY, FAIR, SURE = 0.01, 0.3, 0.9
LONGEST_CHASE = 1_000  # steps with nothing new, after which what is left is out of reach


@compiled
def _prospects(wanted: Array, tries: Array, successors: Array, counts: Array) -> Array:
    """Value iteration: each action's discounted chance of coming to a wanted one."""
    states, actions = wanted.shape
    prospects, best, change = wanted.astype(np.float64), np.zeros(states), 1.0
    while change > PRECISION:
        change = 0.0
        for visit in range(2 * states):  # there and back, so that a chain takes few rounds
            state = min(visit, 2 * states - 1 - visit)
            for action in range(actions):
                pair = state * actions + action
                if not wanted[state, action]:
                    total, k = 0.0, 0
                    while k < counts.shape[1] and counts[pair, k]:
                        total += counts[pair, k] * best[successors[pair, k]]
                        k += 1
                    prospects[state, action] = DISCOUNT * total / tries[pair]
                change = max(change, prospects[state, action] - best[state])
                best[state] = max(best[state], prospects[state, action])
    return prospects


class Chart(Search):
    """Heads for the nearest action that has not been tried enough, whatever the rewards.

    One-hot states teach nothing about each other, so an action is unknown until it is tried.
    """

    def __init__(self, config: Config, actions: int, tally: Tally) -> None:
        super().__init__(config, actions)
        self._tally, self._round = tally, 1
        self._left, self._prospects, self._chase = -1, np.empty(0), 0

    def _make_plan(self, observation: Array, rng: np.random.Generator) -> list[int]:
        tally, spaces = self._tally, self._tally.spaces
        if self._steps >= self._config.search_steps:
            return []
        state, tries = int(observation) - spaces.first_state, tally.tries.reshape(spaces.states, -1)
        enough = (TRIES_AFTER if self._found else TRIES_BEFORE * self._round) if tally.lucky else 1
        worth = (SURE if tally.lucky else FAIR) if self._successes else ANY
        if tries[state].min() < enough:
            self._chase, scores = 0, -tries[state]
        else:
            self._chase += 1
            scores = self._prospects_of(tries < enough)[state]
            if self._chase > LONGEST_CHASE or scores.max() < worth:
                self._round += tally.lucky  # a reward may have been missed by bad luck
                return []
        return [int(rng.choice(np.flatnonzero(scores == scores.max())))]

    def _prospects_of(self, wanted: Array) -> Array:
        tally = self._tally
        if self._left != (left := int(np.count_nonzero(wanted))):
            self._prospects = _prospects(wanted, tally.tries, tally.successors, tally.counts)
            self._left = left
        return self._prospects
