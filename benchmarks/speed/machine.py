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

_PROC = Path("/proc")
CAN_PIN = hasattr(os, "sched_setaffinity") and os.path.isdir(_PROC / "self/task")


def describe(packages: list[str]) -> dict[str, Any]:
    processor = _system_fact("cpuinfo", "model name") or platform.processor() or platform.machine()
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
    for thread in os.listdir(_PROC / "self/task"):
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
    return _memory("VmRSS")


def peak_resident_bytes() -> int | None:
    return _memory("VmHWM")


def _memory(key: str) -> int | None:
    kilobytes = _system_fact("self/status", key)
    return None if kilobytes is None else 1024 * int(kilobytes.split()[0])


def _system_fact(file: str, key: str) -> str | None:
    """A line of one of Linux's files in /proc. Other systems lack the file or the line."""
    try:
        text = (_PROC / file).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    found = re.search(rf"^{key}\s*:\s*(.+)", text, re.M)
    return found[1] if found else None
