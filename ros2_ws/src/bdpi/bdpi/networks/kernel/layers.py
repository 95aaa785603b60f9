"""Samples pass through a network in blocks of `LANES`: forward, then back while in the cache.

`x` holds the inputs, block after block. With `direct`, it holds the first layer's own weights
instead, one column for each sample, and is a view of the start of `w`.
"""

from typing import Any

import numpy as np

from bdpi.networks.base import CROSS_ENTROPY, LINEAR, SOFTMAX
from bdpi.networks.kernel.adam import adam_step
from bdpi.networks.kernel.simd import (
    DRAINED,
    LANES,
    PARTIALS,
    add_products,
    drain,
    exp,
    inlined,
    load,
    maximum,
    splat,
    store,
    tanh,
)

u64 = np.uint64  # indices of this type skip Numba's check for negative ones


@inlined
def zeros(rows: int, columns: int) -> Any:
    """A float32 array that starts on a cache line, which Numba's allocator does not promise."""
    spare = np.zeros(rows * columns + 16, np.float32)
    first = (-spare.ctypes.data % 64) // 4
    return spare[np.int64(first) :][: rows * columns].reshape(rows, columns)


@inlined
def forward(w: Any, x: Any, x0: int, shape: Any, hidden: Any, out: Any) -> None:
    """Fill `hidden` and `out` for the block of samples that starts at row `x0` of `x`."""
    (inputs, units, outputs), head, direct = shape
    b1 = len(w) - units - outputs * (units + 1)
    w2 = b1 + units
    b2 = w2 + outputs * units
    for j in range(units):
        z = splat(w[u64(b1 + j)])
        if direct:
            z += load(x, x0 + j)
        else:
            for i in range(inputs):
                z += w[u64(j * inputs + i)] * load(x, x0 + i)
        store(hidden, j, z)
    for j in range(units):
        store(hidden, j, tanh(load(hidden, j)))
    for o in range(outputs):
        y = splat(w[b2 + o])
        for j in range(units):
            y += w[u64(w2 + o * units + j)] * load(hidden, j)
        store(out, o, y)
    if head != LINEAR:
        top, total = load(out, 0), splat(0.0)
        for o in range(1, outputs):
            top = maximum(top, load(out, o))
        for o in range(outputs):
            store(out, o, exp(load(out, o) - top))
            total += load(out, o)
        for o in range(outputs):
            store(out, o, load(out, o) / total)


@inlined
def _output_error(out: Any, y: Any, y0: int, share: Any, head: int) -> None:
    """Replace `out` by the gradient of the loss, before the softmax."""
    weight = share * (1.0 if head == CROSS_ENTROPY else 2 / len(out))
    if head != SOFTMAX:
        for o in range(len(out)):
            store(out, o, (load(out, o) - load(y, y0 + o)) * weight)
        return
    mean = splat(0.0)
    for o in range(len(out)):
        mean += (load(out, o) - load(y, y0 + o)) * load(out, o)
    for o in range(len(out)):
        store(out, o, (load(out, o) - load(y, y0 + o) - mean) * load(out, o) * weight)


@inlined
def _backward(
    w: Any, x: Any, x0: int, shape: Any, hidden: Any, error: Any, sums: Any, gradient: Any
) -> None:
    """Add one block's gradient to `sums`. A direct first layer's goes straight to `gradient`."""
    (inputs, units, outputs), _, direct = shape
    w2 = len(w) - outputs * (units + 1)
    sums_b1 = 0 if direct else units * inputs
    sums_w2 = sums_b1 + units
    for o in range(outputs):
        e = load(error, o)
        add_products(sums, sums_w2 + outputs * units + o, e, 1.0)
        for j in range(units):
            add_products(sums, sums_w2 + o * units + j, e, load(hidden, j))
    for j in range(units):
        back = w[u64(w2 + j)] * load(error, 0)
        for o in range(1, outputs):
            back += w[u64(w2 + o * units + j)] * load(error, o)
        back = back * (1.0 - load(hidden, j) * load(hidden, j))
        add_products(sums, sums_b1 + j, back, 1.0)
        if direct:
            store(gradient, x0 + j, back)
        else:
            for i in range(inputs):
                add_products(sums, j * inputs + i, back, load(x, x0 + i))


@inlined
def workspace(weights: int, summed: int, units: int, outputs: int) -> Any:
    """What `descend` needs, for networks with `summed` weights that all samples share."""
    sums = zeros(-(-summed // DRAINED) * DRAINED, PARTIALS)
    return zeros(units, LANES), zeros(outputs, LANES), sums, zeros(1, weights + DRAINED)[0]


@inlined
def descend(
    w: Any, m: Any, v: Any, x: Any, y: Any, share: Any, shape: Any, adam: Any, space: Any
) -> None:
    """Take full-batch Adam steps. `share` is each sample's part in the loss, zero for padding."""
    (inputs, units, outputs), head, direct = shape
    (done, steps, rate), (hidden, out, sums, gradient) = adam, space
    rows, shared = (units, gradient[x.size :]) if direct else (inputs, gradient)
    for step in range(done + 1, done + steps + 1):
        for block in range(len(share)):
            forward(w, x, block * rows, shape, hidden, out)
            _output_error(out, y, block * outputs, load(share, block), head)
            _backward(w, x, block * rows, shape, hidden, out, sums, gradient)
        for group in range(len(sums) // DRAINED):
            drain(sums, group, shared)
        adam_step(w, m, v, gradient, step, rate)
