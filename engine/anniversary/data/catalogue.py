"""The figures of a game's units, as the rules use them."""

from typing import NamedTuple

from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.compile.sets import each
from warboard.engine.ruleset import Ruleset


class UnitFigures(NamedTuple):
    cost: int
    attack: int
    defence: int
    move: int
    room: int  # the production capacity that it uses


def catalogue(ruleset: Ruleset) -> dict[str, UnitFigures]:
    """By kind, before any technology."""
    t = anniversary_rules(ruleset)._tables
    columns = t.cost, t.attack, t.defence, t.move, t.cap
    return {
        KIND_NAMES[kind]: UnitFigures(*(int(column[kind]) for column in columns))
        for kind in each(t.in_use)
    }
