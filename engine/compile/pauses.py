"""Lets a clock be paused while numba compiles or loads code."""

from collections.abc import Callable
from typing import Any

from numba.core import event


class _Listener(event.Listener):
    def __init__(self, pause: Callable[[], None], resume: Callable[[], None]) -> None:
        self._pause, self._resume, self._depth = pause, resume, 0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._pause()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._resume()


def around_compiling(pause: Callable[[], None], resume: Callable[[], None]) -> None:
    """From now on, call these before and after any function is compiled or read from the cache."""
    event.register("numba:compiler_lock", _Listener(pause, resume))
