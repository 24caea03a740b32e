"""The arms of a study: every combination of the things that are to differ."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from warboard.agents.registry import is_built_in
from warboard.benchmarks.tournament.entrants import (
    AgentSource,
    Entrant,
    enter,
    name_of,
    unused_name,
)
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import locate, merge, plain, shipped
from warboard.configs.names import Names
from warboard.configs.settings import nested
from warboard.engine.ruleset import Ruleset, varied

MAX_ARMS = 200
NOTHING = "none"  # as a position or an opening


class Choice(NamedTuple):
    """One way to settle one of the things that may differ."""

    label: str
    kind: str  # "changes", "position", "opening" or "agent"
    value: Any


Factor = list[Choice]


@dataclass(frozen=True)
class Arm:
    label: str
    start: Start
    entrants: list[Entrant]  # the agent that is scored, and then its opponent
    changes: dict[str, Any]  # over the game's config


def setting(key: str, value: Any) -> Choice:
    try:
        shown = value if isinstance(value, str) else json.dumps(value, default=plain)
    except (TypeError, ValueError):
        raise InputError(f"{key}: a config cannot hold {brief(value)}") from None
    return Choice(f"{key}={shown}", "changes", nested(key, value))


def factors(
    agent: AgentSource,
    sweep: Mapping[str, Sequence[Any]],
    positions: Sequence[Any],
    openings: Sequence[str | None],
    strategies: Sequence[AgentSource],
) -> list[Factor]:
    if not isinstance(sweep, Mapping):
        raise InputError(f"sweep must give a list of values for each key, not {brief(sweep)}")
    found = [[setting(key, value) for value in _listed(key, sweep[key], 1)] for key in sweep]
    found.append([_position(p, n) for n, p in enumerate(_listed("positions", positions), 1)])
    found.append([_opening(opening) for opening in _listed("openings", openings)])
    found.append(_agents([agent, *_listed("strategies", strategies)]))
    found = [factor for factor in found if factor]
    if (count := math.prod(map(len, found))) > MAX_ARMS:
        raise InputError(f"{count:,} arms are past the limit of {MAX_ARMS}")
    return found


def combine(ruleset: Ruleset, factors: Sequence[Factor], against: AgentSource) -> list[Arm]:
    """A label names what differs, or else everything."""
    differs = [len(factor) > 1 for factor in factors]
    named = differs if any(differs) else [True] * len(factors)
    return [make_arm(ruleset, choices, named, against) for choices in product(*factors)]


def make_arm(
    ruleset: Ruleset, choices: Sequence[Choice], named: Sequence[bool], against: AgentSource
) -> Arm:
    given, changes = {choice.kind: choice.value for choice in choices}, dict[str, Any]()
    for choice in choices:
        if choice.kind == "changes":
            changes = merge(changes, choice.value)
    if changes:
        with within(", ".join(choice.label for choice in choices if choice.kind == "changes")):
            ruleset = varied(ruleset, changes)
    start = Start.checked(ruleset, given.get("position"), given.get("opening", ""))
    name = next(choice.label for choice in choices if choice.kind == "agent")
    sources = {name: given["agent"], unused_name(name_of(against), [name]): against}
    entrants = enter({name: _agent(each, ruleset) for name, each in sources.items()}, ruleset)
    labels = [choice.label for choice, shown in zip(choices, named, strict=True) if shown]
    return Arm(", ".join(labels), start, entrants, changes)


def _listed(name: str, values: Any, fewest: int = 0) -> Sequence[Any]:
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__len__"):
        raise InputError(f"{name} must be a list, not {brief(values)}")
    if not fewest <= len(values) <= MAX_ARMS:
        raise InputError(f"{name} must have from {fewest} to {MAX_ARMS} values")
    return list(values)


def _is_nothing(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("", NOTHING))


def _agents(sources: Sequence[AgentSource]) -> Factor:
    """Two with one name, such as objects of one class, are told apart as in a tournament."""
    named: dict[str, AgentSource] = {}
    for source in sources:
        named[unused_name(name_of(source), named)] = source
    return [Choice(name, "agent", source) for name, source in named.items()]


def _position(position: Any, number: int) -> Choice:
    if _is_nothing(position):
        return Choice("the set-up", "position", None)
    is_file = isinstance(position, str | os.PathLike)
    return Choice(os.fspath(position) if is_file else f"position {number}", "position", position)


def _opening(opening: Any) -> Choice:
    if _is_nothing(opening):
        return Choice("no opening", "opening", "")
    return Choice(" ".join(str(opening).split()), "opening", opening)


def _agent(source: AgentSource, ruleset: Ruleset) -> AgentSource:
    """A shipped strategy's name stands for its file."""
    if not isinstance(source, str) or is_built_in(source, ruleset) or os.path.exists(source):
        return source
    if Names("strategy", shipped("strategies")).knows(source):
        return locate("strategies", source)
    return source
