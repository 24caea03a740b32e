"""Loading a class that a user names, from a module or a file."""

import hashlib
import importlib.util
import inspect
import os
import re
import shutil
import sys
import tempfile
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple

from warboard.agents.base import Agent
from warboard.configs.errors import InputError, brief, unknown

CLASS_IN_FILE = re.compile(r"(.+\.py):(\w+)", re.S | re.I)
CLASS_IN_MODULE = re.compile(r"\w+(\.\w+)*:\w+")

_STDLIB = Path(inspect.__file__).resolve().parent
_first_files: dict[str, Path] = {}  # by module name
_imported: set[str] = set()  # the names of the modules that came in with users' files


class Role(NamedTuple):
    """What a user's class is wanted as, and the method that it must then have."""

    name: str
    method: str


AGENT, EVALUATOR = Role("agent", "act"), Role("evaluator", "win_chances")


def check_own_class(own: object) -> None:
    """For a checkpoint or settings of a user's torch module."""
    if own is None:
        raise InputError(
            "it is a class of your own, which no file chooses; name it, as --network module:Class "
            "to train and as DIR:network=module:Class to play"
        )
    if importlib.util.find_spec("torch") is None:
        raise InputError("a class of your own needs torch: in a clone, python install.py train")


def is_installed(path: str | Path) -> bool:
    """Whether a file came with Python or with a package, and so is not the user's own."""
    file = Path(os.path.realpath(path))
    return file.is_relative_to(_STDLIB) or bool({"site-packages", "dist-packages"} & {*file.parts})


def import_root(file: Path) -> Path:
    """The folder from which a Python file is imported: its own, or the one above its packages."""
    outside = (folder for folder in file.parents if not (folder / "__init__.py").is_file())
    return next(outside, file.parent)


def load_class(source: str) -> Callable[..., Any]:
    """What `module:Class` or `file.py:Class` names, which need not be an agent."""
    if in_file := CLASS_IN_FILE.fullmatch(source):
        path = Path(in_file[1]).expanduser()
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        return _member(_import_file(path, str(path)), in_file[2], str(path))
    if not CLASS_IN_MODULE.fullmatch(source):
        raise InputError(f"expected module:Class or file.py:Class, not {brief(source)}")
    module_name, name = source.split(":")
    try:
        return _member(_import(module_name), name, source)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{source}: {describe_error(error)}") from error


def _import(module_name: str) -> types.ModuleType:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that it hides no installed package
    return importlib.import_module(module_name)


def _import_file(path: Path, place: str) -> types.ModuleType:
    """Under the name that `import` gives it, if that is free. It is run anew, so edits count."""
    path = origin = path.resolve()
    root = import_root(path)
    name = ".".join([*path.relative_to(root).parts[:-1], path.stem.replace(".", "_")])
    try:
        with _importing_from(root):
            found = importlib.util.find_spec(name)
            if not found or _first_files.setdefault(name, Path(found.origin or "")) != path:
                # numba would take the code that one file has cached for that of its namesake.
                # Compiled as a copy, this file has a cache of its own.
                name += f"_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
                origin = Path(shutil.copyfile(path, Path(_folder_for(name).name, path.name)))
            spec: Any = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(path)))
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            exec(compile(path.read_bytes(), origin, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{place}: {describe_error(error)}") from error
    return module


@contextmanager
def _importing_from(root: Path) -> Iterator[None]:
    """Imports find the files in `root` as they are now, and not another folder's of those names.

    Installed packages come first, and the calling program keeps the modules that it has imported.
    """
    before = dict(sys.modules)
    stale = {name for name in before if "." not in name and _is_stale(name, root)}
    for name in before:
        if name.partition(".")[0] in stale:
            del sys.modules[name]
    kept, first = set(sys.modules), [*filter(is_installed, sys.path), str(root)]
    sys.path[:0] = first
    importlib.invalidate_caches()
    # A .pyc file misses an edit that comes within a second and keeps the size.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = usual
        for folder in filter(sys.path.__contains__, first):
            sys.path.remove(folder)
        if str(root) not in sys.path:
            sys.path.append(str(root))  # for imports inside functions
        _imported.update(sys.modules.keys() - kept - before.keys())
        sys.modules.update({name: before[name] for name in before.keys() - _imported})


def _is_stale(name: str, root: Path) -> bool:
    """Whether `root` has a module of this name, and the one in memory may be another."""
    in_root = os.path.isfile(root / f"{name}.py") or os.path.isdir(root / name)
    if not in_root or name in ("warboard", "__main__"):
        return False
    module = sys.modules[name]
    places = [*getattr(module, "__path__", ()), getattr(module, "__file__", None)]
    if places[0] is None or is_installed(places[0]):
        return False
    return name in _imported or Path(places[0]).resolve().parent != root


@cache
def _folder_for(module: str) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=module)


def class_in_file(path: Path, name: str | None, role: Role) -> Callable[..., Agent]:
    path = path.resolve()
    place = f"{role.name} {path}"
    module = _import_file(path, place)
    if name is not None:
        return _member(module, name, place)
    classes: set[Any] = {
        member
        for member in vars(module).values()
        if inspect.isclass(member)
        and member.__module__ == module.__name__
        and hasattr(member, role.method)
        and not inspect.isabstract(member)
    }
    if not classes:
        raise InputError(f"{place}: it defines no class with a method {role.method}(view)")
    if len(classes) > 1:
        names = sorted(member.__name__ for member in classes)
        raise InputError(f"{place}: choose one of {', '.join(names)}, as {path}:{names[0]}")
    return classes.pop()


def _member(module: types.ModuleType, name: str, place: str) -> Callable[..., Any]:
    member = getattr(module, name, None)
    if not callable(member):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise InputError(f"{place}: {unknown('class', name, classes)}")
    return member


def describe_error(error: BaseException) -> str:
    """One line for an error in a user's code, with the place where it was raised."""
    message = f"{type(error).__name__}: {error}".removesuffix(": ").splitlines()[0][:300]
    trace = error.__traceback__
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    if trace is None or trace.tb_frame.f_globals.get("__name__", "").startswith(
        ("importlib", __name__, "warboard.agents.registry")
    ):
        return message
    return f"{message} ({Path(trace.tb_frame.f_code.co_filename).name}, line {trace.tb_lineno})"
