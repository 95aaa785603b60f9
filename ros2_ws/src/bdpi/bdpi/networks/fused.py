"""The back end for vectors and states on the CPU: the fused kernel, on plain threads."""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from bdpi.networks.base import Array, Networks, T
from bdpi.networks.kernel import dense, one_hot

_pool = cache(ThreadPoolExecutor)


class FusedNetworks(Networks):
    """Each thread takes whole networks, so results do not depend on the number of threads."""

    def predict(self, inputs: Array) -> Array:
        return self._forward(inputs, keep=False)[0]

    def fit(self, inputs: Array, move: Callable[..., None], *arguments: Any) -> Array:
        targets, kept = self._forward(inputs, keep=True)
        move(targets, *arguments)
        state = self._weights, self._means, self._squares, self._steps, self._members
        adam = self.config.fit_steps, self.learning_rate
        self._kernel.fit(*state, kept, targets, self._sizes, self.head, *adam)
        return targets

    def only(self, members: Array) -> Networks:
        if self.threads == 1:  # the one group holds them all
            return self
        part = copy.copy(self)
        part._members = members
        return part

    def in_groups(self, job: Callable[[Array], T], order: Array) -> Iterator[tuple[Array, T]]:
        """The caller's thread also uses the results, so it takes the first and smallest group."""
        if self.threads == 1:
            yield from super().in_groups(job, order)
            return
        cuts = [max(k, (k * len(order) - 1) // self.threads) for k in range(1, self.threads)]
        first, *others = (group for group in np.split(order, cuts) if len(group))
        futures = [_pool(self.threads - 1).submit(job, group) for group in others]
        yield first, job(first)
        for group, future in zip(others, futures, strict=True):
            yield group, future.result()

    def state(self) -> tuple[Array, Array, Array, int]:
        return self._weights.copy(), self._means.copy(), self._squares.copy(), int(self._steps[0])

    def set_state(self, weights: Array, means: Array, squares: Array, steps: int) -> None:
        self._weights, self._means, self._squares = weights, means, squares
        self._steps, self._members = np.full(len(weights), steps), np.arange(len(weights))
        shape = self.architecture
        self._kernel = one_hot if shape.states else dense
        self._sizes = np.array([shape.states or shape.inputs, *shape.hidden, shape.outputs])

    def _plain_weights(self) -> Array:
        return self._weights

    def _forward(self, inputs: Array, keep: bool) -> tuple[Array, Any]:
        outputs = np.empty((*inputs.shape[:2], self.architecture.outputs), np.float32)
        networks = self._weights, self._members
        kept = self._kernel.predict(*networks, inputs, outputs, self._sizes, self.head, keep)
        return outputs, kept
