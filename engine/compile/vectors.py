"""Arithmetic on a record of `float32` fields, or a record's `float32` array, as one vector.

numba's optimiser leaves such code scalar. Nothing is fused or reordered, so the results are the
same on every processor. The plain functions are what runs when compilation is off.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def _read(vector: Any) -> Floats:
    return np.array(vector.tolist(), np.float32)


def _write(vector: Any, values: Floats) -> None:
    for key, value in zip(vector.dtype.names or range(len(values)), values, strict=True):
        vector[key] = value if np.ndim(value) == 0 else tuple(value)


def accumulate(total: Any, other: Any, times: float) -> None:
    """Add `times` the other."""
    _write(total, _read(total) + np.float32(times) * _read(other))


def scaled(target: Any, source: Any, times: float) -> None:
    """Make `target` `times` the source."""
    _write(target, np.float32(times) * _read(source))


def roots(target: Any, source: Any) -> None:
    """Make `target` the square roots of the source, with 0 for a negative number."""
    _write(target, np.sqrt(np.maximum(_read(source), 0)))


_FLOAT = ir.FloatType()


def _length(kind: Any) -> int:
    return int(kind.size // 4 if isinstance(kind, types.Record) else kind.shape[-1])


def _start(context: Any, builder: Any, kind: Any, value: Any, to: Any) -> Any:
    record = isinstance(kind, types.Record)
    start = value if record else context.make_array(kind)(context, builder, value).data
    return builder.bitcast(start, to.as_pointer())


def _repeat(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def _at_least(builder: Any, values: Any, least: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", values, least), values, least)


def _elementwise(function: Any, combine: Any) -> None:
    """`combine(builder, old, source, *numbers)` gives the new value of the first argument."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kinds, values = signature.args[0].types, cgutils.unpack_tuple(builder, args[0])
        vector = ir.VectorType(_FLOAT, _length(kinds[0]))
        places = [_start(context, builder, kinds[at], values[at], vector) for at in (0, 1)]
        operands = [builder.load(place, align=4) for place in places]
        for kind, value in zip(kinds[2:], values[2:], strict=True):
            number = context.cast(builder, value, kind, types.float32)
            operands.append(_repeat(builder, number, vector))
        builder.store(combine(builder, *operands), places[0], align=4)

    @intrinsic
    def compiled(typing: Any, given: Any) -> Any:
        alike = _length(given.types[0]) == _length(given.types[1])
        return (types.void(given), generate) if alike else None

    overload(function, strict=False, jit_options={"forceinline": True})(
        lambda *_: lambda *args: compiled(args)
    )


def _roots(builder: Any, old: Any, source: Any) -> Any:
    kind, name = ir.FunctionType(source.type, [source.type]), f"llvm.sqrt.v{source.type.count}f32"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, [_at_least(builder, source, source.type(None))])


_elementwise(accumulate, lambda b, old, other, times: b.fadd(old, b.fmul(times, other)))
_elementwise(scaled, lambda b, old, source, times: b.fmul(times, source))
_elementwise(roots, _roots)
