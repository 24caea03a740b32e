"""The decorators through which all code is compiled."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache as memoised
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, overload

from warboard.engine.compile import cache, progress

F = TypeVar("F", bound=Callable[..., Any])
A = TypeVar("A")

COMPILED: bool = not numba.config.DISABLE_JIT
# No rule divides by zero, and a division that cannot raise is faster.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ALLOCATIONS_A_COLLECTION = 1_000_000  # while compiling. Python's 700 takes a tenth of the time

# numba writes out the types of a function's arguments in every pass, to label an event. For our
# records that would be a fifth of the time.
numba.types.Record.__repr__ = memoised(numba.types.Record.__repr__)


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
        dispatcher.compile = partial(_compile_once, dispatcher)
    return cast(F, dispatcher)


@global_compiler_lock
def _compile_once(dispatcher: Any, signature: Any) -> Any:
    """Of several processes that miss the same code, one compiles it and the others load it."""
    stored, compile_or_load = dispatcher._cache, type(dispatcher).compile
    if signature in dispatcher.overloads or stored.holds(signature):
        return compile_or_load(dispatcher, signature)
    package = ".".join(dispatcher.py_func.__module__.split(".")[:3])
    with progress.reported([package]), stored.claim(signature), _collecting_seldom():
        return compile_or_load(dispatcher, signature)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def entry_point(kernel: Any, *example: Any) -> Callable[..., Any]:
    """A kernel for arguments like `example`, which saves looking their types up at each call.

    Nothing checks that later arguments have the same types.
    """
    if not COMPILED:
        return kernel
    signature = tuple(map(_type_of, example))
    compiled = kernel.overloads.get(signature)
    return kernel.compile(signature) if compiled is None else compiled.entry_point


def bind(kernel: Any, fixed: tuple[Any, ...], example: tuple[Any, ...]) -> Callable[..., Any]:
    """The `entry_point` with its first arguments given. `example` stands for the rest."""
    return partial(entry_point(kernel, *fixed, *example), *fixed)


def _type_of(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    flags = value.flags
    return _array_type(value.dtype, value.ndim, flags.c_contiguous, flags.writeable)


@memoised
def _array_type(dtype: np.dtype[Any], dimensions: int, contiguous: bool, writeable: bool) -> Any:
    layout = "C" if contiguous else "A"
    return numba.types.Array(element_type(dtype), dimensions, layout, readonly=not writeable)


element_type = memoised(numba.from_dtype)  # numba takes milliseconds over a large record


def generic(function: F) -> F:
    """For a function that takes a compiled function as an argument.

    It is compiled into its caller and never cached by itself: the cache follows imports, and would
    miss a change to the function that is passed.
    """
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def borrow(array: A) -> A:
    """An argument as an array without a reference count, valid until the kernel returns.

    Every row taken from an ordinary array costs two atomic operations, which slow other threads.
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
