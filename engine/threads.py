"""Spreading compiled work over threads.

Kernels release the GIL and run on a plain thread pool. Unlike numba's own threading layers, that
survives a fork, may be used from several threads at once, and leaves torch's threads alone.
"""

import os
from _thread import RLock
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

T = TypeVar("T")


class Guard(RLock):  # type: ignore[misc]
    """Makes threads that share a game take turns: a kernel must never see a half-made step."""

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


def split(work: Callable[[slice], T], size: int, threads: int, least: int = 1) -> list[T]:
    """Call `work` on slices that cover `size` items, each of at least `least`, side by side."""
    parts = max(1, min(threads, size // least))
    if parts == 1:
        return [work(slice(0, size))]
    first, *rest = (slice(size * i // parts, size * (i + 1) // parts) for i in range(parts))
    futures = [_pool(os.getpid()).submit(work, part) for part in rest]
    try:
        result = work(first)
    finally:
        wait(futures)
    return [result, *(future.result() for future in futures)]
