"""Spreading compiled work over threads.

Kernels release the GIL and run on a plain thread pool. Unlike numba's own threading layers, that
survives a fork, may be used from several threads at once, and leaves torch's threads alone.
"""

import itertools
import os
from _thread import RLock
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from threading import Event
from typing import TypeVar

from warboard.engine.compile.interrupts import Stopped, stopped_by

T = TypeVar("T")


class Guard(RLock):  # type: ignore[misc]
    """Makes threads that share a game take turns: no kernel may see a step half done."""

    __slots__ = ()

    def __reduce__(self) -> tuple[type["Guard"], tuple[()]]:
        return Guard, ()


def available() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits the parent's, but not its threads."""
    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="warboard")


def split(
    work: Callable[[slice], T], size: int, threads: int, least: int = 1, shares: int = 1
) -> list[T]:
    """Call `work` on slices that cover `size` items, each of at least `least`, side by side.

    There are up to `shares` slices for each thread, and one that is free takes the next. An error
    or Ctrl-C stops them all, and is raised once none is at work.
    """
    parts = min(threads * shares, size // least)
    if threads == 1 or parts <= 1:
        return [work(slice(0, size))]
    threads = min(threads, parts)
    waiting, stop = itertools.count(threads), Event()
    results: dict[int, T] = {}

    def take_from(part: int) -> None:
        try:
            with stopped_by(stop), suppress(Stopped):
                while True:
                    results[part] = work(slice(size * part // parts, size * (part + 1) // parts))
                    if stop.is_set() or (part := next(waiting)) >= parts:
                        break
        except BaseException:
            stop.set()
            raise

    futures = []
    try:
        for part in range(1, threads):
            futures.append(_pool(os.getpid()).submit(take_from, part))
        take_from(0)
        wait(futures)
    except BaseException:
        stop.set()
        wait(futures)
        raise
    for future in futures:
        future.result()
    return [results[part] for part in range(parts)]
