"""Charting a few discrete states: trying every action in every state that is within reach."""

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Search
from bdpi.exploration.tabular.model import Counts, TabularModel
from bdpi.networks.base import Array, compiled

DISCOUNT, PRECISION = 0.99, 1e-4
TRIES_BEFORE, TRIES_AFTER = 2, 8  # where luck plays a part: before a lead, and after
# The least prospect that is worth the way: before a success; after one; after one, with luck that
# is pooled; and with luck that is not.
ANY, FAIR, GOOD, SURE = 0.01, 0.3, 0.8, 0.9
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
                    total = 0.0
                    for k in range(counts.shape[1]):
                        total += counts[pair, k] * best[successors[pair, k]]
                    prospects[state, action] = DISCOUNT * total / tries[pair]
                change = max(change, prospects[state, action] - best[state])
                best[state] = max(best[state], prospects[state, action])
    return prospects


class RMax(Search):
    """Heads for the nearest action that has not been tried enough, whatever the rewards.

    One-hot states teach nothing about each other, so an action is unknown until it is tried. With
    pooled odds it heads for states not yet seen and, after a lead, for the guesses that are safe.
    """

    def __init__(self, config: Config, actions: int, tally: TabularModel) -> None:
        super().__init__(config, actions)
        self._tally, self._round = tally, 1
        self._left, self._chase = 0, 0
        self._prospects, self._planned_on = np.empty(0), np.empty(0)

    def _make_plan(self, observation: Array, rng: np.random.Generator) -> list[int]:
        tally, spaces = self._tally, self._tally.spaces
        if self._steps >= self._config.search_steps:
            return []
        state, counted = int(observation) - spaces.first_state, tally.counted
        wanted, worth = self._aims(counted)
        wanted, tries = (array.reshape(spaces.states, -1) for array in (wanted, tally.tries))
        left = int(np.count_nonzero(wanted))
        self._chase = 0 if wanted[state].any() or left < self._left else self._chase + 1
        if left != self._left:
            self._left, self._planned_on = left, np.empty(0)
        if wanted[state].any():
            scores = np.where(wanted[state], -tries[state], -np.inf)
        elif (
            self._chase > LONGEST_CHASE
            or (scores := self._prospects_of(wanted, counted)[state]).max() < worth
        ):
            self._round += tally.lucky  # a reward may have been missed by bad luck
            return []
        return [int(rng.choice(np.flatnonzero(scores == scores.max())))]

    def _aims(self, counted: Counts) -> tuple[Array, float]:
        """The pairs that are wanted, and the least prospect of one that is worth the way."""
        if counted.doubted is not None and (self._successes or self._round == 1):
            wanted = (counted.tries == 0) | (counted.doubted & self._found)
            return wanted, GOOD if self._successes else ANY
        if not self._tally.lucky:
            return self._tally.tries == 0, FAIR if self._successes else ANY
        enough = TRIES_AFTER if self._found else TRIES_BEFORE * self._round
        return self._tally.tries < enough, SURE if self._successes else ANY

    def _prospects_of(self, wanted: Array, counted: Counts) -> Array:
        if self._planned_on is not counted.tries:  # pooled counts are new with each fit
            self._prospects = _prospects(wanted, counted.tries, counted.successors, counted.counts)
            self._planned_on = counted.tries
        return self._prospects
