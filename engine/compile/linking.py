"""Calling compiled code that is compiled and cached apart from its caller.

An ordinary call copies the callee into the caller and optimises it again, which for the rules or
the bots takes many seconds. Either way, an error in the callee is raised in the caller.
"""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import llvmlite.binding as llvm
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from warboard.engine.compile.cache import LINKS
from warboard.engine.compile.jit import COMPILED, element_type, jit
from warboard.engine.compile.program import join_program
from warboard.engine.compile.sets import widened

F = TypeVar("F", bound=Callable[..., Any])

# The address of code or of records. With compilation off it is the function or the array itself.
Address = Any
ADDRESS = np.dtype(np.int64 if COMPILED else object)
_RETURN_TYPES = {None: types.void, int: types.int64}


class Separate(NamedTuple):
    """A `separate` function for one list of argument types: a `cache.Link`."""

    function: Any
    arguments: tuple[Any, ...]

    @classmethod
    def taking(cls, function: Any, *parameters: np.dtype[Any]) -> "Separate":
        return cls(function, tuple(map(element_type, parameters)))

    @property
    def symbol(self) -> str:
        """The same in every process."""
        kinds = hashlib.sha256(repr(self.arguments).encode()).hexdigest()[:12]
        return f"{self.function.__module__}.{self.function.__name__}.{kinds}"

    @property
    def signature(self) -> Any:
        """With a declared one, a caller compiles without waiting for this function."""
        return self._declared() or _compiled(self).signature

    def _declared(self) -> Any:
        returned = _RETURN_TYPES.get(self.function.__annotations__.get("return", Any))
        return None if returned is None else returned(*self.arguments)

    @property
    def _key(self) -> Any:
        return self._declared() or self.arguments

    @global_compiler_lock
    def load(self) -> int:
        result = _compiled(self)
        address: int = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        llvm.add_symbol(self.symbol, address)
        LINKS[self.symbol] = self
        return address

    def ready(self) -> bool:
        """Whether `load` has nothing to compile."""
        dispatcher = _dispatcher(self.function)
        return self.arguments in dispatcher.overloads or dispatcher._cache.holds(self._key)

    def busy(self) -> bool:
        if self.ready():
            return False
        with _dispatcher(self.function)._cache.claim(self._key, seconds=0) as claimed:
            return not claimed


_dispatcher = cache(jit)


def _compiled(link: Separate) -> Any:
    dispatcher = _dispatcher(link.function)
    if link.arguments not in dispatcher.overloads:
        dispatcher.compile(link._key)
    return dispatcher.overloads[link.arguments]


def _invoke(context: Any, builder: Any, callee: Any, signature: Any, values: Any) -> Any:
    status, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, values
    )
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


def separate(function: F) -> F:
    """For compiled code to call, as a `rule` is. It is compiled once, whoever calls it.

    If it returns `None` or `int`, say so: it can then be compiled at the same time as its callers.
    """
    if not COMPILED:
        return function

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return Separate(function, tuple(map(widened, arguments))).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(signature.return_type, signature.args)
        link = Separate(function, signature.args)
        LINKS[link.symbol] = link
        join_program(context)
        callee = cgutils.get_or_insert_function(builder.module, kind, link.symbol)
        return _invoke(context, builder, callee, signature, values)

    return function


@cache
def address_of(function: Any, *parameters: np.dtype[Any]) -> Address:
    """The address to `call` a `separate` function at. It must return an integer."""
    if not COMPILED:
        return function
    link = Separate.taking(function, *parameters)
    if link.signature.return_type != types.int64:
        raise TypeError(f"{function.__name__} returns {link.signature.return_type}, not int64")
    return link.load()


def call(function: Address, arguments: tuple[Any, ...]) -> int:
    """Call a function that is chosen at run time. Nothing checks the types of `arguments`."""
    return function(*arguments)


def start_of(records: NDArray[Any]) -> Address:
    """The address of an array, to give to `element`. The caller must keep the array alive."""
    return records.ctypes.data if COMPILED else records


def element(records: Address, size: int, index: int) -> Any:
    """Record `index` of an array of unknown type, to pass to `call`. Each has `size` bytes."""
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
