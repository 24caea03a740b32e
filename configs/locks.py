"""Keeping two long jobs from writing to one place. The system frees a lock when its holder dies."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from warboard.configs.errors import InputError


def claim_folder(folder: Path) -> AbstractContextManager[None]:
    """Make `folder` and be its only writer, or refuse at once."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make the folder: {error.strerror}") from None
    return _held(folder / ".lock", folder)


def claim_file(path: Path) -> AbstractContextManager[None]:
    """Be the only writer of the file at `path`, or refuse at once."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe is never replaced
        return nullcontext()
    real = Path(os.path.realpath(path))
    return _held(real.with_name(f".{real.name}.lock"), path)


@contextmanager
def _held(lock_file: Path, claimed: Path) -> Iterator[None]:
    lock = FileLock(lock_file)
    try:
        lock_file.parent.stat()  # the library would make a mistyped folder
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{claimed} is in use by another run; wait, or choose another") from None
    except OSError as error:
        raise InputError(f"{claimed}: cannot write: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # while held, so it is ours; Windows removes it on release
            lock_file.unlink()
        lock.release()
