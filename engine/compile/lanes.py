"""Sixteen `float32` numbers as one value, which compiled code keeps in vector registers.

`+` and `*` work lane by lane. Nothing is fused or reordered, so the results are the same on every
processor. The plain functions are what runs when compilation is off.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from warboard.engine.compile.registers import Register, arithmetic, place

LANES = 16

Lanes = NDArray[np.float32]


def load(numbers: NDArray[Any], start: int) -> Lanes:
    """From a flat array of `float32`, or of integers."""
    return numbers[start : start + LANES].astype(np.float32)


def store(numbers: NDArray[np.float32], start: int, lanes: Lanes) -> None:
    numbers[start : start + LANES] = lanes


def repeat(number: Any) -> Lanes:
    return np.full(LANES, number, np.float32)


def at_least(lanes: Lanes, least: Lanes) -> Lanes:
    """A NaN stays one."""
    return np.where(lanes < least, least, lanes)


def where_positive(tested: Lanes, lanes: Lanes) -> Lanes:
    """Zero in the other lanes."""
    return np.where(tested > 0, lanes, np.float32(0))


def nonzero(lanes: Lanes) -> np.uint64:
    """A bit for each lane that is not zero."""
    return np.uint64(sum(1 << lane for lane in np.flatnonzero(lanes).tolist()))


_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LANES = Register("lanes", _VECTOR)

type_callable(load)(lambda _: lambda numbers, start: _LANES(numbers, types.int64))
type_callable(store)(
    lambda _: lambda numbers, start, lanes: types.void(numbers, types.int64, _LANES)
)
type_callable(repeat)(lambda _: lambda number: _LANES(types.float32))
type_callable(at_least)(lambda _: lambda lanes, least: _LANES(_LANES, _LANES))
type_callable(where_positive)(lambda _: lambda tested, lanes: _LANES(_LANES, _LANES))
type_callable(nonzero)(lambda _: lambda lanes: types.uint64(_LANES))
arithmetic(_LANES, "fadd", operator.add, operator.iadd)
arithmetic(_LANES, "fmul", operator.mul)


@lower_builtin(load, types.Array, types.int64)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    numbers = builder.load(place(context, builder, kind, args[0], args[1], LANES), align=1)
    if kind.dtype == types.float32:
        return numbers
    return (builder.sitofp if kind.dtype.signed else builder.uitofp)(numbers, _VECTOR)


@lower_builtin(store, types.Array, types.int64, _LANES)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target = place(context, builder, signature.args[0], args[0], args[1], LANES)
    builder.store(args[2], target, align=4)
    return context.get_dummy_value()


@lower_builtin(repeat, types.float32)
def _repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), args[0], cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@lower_builtin(at_least, _LANES, _LANES)
def _at_least(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", *args), args[1], args[0])


@lower_builtin(where_positive, _LANES, _LANES)
def _where_positive(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", args[0], _VECTOR(None)), args[1], _VECTOR(None))


@lower_builtin(nonzero, _LANES)
def _nonzero(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    flags = builder.fcmp_unordered("!=", args[0], _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))
