"""Telling the user that a long wait is for the compiler."""

import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

FIRST_SECONDS, EVERY_SECONDS = 3.0, 10.0

_reporting = threading.Lock()


@contextmanager
def reported(subjects: Collection[str]) -> Iterator[None]:
    """If the block takes long, keep printing what is left in `subjects`. Inner blocks are quiet."""
    if not _reporting.acquire(blocking=False):
        yield
        return
    started, done = time.monotonic(), threading.Event()

    def report() -> None:
        pause, note = FIRST_SECONDS, "; this is done once, and cached"
        while not done.wait(pause):
            left, seconds = ", ".join(subjects), time.monotonic() - started
            print(f"warboard: compiling {left} ({seconds:.0f} s){note}", file=sys.stderr)
            pause, note = EVERY_SECONDS, ""

    reporter = threading.Thread(target=report, daemon=True)
    try:
        reporter.start()
        yield
    finally:
        done.set()
        _reporting.release()
