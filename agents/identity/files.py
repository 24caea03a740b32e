"""The user's files that an agent is made from."""

import ast
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from warboard.agents.registry import Spec, is_built_in, source_path
from warboard.agents.user_code import CLASS_IN_MODULE, import_root, is_installed
from warboard.configs.errors import InputError
from warboard.configs.files import ROOT, read_layers
from warboard.engine.ruleset import Ruleset

REFERENCE_BOTS = ("random", "greedy", "general", "search")
MANIFEST = "checkpoint.json"
_WEIGHTS = (".safetensors", ".npy", ".npz", ".pt", ".pth", ".ckpt", ".onnx", ".zip")
# A text in the source may as well name a file that the agent writes, so only these count.
_INPUTS = (*_WEIGHTS, ".toml", ".py")
_LONGEST_NAME = 500
# In an editable install these lie among the user's files.
_OURS = [
    ROOT.resolve().with_name(name)
    for name in ("agents", "benchmarks", "configs", "engine", "envs", "families")
]

_opened: ContextVar[dict[Path, bool]] = ContextVar("opened")


@contextmanager
def watching_files() -> Iterator[dict[Path, bool]]:
    """Collects the files that this thread opens, each with whether it was only read."""
    _add_audit_hook()
    token = _opened.set({})
    try:
        yield _opened.get()
    finally:
        _opened.reset(token)


@cache  # a hook cannot be removed
def _add_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get(None)) is not None:
            name, _, flags = arguments
            if not isinstance(name, int):
                path = Path(os.path.realpath(os.fsdecode(name)))
                opened[path] = opened.get(path, True) and not flags & (os.O_WRONLY | os.O_RDWR)

    sys.addaudithook(hook)


class Sources:
    """Follows options, imports and `extends` from file to file. It runs none of them."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.files: set[Path] = set()
        self.improving = False  # whether it names a checkpoint, or a bot such as `expert`

    def add_option(self, value: Any) -> None:
        """Any text in an option may be a path, or the spec of a delegate."""
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.add_option(item)
        elif isinstance(value, str):
            self._add_text(value, Path(), in_source=False)

    def add_path(self, path: Path) -> None:
        path = path.resolve()
        if path.is_dir():
            # A checkpoint's folder may also hold logs, plots and this very tournament.
            self.improving |= (path / MANIFEST).is_file()
            inside = path.glob("*")
            self.files |= {file for file in inside if file.name.endswith((MANIFEST, *_WEIGHTS))}
        elif path.is_file() and path.suffix != ".log" and path not in self.files:
            self.files.add(path)
            if path.suffix.lower() == ".py":
                self._add_code(path)
            elif path.suffix.lower() == ".toml":
                with suppress(InputError):  # it may be no strategy
                    self.files |= {file.resolve() for file, _ in read_layers(path, "strategies")}

    def add_opened(self, opened: dict[Path, bool]) -> None:
        """Add what was read near the agent's files. Libraries read caches and settings too."""
        folders = {Path.cwd(), *(file.parent for file in self.files)}
        for path, only_read in opened.items():
            with suppress(ValueError):
                path = Path(importlib.util.source_from_cache(path))
            below = [path.relative_to(top).parts for top in folders if path.is_relative_to(top)]
            if not only_read:
                self.files.discard(path)
            elif not all(map(_is_hidden, below)) and not _is_library(path):
                self.add_path(path)

    def _add_text(self, text: str, beside: Path, in_source: bool) -> None:
        if len(text) > _LONGEST_NAME or not text.isprintable():
            return
        spec = Spec.parse(text, beside)
        if is_built_in(spec.source, self._ruleset):
            self.improving |= spec.source.casefold() not in REFERENCE_BOTS
        elif path := source_path(spec, self._ruleset):
            if not in_source or path.suffix in _INPUTS or os.path.isfile(path / MANIFEST):
                self.add_path(path)
        elif CLASS_IN_MODULE.fullmatch(spec.source):
            self._add_module(spec.source.partition(":")[0], Path.cwd())
        else:
            return
        self.add_option(spec.options)

    def _add_code(self, file: Path) -> None:
        try:
            tree = ast.parse(file.read_bytes())
        except (OSError, SyntaxError, ValueError):
            return
        root = import_root(file)
        package = file.relative_to(root).parts[:-1]
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                for folder in {Path.cwd(), file.parent}:
                    self._add_text(node.value, folder, in_source=True)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                level, module = getattr(node, "level", 0), getattr(node, "module", None)
                parents = package[: len(package) + 1 - level] if level else ()
                for alias in node.names:
                    name = ".".join(filter(None, [*parents, module, alias.name]))
                    # Of the installed packages, only the agent's own is followed.
                    if not is_installed(file) or (name.partition(".")[0],) == package[:1]:
                        self._add_module(name, root)

    def _add_module(self, name: str, root: Path) -> None:
        """A module and the packages above it, from `root` or else from elsewhere of the user's."""
        top, *rest = name.split(".")
        if top == "warboard":
            return
        places = [root / top]
        with suppress(ImportError, ValueError):
            if spec := importlib.util.find_spec(top):
                found = spec.submodule_search_locations or [spec.origin or ""]
                places += [Path(p) for p in found if os.path.exists(p) and not is_installed(p)]
        for place in places:
            modules = [place.joinpath(*rest[:depth]) for depth in range(len(rest) + 1)]
            files = [file for m in modules for file in (m / "__init__.py", m.with_suffix(".py"))]
            if files := [file for file in files if os.path.isfile(file)]:
                for file in files:
                    self.add_path(file)
                return


def _is_library(path: Path) -> bool:
    return is_installed(path) or any(map(path.is_relative_to, _OURS))


def _is_hidden(parts: tuple[str, ...]) -> bool:
    """Warboard's cache of compiled code has a folder for each module, wherever it is put."""
    return any(part.startswith((".", "__pycache__", "warboard.")) for part in parts)
