"""The decorators through which all code is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from warboard.engine.core import cache

F = TypeVar("F", bound=Callable[..., Any])

COMPILED: bool = not numba.config.DISABLE_JIT
# No rule divides by zero, and a division that cannot raise is faster.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit(function: F) -> F:
    """Compile `function` on first use, and cache it on disk."""
    folder = cache.folder_for(function.__module__, function.__code__.co_filename)
    saved, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return cast(F, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = saved


def generic(function: F) -> F:
    """For a function that takes a game's rules module as an argument.

    It is compiled into its caller and never cached by itself, as its own imports do not show
    which rules it will run.
    """
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))
