"""Samples pass through a network in blocks of `LANES`: forward, then back while in the cache.

`values` is [blocks, rows, LANES]. A block has a row of ones, which the biases multiply, then a row
for each input and for each unit of each layer. On the way back, errors replace the units' values.
The first `columns` weights of `w`, if any, are laid out as [blocks * units, LANES], and are added
to the first layer: each sample has a column of its own.
"""

from typing import Any

import numpy as np

from bdpi.networks.base import CROSS_ENTROPY, LINEAR, SOFTMAX
from bdpi.networks.kernel import tiles
from bdpi.networks.kernel.adam import adam_step, corrections
from bdpi.networks.kernel.simd import (
    LANES,
    REGISTER,
    exp,
    inlined,
    internal,
    load,
    maximum,
    splat,
    store,
    tanh,
    uncounted,
)
from bdpi.networks.kernel.tiles import COLUMNS, NARROW_ROWS, ROWS

INPUTS = 1  # a block's first row after the ones
TOGETHER = 512 // LANES  # blocks that go back together, and whose values the cache should hold

u64 = np.uint64  # indices of this type skip Numba's check for negative ones


@inlined
def zeros(rows: int, columns: int) -> Any:
    """A float32 array that starts on a cache line, which Numba's allocator does not promise."""
    spare = np.zeros(rows * columns + 16, np.float32)
    first = (-spare.ctypes.data % 64) // 4
    return spare[np.int64(first) :][: rows * columns].reshape(rows, columns)


@inlined
def workspace(blocks: int, sizes: Any) -> Any:
    """Fresh `values`, followed by spare rows for the tiles that hang over the last layer."""
    height = INPUTS
    for size in sizes:
        height += size
    rows = zeros(blocks * height + REGISTER, LANES)
    for block in range(blocks):
        store(rows, block * height, splat(1.0))
    return rows[: blocks * height].reshape(blocks, height, LANES)


@uncounted
def forward(
    w: Any, columns: int, sizes: Any, head: int, values: Any, block: int, samples: int
) -> None:
    """Fill in every layer of a block, from its inputs."""
    weights, source = columns, block * values.shape[1] + INPUTS
    for layer in range(1, len(sizes)):
        inputs, units = sizes[layer - 1], sizes[layer]
        biases, into = weights + units * inputs, source + inputs
        for j in range(0, units, ROWS if samples > REGISTER else NARROW_ROWS):
            tile = weights + j * inputs, biases + j, source, inputs, into + j, units - j
            if samples > REGISTER:
                tiles.affine(w, values, tile)
            else:
                tiles.narrow_affine(w, values, tile)
        for j in range(units if layer < len(sizes) - 1 else 0):
            z = load(values, into + j)
            if layer == 1 and columns:
                z += load(w, block * units + j)
            store(values, into + j, tanh(z))
        weights, source = biases + units, into
    if head != LINEAR:
        outputs = range(source, source + sizes[-1])
        top, total = load(values, source), splat(0.0)
        for row in outputs:
            top = maximum(top, load(values, row))
        for row in outputs:
            store(values, row, exp(load(values, row) - top))
            total += load(values, row)
        for row in outputs:
            store(values, row, load(values, row) / total)


@uncounted
def _output_error(values: Any, block: int, y: Any, outputs: int, share: Any, head: int) -> None:
    """Replace a block's outputs by the gradient of the loss, before the softmax."""
    out, y0 = (block + 1) * values.shape[1] - outputs, block * outputs
    weight = load(share, block) * (1.0 if head == CROSS_ENTROPY else 2 / outputs)
    if head != SOFTMAX:
        for o in range(outputs):
            store(values, out + o, (load(values, out + o) - load(y, y0 + o)) * weight)
        return
    mean = splat(0.0)
    for o in range(outputs):
        p = load(values, out + o)
        mean += (p - load(y, y0 + o)) * p
    for o in range(outputs):
        p = load(values, out + o)
        store(values, out + o, (p - load(y, y0 + o) - mean) * p * weight)


@uncounted
def _backward(w: Any, sizes: Any, values: Any, first: int, blocks: int, gradient: Any) -> None:
    """Add the gradient of some blocks, whose outputs hold their errors."""
    height = values.shape[1]
    weights, errors = len(w), (first + 1) * height - sizes[-1]
    for layer in range(len(sizes) - 1, 0, -1):
        inputs, units = sizes[layer - 1], sizes[layer]
        biases, source, tiled = weights - units, errors - inputs, inputs - inputs % COLUMNS
        weights = biases - units * inputs
        for j in range(0, units, ROWS):
            for i in range(0, tiled, COLUMNS):
                at = weights + j * inputs + i
                tile = at, inputs, errors + j, source + i, blocks, height, units - j
                tiles.add_gradient(gradient, values, tile)
        for j in range(0, units, REGISTER):
            for i in range(tiled, inputs + 1):  # the columns that are left over, and the biases
                at, stride, row = weights + j * inputs + i, inputs, source + i
                if i == inputs:
                    at, stride, row = biases + j, 1, first * height
                tile = at, stride, errors + j, row, blocks, height, units - j
                tiles.add_column_gradient(gradient, values, tile)
        for block in range(blocks if layer > 1 else 0):
            above, below = errors + block * height, source + block * height
            for i in range(0, inputs, ROWS):
                back = weights + i, inputs, above, units, below + i, inputs - i
                tiles.propagate(w, values, back)
        errors = source


@internal
def descend(
    state: Any, columns: int, sizes: Any, head: int, values: Any, y: Any, share: Any, adam: Any
) -> None:
    """Take full-batch Adam steps, from `values` that `forward` has filled.

    `state` holds the weights, their two moments, and zeros for the gradient of all but `columns`.
    `share` is each sample's part in the loss, and zero for padding.
    """
    (w, m, v, gradient), (done, steps, rate) = state, adam
    blocks, span, flat = len(values), sizes[1] * LANES, values.reshape(-1)
    shared_w, shared_m, shared_v = w[columns:], m[columns:], v[columns:]
    for step in range(1, steps + 1):
        for first in range(0, blocks, TOGETHER):
            last = min(first + TOGETHER, blocks)
            for block in range(first, last):
                if step > 1:
                    forward(w, columns, sizes, head, values, block, np.int64(LANES))
                _output_error(values, block, y, sizes[-1], share, head)
            _backward(shared_w, sizes, values, first, last - first, gradient)
        size, unbias = corrections(done + step, rate)
        for block in range(blocks if columns else 0):  # a column's gradient is its sample's error
            own = slice(block * span, (block + 1) * span)
            errors = flat[(block * values.shape[1] + INPUTS) * LANES :]
            adam_step(w[own], m[own], v[own], errors, size, unbias)
        adam_step(shared_w, shared_m, shared_v, gradient, size, unbias)
