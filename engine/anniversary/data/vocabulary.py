"""The names of kinds, powers, technologies and phases, and forces as people write them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names, fold
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import Kind, Phase, Power, Tech

_KIND_ALIASES = {
    "infantry": ("inf",),
    "paratrooper": ("para",),
    "mechanized": ("mech", "mech inf", "mechanized infantry", "mechanised"),
    "artillery": ("art", "arty"),
    "tank": ("armor", "armour"),
    "tank_damaged": ("damaged tank",),
    "tank_destroyer": ("td",),
    "aa_gun": ("aa", "aaa", "antiaircraft gun"),
    "v1_rocket": ("v1",),
    "fighter": ("ftr",),
    "tactical_bomber": ("tac", "tb"),
    "submarine": ("sub", "ss"),
    "destroyer": ("dd",),
    "cruiser": ("ca",),
    "battleship": ("bb",),
    "battleship_damaged": ("damaged battleship",),
    "escort_carrier": ("cve",),
    "carrier": ("cv", "aircraft carrier"),
    "carrier_damaged": ("damaged carrier",),
    "factory": ("ic", "industrial complex", "factories"),
}
_POWER_ALIASES = {
    "uk": "united_kingdom",
    "us": "united_states",
    "usa": "united_states",
    "ussr": "soviet_union",
}

KIND_NAMES = Names(
    "unit",
    (kind.name.lower() for kind in Kind),
    {
        spelling: name
        for name in (kind.name.lower() for kind in Kind)
        for alias in (name, *_KIND_ALIASES.get(name, ()))
        for spelling in (alias, f"{alias}s")
    },
)
POWER_NAMES = Names("power", (power.name.lower() for power in Power), _POWER_ALIASES)
TECH_NAMES = Names("technology", (tech.name.lower() for tech in Tech))
PHASE_NAMES = Names("phase", (phase.name.lower() for phase in Phase), {"mobilize": "mobilise"})

_ENTRY = re.compile(r"(?:([0-9]{1,9})\s*(?:x\s)?\s*)?([^\W\d].*)", re.S)


def parse_force(force: Any) -> dict[str, int]:
    """Counts by kind, from text such as "3 infantry, 1 tank" or from a table."""
    if isinstance(force, str):
        entries = []
        for text in filter(None, map(str.strip, re.split(r"[,;+\n]", force))):
            match = _ENTRY.fullmatch(text)
            if not match:
                raise InputError(f"{brief(text)} is not a number of units, such as '3 infantry'")
            entries.append((match[2], int(match[1] or 1)))
    elif isinstance(force, Mapping):
        entries = list(force.items())
    else:
        raise InputError(
            f"units are written as '3 infantry, 1 tank' or as a table, not {brief(force)}"
        )
    counts: Counter[int] = Counter()
    for name, count in entries:
        if type(count) is not int or not 0 <= count <= MAX_UNITS:
            raise InputError(
                f"the number of {name} must be from 0 to {MAX_UNITS}, not {brief(count)}"
            )
        counts[KIND_NAMES.find(str(name))] += count
    if counts.total() > MAX_UNITS:
        raise InputError(f"a game can have at most {MAX_UNITS} units")
    return {KIND_NAMES[kind]: counts[kind] for kind in sorted(counts) if counts[kind]}


def meaning(key: str) -> str:
    """For merging configs: the same for every name of one unit, power or region."""
    for names in (KIND_NAMES, POWER_NAMES):
        if names.knows(key):
            return fold(names.spelt(key))
    return fold(key).removesuffix("ssr")


def opened(value: Any) -> Any:
    """For merging configs: a force as a table, so that a change can name one kind of it."""
    try:
        return parse_force(value) if isinstance(value, str) else value
    except InputError:  # it is some other text
        return value


def say_force(force: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in force.items())


def _spelt(names: Names) -> AfterValidator:
    return AfterValidator(names.spelt)


def distinct(names: Names) -> BeforeValidator:
    """For schemas: refuse a table in which one spelling of a name would hide another."""

    def check(table: Any) -> Any:
        seen: dict[int, str] = {}
        for key in table if isinstance(table, Mapping) else ():
            if isinstance(key, str) and names.knows(key):
                earlier = seen.setdefault(names.find(key), key)
                if earlier != key:
                    raise InputError(
                        f"{brief(earlier)} and {brief(key)} name the same {names.kind}"
                    )
        return table

    return BeforeValidator(check)


def _not_neutral(name: str) -> str:
    if name == "neutral":
        raise InputError("the neutrals are not a power")
    return name


# For schemas: each becomes the canonical spelling.
KindName = Annotated[str, _spelt(KIND_NAMES)]
OwnerName = Annotated[str, _spelt(POWER_NAMES)]
PowerName = Annotated[OwnerName, AfterValidator(_not_neutral)]
TechName = Annotated[str, _spelt(TECH_NAMES)]
PhaseName = Annotated[str, _spelt(PHASE_NAMES)]
Force = Annotated[dict[str, int], BeforeValidator(parse_force)]


def whole(least: int, most: int) -> Any:
    """For schemas: an integer's bounds."""
    return Field(ge=least, le=most, strict=True)
