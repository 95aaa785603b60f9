"""The three matrix products of a layer, each in tiles whose sums stay in registers.

A tile uses each number that it loads several times, so that the FMA units set the pace and the
cache does not. No tile changes the order in which a sum is taken. `values` has rows of `LANES`
samples. Where a tile hangs over the edge of a layer, it stores only the rows that are `left`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bdpi.networks.kernel.simd import FUSABLE, LANES, REGISTER, repeat, shuffle, vector_at

ROWS, NARROW_ROWS = 4, 8  # eight sums at least, to hide the latency of two FMA units
COLUMNS = REGISTER // ROWS

_index = cgutils.intp_t


class _Tile:
    """Emits the parts that all tiles share."""

    def __init__(self, builder: Any, weights: Any, values: Any) -> None:
        self.builder, self.weights, self.values = builder, weights, values

    def index(self, start: Any, count: Any, stride: Any = 1) -> Any:
        """start + count * stride, of constants or of variables."""
        start, count, stride = (_index(n) if type(n) is int else n for n in (start, count, stride))
        return self.builder.add(start, self.builder.mul(count, stride))

    def weight(self, index: Any, width: int) -> Any:
        """One weight, in every lane."""
        scalar = self.builder.load(self.builder.gep(self.weights, [index]))
        return repeat(self.builder, scalar, width)

    def row(self, first: Any, offset: Any, width: int, lane: int = 0) -> Any:
        """A pointer to some lanes of a row of the values."""
        index = self.index(lane, self.index(first, offset), LANES)
        return vector_at(self.builder, self.values, index, width)

    def load(self, pointer: Any) -> Any:
        return self.builder.load(pointer, align=4)

    def sums(self, starts: list[Any], count: Any, terms: Callable[[Any], Any]) -> list[Any]:
        """For each k below `count`, `terms(k)` yields the number of a sum and two factors."""
        builder = self.builder
        sums = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, count) as loop:
            for number, *factors in terms(loop.index):
                product = builder.fmul(*factors, flags=FUSABLE)
                total = builder.fadd(builder.load(sums[number]), product, flags=FUSABLE)
                builder.store(total, sums[number])
        return [builder.load(total) for total in sums]

    def has(self, row: int, left: Any) -> Any:
        """Whether this row of the tile lies within the layer."""
        return self.builder.icmp_signed(">", left, _index(row))

    def clamped(self, rows: int, left: Any) -> list[Any]:
        """The tile's rows. Those past the layer's edge repeat the first, to read no further."""
        return [self.builder.select(self.has(r, left), _index(r), _index(0)) for r in range(rows)]


def _intrinsic(emit: Callable[..., None], heights: tuple[int, ...], width: int) -> Any:
    """A function of the weights or their gradient, the values, and `emit`'s `places`.

    The last of those is `left`. The lowest of the falling `heights` that covers it is used.
    """

    def choose(tile: _Tile, heights: tuple[int, ...], places: list[Any]) -> None:
        if len(heights) == 1:
            return emit(tile, heights[0], width, *places)
        with tile.builder.if_else(tile.has(heights[1], places[-1])) as branches:
            for branch, rest in zip(branches, (heights[:1], heights[1:]), strict=True):
                with branch:
                    choose(tile, rest, places)

    @intrinsic
    def apply(typing: Any, weights: Any, values: Any, places: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
            arrays = zip((weights, values), args, strict=False)
            data = (context.make_array(kind)(context, builder, each).data for kind, each in arrays)
            choose(_Tile(builder, *data), heights, cgutils.unpack_tuple(builder, args[2]))

        return types.void(weights, values, types.UniTuple(types.intp, len(places))), lower

    return apply


def _weighted_sums(
    tile: _Tile, starts: list[Any], firsts: list[Any], stride: Any, source: Any, count: Any
) -> list[Any]:
    """Add `count` rows from `source` on to each start, with weights that lie `stride` apart."""
    width = starts[0].type.count

    def terms(k: Any) -> Any:
        x = tile.load(tile.row(source, k, width))
        for r, first in enumerate(firsts):
            yield r, tile.weight(tile.index(first, k, stride), width), x

    return tile.sums(starts, count, terms)


def _affine(tile: _Tile, rows: int, width: int, *places: Any) -> None:
    """Rows from `into` on = biases + weights · the `count` rows from `source` on."""
    weights, biases, source, count, into, left = places
    units = tile.clamped(rows, left)
    starts = [tile.weight(tile.index(biases, unit), width) for unit in units]
    firsts = [tile.index(weights, unit, count) for unit in units]
    totals = _weighted_sums(tile, starts, firsts, 1, source, count)
    for unit, total in zip(units, totals, strict=True):
        tile.builder.store(total, tile.row(into, unit, width), align=4)


def _propagate(tile: _Tile, rows: int, width: int, *places: Any) -> None:
    """Rows h from `into` on = (1 − h²) × transposed weights · the errors from `source` on."""
    weights, stride, source, count, into, left = places
    builder, vector = tile.builder, ir.VectorType(ir.FloatType(), width)
    firsts = [tile.index(weights, unit) for unit in tile.clamped(rows, left)]
    totals = _weighted_sums(tile, [vector(None)] * rows, firsts, stride, source, count)
    for r, total in enumerate(totals):
        with builder.if_then(tile.has(r, left), likely=True):
            h = tile.load(pointer := tile.row(into, r, width))
            square = builder.fmul(h, h, flags=FUSABLE)
            slope = builder.fsub(vector([1.0] * width), square, flags=FUSABLE)
            builder.store(builder.fmul(total, slope), pointer, align=4)


def _totals(builder: Any, sums: list[Any]) -> Any:
    """One register with the total of each of `REGISTER` others, whose neighbours add up in pairs.

    The first two rounds stay within groups of four floats, where shuffles are cheapest.
    """
    groups = range(0, REGISTER, 4)
    within = [side + group + k for group in groups for side in (0, REGISTER) for k in (0, 2)]
    across = [2 * group + k for group in groups for k in range(4)]
    while len(sums) > 1:
        even, gap = (within, 1) if len(sums) > REGISTER // 4 else (across, 4)
        odd = [position + gap for position in even]
        pairs = zip(sums[::2], sums[1::2], strict=True)
        sums = [builder.fadd(*(shuffle(builder, *p, side) for side in (even, odd))) for p in pairs]
    return sums[0]


def _gradient(tile: _Tile, rows: int, columns: int, *places: Any) -> None:
    """Add errors · transposed inputs, over some blocks of `height` rows, to the gradient."""
    weights, stride, errors, inputs, blocks, height, left = places
    builder = tile.builder

    def terms(block: Any) -> Any:
        e, x = tile.index(errors, block, height), tile.index(inputs, block, height)
        for lane in range(0, LANES, REGISTER):
            xs = [tile.load(tile.row(x, c, REGISTER, lane)) for c in range(columns)]
            for r in range(rows):
                error = tile.load(tile.row(e, r, REGISTER, lane))
                yield from ((r * columns + c, error, xs[c]) for c in range(columns))

    zero = ir.VectorType(ir.FloatType(), REGISTER)(None)
    totals = _totals(builder, tile.sums([zero] * REGISTER, blocks, terms))
    for r in range(rows):
        with builder.if_then(tile.has(r, left), likely=True):
            into = vector_at(builder, tile.weights, tile.index(weights, r, stride), columns)
            part = shuffle(builder, totals, totals, range(r * columns, (r + 1) * columns))
            builder.store(builder.fadd(tile.load(into), part), into, align=4)


affine = _intrinsic(_affine, (ROWS, 3, 2), LANES)
narrow_affine = _intrinsic(_affine, (NARROW_ROWS,), REGISTER)  # for a block's first samples alone
propagate = _intrinsic(_propagate, (ROWS, 3), LANES)
add_gradient = _intrinsic(_gradient, (ROWS, 3, 2), COLUMNS)
add_column_gradient = _intrinsic(_gradient, (REGISTER, ROWS), 1)
