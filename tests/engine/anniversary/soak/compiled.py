"""Compiling the checker and the players, apart from the engine."""

import hashlib
import re
from pathlib import Path

import numba

from warboard.engine.compile import cache
from warboard.engine.compile.jit import COMPILED

_IMPORT = re.compile(rf"^from {re.escape(__package__)}\.(\w+) import", re.M)


def _fingerprint(path):
    """The engine's cache follows only imports of `warboard`, so this follows those of the soak."""
    imported = [path.with_name(f"{name}.py") for name in _IMPORT.findall(path.read_text())]
    own = cache.folder_for("warboard.soak", str(path)).name
    return hashlib.sha256("".join([own, *map(_fingerprint, imported)]).encode()).hexdigest()[:16]


def kernel(function):
    """As the engine's `jit`, for an entry point of the soak."""
    path = Path(function.__code__.co_filename)
    folder = cache.folder_for("warboard.soak", str(path))
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    if COMPILED:
        dispatcher._cache = cache.FunctionCache(function, folder / _fingerprint(path))
    return dispatcher
