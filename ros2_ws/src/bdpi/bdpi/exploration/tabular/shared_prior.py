"""A transition prior that all states share, for slippery grids that are numbered in order."""

import numpy as np

from bdpi.exploration.tabular.model import ROUNDING, Counts, TabularModel
from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces

MOST_STRIDES = 9  # staying, and the eight neighbours on a grid
OPEN = 0.8  # the prior chance that nothing blocks a stride from a state
FEWEST_TRIES = 25  # of every action, over all states
MOST_DISPERSION = 1.5  # chi-square over its degrees of freedom, which chance alone puts at 1
SAFE = 0.01  # chance of an ending
DOUBT = 0.05  # chance of a stride that has never been taken from the state
FIT_ROUNDS = 2
FIT_EVERY = 10  # steps, unless one shows something new


class SharedPriorModel(TabularModel):
    """Supposes that an action takes each stride with the same probability from every state.

    A stride is a change of the state's number. From some states one is blocked, and the agent
    stays. The state reached settles the reward and the ending. While experience bears all this out,
    the shared probabilities count as `weight` further tries of every pair. Otherwise, and where
    transitions are deterministic, this is a plain tabular model.
    """

    def __init__(self, spaces: Spaces, weight: float) -> None:
        super().__init__(spaces)
        self._weight, self._strides = weight, [0]
        self._taken = np.zeros((spaces.states, spaces.actions, MOST_STRIDES))
        self._arrivals = np.full((spaces.states, 2), np.nan)  # the reward, and whether it ends
        self._regular, self._fit_due_in = True, 0
        self._fitted: Counts | None = None

    @property
    def counted(self) -> Counts:
        if not (self._regular and self.stochastic):
            return super().counted
        if self._fit_due_in <= 0:
            self._fitted, self._fit_due_in = self._fit(), FIT_EVERY
        return self._fitted or super().counted

    def add(self, steps: Array) -> None:
        super().add(steps)
        if not self._regular:
            return
        states, actions = np.divmod(self.pairs(steps), self.spaces.actions)
        reached = steps["next_obs"] - self.spaces.first_state
        self._strides += sorted(set((reached - states).tolist()) - set(self._strides))
        self._regular = len(self._strides) <= MOST_STRIDES and self._arrive(steps, reached)
        if self._regular:
            slots = ((reached - states)[:, None] == self._strides).argmax(1)
            familiar = self._taken[states, :, slots].any(1).all()
            self._fit_due_in = self._fit_due_in - len(steps) if familiar else 0
            np.add.at(self._taken, (states, actions, slots), 1)

    def _arrive(self, steps: Array, reached: Array) -> bool:
        """Note what the states reached bring, and return whether that is as it always was."""
        fair = steps["terminated"] | ~steps["truncated"]  # a time limit may bring a fine
        brought, states = np.stack([steps["reward"], steps["terminated"]], 1)[fair], reached[fair]
        first = np.isnan(self._arrivals[states, 0])
        self._arrivals[states[first]] = brought[first]
        return bool((abs(self._arrivals[states] - brought) <= ROUNDING).all())

    def _fit(self) -> Counts | None:
        pays, ends = self._arrivals.T
        live = np.flatnonzero((ends == 0) | self._taken.any((1, 2)))
        taken, reached = self._taken[live, :, : len(self._strides)], live[:, None] + self._strides
        inside = (reached >= 0) & (reached < self.spaces.states)
        if (chances := _shared_probabilities(taken, inside)) is None:
            return None
        reached = np.where(inside, reached, live[:, None])[:, None]
        usual = np.median(pays[ends == 0]) if 0 in ends else 0.0
        counts = taken + self._weight * chances
        tries, going_on = counts.sum(2), counts * (ends[reached] != 1)
        guessed = (counts * ~taken.any(1, keepdims=True))[..., 1:].sum(2)
        safe = going_on.sum(2) > (1 - SAFE) * tries
        parts = (
            tries,
            (counts * np.nan_to_num(pays, nan=usual)[reached]).sum(2),
            np.broadcast_to(reached, counts.shape),
            going_on,
            safe & ((guessed > DOUBT * tries) | ~taken.any(2)),
        )
        return Counts(*(self._by_pair(part, live) for part in parts))

    def _by_pair(self, part: Array, states: Array) -> Array:
        whole = np.zeros((self.spaces.states, *part.shape[1:]), part.dtype)
        whole[states] = part
        return whole.reshape(-1, *part.shape[2:])


def _shared_probabilities(taken: Array, inside: Array) -> Array | None:
    """Probabilities as [state, action, stride], or None if the counts are too few or unlike."""
    tries, moved = taken.sum(2, keepdims=True), taken[..., 1:]
    if tries.sum(0).min() < FEWEST_TRIES:
        return None
    free = proven = moved.any(1, keepdims=True)
    for _ in range(FIT_ROUNDS):  # expectation and maximisation, over which strides are blocked
        rates = moved.sum(0) / np.maximum((tries * free).sum(0), 1)
        missed = OPEN * ((1 - rates) ** tries).prod(1, keepdims=True)
        free = np.where(proven, 1, inside[:, None, 1:] * missed / (missed + 1 - OPEN))
    variance = tries * proven * rates * (1 - rates)
    cells, fitted = variance > 0, np.count_nonzero(variance.any(0))
    freedom = np.count_nonzero(cells) - fitted
    chi_square = ((moved - tries * rates)[cells] ** 2 / variance[cells]).sum()
    if freedom <= fitted or chi_square > MOST_DISPERSION * freedom:
        return None
    chances = rates * free
    chances /= np.maximum(chances.sum(2, keepdims=True), 1)
    return np.concatenate([np.maximum(1 - chances.sum(2, keepdims=True), 0), chances], 2)
