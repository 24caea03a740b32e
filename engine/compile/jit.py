"""The decorators through which all code is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, overload

from warboard.engine.compile import cache

F = TypeVar("F", bound=Callable[..., Any])
A = TypeVar("A")

COMPILED: bool = not numba.config.DISABLE_JIT
# No rule divides by zero, and a division that cannot raise is faster.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit(function: F) -> F:
    """Compile `function` on first use, and cache it on disk."""
    return _cached(function)


def inlined(function: F) -> F:
    """`jit` for a function on the hottest path, whose machine code is copied into its callers."""
    return _cached(function, forceinline=True)


def _cached(function: F, **options: bool) -> F:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    if COMPILED:
        dispatcher._cache = cache.FunctionCache(function, cache.folder_of(function))
    return cast(F, dispatcher)


def generic(function: F) -> F:
    """For a function that takes a compiled function as an argument.

    It is compiled into its caller and never cached by itself, as its own imports do not show
    what it will run.
    """
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def borrow(array: A) -> A:
    """An argument as an array without a reference count, valid until the kernel returns.

    Every row taken from an ordinary array costs two atomic operations, which threads fight over.
    """
    return array


@intrinsic
def _uncounted(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    return array(array), generate


overload(borrow, strict=False)(lambda array: lambda array: _uncounted(array))
