"""The machine that a benchmark runs on."""

import contextlib
import os
import platform
import re
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from warboard.engine.play import threads

CAN_PIN = hasattr(os, "sched_setaffinity") and os.path.isdir("/proc/self/task")


def describe(packages: list[str]) -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError):
        if named := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    return {
        "processor": processor,
        "cores": threads.available(),
        "pinned": CAN_PIN,
        "versions": {"python": platform.python_version()} | {p: version(p) for p in packages},
    }


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Hold every thread of this process, and any that it starts, to the same core."""
    if not CAN_PIN:
        yield
        return
    allowed = os.sched_getaffinity(0)
    _pin({max(allowed)})
    try:
        yield
    finally:
        _pin(allowed)


def _pin(cores: set[int]) -> None:
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):  # it has just ended
            os.sched_setaffinity(int(thread), cores)


def write_bandwidth() -> float:
    """The bytes a second at which one core fills 64 MiB."""
    memory, quickest = np.ones(64 * 2**20, np.uint8), np.inf
    for _ in range(5):
        started = time.perf_counter()
        memory.fill(0)
        quickest = min(quickest, time.perf_counter() - started)
    return len(memory) / quickest


def resident_bytes() -> int | None:
    """The memory that this process holds, where the system says."""
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None
