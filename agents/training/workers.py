"""Where a run's games are played: on this machine's threads, or wherever its caller says."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any, Protocol, TypeVar

from warboard.engine.compile.interrupts import stopped_by

T = TypeVar("T")


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many calls run at once. It may change."""

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]: ...

    def abandon(self) -> None:
        """End every call so far. Later ones run as usual."""


class Threads:
    def __init__(self, size: int) -> None:
        self.size = size
        self._renew()

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:
        return self._executor.submit(_call, self._stop, function, arguments)

    def abandon(self) -> None:
        self._stop.set()
        self._executor.shutdown(cancel_futures=True)
        self._renew()

    def _renew(self) -> None:
        """No thread starts before there is a call for it."""
        self._executor, self._stop = ThreadPoolExecutor(self.size, "warboard-training"), Event()


def _call(stop: Event, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with stopped_by(stop):
        return function(*arguments)
