"""The agents of a tournament, each with a name and a fingerprint."""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

from warboard.agents.base import Agent
from warboard.agents.identity.fingerprint import Identity, identify
from warboard.agents.registry import Spec
from warboard.agents.user_code import describe_error
from warboard.configs.errors import InputError, brief, within
from warboard.engine import View, checks
from warboard.engine.core.state import Indices
from warboard.engine.play.players import Player
from warboard.engine.play.policies import policy_of
from warboard.engine.play.warming import warm_up
from warboard.engine.ruleset import Ruleset

AgentSource = str | os.PathLike[str] | Spec | Agent
Agents = Sequence[AgentSource] | Mapping[str, AgentSource]

MAX_AGENTS = 200
WITHIN = " within "  # comes before the time limit in an entrant's terms


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent
    spec: Spec | None  # None for an agent that was given as an object
    identity: Identity
    shipped: bool  # it runs only Warboard's code, which remembers no cards and never hangs

    def terms(self, time_limit: float | None) -> str:
        """What a store knows it by: its fingerprint, and any time limit that applies to it."""
        limited = time_limit is not None and not self.shipped
        return self.identity.fingerprint + (f"{WITHIN}{time_limit:g} s" if limited else "")

    def repeats(self, other: "Entrant") -> bool:
        """Whether the two are one agent, which would play one seed the same way twice."""
        same = self.identity.fingerprint == other.identity.fingerprint
        return same and getattr(self.agent, "deterministic", False)


def enter(agents: Agents, ruleset: Ruleset) -> list[Entrant]:
    """Load the agents. A name that comes again gets `#2`, `#3` and so on."""
    if isinstance(agents, str) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"a tournament needs from 2 to {MAX_AGENTS} agents")
    named = agents.items() if isinstance(agents, Mapping) else [(None, a) for a in agents]
    entrants: dict[str, Entrant] = {}
    for given_name, source in named:
        entrant = load_entrant(source, ruleset)
        name = entrant.name if given_name is None else given_name
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise InputError(f"an agent's name must be printable text, not {brief(name)}")
        name = unused_name(name, entrants)
        entrants[name] = replace(entrant, name=name)
    warm_up(ruleset, [entrant.agent for entrant in entrants.values()])
    return list(entrants.values())


def name_of(source: AgentSource) -> str:
    if isinstance(source, str | os.PathLike):
        return Spec.parse(os.fspath(source)).name
    return source.name if isinstance(source, Spec) else type(source).__name__


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}#{copy}" for copy in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def load_entrant(source: AgentSource, ruleset: Ruleset) -> Entrant:
    if isinstance(source, str | os.PathLike):
        source = Spec.parse(os.fspath(source))
    spec = source if isinstance(source, Spec) else None
    if not spec and (isinstance(source, type) or not callable(getattr(source, "act", None))):
        raise InputError(f"an agent is a spec or an object with a method act, not {brief(source)}")
    agent, identity = identify(source, ruleset)
    return Entrant(name_of(source), agent, spec, identity, _is_shipped(agent, ruleset))


def answers_of(agent: Player, view: View) -> Indices | str:
    """An action for each row, not yet known to be legal. Or else what went wrong."""
    try:
        answer = agent.act(view)
    except (Exception, SystemExit) as error:
        return describe_error(error)
    try:
        return checks.integers("its actions", answer, len(view))
    except Exception as error:
        return str(error)


def counts_of(agent: Player, game: int) -> dict[str, int]:
    """What an agent with the method `take_counts` has counted in the game with this id."""
    if not hasattr(agent, "take_counts"):
        return {}
    with within(f"the counts of {type(agent).__name__}"):
        try:
            counts = dict(agent.take_counts(game))
        except Exception as error:
            raise InputError(describe_error(error)) from error
        return checked_counts(counts)


def checked_counts(counts: Mapping[Any, Any]) -> dict[str, int]:
    for name in counts:
        if not isinstance(name, str) or not name.isprintable():
            raise InputError(f"a count's name must be printable text, not {brief(name)}")
    return {name: checks.whole_number(name, count, 0, 2**53) for name, count in counts.items()}


def _is_shipped(agent: Agent, ruleset: Ruleset) -> bool:
    if policy_of(agent, ruleset) is not None:
        return True
    from warboard.agents.networks.agent import DelegatingAgent

    if not isinstance(agent, DelegatingAgent):
        return False
    return all(_is_shipped(part, ruleset) for part in (agent.agent, agent.delegation.delegate))
