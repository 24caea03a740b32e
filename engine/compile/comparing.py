"""Finding the bytes that have changed, 64 at a time. It does not check its bounds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from warboard.engine.compile.planes import Bytes, _plane_at, read_word


def take_changes(new: Bytes, start: int, old: Bytes, place: int) -> int:
    """Copy 64 bytes from `start` in `new` to `place` in `old`. A bit for each that differed."""
    unequal = new[start : start + 64] != old[place : place + 64]
    old[place : place + 64] = new[start : start + 64]
    return read_word(np.packbits(unequal, bitorder="little"), 0) % 2**64


def nonzero(cells: Bytes, start: int) -> int:
    """A bit for each of the 64 bytes from `start` on."""
    return read_word(np.packbits(cells[start : start + 64] != 0, bitorder="little"), 0) % 2**64


@intrinsic
def _nonzero(typing: Any, cells: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = builder.load(_plane_at(context, builder, cells, *args), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", plane, plane.type(None)), ir.IntType(64))

    return types.int64(cells, types.int64), generate


@intrinsic
def _take_changes(typing: Any, new: Any, start: Any, old: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = builder.load(_plane_at(context, builder, new, *args[:2]), align=1)
        target = _plane_at(context, builder, old, *args[2:])
        unequal = builder.icmp_unsigned("!=", plane, builder.load(target, align=1))
        builder.store(plane, target, align=1)
        return builder.bitcast(unequal, ir.IntType(64))

    return types.int64(new, types.int64, old, types.int64), generate


overload(nonzero, strict=False)(lambda *_: lambda *args: _nonzero(*args))
overload(take_changes, strict=False)(lambda *_: lambda *args: _take_changes(*args))
