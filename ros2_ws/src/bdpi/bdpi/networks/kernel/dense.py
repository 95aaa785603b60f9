"""Networks whose inputs are vectors."""

from typing import Any

from bdpi.networks.base import compiled
from bdpi.networks.kernel.layers import descend, forward, u64, workspace, zeros
from bdpi.networks.kernel.simd import LANES, inlined


@inlined
def _to_blocks(samples: Any, blocks: Any) -> None:
    """Lay [samples, columns] out as [blocks * columns, LANES]."""
    count, columns = samples.shape
    for first in range(0, count, LANES):
        for column in range(columns):
            row = blocks[u64(first // LANES * columns + column)]
            for lane in range(min(LANES, count - first)):
                row[u64(lane)] = samples[u64(first + lane), u64(column)]


@compiled
def predict(weights: Any, members: Any, samples: Any, results: Any, sizes: Any, head: int) -> None:
    """Write each network's outputs for its own samples into `results`."""
    inputs, units, outputs = sizes
    batch = samples.shape[1]
    x, hidden, out = zeros(inputs, LANES), zeros(units, LANES), zeros(outputs, LANES)
    for n, member in enumerate(members):
        for first in range(0, batch, LANES):
            _to_blocks(samples[n, first : first + LANES], x)
            forward(weights[member], x, 0, (sizes, head, False), hidden, out)
            for o in range(outputs):
                for lane in range(min(LANES, batch - first)):
                    results[n, u64(first + lane), u64(o)] = out[u64(o), u64(lane)]


@compiled
def fit(
    weights: Any,
    means: Any,
    squares: Any,
    done: Any,
    members: Any,
    samples: Any,
    targets: Any,
    sizes: Any,
    head: int,
    steps: int,
    rate: float,
) -> None:
    """Take `steps` full-batch Adam steps on each network's loss, and count them in `done`."""
    inputs, units, outputs = sizes
    batch, count = samples.shape[1], weights.shape[1]
    blocks = -(-batch // LANES)
    x, y = zeros(blocks * inputs, LANES), zeros(blocks * outputs, LANES)
    share, space = zeros(blocks, LANES), workspace(count, count, units, outputs)
    share.reshape(-1)[:batch] = 1 / batch
    for n, member in enumerate(members):
        _to_blocks(samples[n], x)
        _to_blocks(targets[n], y)
        w, m, v, adam = weights[member], means[member], squares[member], (done[member], steps, rate)
        descend(w, m, v, x, y, share, (sizes, head, False), adam, space)
        done[member] += steps
