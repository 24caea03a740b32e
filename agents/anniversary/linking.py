"""Calling a compiled entry point by its address.

An ordinary call would copy the callee into the caller and optimise it again, which for the rules
or the bots takes a minute.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from warboard.engine.compile.jit import COMPILED

_ADDRESSES: dict[tuple[object, ...], int] = {}


def address_of(entry_point: Any, *example: object) -> Any:
    """Where its code for arguments like `example` is. It must never raise."""
    if not COMPILED:
        return entry_point
    key = entry_point, *map(_sort_of, example)
    if key not in _ADDRESSES:
        signature = tuple(map(numba.typeof, example))
        entry_point.compile(signature)
        compiled = entry_point.overloads[signature]
        _ADDRESSES[key] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return _ADDRESSES[key]


def _sort_of(value: object) -> object:
    """What decides numba's type for a value, which itself takes milliseconds for a record."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return type(value)


def call(address: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    """Nothing checks the types of `arguments`. Its result, a word or none, is lost."""
    address(*arguments)


@intrinsic
def _call(typing: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = tuple(signature.args[1])
        function = context.call_conv.get_function_type(types.int64, kinds)
        callee = builder.inttoptr(values[0], function.as_pointer())
        unpacked = [builder.extract_value(values[1], index) for index in range(len(kinds))]
        context.call_conv.call_function(builder, callee, types.int64, kinds, unpacked)
        return context.get_dummy_value()

    return types.none(address, arguments), generate


@overload(call, strict=False)
def _compiled_call(address: Any, arguments: Any) -> Any:
    return lambda address, arguments: _call(address, arguments)
