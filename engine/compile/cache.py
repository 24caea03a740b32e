"""The cache of compiled code.

numba checks only a function's own file, so an edit to a callee or a constant elsewhere would leave
stale rules running. Each module therefore caches in a folder named after a hash of its source and
of every Warboard module that it imports, directly or not.
"""

import contextlib
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import llvmlite.binding as llvm
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

_PACKAGE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^\s*(?:from warboard\.([\w.]+) import (\([^)]*\)|.*)|import warboard\.([\w.]+))", re.M
)
_KEEP_UNUSED_SECONDS = 14 * 24 * 3600
_LONGEST_WAIT_SECONDS = 600  # for another process that is compiling: it may have been suspended


class Link(Protocol):
    """A function that other code calls by its symbol, without holding a copy of it."""

    def load(self) -> int:
        """Load or compile it, define its symbol and return its address."""

    def busy(self) -> bool:
        """Whether another process is compiling it."""


GIVEN = "__given__"  # the global that holds the modules for which a template is compiled
LINKS: dict[str, Link] = {}  # by symbol


def links_of(library: Any) -> list[Link]:
    called = (function.name for function in library._final_module.functions)
    return [LINKS[symbol] for symbol in called if symbol in LINKS]


def _file(module: Path) -> Path | None:
    return next(
        (p for p in (module.with_suffix(".py"), module / "__init__.py") if p.is_file()), None
    )


@cache
def _scan(path: Path) -> tuple[bytes, frozenset[Path]]:
    """A file's hash, and the files that it imports."""
    source = path.read_bytes()
    imported = set()
    for package, names, plain in _IMPORT.findall(source.decode()):
        module = _PACKAGE_ROOT.joinpath(*(package or plain).split("."))
        members = re.findall(r"\w+", names) if module.is_dir() else []
        imported |= {_file(module / name) or _file(module) for name in members} or {_file(module)}
    return hashlib.sha256(source).digest(), frozenset(p for p in imported if p)


def _digest(paths: list[Path]) -> str:
    seen, waiting = set(paths), paths
    while waiting:
        found = _scan(waiting.pop())[1] - seen
        seen |= found
        waiting += found
    # numba leaves its bounds-check setting out of its own cache key.
    settings = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    sources = b"".join(sorted(_scan(file)[0] for file in seen))
    return hashlib.sha256(repr(settings).encode() + sources).hexdigest()[:20]


@cache
def _root() -> Path:
    """The cache's folder, without the entries that have gone unused."""
    chosen = os.environ.get("WARBOARD_CACHE_DIR")
    root = Path(chosen or platformdirs.user_cache_dir("warboard", appauthor=False), "compiled")
    with contextlib.suppress(OSError):  # it may be unreadable, or another process may be pruning
        for entry in root.glob("warboard.*-*"):
            if time.time() - entry.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                shutil.rmtree(entry)
    return root


def is_writable() -> bool:
    with contextlib.suppress(OSError):
        _root().mkdir(parents=True, exist_ok=True)
    return os.access(_root(), os.W_OK)


@cache
def folder_for(module: str, *files: str) -> Path:
    folder = _root() / f"{module}-{_digest(list(map(Path, files)))}"
    with contextlib.suppress(OSError):
        os.utime(folder)
    return folder


def folder_of(function: Any) -> Path:
    given = (module.__file__ for module in function.__globals__.get(GIVEN, {}).values())
    return folder_for(function.__module__, function.__code__.co_filename, *given)


class FunctionCache(caching.NullCache):
    """A checksummed file for each signature. One that is damaged or cannot be written is a miss.

    numba's own cache would run a damaged file, and its shared index can pair a signature with
    another's code when two processes write at once.
    """

    def __init__(self, function: Any, folder: Path) -> None:
        self._folder = folder
        self._name = f"{function.__name__}-{function.__code__.co_firstlineno}"

    def _path(self, signature: Any) -> Path:
        key = repr((signature, cpu_target.target_context.codegen().magic_tuple()))
        return self._folder / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"

    def holds(self, signature: Any) -> bool:
        return os.path.exists(self._path(signature))

    @contextlib.contextmanager
    def claim(self, signature: Any, seconds: float = _LONGEST_WAIT_SECONDS) -> Iterator[bool]:
        """Be the one process that compiles this code. False if the wait or the lock failed."""
        from filelock import FileLock  # slow to import, and a warm start does not need it

        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(FileLock(f"{self._path(signature)}.lock", timeout=seconds))
                claimed = True
            except OSError:  # which a timeout is too
                claimed = False
            yield claimed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, code = stored[:32], stored[32:]
        if hashlib.sha256(code).digest() != checksum:
            return None
        rtsys.initialize(context)  # numba would also import all that compiling needs: half a second
        links, symbols, reduced = pickle.loads(code)
        for link in links:
            link.load()
        return _rebuilt(context, symbols, *reduced)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it refers to this process's memory
            return
        path = self._path(signature)
        symbols = [function.name for function in result.library.get_defined_functions()]
        code = serialize.dumps((links_of(result.library), symbols, result._reduce()))
        unfinished = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(hashlib.sha256(code).digest() + code)
            unfinished.replace(path)
        except OSError:
            with contextlib.suppress(OSError):
                unfinished.unlink()


def _rebuilt(context: Any, symbols: list[str], library: Any, *rest: Any) -> Any:
    """numba's result from its stored parts, with the LLVM bitcode left unread until it is needed.

    Only a caller that is being compiled needs it. numba reads it at once, to list the symbols.
    """
    name, kind, (machine_code, bitcode) = library
    context.codegen()._engine._defined_symbols.update(symbols)
    bare = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
    result = compiler.CompileResult._rebuild(context, bare, *rest)
    result.library._get_module_for_linking = cache(partial(llvm.parse_bitcode, bitcode))
    return result
