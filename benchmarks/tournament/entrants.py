"""The agents of a tournament, each with a name and a fingerprint."""

import hashlib
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from warboard.agents.base import Agent
from warboard.agents.registry import Spec, make_agent, source_path
from warboard.configs.errors import InputError, brief
from warboard.engine.ruleset import Ruleset

AgentSource = str | os.PathLike[str] | Spec | Agent
Agents = Sequence[AgentSource] | Mapping[str, AgentSource]

MAX_AGENTS = 200


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent
    spec: Spec | None  # None for an agent that was given as an object
    fingerprint: str  # changes with the agent's options and files


def enter(agents: Agents, ruleset: Ruleset) -> list[Entrant]:
    """Load the agents. A name that comes again gets `#2`, `#3` and so on."""
    if isinstance(agents, str) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"a tournament needs from 2 to {MAX_AGENTS} agents")
    named = agents.items() if isinstance(agents, Mapping) else [(None, a) for a in agents]
    entrants: dict[str, Entrant] = {}
    for given_name, source in named:
        entrant = load_entrant(source, ruleset)
        name = first_name = entrant.name if given_name is None else given_name
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise InputError(f"an agent's name must be printable text, not {brief(name)}")
        copies = 1
        while name in entrants:
            copies += 1
            name = f"{first_name}#{copies}"
        entrants[name] = replace(entrant, name=name)
    return list(entrants.values())


def load_entrant(source: AgentSource, ruleset: Ruleset) -> Entrant:
    if isinstance(source, str | os.PathLike):
        source = Spec.parse(os.fspath(source))
    if isinstance(source, Spec):
        agent = make_agent(source, ruleset)
        return Entrant(source.name, agent, source, _fingerprint(agent, source, ruleset))
    if isinstance(source, type) or not callable(getattr(source, "act", None)):
        raise InputError(f"an agent is a spec or an object with a method act, not {brief(source)}")
    return Entrant(type(source).__name__, source, None, _fingerprint(source, None, ruleset))


def _fingerprint(agent: Agent, spec: Spec | None, ruleset: Ruleset) -> str:
    options = sorted(spec.options.items()) if spec else []
    path = source_path(spec, ruleset) if spec else None
    identity: list[object] = [type(agent).__qualname__, options]
    if type(agent).__module__.startswith("warboard."):
        identity.append(version("warboard"))
        if spec and path is None:
            identity.append(spec.source.casefold())
    elif path is None:
        path = _file_of(type(agent))
    for file in _files(path):
        with file.open("rb") as contents:
            identity.append(hashlib.file_digest(contents, "sha256").hexdigest())
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:20]


def _file_of(kind: type) -> Path | None:
    try:
        return Path(inspect.getfile(kind))
    except (OSError, TypeError):  # it was typed at a prompt
        return None


def _files(path: Path | None) -> list[Path]:
    if path is not None and path.is_dir():
        # A checkpoint's folder may also hold logs, plots and this very tournament.
        return sorted(file for file in path.glob("*.safetensors") if file.is_file())
    return [path] if path is not None and path.is_file() else []
