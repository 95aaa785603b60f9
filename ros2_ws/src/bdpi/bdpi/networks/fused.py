"""The back end for small networks: the fused kernel, on plain threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from bdpi.networks import kernel
from bdpi.networks.base import Array, Networks


class FusedNetworks(Networks):
    """Each thread takes whole networks, so results do not depend on the number of threads."""

    def predict(self, inputs: Array) -> Array:
        outputs = np.empty((*inputs.shape[:2], self.architecture.outputs), np.float32)
        self._share(kernel.predict, (self._weights, inputs, outputs), self._sizes, self.softmax)
        return outputs

    def fit(self, inputs: Array, targets: Array) -> None:
        arrays = self._weights, self._means, self._squares, inputs, targets
        steps, rate = self.config.fit_steps, self.config.learning_rate
        self._share(kernel.fit, arrays, self._sizes, self.softmax, self._steps, steps, rate)
        self._steps += steps

    def state(self) -> tuple[Array, Array, Array, int]:
        return self._weights.copy(), self._means.copy(), self._squares.copy(), self._steps

    def set_state(self, weights: Array, means: Array, squares: Array, steps: int) -> None:
        self._weights, self._means, self._squares, self._steps = weights, means, squares, steps

    def _plain_weights(self) -> Array:
        return self._weights

    @cached_property
    def _sizes(self) -> tuple[int, int, int, int]:
        shape = self.architecture
        return shape.inputs, shape.hidden[0], shape.outputs, shape.states

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads - 1)

    def _share(self, run: Callable[..., None], arrays: tuple[Array, ...], *rest: object) -> None:
        count = len(self._weights)
        if self.threads == 1 or count == 1:
            run(*arrays, *rest)
            return
        size = -(-count // self.threads)
        own, *others = ([a[i : i + size] for a in arrays] for i in range(0, count, size))
        jobs = [self._pool.submit(run, *part, *rest) for part in others]
        run(*own, *rest)
        for job in jobs:
            job.result()
