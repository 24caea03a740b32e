"""Operations on 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from warboard.engine.compile.jit import inlined


def count(word: Any) -> int:
    """The number of set bits."""
    return (int(word) % 2**64).bit_count()


def lowest(word: Any) -> int:
    """The index of the lowest set bit of a word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


@inlined
def nth(word: Any, place: int) -> int:
    """The index of the set bit that has `place` others below it."""
    bits = np.uint64(word)
    for _ in range(place):
        bits &= bits - np.uint64(1)
    return lowest(bits)


@intrinsic
def _ctpop(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _cttz(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], target.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


# numba compares the signatures of an overload and its implementation, annotations included.
overload(count, strict=False)(lambda word: lambda word: _ctpop(word))
overload(lowest, strict=False)(lambda word: lambda word: _cttz(word))
