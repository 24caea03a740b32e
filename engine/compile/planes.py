"""Operations on many bytes at once, each a handful of instructions. None checks its bounds.

numba's optimiser finds none of them by itself. The plain functions say what they do, and are what
runs when compilation is off.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


def between(cells: Bytes, low: int, high: int) -> np.uint64:
    """A bit for each of 64 cells whose value is from `low` to `high`."""
    inside = (cells >= low) & (cells <= high)
    return np.uint64(np.packbits(inside, bitorder="little").view("<u8")[0])


def write_bits(word: np.uint64 | int, out: Bytes, start: int) -> None:
    """Write each bit of `word` as a byte."""
    packed = np.array([int(word) % 2**64], "<u8").view(np.uint8)
    out[start : start + 64] = np.unpackbits(packed, bitorder="little")


def write_excess(cells: Bytes, base: int, out: Bytes, start: int) -> None:
    """Write by how much each of 64 cells exceeds `base`, or 0 unless that is from 0 to 15."""
    excess = cells - np.uint8(base)
    out[start : start + 64] = np.where(excess < 16, excess, 0)


def read_word(cells: Bytes, start: int) -> int:
    """Eight bytes as a signed number, the lowest first."""
    return int.from_bytes(cells[start : start + 8].tobytes(), "little", signed=True)


def write_word(word: int, out: Bytes, start: int) -> None:
    out[start : start + 8] = np.array([word], "<i8").view(np.uint8)


_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_PLANE = ir.VectorType(_BYTE, 64)
_LANES = ir.VectorType(ir.IntType(32), 64)


def _plane_at(context: Any, builder: Any, kind: Any, array: Any, start: Any = None) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    address = data if start is None else builder.gep(data, [start])
    return builder.bitcast(address, _PLANE.as_pointer())


def _repeat(builder: Any, byte: Any) -> Any:
    first = builder.insert_element(_PLANE(None), byte, _WORD(0))
    return builder.shuffle_vector(first, first, _LANES(None))


@intrinsic
def _between(typing: Any, cells: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = builder.load(_plane_at(context, builder, cells, args[0]), align=1)
        excess = builder.sub(plane, _repeat(builder, args[1]))
        span = _repeat(builder, builder.sub(args[2], args[1]))
        return builder.bitcast(builder.icmp_unsigned("<=", excess, span), _WORD)

    return types.uint64(cells, types.uint8, types.uint8), generate


@intrinsic
def _write_bits(typing: Any, word: Any, out: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        # LLVM may turn a plain cast to 64 booleans into 64 shifts, so this spells it out.
        packed = builder.bitcast(args[0], ir.VectorType(_BYTE, 8))
        copies = builder.shuffle_vector(packed, packed, _LANES([i // 8 for i in range(64)]))
        own_bits = builder.and_(copies, _PLANE([1 << i % 8 for i in range(64)]))
        plane = builder.zext(builder.icmp_unsigned("!=", own_bits, _PLANE(None)), _PLANE)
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


@intrinsic
def _read_word(typing: Any, cells: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _plane_at(context, builder, cells, *args)
        return builder.load(builder.bitcast(address, _WORD.as_pointer()), align=1)

    return types.int64(cells, types.int64), generate


@intrinsic
def _write_word(typing: Any, word: Any, out: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _plane_at(context, builder, out, args[1], args[2])
        builder.store(args[0], builder.bitcast(address, _WORD.as_pointer()), align=1)

    return types.void(types.int64, out, types.int64), generate


overload(between, strict=False)(lambda *_: lambda *args: _between(*args))
overload(write_bits, strict=False)(lambda *_: lambda *args: _write_bits(*args))
overload(write_excess, strict=False)(lambda *_: lambda *args: _write_excess(*args))
overload(read_word, strict=False)(lambda *_: lambda *args: _read_word(*args))
overload(write_word, strict=False)(lambda *_: lambda *args: _write_word(*args))
