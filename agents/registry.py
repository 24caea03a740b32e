"""From an agent's spec, as typed on the command line, to the agent."""

import inspect
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from warboard.agents.base import Agent
from warboard.agents.user_code import (
    AGENT,
    CLASS_IN_FILE,
    CLASS_IN_MODULE,
    EVALUATOR,
    Role,
    class_in_file,
    describe_error,
    load_class,
)
from warboard.configs.errors import InputError, unknown, within
from warboard.configs.names import fold
from warboard.configs.settings import parse_value
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset
from warboard.families import family_of

# What makes an agent, here or in a family's table, is a class or a function. It gets the spec's
# options as keywords, and also `ruleset` and `path` if it has parameters so named.
# By a file's suffix; "/" stands for a folder, and "/value" for one that holds a value.
_FROM_PATH: dict[str, str] = {
    "/": "warboard.agents.networks.saved_policy:checkpoint_agent",
    "/value": "warboard.agents.networks.value:value_agent",
    ".toml": "warboard.agents.anniversary.bots:strategy_agent",
    ".zip": "warboard.agents.networks.sb3_zip:zip_agent",
}

_OPTIONS = re.compile(r":(?=[\w-]+=)")
_NEXT_OPTION = re.compile(r",\s*(?=[\w-]+=)")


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
    return list(family_of(ruleset).agents)


def is_built_in(spec: str, ruleset: Ruleset) -> bool:
    return _built_in(Spec.parse(spec).source, ruleset) is not None


def may_run_code(text: str, ruleset: Ruleset) -> bool:
    """Whether loading a spec could run Python that is not Warboard's."""
    spec = Spec.parse(text)
    path = source_path(spec, ruleset)
    is_data = path is not None and (path.is_dir() or path.suffix.lower() != ".py")
    names_code = not spec.options.keys().isdisjoint(("delegate", "evaluator", "network"))
    return names_code or not (is_data or is_built_in(text, ruleset))


def load_agent(spec: str | os.PathLike[str], ruleset: GameSource) -> Agent:
    """The agent that `spec` names, ready to play `ruleset`.

    A spec is a built-in name, `module:Class`, `file.py`, `file.py:Class` or the path of a saved
    agent. Options may follow, as in `search:simulations=200`.
    """
    return make_agent(Spec.parse(os.fspath(spec)), load_ruleset(ruleset))


def make_agent(spec: Spec, ruleset: Ruleset) -> Agent:
    return _made_for(AGENT, spec, ruleset)


def load_evaluator(text: str, ruleset: Ruleset, options: Mapping[str, Any]) -> Any:
    """It is named as an agent is, and gets `options` besides those in `text`."""
    spec = Spec.parse(text)
    spec.options.update(options)
    return _made_for(EVALUATOR, spec, ruleset)


def _made_for(role: Role, spec: Spec, ruleset: Ruleset) -> Any:
    maker, path = _find(role, spec, ruleset)
    with within(f"{role.name} {spec.source}"):
        made = _make(maker, spec.options, {"ruleset": ruleset, "path": path})
        if not callable(getattr(made, role.method, None)):
            raise InputError(f"it has no method {role.method}(view)")
    return made


def source_path(spec: Spec, ruleset: Ruleset) -> Path | None:
    """The user's file or folder that an agent is read from, if there is one."""
    if _built_in(spec.source, ruleset):
        return None
    in_file = CLASS_IN_FILE.fullmatch(spec.source)
    path = spec.beside / os.path.expanduser(in_file[1] if in_file else spec.source)
    return path if spec.source and os.path.exists(path) else None


def _built_in(source: str, ruleset: Ruleset) -> str | None:
    if not re.fullmatch(r"[\w -]+", source):  # so `./random` is a folder
        return None
    makers = {fold(name): maker for name, maker in family_of(ruleset).agents.items()}
    return makers.get(fold(source))


def _find(role: Role, spec: Spec, ruleset: Ruleset) -> tuple[Callable[..., Agent], Path | None]:
    """What makes the agent, and the path of the data that it is made from."""
    source = spec.source
    if maker := _built_in(source, ruleset):
        return resolve_name(maker), None
    path = source_path(spec, ruleset)
    if path is not None:
        kind = _kind_of_folder(path) if path.is_dir() else path.suffix.lower()
        if kind == ".py":
            in_file = CLASS_IN_FILE.fullmatch(source)
            return class_in_file(path, in_file[2] if in_file else None, role), None
        if kind not in _FROM_PATH:
            raise InputError(f"{source}: not a Python file or a saved agent")
        return resolve_name(_FROM_PATH[kind]), path
    if re.search(r"[/\\]|\.(py|toml|zip)(:|$)", source):
        raise InputError(f"{role.name} {source}: no such file or folder")
    if CLASS_IN_MODULE.fullmatch(source):
        return _class_in_module(role, source, ruleset), None
    raise InputError(unknown(role.name, source, built_in_agents(ruleset)))


def _kind_of_folder(folder: Path) -> str:
    holds_value = resolve_name("warboard.agents.networks.value:holds_value")
    return "/value" if holds_value(folder) else "/"


def _class_in_module(role: Role, source: str, ruleset: Ruleset) -> Callable[..., Agent]:
    try:
        return load_class(source)
    except InputError as error:
        if _built_in(source.partition(":")[0], ruleset):
            raise InputError(f"{role.name} {source}: options are written key=value") from None
        raise InputError(f"{role.name} {error}") from error.__cause__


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
