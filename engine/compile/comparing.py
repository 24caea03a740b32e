"""Finding the bytes in which two arrays differ, 64 at a time. It does not check its bounds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from warboard.engine.compile.planes import Bytes, _plane_at, read_word


def differing(one: Bytes, other: Bytes, start: int) -> int:
    """A bit for each of the 64 bytes from `start` on."""
    unequal = one[start : start + 64] != other[start : start + 64]
    return read_word(np.packbits(unequal, bitorder="little"), 0) % 2**64


@intrinsic
def _differing(typing: Any, one: Any, other: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        planes = (
            builder.load(_plane_at(context, builder, kind, array, args[2]), align=1)
            for kind, array in zip((one, other), args, strict=False)
        )
        return builder.bitcast(builder.icmp_unsigned("!=", *planes), ir.IntType(64))

    return types.int64(one, other, types.int64), generate


overload(differing, strict=False)(lambda *_: lambda *args: _differing(*args))
