"""From an agent's spec, as typed on the command line, to the agent."""

import hashlib
import importlib
import inspect
import os
import re
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from warboard.agents.base import Agent
from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.names import fold
from warboard.configs.settings import parse_value
from warboard.engine.compile.user_cache import cache_apart
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset

# The tables name a class or function that makes an agent, imported only when it is used. It gets
# the spec's options as keywords, and also `ruleset` and `path` if it has parameters so named.
_BUILT_IN: dict[str, dict[str, str]] = {
    "wwii-half": {
        "random": "warboard.agents.base:RandomAgent",
        "greedy": "warboard.agents.half.greedy:GreedyAgent",
        "search": "warboard.agents.half.search:SearchAgent",
        "trained": "warboard.agents.learned.checkpoint:shipped_agent",
        "expert": "warboard.agents.value.stored:expert_agent",
    },
    "anniversary": {
        "random": "warboard.agents.base:RandomAgent",
        "greedy": "warboard.agents.anniversary.bots:GreedyAgent",
        "general": "warboard.agents.anniversary.bots:GeneralAgent",
        "search": "warboard.agents.anniversary.search.agent:SearchAgent",
        "expert": "warboard.agents.value.stored:expert_agent",
        "trained": "warboard.agents.learned.checkpoint:shipped_agent",
    },
}
# By a file's suffix; "/" stands for a folder, and "/value" for one that holds a value.
_FROM_PATH: dict[str, str] = {
    "/": "warboard.agents.learned.checkpoint:checkpoint_agent",
    "/value": "warboard.agents.value.stored:value_agent",
    ".toml": "warboard.agents.anniversary.bots:strategy_agent",
    ".zip": "warboard.agents.learned.sb3_zip:zip_agent",
}

_OPTIONS = re.compile(r":(?=[\w-]+=)")
_NEXT_OPTION = re.compile(r",\s*(?=[\w-]+=)")
_CLASS_IN_FILE = re.compile(r"(.+\.py):(\w+)", re.S | re.I)
_CLASS_IN_MODULE = re.compile(r"\w+(\.\w+)*:\w+")


@dataclass(frozen=True)
class Spec:
    """`SOURCE[:key=value,...]`, taken apart. The option `name` is a label for results."""

    source: str
    options: dict[str, Any]
    name: str
    beside: Path  # what a path in `source` is relative to

    @classmethod
    def parse(cls, text: str, beside: Path = Path()) -> "Spec":
        if os.path.exists(beside / text):
            return cls(text, {}, text, beside)
        source, *rest = _OPTIONS.split(text, maxsplit=1)
        typed = dict(item.split("=", 1) for part in rest for item in _NEXT_OPTION.split(part))
        name = typed.pop("name", "") or text
        options = {key.replace("-", "_"): parse_value(value) for key, value in typed.items()}
        return cls(source, options, name, beside)


def built_in_agents(ruleset: Ruleset) -> list[str]:
    return list(_BUILT_IN[ruleset.family])


def is_built_in(spec: str, ruleset: Ruleset) -> bool:
    return _built_in(Spec.parse(spec).source, ruleset) is not None


def may_run_code(text: str, ruleset: Ruleset) -> bool:
    """Whether loading a spec could run Python that is not Warboard's."""
    spec = Spec.parse(text)
    path = source_path(spec, ruleset)
    is_data = path is not None and (path.is_dir() or path.suffix.lower() != ".py")
    names_code = "delegate" in spec.options or "network" in spec.options
    return names_code or not (is_data or is_built_in(text, ruleset))


def load_agent(spec: str | os.PathLike[str], ruleset: GameSource) -> Agent:
    """The agent that `spec` names, ready to play `ruleset`.

    A spec is a built-in name, `module:Class`, `file.py`, `file.py:Class` or the path of a saved
    agent. Options may follow, as in `search:simulations=200`.
    """
    return make_agent(Spec.parse(os.fspath(spec)), load_ruleset(ruleset))


def make_agent(spec: Spec, ruleset: Ruleset) -> Agent:
    maker, path = _find(spec, ruleset)
    with within(f"agent {spec.source}"):
        agent = _make(maker, spec.options, {"ruleset": ruleset, "path": path})
        if not callable(getattr(agent, "act", None)):
            raise InputError("it has no method act(view)")
    return agent


def source_path(spec: Spec, ruleset: Ruleset) -> Path | None:
    """The user's file or folder that an agent is read from, if there is one."""
    if _built_in(spec.source, ruleset):
        return None
    in_file = _CLASS_IN_FILE.fullmatch(spec.source)
    path = spec.beside / os.path.expanduser(in_file[1] if in_file else spec.source)
    return path if spec.source and os.path.exists(path) else None


