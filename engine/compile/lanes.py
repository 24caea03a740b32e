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
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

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


def nonzero(lanes: Lanes) -> np.uint64:
    """A bit for each lane that is not zero."""
    return np.uint64(sum(1 << lane for lane in np.flatnonzero(lanes).tolist()))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES, _VECTOR = _LanesType(), ir.VectorType(ir.FloatType(), LANES)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


type_callable(load)(lambda _: lambda numbers, start: _LANES(numbers, types.int64))
type_callable(store)(
    lambda _: lambda numbers, start, lanes: types.void(numbers, types.int64, _LANES)
)
type_callable(repeat)(lambda _: lambda number: _LANES(types.float32))
type_callable(at_least)(lambda _: lambda lanes, least: _LANES(_LANES, _LANES))
type_callable(nonzero)(lambda _: lambda lanes: types.uint64(_LANES))


def _place(context: Any, builder: Any, kind: Any, numbers: Any, start: Any) -> Any:
    array = context.make_array(kind)(context, builder, numbers)
    for index in (start, builder.add(start, start.type(LANES - 1))) * context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


@lower_builtin(load, types.Array, types.int64)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    numbers = builder.load(_place(context, builder, kind, *args), align=1)
    if kind.dtype == types.float32:
        return numbers
    return (builder.sitofp if kind.dtype.signed else builder.uitofp)(numbers, _VECTOR)


@lower_builtin(store, types.Array, types.int64, _LanesType)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _place(context, builder, signature.args[0], *args[:2]), align=4)
    return context.get_dummy_value()


@lower_builtin(repeat, types.float32)
def _repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), args[0], cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@lower_builtin(at_least, _LanesType, _LanesType)
def _at_least(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", *args), args[1], args[0])


@lower_builtin(nonzero, _LanesType)
def _nonzero(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    flags = builder.fcmp_unordered("!=", args[0], _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


def _arithmetic(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(function, _LanesType, _LanesType)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args)
    )


_arithmetic(operator.add, "fadd")
_arithmetic(operator.iadd, "fadd")
_arithmetic(operator.mul, "fmul")
