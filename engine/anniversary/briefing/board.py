"""The position in words. Where all of it does not fit, what is far from the player goes first."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from warboard.engine.anniversary.briefing.layout import short_force
from warboard.engine.anniversary.orders.distances import distances
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.anniversary.words.plain import money, power_name
from warboard.engine.compile.sets import each

Position = Mapping[str, Any]

_HEADING = (
    "BOARD\nEach line: name (IPCs a turn): units > the regions that it borders. "
    "Land units at sea are aboard transports."
)
_CUT = "Some distant regions and borders are left out."
_FAR = 12  # steps, past which all is equally distant


def powers(position: Position) -> Iterator[str]:
    for name, power in position["powers"].items():
        enemies = ", ".join(map(power_name, power["at_war"]))
        facts = [
            f"cash {power['cash']}, income {power['income']}, cities {power['cities']}",
            f"at war with {enemies}" if enemies else "at peace",
            ", ".join(power["technologies"]).replace("_", " "),
            power["unplaced"] and f"to place: {short_force(power['unplaced'])}",
        ]
        yield f"{power_name(name)} ({power['side'].title()}): {'; '.join(filter(None, facts))}"


def board(rules: AnniversaryRuleset, position: Position, power: str, room: int) -> str:
    regions = {name: r for name, r in position["regions"].items() if not r.get("closed")}
    owners = dict.fromkeys([power, *(region["owner"] for region in regions.values())])
    headings = {owner: f"Land of {power_name(owner)}:" if owner else "Sea:" for owner in owners}
    headings["neutral"] = "Neutral land:"
    room -= sum(len(line) + 1 for line in (_HEADING, _CUT, *headings.values()))

    # Each region's line and then its borders, the most pressing first.
    capitals = {rules.regions[site] for site in rules._tables.capital.tolist() if site != NOWHERE}
    barred = f"may not attack {', '.join(rules._board.listed(rules._tables.barred))} this round"
    held_back = {"barred": barred, "repairing": "are under repair"}  # by a position's keys
    remoteness, wanted = _remoteness(rules, position, power), []
    for name, region in regions.items():
        line = _line(name, region, name in capitals, held_back)
        borders = " > " + ", ".join(other for other in region["borders"] if other in regions)
        if region["units"] or not region.get("sea"):
            wanted.append((remoteness[name], name, line))
        wanted.append((remoteness[name] + 3 * (power not in region["units"]), name, line + borders))
    lines: dict[str, str] = {}
    for _, name, line in sorted(wanted, key=lambda entry: entry[0]):
        room -= len(line) - len(lines[name]) if name in lines else len(line) + 1
        if room >= 0:
            lines[name] = line

    told = [_HEADING] if room >= 0 else [_HEADING, _CUT]
    for owner in owners:
        held = [
            lines[name] for name in regions if name in lines and regions[name]["owner"] == owner
        ]
        told += [headings[owner], *held] if held else []
    return "\n".join(told)


def _remoteness(rules: AnniversaryRuleset, position: Position, power: str) -> dict[str, float]:
    """Low near the power's own units and land, and lower where its enemies are near too."""
    regions, steps = position["regions"].values(), distances(rules, "air")

    def steps_to(powers: set[str]) -> np.ndarray:
        there = [bool(powers & {region["owner"], *region["units"]}) for region in regions]
        return np.asarray(steps[:, there].min(axis=1, initial=_FAR))

    enemies = set(position["powers"][power]["at_war"])
    remoteness = 2 * steps_to({power}) + np.minimum(steps_to(enemies), 3)
    remoteness[list(each(rules._tables.cities))] //= 2
    remoteness[list(each(rules._tables.goal | rules._tables.goal_zones))] = 0
    return dict(zip(position["regions"], remoteness.tolist(), strict=True))


def _line(name: str, region: Position, capital: bool, held_back: Mapping[str, str]) -> str:
    marks = [
        "" if region.get("sea") else str(region["ipc"]),
        "capital" * capital,
        region.get("city") and "victory city",
        region.get("damage") and f"{money(region['damage'])} of damage",
        region.get("fortification") and "fortified",
        region.get("dormant") and "dormant: none may enter or leave",
        region.get("battle") and "battle due, unless the ships leave",
    ]
    forces = [
        short_force(force)
        if owner == region["owner"]
        else f"{power_name(owner)} {short_force(force)}"
        for owner, force in region["units"].items()
    ]
    for key, words in held_back.items():
        forces += [f"of these {short_force(part)} {words}" for part in region.get(key, {}).values()]
    marked = ", ".join(filter(None, marks))
    return name + f" ({marked})" * bool(marked) + f": {'; '.join(forces)}" * bool(forces)
