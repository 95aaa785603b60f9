"""One-hot inputs for only those discrete states that have been visited."""

import numpy as np

from bdpi.networks.base import Array

FIRST_WIDTH = 1024  # a space with no more states than this has an input for each from the start


class StateInputs:
    """Numbers the states in the order of their first visits.

    All states that were never visited share the first input that is still free.
    """

    def __init__(self, states: int, visited: Array) -> None:
        self._inputs = np.full(states, states, np.int32)
        self._inputs[visited] = np.arange(len(visited))
        self._count = len(visited)

    @property
    def width(self) -> int:
        """Inputs that a network needs. It doubles whenever the last free one is taken."""
        return min(max(FIRST_WIDTH, 2 ** self._count.bit_length()), len(self._inputs))

    @property
    def visited(self) -> Array:
        """The state of each input that is taken."""
        states = np.flatnonzero(self._inputs < self._count)
        return states[np.argsort(self._inputs[states])]

    def visit(self, states: Array) -> None:
        """Give an input to each of these states that has none."""
        for state in states.tolist():
            if self._inputs[state] == len(self._inputs):
                self._inputs[state], self._count = self._count, self._count + 1

    def of(self, states: Array) -> Array:
        """The input of each state."""
        return np.minimum(self._inputs[states], self._count)
