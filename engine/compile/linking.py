"""Calling compiled code that is compiled and cached apart from its caller.

An ordinary call copies the callee into the caller and optimises it again, which for the rules or
the bots takes most of a minute. Either way, an error in the callee is raised in the caller.
"""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from warboard.engine.compile.cache import LINKS
from warboard.engine.compile.jit import COMPILED, jit
from warboard.engine.compile.sets import widened

F = TypeVar("F", bound=Callable[..., Any])

# Where code or records lie. With compilation off it is the function or the array itself.
Address = Any
ADDRESS = np.dtype(np.int64 if COMPILED else object)


class _Link(NamedTuple):
    symbol: str
    address: int
    signature: Any


@cache
def _dispatcher(function: Any) -> Any:
    return jit(function)


@cache
@global_compiler_lock
def _compiled(function: Any, arguments: tuple[Any, ...]) -> _Link:
    """Load or compile a function, and give its code a name that is the same in every process."""
    _dispatcher(function).compile(arguments)
    result = _dispatcher(function).overloads[arguments]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    kinds = hashlib.sha256(repr(arguments).encode()).hexdigest()[:12]
    symbol = f"{function.__module__}.{function.__name__}.{kinds}"
    llvm.add_symbol(symbol, address)
    LINKS[symbol] = partial(_link, function, arguments)
    return _Link(symbol, address, result.signature)


def _link(function: Any, arguments: tuple[Any, ...]) -> None:
    _compiled(function, arguments)


def _invoke(context: Any, builder: Any, callee: Any, signature: Any, values: Any) -> Any:
    status, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, values
    )
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


def separate(function: F) -> F:
    """For compiled code to call, as a `rule` is. It is compiled once, whoever calls it."""
    if not COMPILED:
        return function

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _compiled(function, tuple(map(widened, arguments))).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        symbol = _compiled(function, signature.args).symbol
        callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
        return _invoke(context, builder, callee, signature, values)

    return function


@cache
def address_of(function: Any, *parameters: np.dtype[Any]) -> Address:
    """For `call`: a `separate` function of records and integers that returns an integer."""
    if not COMPILED:
        return function
    link = _compiled(function, tuple(map(numba.from_dtype, parameters)))
    if link.signature.return_type != types.int64:
        raise TypeError(f"{function.__name__} returns {link.signature.return_type}, not int64")
    return link.address


def bind(kernel: Any, fixed: tuple[Any, ...], example: tuple[Any, ...]) -> Callable[..., Any]:
    """A kernel with its first arguments given, which saves looking their types up at each call.

    It is called once with `example`. Nothing checks that later arguments have the same types.
    """
    kernel(*fixed, *example)
    if COMPILED:
        kernel = kernel.overloads[tuple(map(kernel.typeof_pyval, fixed + example))].entry_point
    return partial(kernel, *fixed)


def call(function: Address, arguments: tuple[Any, ...]) -> int:
    """Call a function that is chosen at run time. Nothing checks the types of `arguments`."""
    return function(*arguments)


def start_of(records: NDArray[Any]) -> Address:
    """For `element`. It is valid while `records` live."""
    return records.ctypes.data if COMPILED else records


def element(records: Address, size: int, index: int) -> Any:
    """One of some records of `size` bytes whose type is unknown here, to pass to `call`."""
    return records[index if size else 0]


type_callable(call)(lambda _: lambda function, arguments: types.int64)
type_callable(element)(lambda _: lambda records, size, index: types.voidptr)


@lower_builtin(call, types.int64, types.BaseTuple)
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    given, wanted = signature.args[1], types.int64(*map(widened, signature.args[1]))
    unpacked = cgutils.unpack_tuple(builder, values[1])
    arguments = list(map(partial(context.cast, builder), unpacked, given, wanted.args))
    kind = context.call_conv.get_function_type(types.int64, wanted.args)
    callee = builder.inttoptr(values[0], kind.as_pointer())
    return _invoke(context, builder, callee, wanted, arguments)


@lower_builtin(element, types.int64, types.Integer, types.Integer)
def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start, size, index = map(
        partial(context.cast, builder), values, signature.args, [types.int64] * 3
    )
    return builder.inttoptr(builder.add(start, builder.mul(size, index)), cgutils.voidptr_t)
