"""Names as a player says them: "2 AA guns" for "2 aa_gun"."""

import re
from collections.abc import Mapping
from functools import lru_cache

from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES, TECH_NAMES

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
_IDS = re.compile(
    rf"\b(?:(\d+) )?({'|'.join(KIND_NAMES)})\b|\b({'|'.join(POWER_NAMES)})\b|"
    rf"\b({'|'.join(name for name in TECH_NAMES if '_' in name)})\b"
)


def power_name(power: str) -> str:
    return power.replace("_", " ").title()


def unit_name(kind: str, count: int = 1) -> str:
    one = _UNITS.get(kind, kind.replace("_", " "))
    return one if count == 1 else _PLURALS.get(kind, f"{one}s")


def money(ipcs: int) -> str:
    return f"{ipcs} IPC" if ipcs == 1 else f"{ipcs} IPCs"


def force_name(force: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {unit_name(kind, count)}" for kind, count in force.items())


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """The engine's own words, with each id in them spelt out. It is not for spelt-out text."""
    return re.sub(r"\b1 IPCs", money(1), _IDS.sub(_spelt_out, text))


def _spelt_out(found: re.Match[str]) -> str:
    count, kind, power, technology = found.groups()
    if kind:
        return f"{count} {unit_name(kind, int(count))}" if count else unit_name(kind)
    return power_name(power) if power else technology.replace("_", " ")