def _built_in(source: str, ruleset: Ruleset) -> str | None:
    if not re.fullmatch(r"[\w -]+", source):  # so `./random` is a folder
        return None
    makers = {fold(name): maker for name, maker in _BUILT_IN[ruleset.family].items()}
    return makers.get(fold(source))


def _find(spec: Spec, ruleset: Ruleset) -> tuple[Callable[..., Agent], Path | None]:
    """What makes the agent, and the path of the data that it is made from."""
    source = spec.source
    if maker := _built_in(source, ruleset):
        return resolve_name(maker), None
    path = source_path(spec, ruleset)
    if path is not None:
        kind = _kind_of_folder(path) if path.is_dir() else path.suffix.lower()
        if kind == ".py":
            in_file = _CLASS_IN_FILE.fullmatch(source)
            return _class_in_file(path, in_file[2] if in_file else None), None
        if kind not in _FROM_PATH:
            raise InputError(f"{source}: not a Python file or a saved agent")
        return resolve_name(_FROM_PATH[kind]), path
    if re.search(r"[/\\]|\.(py|toml|zip)(:|$)", source):
        raise InputError(f"agent {source}: no such file or folder")
    if _CLASS_IN_MODULE.fullmatch(source):
        return _class_in_module(source, ruleset), None
    raise InputError(unknown("agent", source, built_in_agents(ruleset)))


def _kind_of_folder(folder: Path) -> str:
    from warboard.agents.value.stored import holds_value

    return "/value" if holds_value(folder) else "/"


def load_class(source: str) -> Callable[..., Any]:
    """What `module:Class` or `file.py:Class` names, which need not be an agent."""
    if in_file := _CLASS_IN_FILE.fullmatch(source):
        path = Path(in_file[1]).expanduser()
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        return _member(_run_file(path, str(path)), in_file[2], str(path))
    if not _CLASS_IN_MODULE.fullmatch(source):
        raise InputError(f"expected module:Class or file.py:Class, not {brief(source)}")
    module_name, name = source.split(":")
    try:
        return _member(_import(module_name), name, source)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{source}: {describe_error(error)}") from error


def _class_in_module(source: str, ruleset: Ruleset) -> Callable[..., Agent]:
    try:
        return load_class(source)
    except InputError as error:
        if _built_in(source.partition(":")[0], ruleset):
            raise InputError(f"agent {source}: options are written key=value") from None
        raise InputError(f"agent {error}") from error.__cause__


def _import(module_name: str) -> types.ModuleType:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that it hides no installed package
    return importlib.import_module(module_name)


def _run_file(path: Path, place: str) -> types.ModuleType:
    path = path.resolve()
    module = types.ModuleType(f"warboard_agent_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    cache_apart(module.__name__)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the file's own imports
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{place}: {describe_error(error)}") from error
    return module


def _class_in_file(path: Path, name: str | None) -> Callable[..., Agent]:
    path = path.resolve()
    module = _run_file(path, f"agent {path}")
    if name is not None:
        return _member(module, name, f"agent {path}")
    classes: set[Any] = {
        member
        for member in vars(module).values()
        if inspect.isclass(member)
        and member.__module__ == module.__name__
        and hasattr(member, "act")
        and not inspect.isabstract(member)
    }
    if not classes:
        raise InputError(f"agent {path}: it defines no class with a method act(view)")
    if len(classes) > 1:
        names = sorted(member.__name__ for member in classes)
        raise InputError(f"agent {path}: choose one of {', '.join(names)}, as {path}:{names[0]}")
    return classes.pop()


def _member(module: types.ModuleType, name: str, place: str) -> Callable[..., Any]:
    member = getattr(module, name, None)
    if not callable(member):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise InputError(f"{place}: {unknown('class', name, classes)}")
    return member


def _make(maker: Callable[..., Agent], options: dict[str, Any], offered: dict[str, Any]) -> Agent:
    try:
        parameters = inspect.signature(maker).parameters
        given = {k: v for k, v in offered.items() if k in parameters and v is not None}
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            known = [name for name in parameters if name not in given]
            for key in options:
                if key not in known:
                    raise InputError(unknown("option", key, known))
        return maker(**given, **options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(describe_error(error)) from error


def describe_error(error: BaseException) -> str:
    """One line for an error in a user's code, with the place where it was raised."""
    message = f"{type(error).__name__}: {error}".removesuffix(": ").splitlines()[0][:300]
    trace = error.__traceback__
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    if trace is None or trace.tb_frame.f_globals.get("__name__", "").startswith(
        ("importlib", __name__)
    ):
        return message
    return f"{message} ({Path(trace.tb_frame.f_code.co_filename).name}, line {trace.tb_lineno})"
