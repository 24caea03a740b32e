"""A board's own powers. Each takes the number of a historical power of its side."""

import re
from collections.abc import Mapping
from typing import Any

from warboard.configs.errors import InputError, brief, unknown, within
from warboard.configs.names import fold, lookup
from warboard.engine.anniversary.data.vocabulary import POWER_NAMES, UNUSED, Powers
from warboard.engine.anniversary.terms import Power

# The numbers that a board's own powers take, in turn. The base rules treat these six alike.
_PLAIN_POWERS = {
    "axis": (Power.GERMANY, Power.JAPAN, Power.ITALY),
    "allies": (Power.SOVIET_UNION, Power.UNITED_KINGDOM, Power.UNITED_STATES),
}
_NAME = re.compile(r"[^\W\d_][\w -]{0,23}(?<! )")


def powers_of(config: Mapping[str, Any]) -> Powers:
    """From a config that has yet to be checked. Its powers are its own if they state a `side`."""
    tables, order = lookup(config, "powers"), lookup(config, "order")
    sides = {
        name: lookup(table, "side")
        for name, table in (tables.items() if isinstance(tables, Mapping) else ())
        if isinstance(table, Mapping)
    }
    if not any(sides.values()) and all(map(POWER_NAMES.knows, sides)):
        return POWER_NAMES
    if not any(sides.values()):
        misspelt = next(name for name in sides if not POWER_NAMES.knows(name))
        raise InputError(
            f"powers: {unknown('power', misspelt, POWER_NAMES[:-1])} "
            '(a power of your own needs side = "axis" or "allies")'
        )
    turns = {fold(str(name)): n for n, name in enumerate(order if isinstance(order, list) else ())}
    free = {side: list(numbers) for side, numbers in _PLAIN_POWERS.items()}
    names = [f"{UNUSED} {number}" for number in range(Power.NEUTRAL)]
    for name in sorted(sides, key=lambda name: turns.get(fold(name), len(turns))):
        with within(f"powers.{name}"):
            names[_take_number(name, sides[name], free)] = name
    with within("powers"):
        return Powers("power", [*names, "neutral"])


def _take_number(name: str, side: Any, free: dict[str, list[Power]]) -> int:
    if side is None:
        raise InputError("needs a side, as every power does once one of them has it")
    if (numbers := free.get(fold(str(side)))) is None:
        raise InputError(f'side: must be "axis" or "allies", not {brief(side)}')
    if not _NAME.fullmatch(name) or fold(name) in (*free, "neutral"):
        raise InputError(
            "a power's name is a letter and up to 23 more letters, digits, spaces, - or _, "
            "and is not axis, allies or neutral"
        )
    if not numbers:
        raise InputError("a side can have at most three powers")
    return numbers.pop(0)
