"""The rule for outputs: none replaces an input, another output, stored games or a checkpoint.

Inputs are not listed, as a config, an agent's option or a user's own code may name any file. Python
reports every file that is opened, so an output is refused as soon as anything opens it to read.
"""

import functools
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from warboard.configs.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")

ONE_GAME = "a saved game"
# How each kind of store begins.
_STORES = {
    "a database of games": rb"SQLite format 3\0",
    ONE_GAME: rb'\W*kind": ?"warboard replay"',
    "a match against TripleA": rb'\W*kind": ?"warboard triplea match"',
    "a checkpoint": rb'\W*format": ?"warboard-checkpoint"|PK\x03\x04',
    "a data set or a network's weights": rb'....\0\0\0\0\{"',
}
_SQLITE_JOURNAL = re.compile(r"-(wal|shm|journal)$")


@dataclass
class _Watched:
    path: Path
    was_read: bool = False


_watched: dict[object, _Watched] = {}  # the outputs that already exist, by `_identity`


class _Unwatched(str):
    """A path that may be opened although it is an output."""


def writes(
    *outputs: str, continues: Sequence[str] = (), may_replace: str | None = None
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Apply the rule to a function, whose parameters named in `outputs` are files that it replaces.

    Those in `continues` are stores that it reads and adds to, whose own format it must check.
    `may_replace` is the one kind of store, if any, that the outputs themselves can be.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
            given = signature.bind(*args, **kwargs).arguments
            replaced, kept = (
                [Path(given[name]) for name in names if given.get(name) is not None]
                for names in (outputs, continues)
            )
            _check_distinct([*kept, *replaced])
            with _watching(replaced, may_replace):
                return function(*args, **kwargs)

        vars(guarded)["written"] = (*outputs, *continues)
        return guarded

    return decorate


def count_as_inputs(read: Callable[[], object]) -> None:
    """Protect files that are named but may never be opened, by calling `read` to open them."""
    if _watched:
        with suppress(InputError):
            read()
        _refuse_those_read()


def make_folders(*paths: str | os.PathLike[str] | None) -> None:
    """Make the folders of files to write, so that a wrong path is found before the work."""
    for path in map(Path, filter(None, paths)):
        if path.is_dir():
            raise InputError(f"{path}: is a folder, and a file is needed")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path}: cannot make its folder: {error.strerror}") from None


def old_contents(path: str | os.PathLike[str], limit: int = -1) -> bytes:
    """What writing to `path` would replace."""
    if os.path.isfile(path):
        with suppress(OSError), open(_Unwatched(path), "rb") as file:
            return file.read(limit)
    return b""


def _identity(path: str | os.PathLike[str]) -> object:
    """What every spelling of a path, and every link to it, has in common."""
    try:
        found = os.stat(path)
    except OSError:
        real = os.path.realpath(path)
        return real if sys.platform == "linux" else real.casefold()
    return found.st_dev, found.st_ino


def _without_journal(path: Path) -> str:
    """SQLite keeps part of a database in files beside it."""
    return _SQLITE_JOURNAL.sub("", os.path.realpath(path))


def _check_distinct(paths: Sequence[Path]) -> None:
    seen = set()
    for path in paths:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe can be shared
            continue
        if (identity := _identity(_without_journal(path))) in seen:
            raise InputError(f"{path}: named for two different outputs")
        seen.add(identity)


def _check_not_a_store(path: Path, may_replace: str | None) -> None:
    start = old_contents(_without_journal(path), 64)
    for kind, signature in _STORES.items():
        if kind != may_replace and re.match(signature, start, re.DOTALL):
            raise InputError(f"{path}: holds {kind}, which would be lost; choose another name")


@contextmanager
def _watching(paths: Sequence[Path], may_replace: str | None) -> Iterator[None]:
    for path in paths:
        _check_not_a_store(path, may_replace)
    existing = {_identity(path): _Watched(path) for path in paths if os.path.isfile(path)}
    new = {identity: file for identity, file in existing.items() if identity not in _watched}
    if new:
        _listen()
    _watched.update(new)
    try:
        yield
    except Exception:
        _refuse_those_read()  # a reader may have reworded the refusal
        raise
    finally:
        for identity in new:
            del _watched[identity]


@functools.cache  # a hook cannot be removed, so it is added once, and only if it is needed
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _watched:
        path, _, flags = arguments
        if flags & os.O_WRONLY or isinstance(path, int | _Unwatched):
            return
        path = os.fsdecode(path)
        with suppress(ValueError):  # importing a module may open only its compiled copy
            path = importlib.util.source_from_cache(path)
        if file := _watched.get(_identity(path)):
            file.was_read = True
            _refuse_those_read()
    elif event == "os.rename" and _watched and _identity(arguments[1]) in _watched:
        _refuse_those_read()  # a user's code may have caught the first refusal


def _refuse_those_read() -> None:
    for file in _watched.values():
        if file.was_read:
            cause = "is an input as well as an output; choose another name"
            raise InputError(f"{file.path}: {cause}") from None
