"""Operations on 64 bytes at once, each a handful of vector instructions.

numba's optimiser finds none of them by itself. The plain functions say what they do, and are what
runs when compilation is off.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from warboard.engine.core.state import Bytes


def between(cells: Bytes, low: int, high: int) -> np.uint64:
    """A bit for each of 64 cells whose value is from `low` to `high`."""
    inside = (cells >= low) & (cells <= high)
    return np.uint64(np.packbits(inside, bitorder="little").view("<u8")[0])


def write_bits(word: np.uint64, out: Bytes, start: int) -> None:
    """Write each bit of `word` as a byte."""
    packed = np.array([word], "<u8").view(np.uint8)
    out[start : start + 64] = np.unpackbits(packed, bitorder="little")


def write_excess(cells: Bytes, base: int, out: Bytes, start: int) -> None:
    """Write by how much each of 64 cells exceeds `base`, or 0 unless that is from 0 to 15."""
    excess = cells - np.uint8(base)
    out[start : start + 64] = np.where(excess < 16, excess, 0)


_BYTE = ir.IntType(8)
_PLANE = ir.VectorType(_BYTE, 64)


def _plane_at(context: Any, builder: Any, kind: Any, array: Any, start: Any = None) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    address = data if start is None else builder.gep(data, [start])
    return builder.bitcast(address, _PLANE.as_pointer())


def _repeat(builder: Any, byte: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(_PLANE(None), byte, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, 64)(None))


@intrinsic
def _between(typing: Any, cells: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = builder.load(_plane_at(context, builder, cells, args[0]), align=1)
        excess = builder.sub(plane, _repeat(builder, args[1]))
        span = _repeat(builder, builder.sub(args[2], args[1]))
        return builder.bitcast(builder.icmp_unsigned("<=", excess, span), ir.IntType(64))

    return types.uint64(cells, types.uint8, types.uint8), generate


@intrinsic
def _write_bits(typing: Any, word: Any, out: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        plane = builder.zext(builder.bitcast(args[0], ir.VectorType(ir.IntType(1), 64)), _PLANE)
        builder.store(plane, _plane_at(context, builder, out, args[1], args[2]), align=1)

    return types.void(types.uint64, out, types.int64), generate


@intrinsic
def _write_excess(typing: Any, cells: Any, base: Any, out: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        plane = builder.load(_plane_at(context, builder, cells, args[0]), align=1)
        excess = builder.sub(plane, _repeat(builder, args[1]))
        small = builder.icmp_unsigned("<", excess, _repeat(builder, _BYTE(16)))
        kept = builder.select(small, excess, _PLANE(None))
        builder.store(kept, _plane_at(context, builder, out, args[2], args[3]), align=1)

    return types.void(cells, types.uint8, out, types.int64), generate


overload(between, strict=False)(
    lambda cells, low, high: lambda cells, low, high: _between(cells, low, high)
)
overload(write_bits, strict=False)(
    lambda word, out, start: lambda word, out, start: _write_bits(word, out, start)
)
overload(write_excess, strict=False)(
    lambda cells, base, out, start: (
        lambda cells, base, out, start: _write_excess(cells, base, out, start)
    )
)
