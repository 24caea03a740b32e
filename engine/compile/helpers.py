"""Compiling on every core. numba compiles one thing at a time, so other processes help.

A helper's only result is what it leaves in the cache. If it fails, nothing is lost but time: the
code is compiled when it is needed.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from numba.core.event import trigger_event

from warboard.engine.compile import cache, progress

Task = Callable[[], object]

_MOST_HELPERS = 6  # each takes about half a gigabyte
_RUN_TASK = "import pickle, sys; pickle.load(sys.stdin.buffer)()"
_IS_HELPER = "WARBOARD_COMPILE_HELPER"


def compile_together(tasks: Mapping[str, Task], at_once: int) -> list[str]:
    """Run picklable tasks for the code that they compile. Returns the names of those that failed.

    `at_once` counts this process, which takes the first task and raises its own tasks' errors.
    """
    waiting, left, failed = deque(tasks.items()), dict.fromkeys(tasks), []
    processes: list[subprocess.Popen[bytes]] = []
    over, summary = threading.Event(), _summary(list(left))

    def finish(name: str) -> None:
        del left[name]
        summary[:] = _summary(list(left))

    def work(run: Callable[[str, Task], object]) -> None:
        while (taken := _take(waiting)) is not None:
            run(*taken)
            finish(taken[0])

    def in_helper(name: str, task: Task) -> None:
        try:
            data, process = pickle.dumps(task), _start_helper()
            processes.append(process)
            if over.is_set():
                process.kill()
            process.communicate(data)
            if process.returncode:
                failed.append(name)
        except (OSError, pickle.PicklingError):
            failed.append(name)

    alone = _IS_HELPER in os.environ or not cache.is_writable()
    helpers = 0 if alone else min(at_once - 1, len(tasks) - 1, _MOST_HELPERS)
    name, first = waiting.popleft()
    with (
        trigger_event("numba:compiler_lock"),  # so that `pauses` counts all of this as compiling
        progress.reported(summary),
        ThreadPoolExecutor(_MOST_HELPERS) as pool,
    ):
        try:
            jobs = [pool.submit(work, in_helper) for _ in range(helpers)]
            first()
            finish(name)
            work(lambda _, task: task())
            for job in jobs:
                job.result()
        finally:
            over.set()
            waiting.clear()
            for process in processes:
                process.kill()
    return failed


def _summary(names: list[str]) -> list[str]:
    return names if len(names) <= 3 else [*names[:2], f"and {len(names) - 2} more"]


def _take(waiting: deque[tuple[str, Task]]) -> tuple[str, Task] | None:
    with contextlib.suppress(IndexError):
        return waiting.popleft()
    return None


def _start_helper() -> subprocess.Popen[bytes]:
    """Not through `multiprocessing`, which would run the user's main file again."""
    variables = {_IS_HELPER: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _RUN_TASK],
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
