"""Thirty-two `int16` numbers as one value, which compiled code keeps in vector registers.

`+` and `-` work lane by lane, and wrap round. The plain functions are what runs when compilation
is off.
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

BLOCK = 32

Shorts = NDArray[np.int16]
Products = NDArray[np.int32]  # half as many. They have `+`


def load(numbers: Shorts, start: int) -> Shorts:
    return numbers[start : start + BLOCK].copy()


def store(numbers: Shorts, start: int, shorts: Shorts) -> None:
    numbers[start : start + BLOCK] = shorts


def relu(shorts: Shorts) -> Shorts:
    return np.maximum(shorts, 0)


def products(shorts: Shorts, others: Shorts) -> Products:
    """Lane by lane, and then added in pairs."""
    return (shorts.astype(np.int32) * others).reshape(-1, 2).sum(1, np.int32)


def total(found: Products) -> int:
    return int(found.sum(dtype=np.int32))


_SHORTS = Register("shorts", ir.VectorType(ir.IntType(16), BLOCK))
_PRODUCTS = Register("products", ir.VectorType(cgutils.int32_t, BLOCK // 2))

type_callable(load)(lambda _: lambda numbers, start: _SHORTS(numbers, types.int64))
type_callable(store)(
    lambda _: lambda numbers, start, shorts: types.void(numbers, types.int64, _SHORTS)
)
type_callable(relu)(lambda _: lambda shorts: _SHORTS(_SHORTS))
type_callable(products)(lambda _: lambda shorts, others: _PRODUCTS(_SHORTS, _SHORTS))
type_callable(total)(lambda _: lambda found: types.int64(_PRODUCTS))
arithmetic(_SHORTS, "add", operator.add, operator.iadd)
arithmetic(_SHORTS, "sub", operator.sub)
arithmetic(_PRODUCTS, "add", operator.add, operator.iadd)


@lower_builtin(load, types.Array, types.int64)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(
        place(context, builder, signature.args[0], args[0], args[1], BLOCK), align=2
    )


@lower_builtin(store, types.Array, types.int64, _SHORTS)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target = place(context, builder, signature.args[0], args[0], args[1], BLOCK)
    builder.store(args[2], target, align=2)
    return context.get_dummy_value()


@lower_builtin(relu, _SHORTS)
def _relu(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    zero = _SHORTS.vector(None)
    return builder.select(builder.icmp_signed(">", args[0], zero), args[0], zero)


@lower_builtin(products, _SHORTS, _SHORTS)
def _products(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """LLVM knows this form as one instruction."""
    each = builder.mul(*(builder.sext(arg, ir.VectorType(cgutils.int32_t, BLOCK)) for arg in args))
    halves = (_PRODUCTS.vector(list(range(first, BLOCK, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(each, each, half) for half in halves))


@lower_builtin(total, _PRODUCTS)
def _total(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = ir.FunctionType(cgutils.int32_t, [_PRODUCTS.vector])
    name = f"llvm.vector.reduce.add.v{BLOCK // 2}i32"
    found = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)
    return builder.sext(found, ir.IntType(64))
