"""Agents as callers give them: objects, or the names and paths that `load_agent` takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from numpy.typing import ArrayLike

from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.engine.ruleset import Ruleset, sides_of

if TYPE_CHECKING:
    from warboard.engine.view import View


@runtime_checkable
class Player(Protocol):
    def act(self, view: "View") -> ArrayLike:
        """One legal action for each row of `view`."""


Named = Player | str | os.PathLike[str]


@cache
def _loader() -> Callable[[str, Ruleset], Player]:
    """`load_agent`, found through an entry point, as the engine must not import the agents."""
    for entry in metadata.entry_points(group="warboard.opponents", name="load"):
        loader: Callable[[str, Ruleset], Player] = entry.load()
        return loader
    raise InputError("agents can be named only when warboard is installed; pass an object")


def resolve(named: Named, ruleset: Ruleset, role: str = "an agent") -> Player:
    if isinstance(named, str | os.PathLike):
        return _loader()(os.fspath(named), ruleset)
    if isinstance(named, type) or not callable(getattr(named, "act", None)):
        raise InputError(f"{role} is a name or an object with act(view), not {brief(named)}")
    return named


def by_side(
    agents: Named | Sequence[Named] | Mapping[str, Named], ruleset: Ruleset
) -> list[Player]:
    """From one agent for all, or one for each side: in order of play, or by the sides' names."""
    sides = sides_of(ruleset)
    if isinstance(agents, Mapping):
        names = Names("side", sides)
        places = {names.find(str(side)): agent for side, agent in agents.items()}
        given = [places[side] for side in sorted(places)] if len(places) == len(agents) else []
    elif isinstance(agents, Sequence) and not isinstance(agents, str):
        given = list(agents)
        if len(given) == 1:
            return by_side(given[0], ruleset)
    else:
        return [resolve(agents, ruleset)] * len(sides)
    if len(given) != len(sides):
        raise InputError(f"agents must be one agent, or one for each of {', '.join(sides)}")
    return [resolve(agent, ruleset) for agent in given]
