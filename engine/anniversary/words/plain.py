"""Names as a player says them: "2 AA guns" for "2 aa_gun"."""

from collections.abc import Iterable, Mapping

_UNITS = {
    "mechanized": "mechanized infantry",
    "aa_gun": "AA gun",
    "v1_rocket": "V1 rocket",
    "tank_damaged": "damaged tank",
    "battleship_damaged": "damaged battleship",
    "carrier_damaged": "damaged carrier",
}
_PLURALS = {
    "infantry": "infantry",
    "mechanized": "mechanized infantry",
    "artillery": "artillery",
    "factory": "factories",
}


def power_name(power: str) -> str:
    """A board's own power keeps any capitals that it was given."""
    spaced = power.replace("_", " ")
    return spaced.title() if spaced.islower() else spaced


def unit_name(kind: str, count: int = 1) -> str:
    one = _UNITS.get(kind, kind.replace("_", " "))
    return one if count == 1 else _PLURALS.get(kind, f"{one}s")


def money(ipcs: int) -> str:
    return f"{ipcs} IPC" if abs(ipcs) == 1 else f"{ipcs} IPCs"


def listing(words: Iterable[str], joint: str = "and") -> str:
    """Such as "Poland, Norway and France"."""
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last


def force_name(force: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {unit_name(kind, count)}" for kind, count in force.items())
