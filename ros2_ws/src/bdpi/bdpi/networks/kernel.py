"""The fused kernel: prediction and whole Adam fits of stacked networks with one tanh layer.

A network is one flat row of weights, [w1, b1, w2, b2], each laid out as in `torch.nn.Linear`.
Samples pass through in blocks of `LANES`, forward and then backward while still in the cache.
With `states` above zero the one input is a state's number, and stands for its one-hot code.
"""

from typing import Any

import numpy as np

from bdpi.networks.base import ADAM_BETAS, ADAM_EPSILON, compiled
from bdpi.networks.simd import (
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

f32 = np.float32


@inlined
def _zeros(rows: int, columns: int) -> Any:
    """A float32 array that starts on a cache line, which Numba's allocator does not promise."""
    spare = np.zeros(rows * columns + 16, f32)
    first = (-spare.ctypes.data % 64) // 4
    return spare[np.int64(first) :][: rows * columns].reshape(rows, columns)


@inlined
def _to_blocks(samples: Any, blocks: Any) -> None:
    """Lay [samples, columns] out as [blocks * columns, LANES]."""
    columns = samples.shape[1]
    for sample in range(len(samples)):
        for column in range(columns):
            blocks[sample // LANES * columns + column, sample % LANES] = samples[sample, column]


@inlined
def _forward(w: Any, x: Any, x0: int, sizes: Any, softmax: bool, hidden: Any, out: Any) -> None:
    """Fill `hidden` and `out` for the block of samples that starts at row `x0` of `x`."""
    inputs, units, outputs, states = sizes
    b1 = units * (states or inputs)
    w2 = b1 + units
    b2 = w2 + outputs * units
    if states:
        for lane in range(LANES):
            state = np.uint64(x[x0, lane])
            for j in range(units):
                hidden[j, lane] = w[np.uint64(j * states) + state] + w[np.uint64(b1 + j)]
    else:
        for j in range(units):
            z = splat(w[np.uint64(b1 + j)])
            for i in range(inputs):
                z += w[np.uint64(j * inputs + i)] * load(x, x0 + i)
            store(hidden, j, z)
    for j in range(units):
        store(hidden, j, tanh(load(hidden, j)))
    for o in range(outputs):
        y = splat(w[b2 + o])
        for j in range(units):
            y += w[np.uint64(w2 + o * units + j)] * load(hidden, j)
        store(out, o, y)
    if softmax:
        top, total = load(out, 0), splat(0.0)
        for o in range(1, outputs):
            top = maximum(top, load(out, o))
        for o in range(outputs):
            store(out, o, exp(load(out, o) - top))
            total += load(out, o)
        for o in range(outputs):
            store(out, o, load(out, o) / total)


@inlined
def _output_error(out: Any, y: Any, y0: int, weight: Any, softmax: bool) -> None:
    """Replace `out` by the gradient of the mean squared error before the softmax."""
    if not softmax:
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
    w: Any, x: Any, x0: int, sizes: Any, hidden: Any, error: Any, sums: Any, gradient: Any
) -> None:
    """Add one block's gradient to `sums`, whose last row stands for the last weight.

    One-hot first layers have no rows in `sums`: they are scattered straight into `gradient`.
    """
    inputs, units, outputs, states = sizes
    w2 = units * (states or inputs) + units
    sums_b1 = 0 if states else units * inputs
    sums_w2 = sums_b1 + units
    for o in range(outputs):
        e = load(error, o)
        add_products(sums, sums_w2 + outputs * units + o, e, 1.0)
        for j in range(units):
            add_products(sums, sums_w2 + o * units + j, e, load(hidden, j))
    for j in range(units):
        back = w[np.uint64(w2 + j)] * load(error, 0)
        for o in range(1, outputs):
            back += w[np.uint64(w2 + o * units + j)] * load(error, o)
        back = back * (1.0 - load(hidden, j) * load(hidden, j))
        add_products(sums, sums_b1 + j, back, 1.0)
        if states:
            store(hidden, j, back)
        else:
            for i in range(inputs):
                add_products(sums, j * inputs + i, back, load(x, x0 + i))
    if states:
        for lane in range(LANES):
            state = np.uint64(x[x0, lane])
            for j in range(units):
                gradient[np.uint64(j * states) + state] += hidden[j, lane]


@inlined
def _adam(w: Any, m: Any, v: Any, gradient: Any, step: int, rate: float) -> None:
    """One step of PyTorch's Adam, which also clears `gradient`."""
    beta1, beta2 = ADAM_BETAS
    size = f32(rate / (1 - beta1 ** float(step)))
    unbias = f32(1 / np.sqrt(1 - beta2 ** float(step)))
    tiny = f32(1e-30)  # the moments of idle weights would decay into slow denormals
    for p in range(len(w)):
        g = gradient[p]
        gradient[p] = 0
        mean = m[p] + (g - m[p]) * f32(1 - beta1)
        m[p] = mean if abs(mean) > tiny else f32(0)
        v[p] = max(v[p] * f32(beta2) + g * g * f32(1 - beta2), tiny)
        w[p] -= size * m[p] / (np.sqrt(v[p]) * unbias + f32(ADAM_EPSILON))


@compiled
def predict(weights: Any, samples: Any, results: Any, sizes: Any, softmax: bool) -> None:
    """Write each network's outputs for its own samples into `results`."""
    inputs, units, outputs, _ = sizes
    batch = samples.shape[1]
    x, hidden, out = _zeros(inputs, LANES), _zeros(units, LANES), _zeros(outputs, LANES)
    for network in range(len(weights)):
        w = weights[network]
        for first in range(0, batch, LANES):
            _to_blocks(samples[network, first : first + LANES], x)
            _forward(w, x, 0, sizes, softmax, hidden, out)
            for lane in range(min(LANES, batch - first)):
                for o in range(outputs):
                    results[network, first + lane, o] = out[o, lane]


@compiled
def fit(
    weights: Any,
    means: Any,
    squares: Any,
    samples: Any,
    targets: Any,
    sizes: Any,
    softmax: bool,
    steps_done: int,
    steps: int,
    rate: float,
) -> None:
    """Take `steps` full-batch Adam steps on each network's mean squared error."""
    inputs, units, outputs, states = sizes
    batch, count = samples.shape[1], weights.shape[1]
    blocks = -(-batch // LANES)
    x, y = _zeros(blocks * inputs, LANES), _zeros(blocks * outputs, LANES)
    hidden, out = _zeros(units, LANES), _zeros(outputs, LANES)
    scattered = units * states
    sums, gradient = _zeros(count - scattered, PARTIALS), np.zeros(count, f32)
    sample_weight = _zeros(blocks, LANES)  # zero for the padding of the last block
    sample_weight.reshape(-1)[:batch] = 2 / (batch * outputs)
    for network in range(len(weights)):
        w = weights[network]
        _to_blocks(samples[network], x)
        _to_blocks(targets[network], y)
        for step in range(steps_done + 1, steps_done + steps + 1):
            for block in range(blocks):
                _forward(w, x, block * inputs, sizes, softmax, hidden, out)
                _output_error(out, y, block * outputs, load(sample_weight, block), softmax)
                _backward(w, x, block * inputs, sizes, hidden, out, sums, gradient)
            for row in range(len(sums)):
                gradient[np.uint64(scattered + row)] = drain(sums, row)
            _adam(w, means[network], squares[network], gradient, step, rate)
