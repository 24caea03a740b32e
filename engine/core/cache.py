"""Where compiled code is cached.

numba checks only a function's own file, so an edit to a callee or a constant elsewhere would leave
stale rules running. Each module therefore caches in a folder named after a hash of its source and
of every Warboard module that it imports, directly or not.
"""

import contextlib
import hashlib
import os
import re
import shutil
import sys
import time
from functools import cache
from pathlib import Path

import numba
import numpy as np

_PACKAGE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^\s*(?:from warboard\.([\w.]+) import (\([^)]*\)|.*)|import warboard\.([\w.]+))", re.M
)
_KEEP_UNUSED_SECONDS = 14 * 24 * 3600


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


def _digest(path: Path) -> str:
    seen, waiting = {path}, [path]
    while waiting:
        found = _scan(waiting.pop())[1] - seen
        seen |= found
        waiting += found
    # numba leaves its bounds-check setting out of its own cache key.
    settings = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    sources = b"".join(sorted(_scan(file)[0] for file in seen))
    return hashlib.sha256(repr(settings).encode() + sources).hexdigest()[:20]


@cache
def _root() -> Path | None:
    """The cache's folder, without the entries that have gone unused. None if it is not writable."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    root = Path(os.environ.get("WARBOARD_CACHE_DIR") or Path(user_cache, "warboard")) / "compiled"
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    for entry in root.glob("warboard.*-*"):
        with contextlib.suppress(OSError):  # another process may be pruning too
            if time.time() - entry.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                shutil.rmtree(entry)
    return root


@cache
def folder_for(module: str, file: str) -> Path | None:
    """The cache folder for a module's functions, or None where nothing can be written."""
    root = _root()
    if root is None:
        return None
    folder = root / f"{module}-{_digest(Path(file))}"
    try:
        folder.mkdir(exist_ok=True)
        os.utime(folder)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
