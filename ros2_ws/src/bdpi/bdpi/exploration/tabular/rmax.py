"""R-max exploration: trying every action in every state that is within reach."""

import numpy as np

from bdpi.config import Config
from bdpi.exploration.base import Policy
from bdpi.exploration.search import Search
from bdpi.exploration.tabular.model import Counts, TabularModel
from bdpi.exploration.tabular.shared_prior import SharedPriorModel
from bdpi.networks.base import Array, compiled
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.batch import Batch

DISCOUNT, PRECISION = 0.99, 1e-4
TRIES_BEFORE, TRIES_AFTER = (
    2,
    8,
)  # of a stochastic action: before the first reward signal, and after
# The least prospect that is worth the way: before a success; after one; after one, where actions
# are stochastic and share a prior; and where they share none.
ANY, FAIR, GOOD, SURE = 0.01, 0.3, 0.8, 0.9
LONGEST_CHASE = 1_000  # steps with nothing new, after which what is left is out of reach


@compiled
def _prospects(wanted: Array, tries: Array, successors: Array, counts: Array) -> Array:
    """Value iteration: each action's discounted chance of coming to a wanted one."""
    states, actions = wanted.shape
    prospects, best, change = wanted.astype(np.float64), np.zeros(states), 1.0
    order, tried = np.arange(states), np.flatnonzero(tries.reshape(states, actions).sum(1))
    while change > PRECISION:
        change = 0.0
        for visit in range(2 * len(order)):  # there and back, so that a chain takes few rounds
            state = order[min(visit, 2 * len(order) - 1 - visit)]
            for action in range(actions):
                pair = state * actions + action
                if tries[pair] and not wanted[state, action]:
                    total = 0.0
                    for k in range(counts.shape[1]):
                        total += counts[pair, k] * best[successors[pair, k]]
                    prospects[state, action] = DISCOUNT * total / tries[pair]
                change = max(change, prospects[state, action] - best[state])
                best[state] = max(best[state], prospects[state, action])
        order = tried  # the others are settled after one round
    return prospects


class RMax(Search):
    """Heads for the nearest action that has not been tried enough, whatever the rewards.

    One-hot states teach nothing about each other, so an action is unknown until it is tried. With
    a shared prior it heads for states not yet seen and, after the first reward signal, for the
    guesses that are safe. The critics' batches come from the same model.
    """

    learning_rate_factor = 3.0  # its targets hold no noise, and each state is seldom drawn

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        super().__init__(spaces, scaling, config)
        prior = config.pooling
        self.model = SharedPriorModel(spaces, prior) if prior else TabularModel(spaces)
        self._round, self._left, self._chase = 1, 0, 0
        self._prospects, self._planned_on = np.empty(0), np.empty(0)

    def epsilon(self) -> float:
        return 0.0

    def simulate(self, policy: Policy, rng: np.random.Generator) -> Batch | None:
        config = self.config
        if not self.model.complete or config.mask_share < 1:
            return None
        batch = self.model.batch((config.critics, config.batch_size), config.gamma, rng)
        obs, next_obs = (
            self.scaling.features(states.ravel()).reshape(*states.shape, 1) for states in batch[:2]
        )
        return batch._replace(obs=obs, next_obs=next_obs)

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        self.model.add(steps)

    def _make_plan(
        self, observation: Array, masked: Array | None, stream: int, rng: np.random.Generator
    ) -> list[int]:
        model, spaces = self.model, self.spaces
        if self.signal.steps >= self.config.search_steps:
            return []
        state, counted = int(observation) - spaces.first_state, model.counted
        wanted, worth = self._aims(counted)
        wanted, tries = (array.reshape(spaces.states, -1) for array in (wanted, model.tries))
        if model.masked is not None:
            wanted &= ~model.masked
        if masked is not None:
            wanted[state] &= ~masked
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
            self._round += model.stochastic  # a reward may have been missed by bad luck
            return []
        return [int(rng.choice(np.flatnonzero(scores == scores.max())))]

    def _aims(self, counted: Counts) -> tuple[Array, float]:
        """The pairs that are wanted, and the least prospect of one that is worth the way."""
        successes, found = self.signal.successes, self.signal.found
        if counted.doubted is not None and (successes or self._round == 1):
            return (counted.tries == 0) | (counted.doubted & found), GOOD if successes else ANY
        if not self.model.stochastic:
            return self.model.tries == 0, FAIR if successes else ANY
        enough = TRIES_AFTER if found else TRIES_BEFORE * self._round
        return self.model.tries < enough, SURE if successes else ANY

    def _prospects_of(self, wanted: Array, counted: Counts) -> Array:
        if self._planned_on is not counted.tries:  # a prior's counts are new with each fit
            self._prospects = _prospects(wanted, counted.tries, counted.successors, counted.counts)
            self._planned_on = counted.tries
        return self._prospects
