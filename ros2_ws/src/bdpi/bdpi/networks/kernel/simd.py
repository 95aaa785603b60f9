"""A Numba type that holds one float32 for each of `LANES` samples, and its arithmetic.

The auto-vectoriser reaches the hardware's limit only when layer sizes are compile-time constants.
With explicit vectors one compiled kernel serves every size, and LLVM splits each operation into
whatever the processor has: AVX-512, AVX2 or NEON. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

HAS_AVX512 = "+avx512f" in (config.CPU_FEATURES or binding.get_host_cpu_features().flatten())
REGISTER = 16 if HAS_AVX512 else 8  # floats in one vector register
LANES = REGISTER * (4 if HAS_AVX512 else 2)  # four rows of them fill half of the registers

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
FUSABLE = ("contract",)  # a multiply and an add may become one FMA; nothing is reordered

# For functions that only compiled code calls.
_INTERNAL = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
internal, inlined = njit(**_INTERNAL), njit(forceinline=True, **_INTERNAL)
uncounted = njit(_nrt=False, **_INTERNAL)  # allocates nothing, and so counts no references


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(_FLOAT, LANES))


_lanes = _Lanes()


def shuffle(builder: Any, left: Any, right: Any, positions: Any) -> Any:
    """Emit a vector of some elements of two others, which are numbered as if joined."""
    mask = ir.Constant(ir.VectorType(_INT, len(positions)), list(positions))
    return builder.shuffle_vector(left, right, mask)


def repeat(builder: Any, scalar: Any, width: int) -> Any:
    """Emit a vector that holds one float throughout."""
    single = builder.insert_element(ir.VectorType(_FLOAT, 1)(ir.Undefined), scalar, _INT(0))
    return shuffle(builder, single, single, [0] * width)


def vector_at(builder: Any, data: Any, index: Any, width: int) -> Any:
    """Emit a pointer to `width` floats, from `data[index]` on."""
    first = builder.gep(data, [index], inbounds=True)
    return builder.bitcast(first, ir.VectorType(_FLOAT, width).as_pointer())


def _widen(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _lanes:
        return value
    return repeat(builder, context.cast(builder, value, numba_type, types.float32), LANES)


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point at a row of the first argument, a C-ordered float32 array `LANES` columns wide."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return vector_at(builder, data, builder.mul(row, row.type(LANES)), LANES)


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """Put one number in every lane."""
    return _lanes(value), lambda context, builder, _, args: _widen(context, builder, args[0], value)


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """Read a row of a [rows, LANES] array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=4)

    return _lanes(array, row), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Write a row of a [rows, LANES] array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=4)

    return types.void(array, row, _lanes), emit


def _binary(operation: Callable[..., Any]) -> Any:
    """Make an intrinsic of two operands, either of which may be a plain number."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = zip(args, signature.args, strict=True)
            return operation(builder, *(_widen(context, builder, *each) for each in operands))

        return _lanes(left, right), emit

    return apply


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    apply = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FUSABLE))

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(choose)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def _split_power(typing: Any, power: Any) -> Any:
    """Split p <= 0 into the fraction p - n, within ±0.5, and 2 ** n, for a whole n."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats, ints = args[0].type, ir.VectorType(_INT, LANES)
        whole = builder.fptosi(builder.fsub(args[0], floats([0.5] * LANES)), ints)
        bits = builder.shl(builder.add(whole, ints([127] * LANES)), ints([23] * LANES))
        fraction = builder.fsub(args[0], builder.sitofp(whole, floats))
        return cgutils.pack_array(builder, [fraction, builder.bitcast(bits, floats)])

    return types.UniTuple(_lanes, 2)(_lanes), emit


@inlined
def exp(x: Any) -> Any:
    """e ** x for x <= 0. The floor keeps what is derived from it clear of slow denormals."""
    fraction, scale = _split_power(maximum(x, -25.0) * np.log2(np.e))
    y = fraction * np.log(2.0)
    tail = 1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720)))
    return scale * (1.0 + y * (1.0 + y * (0.5 + y * tail)))


@inlined
def tanh(x: Any) -> Any:
    """A minimax rational fit of degree 7 over 6, within 1.5e-6 of tanh everywhere."""
    x = maximum(minimum(x, 7.0), -7.0)
    s = x * x
    top = ((s * 0.027648169294374386 + 15.975992620522323) * s + 861.8245647) * s + 7002.1718725
    bottom = ((s + 147.71091911118035) * s + 3195.8030171718156) * s + 7002.1915150748255
    return x * top / bottom
