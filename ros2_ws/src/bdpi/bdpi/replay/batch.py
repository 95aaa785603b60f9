"""The samples that one update learns from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array


class Batch(NamedTuple):
    """Steps for every critic: each array starts with the axis [critic].

    A sample may have several outcomes, which follow each other in `next_obs` and `next_masked`.
    """

    obs: Array
    next_obs: Array
    action: Array
    reward: Array  # discounted and summed over up to `n_step` steps
    discount: Array  # [critic, sample, outcome]: of its value; zero after termination alone
    masked: Array | None = None  # the actions that are not allowed, if there are any
    next_masked: Array | None = None

    @property
    def size(self) -> int:
        """Samples of each critic."""
        return int(self.obs.shape[1])

    def of(self, critics: Array) -> "Batch":
        """The part of a group of critics."""
        whole = critics.tolist() == list(range(len(self.obs)))
        return self if whole else Batch(*(array[critics] for array in self._arrays()))

    def joined(self, other: "Batch") -> "Batch":
        """These samples followed by the others."""
        pairs = zip(self._like(other)._arrays(), other._like(self)._arrays(), strict=True)
        return Batch(*(np.concatenate(pair, 1) for pair in pairs))

    def _like(self, other: "Batch") -> "Batch":
        """With masks if the other has them, so that the two can be joined."""
        if self.masked is not None or other.masked is None:
            return self
        actions = other.masked.shape[2]
        before, after = (np.zeros((*each.shape[:2], actions), bool) for each in self[:2])
        return self._replace(masked=before, next_masked=after)

    def _arrays(self) -> Iterator[Array]:
        return (array for array in self if array is not None)
