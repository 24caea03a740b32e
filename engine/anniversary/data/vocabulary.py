"""The names of kinds, powers, technologies and phases, and forces as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from warboard.configs.errors import InputError, brief, unknown
from warboard.configs.names import Names, fold
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import AXIS, Kind, Phase, Power, Tech
from warboard.engine.compile.sets import has

# The labels on our counters, and the short names that players use.
_KIND_ALIASES = {
    "infantry": ("inf",),
    "paratrooper": ("par", "para", "paratroop"),
    "mechanized": (
        *("mec", "mech", "mech inf", "mech infantry", "mechanised"),
        *("mechanized infantry", "mechanised infantry"),
    ),
    "artillery": ("art", "arty", "rtl", "artilleries"),
    "tank": ("tk", "tnk", "arm", "armor", "armour"),
    "tank_damaged": ("damaged tank",),
    "tank_destroyer": ("td",),
    "aa_gun": ("aa", "aaa", "antiaircraft", "antiaircraft gun"),
    "v1_rocket": ("v1",),
    "transport_plane": ("tp",),
    "fighter": ("ftr", "fig", "fgt"),
    "tactical_bomber": ("tac", "tb", "tac bomber", "tactical"),
    "bomber": ("bm", "bmb", "bmr", "bom", "strat", "strat bomber", "strategic bomber"),
    "submarine": ("sub", "ss"),
    "transport": ("trn", "tran", "tt", "ap"),
    "destroyer": ("dd", "des", "dest"),
    "cruiser": ("ca", "cru"),
    "battleship": ("bb", "bs"),
    "battleship_damaged": ("damaged battleship",),
    "escort_carrier": ("ce", "cve"),
    "carrier": ("cv", "ac", "aircraft carrier"),
    "carrier_damaged": ("damaged carrier",),
    "factory": ("ic", "fac", "industrial complex", "industrial complexes", "factories"),
}

UNUSED = "(unused)"  # begins the name of a number that no power of a board has taken


class Powers(Names):
    """By number, and last the neutrals."""

    def find(self, name: str) -> int:
        if not self.knows(name):
            used = (known for known in self if not known.startswith(UNUSED))
            raise InputError(unknown(self.kind, name, used))
        return super().find(name)

    def side(self, name: str) -> str:
        return "axis" if has(AXIS, self.find(name)) else "allies"

    def mask(self, names: Iterable[str]) -> int:
        return sum({1 << self.find(name) for name in names})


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
POWER_NAMES = Powers(
    "power",
    (power.name.lower() for power in Power),
    {"uk": "united_kingdom", "us": "united_states", "usa": "united_states", "ussr": "soviet_union"},
)
TECH_NAMES = Names("technology", (tech.name.lower() for tech in Tech))
PHASE_NAMES = Names("phase", (phase.name.lower() for phase in Phase), {"mobilize": "mobilise"})

_RIGHT_FORM = "write a force as '3 infantry, 1 tank'"
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1, "an": 1} | {word: n for n, word in enumerate(_NUMBER_WORDS.split(), 1)}
_SEPARATORS = re.compile(r"[,;+&\n]|\band\b|\bplus\b", re.I)
_TOKENS = re.compile(
    r"(?P<count>[0-9]{1,9}(?![0-9]))"
    r"|x(?![^\W\d])|[\s\u00d7*:=()/]"  # these only stand between a name and its count
    r"|(?P<word>(?:v\W?1(?!\d)|[^\W\d]+)(?:[^\w\s](?!\d))*)"  # the 1 of V1 is no count
    r"|(?P<stray>.)",
    re.I,
)


def parse_force(force: Any) -> dict[str, int]:
    """Counts by kind, from text or from a table. A kind that is named twice is added up."""
    if isinstance(force, str):
        parts = _SEPARATORS.split(unicodedata.normalize("NFKC", force))
        entries = [entry for part in parts for entry in _entries(part)]
    elif isinstance(force, Mapping):
        entries = list(force.items())
    else:
        raise InputError(f"{_RIGHT_FORM} or as a table, not {brief(force)}")
    counts: Counter[int] = Counter()
    for name, count in entries:
        whole = isinstance(count, Integral) and not isinstance(count, bool)
        if not whole or not 0 <= count <= MAX_UNITS:
            raise InputError(
                f"the number of {name} must be a whole number from 0 to {MAX_UNITS}, "
                f"not {brief(count)}"
            )
        counts[_kind(str(name))] += int(count)
    if counts.total() > MAX_UNITS:
        raise InputError(f"a game can have at most {MAX_UNITS} units")
    return {KIND_NAMES[kind]: counts[kind] for kind in sorted(counts) if counts[kind]}


def _entries(text: str) -> Iterator[tuple[str, int]]:
    """The names and counts between two separators. The counts all come first, or all come last."""
    names: list[list[str]] = []
    counts: list[int] = []
    shape = ""  # "#" for each count, "n" for each name and "?" for anything else
    for token in _TOKENS.finditer(text):
        word = token["word"]
        if token["count"] or (word and not shape and word.lower() in _COUNTS):
            counts.append(int(token["count"] or _COUNTS[word.lower()]))
            shape += "#"
        elif word and shape.endswith("n"):
            names[-1].append(word)
        elif word:
            names.append([word])
            shape += "n"
        elif token["stray"]:
            shape += "?"
    if shape == "n":
        counts = [1]
    elif shape not in ("#n" * len(names), "n#" * len(names)) or (text.strip() and not shape):
        raise InputError(f"{brief(text.strip())} is not a number of units; {_RIGHT_FORM}")
    return zip(map(" ".join, names), counts, strict=True)


def _kind(name: str) -> int:
    """As on the map's counters, a star marks a damaged unit."""
    try:
        if name.endswith("*"):
            return KIND_NAMES.find(f"{KIND_NAMES.spelt(name)}_damaged")
        return KIND_NAMES.find(name)
    except InputError as error:
        raise InputError(f"{error} ({_RIGHT_FORM})") from None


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
    """With the kinds' ids, as a config has it."""
    return ", ".join(f"{count} {name}" for name, count in force.items())


def _in_context(names: Names, info: ValidationInfo) -> Names:
    """A schema's context, if it is given one, is the names of the game's powers."""
    return info.context if names is POWER_NAMES and info.context else names


def _spelt(names: Names) -> AfterValidator:
    def spell(name: str, info: ValidationInfo) -> str:
        return _in_context(names, info).spelt(name)

    return AfterValidator(spell)


def distinct(names: Names) -> BeforeValidator:
    """For schemas: refuse a table in which one spelling of a name would hide another."""

    def check(table: Any, info: ValidationInfo) -> Any:
        known, seen = _in_context(names, info), dict[int, str]()
        for key in table if isinstance(table, Mapping) else ():
            if isinstance(key, str) and known.knows(key):
                earlier = seen.setdefault(known.find(key), key)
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
