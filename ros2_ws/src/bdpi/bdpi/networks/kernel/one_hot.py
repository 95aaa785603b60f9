"""Networks whose one input is a state's number, which stands for its one-hot code.

Samples of the same state are merged, and only those states' columns of the first layer are used.
They are added to the first layer of a network that has no inputs.
"""

from typing import Any

import numpy as np

from bdpi.networks.base import compiled
from bdpi.networks.kernel.adam import coast
from bdpi.networks.kernel.layers import descend, forward, u64, workspace, zeros
from bdpi.networks.kernel.simd import LANES, inlined


@compiled
def _merge(samples: Any) -> tuple[Any, Any]:
    """The distinct states, and each sample's place among them. A hash table finds them."""
    mask = 2 ** int(np.log2(len(samples)) + 3) - 1
    table, count = np.full(mask + 1, -1, np.int32), 0
    states, places = np.empty(len(samples), np.uint32), np.empty(len(samples), np.uint32)
    for sample in range(len(samples)):
        state = int(samples[sample, 0])
        slot = state & mask
        while table[u64(slot)] >= 0 and states[u64(table[u64(slot)])] != state:
            slot = (slot + 1) & mask
        if table[u64(slot)] < 0:
            table[u64(slot)], states[count] = count, state
            count += 1
        places[sample] = table[u64(slot)]
    return states[:count], places


@compiled
def _exchange(whole: Any, compact: Any, states: Any, sizes: Any, back: bool) -> None:
    """Copy the states' columns, as [blocks * units, LANES], and the later layers, or copy back."""
    inputs, units = sizes[0], sizes[1]
    for first in range(0, len(states), LANES):
        block = states[first : first + LANES]
        for j in range(units):
            row, lanes = whole[j * inputs :], compact[first * units + j * LANES :]
            for lane in range(len(block)):
                if back:
                    row[block[lane]] = lanes[lane]
                else:
                    lanes[lane] = row[block[lane]]
    later = whole[units * inputs :]
    copy = compact[len(compact) - len(later) :]
    for p in range(len(later)):
        if back:
            later[p] = copy[p]
        else:
            copy[p] = later[p]


@inlined
def _compact(whole: Any, states: Any, sizes: Any) -> Any:
    inputs, units = sizes[0], sizes[1]
    compact = zeros(1, len(whole) + units * (-(-len(states) // LANES) * LANES - inputs))[0]
    _exchange(whole, compact, states, sizes, False)
    return compact


@inlined
def _without_inputs(sizes: Any) -> Any:
    rest = sizes.copy()
    rest[0] = 0
    return rest


@compiled
def predict(
    weights: Any, members: Any, samples: Any, results: Any, sizes: Any, head: int, keep: bool
) -> Any:
    """Write each network's outputs for its own samples into `results`.

    With `keep`, return the samples and every layer's values, for `fit`.
    """
    rest, most = _without_inputs(sizes), -(-min(samples.shape[1], sizes[0]) // LANES)
    values = workspace(len(members) * most if keep else most, rest)
    out = values.shape[1] - sizes[-1]
    for n, member in enumerate(members):
        states, places = _merge(samples[n])
        w, blocks = _compact(weights[member], states, sizes), -(-len(states) // LANES)
        own, columns = values[keep * n * most :], blocks * sizes[1] * LANES
        for block in range(blocks):
            forward(w, columns, rest, head, own, block, len(states) - block * LANES)
        for sample, place in enumerate(places):
            for o in range(results.shape[2]):
                results[n, sample, o] = own[u64(place // LANES), u64(out + o), u64(place % LANES)]
    return (samples, values) if keep else None


@compiled
def fit(
    weights: Any,
    means: Any,
    squares: Any,
    done: Any,
    members: Any,
    kept: Any,
    targets: Any,
    sizes: Any,
    head: int,
    steps: int,
    rate: float,
) -> None:
    """Take `steps` full-batch Adam steps on each network's loss, and count them in `done`."""
    first, outputs, rest = sizes[0] * sizes[1], sizes[-1], _without_inputs(sizes)
    (samples, values), gradient = kept, zeros(1, weights.shape[1] - first)[0]
    for n, member in enumerate(members):
        states, places = _merge(samples[n])
        blocks, counts = -(-len(states) // LANES), np.bincount(places)
        y, share = zeros(blocks * outputs, LANES), zeros(blocks, LANES)
        for sample, place in enumerate(places):  # the mean target has the same gradient
            block, lane = place // LANES, u64(place % LANES)
            share[u64(block), lane] = counts[place] / len(places)
            for o in range(outputs):
                y[u64(block * outputs + o), lane] += targets[n, sample, o] / counts[place]
        whole = weights[member], means[member], squares[member]
        w = _compact(whole[0], states, sizes)
        m, v = _compact(whole[1], states, sizes), _compact(whole[2], states, sizes)
        own = values[n * len(values) // len(members) :][:blocks]
        columns, adam = blocks * sizes[1] * LANES, (done[member], steps, rate)
        descend((w, m, v, gradient), columns, rest, head, own, y, share, adam)
        coast(whole[0][:first], whole[1][:first], whole[2][:first], *adam)
        for part, compact in enumerate((w, m, v)):
            _exchange(whole[part], compact, states, sizes, True)
        done[member] += steps
