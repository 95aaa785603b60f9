"""Networks whose inputs are vectors."""

from typing import Any

import numpy as np

from bdpi.networks.base import compiled
from bdpi.networks.kernel.layers import INPUTS, descend, forward, u64, workspace, zeros
from bdpi.networks.kernel.simd import LANES, inlined

NO_COLUMNS = np.int64(0)  # for a literal 0, Numba would compile the layers once more


@inlined
def _to_block(samples: Any, first: int, rows: Any, top: int) -> None:
    """Turn a block of [samples, columns] into [columns, LANES], from row `top` of `rows` on."""
    for column in range(samples.shape[1]):
        for lane in range(min(LANES, len(samples) - first)):
            rows[u64(top + column), u64(lane)] = samples[u64(first + lane), u64(column)]


@compiled
def predict(
    weights: Any, members: Any, samples: Any, results: Any, sizes: Any, head: int, keep: bool
) -> Any:
    """Write each network's outputs for its own samples into `results`.

    With `keep`, return every layer's values, which spare `fit` its first forward pass.
    """
    batch, outputs = samples.shape[1], sizes[-1]
    blocks = -(-batch // LANES)
    values = workspace(len(members) * blocks if keep else 1, sizes)
    rows, height = values.reshape(-1, LANES), values.shape[1]
    for n, member in enumerate(members):
        w, x = weights[member], samples[n]
        for first in range(0, batch, LANES):
            block, count = keep * (n * blocks + first // LANES), min(LANES, batch - first)
            _to_block(x, first, rows, block * height + INPUTS)
            forward(w, NO_COLUMNS, sizes, head, values, block, count)
            for o in range(outputs):
                row = u64((block + 1) * height - outputs + o)
                for lane in range(count):
                    results[n, u64(first + lane), o] = rows[row, lane]
    return values if keep else None


@compiled
def fit(
    weights: Any,
    means: Any,
    squares: Any,
    done: Any,
    members: Any,
    values: Any,
    targets: Any,
    sizes: Any,
    head: int,
    steps: int,
    rate: float,
) -> None:
    """Take `steps` full-batch Adam steps on each network's loss, and count them in `done`."""
    batch, outputs = targets.shape[1:]
    blocks, gradient = -(-batch // LANES), zeros(1, weights.shape[1])[0]
    y, share = zeros(blocks * outputs, LANES), zeros(blocks, LANES)
    share.reshape(-1)[:batch] = 1 / batch
    for n, member in enumerate(members):
        for block in range(blocks):
            _to_block(targets[n], block * LANES, y, block * outputs)
        state = weights[member], means[member], squares[member], gradient
        own = values[n * blocks : (n + 1) * blocks]
        descend(state, NO_COLUMNS, sizes, head, own, y, share, (done[member], steps, rate))
        done[member] += steps
