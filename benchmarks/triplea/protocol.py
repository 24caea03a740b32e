"""Positions as the lines that Bridge.java reads and writes, in TripleA's names.

Tabs separate the fields. Both sides send a position, and then one last line:

    T    territory  owner
    U    region  owner  kind  damage  ship     the ship's number among the U lines, or -1
    P    power  cash                           before the mover's income
    H    power  kind                           bought and not placed
    GO   round  power  ai  seed                asks for a turn
    END  milliseconds  cash                    its CPU time, and the mover's cash after income
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from warboard.configs.errors import InputError

Position = Mapping[str, Any]
Line = Sequence[str]

POWERS = {
    "germany": "Germans",
    "soviet_union": "Russians",
    "japan": "Japanese",
    "united_kingdom": "British",
    "italy": "Italians",
    "china": "Chinese",
    "united_states": "Americans",
    "neutral": "Neutral",
}
_KINDS = {"tank": "armour", "aa_gun": "aaGun"}  # the others are spelt alike
_OUR_POWERS = {theirs: ours for ours, theirs in POWERS.items()}
_OUR_KINDS = {theirs: ours for ours, theirs in _KINDS.items()}
_NO_SHIP = -1


class Turn(NamedTuple):
    """What TripleA made of a turn."""

    position: dict[str, Any]  # as the mover's income is due
    seconds: float
    cash: int  # the mover's, after the income that TripleA would pay


def region_name(ours: str) -> str:
    return f"{ours[3:]} Sea Zone" if ours.startswith("SZ ") else ours.replace("/", " ")


def mover_of(position: Position) -> str:
    """B-TURN-2: China plays within the turn of the United States."""
    return "united_states" if position["turn"] == "china" else position["turn"]


def request(position: Position, ai: str, seed: int) -> list[Line]:
    """The lines that ask for the turn with which `position` begins."""
    lines: list[tuple[object, ...]] = []
    units: list[tuple[object, ...]] = []
    for name, region in position["regions"].items():
        if not region.get("sea"):
            lines.append(("T", region_name(name), POWERS[region["owner"]]))
        for owner, kind, ship in _units_of(region, len(units)):
            damage = region.get("damage", 0) if kind == "factory" else 0
            their_kind = _KINDS.get(kind, kind)
            units.append(("U", region_name(name), POWERS[owner], their_kind, damage, ship))
    for name, power in position["powers"].items():
        lines.append(("P", POWERS[name], power["cash"]))
        unplaced = Counter(power["unplaced"]).elements()
        lines += [("H", POWERS[name], _KINDS.get(kind, kind)) for kind in unplaced]
    go = ("GO", position["round"], POWERS[mover_of(position)], ai, seed)
    return [list(map(str, line)) for line in (*lines, *units, go)]


def _units_of(region: Position, first: int) -> list[tuple[str, str, int]]:
    """Each unit's owner, kind and transport. They are numbered from `first`, cargo after ship."""
    units: list[tuple[str, str, int]] = []
    for hold in region.get("holds", []):
        if hold["unit"] == "transport":
            ship = first + len(units)
            units.append((hold["owner"], "transport", _NO_SHIP))
            units += [(owner, kind, ship) for owner, kind in _counted(hold["aboard"]).elements()]
    others = _counted(region["units"]) - Counter((owner, kind) for owner, kind, _ in units)
    return units + [(owner, kind, _NO_SHIP) for owner, kind in others.elements()]


def _counted(forces: Mapping[str, Mapping[str, int]]) -> Counter[tuple[str, str]]:
    return Counter(
        {(owner, kind): count for owner, force in forces.items() for kind, count in force.items()}
    )


def read_turn(lines: Sequence[Line], before: Position) -> Turn:
    """The answer to the `request` for `before`."""
    try:
        _, milliseconds, cash = lines[-1]
        position = {
            "round": before["round"],
            "turn": mover_of(before),
            "turns": before["turns"],
            "phase": "income",
            "powers": _powers(lines, before),
            "regions": _regions(lines, before),
        }
        return Turn(position, int(milliseconds) / 1000, int(cash))
    except (LookupError, ValueError) as error:
        raise InputError(f"TripleA's answer cannot be read: {error!r}") from None


def _tagged(lines: Sequence[Line], tag: str) -> list[Line]:
    return [line[1:] for line in lines if line[0] == tag]


def _add(force: dict[str, int], their_kind: str) -> None:
    kind = _OUR_KINDS.get(their_kind, their_kind)
    force[kind] = force.get(kind, 0) + 1


def _powers(lines: Sequence[Line], before: Position) -> dict[str, Any]:
    cash = {name: int(amount) for name, amount in _tagged(lines, "P")}
    powers: dict[str, Any] = {
        name: {"cash": cash[POWERS[name]], "unplaced": {}, "turns_at_war": power["turns_at_war"]}
        for name, power in before["powers"].items()
    }
    for name, kind in _tagged(lines, "H"):
        _add(powers[_OUR_POWERS[name]]["unplaced"], kind)
    return powers


def _regions(lines: Sequence[Line], before: Position) -> dict[str, Any]:
    ours = {region_name(name): name for name in before["regions"]}
    regions: dict[str, Any] = {name: {"units": {}} for name in before["regions"]}
    for place, owner in _tagged(lines, "T"):
        # The map gives impassable Saudi Arabia to the British.
        if not before["regions"][ours[place]].get("closed"):
            regions[ours[place]]["owner"] = _OUR_POWERS[owner]
    units = _tagged(lines, "U")
    holds: dict[str, dict[str, Any]] = {}
    for place, owner, kind, damage, ship in units:
        region = regions[ours[place]]
        _add(region["units"].setdefault(_OUR_POWERS[owner], {}), kind)
        if int(damage):
            region["damage"] = int(damage)
        if int(ship) == _NO_SHIP:
            continue
        ship_place, ship_owner, ship_kind, *_ = units[int(ship)]
        # TripleA may also name a fighter's carrier, or a ship that the unit has left.
        if (ship_place, ship_kind) == (place, "transport"):
            if ship not in holds:
                holds[ship] = {"owner": _OUR_POWERS[ship_owner], "unit": "transport", "aboard": {}}
                region.setdefault("holds", []).append(holds[ship])
            _add(holds[ship]["aboard"].setdefault(_OUR_POWERS[owner], {}), kind)
    return regions
