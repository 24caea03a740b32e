"""The agents of a tournament, each with a name and a fingerprint."""

import hashlib
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from warboard.agents.base import Agent
from warboard.agents.registry import Spec, make_agent, source_path
from warboard.agents.user_code import describe_error, load_class
from warboard.configs.errors import InputError, brief
from warboard.engine import View, checks
from warboard.engine.core.state import Indices
from warboard.engine.play.policies import policy_of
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
    shipped: bool  # it runs only Warboard's code, which remembers no cards and never hangs

    def repeats(self, other: "Entrant") -> bool:
        """Whether the two are one agent, which could play one seed the same way twice."""
        if self.shipped and not getattr(self.agent, "deterministic", False):
            return False
        if self.spec is None or other.spec is None:
            return self.agent is other.agent
        return self.fingerprint == other.fingerprint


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
        fingerprint = _fingerprint(agent, source, ruleset)
        return Entrant(source.name, agent, source, fingerprint, _is_shipped(agent, ruleset))
    if isinstance(source, type) or not callable(getattr(source, "act", None)):
        raise InputError(f"an agent is a spec or an object with a method act, not {brief(source)}")
    fingerprint = _fingerprint(source, None, ruleset)
    return Entrant(type(source).__name__, source, None, fingerprint, _is_shipped(source, ruleset))


def load_again(spec: Spec, fingerprint: str, ruleset: Ruleset) -> Agent:
    entrant = load_entrant(spec, ruleset)
    if entrant.fingerprint != fingerprint:
        raise InputError(f"agent {spec.name} has changed since the games began")
    return entrant.agent


def answers_of(agent: Agent, view: View) -> Indices | str:
    """An action for each row, not yet known to be legal. Or else what went wrong."""
    try:
        answer = agent.act(view)
    except (Exception, SystemExit) as error:
        return describe_error(error)
    try:
        return checks.integers("its actions", answer, len(view))
    except Exception as error:
        return str(error)


def _is_shipped(agent: Agent, ruleset: Ruleset) -> bool:
    if policy_of(agent, ruleset) is not None:
        return True
    from warboard.agents.networks.agent import NetworkAgent

    if type(agent) is not NetworkAgent:
        return False
    return agent.delegation is None or _is_shipped(agent.delegation.delegate, ruleset)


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
    files = _files(path)
    if spec and path and path.is_dir() and "network" in spec.options:
        files += _files(_file_of(load_class(spec.options["network"])))
    for file in files:
        with file.open("rb") as contents:
            identity.append(hashlib.file_digest(contents, "sha256").hexdigest())
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:20]


def _file_of(kind: Callable[..., object]) -> Path | None:
    try:
        return Path(inspect.getfile(kind))
    except (OSError, TypeError):  # it was typed at a prompt
        return None


def _files(path: Path | None) -> list[Path]:
    if path is not None and path.is_dir():
        # A checkpoint's folder may also hold logs, plots and this very tournament.
        return sorted(file for file in path.glob("*.safetensors") if file.is_file())
    return [path] if path is not None and path.is_file() else []
