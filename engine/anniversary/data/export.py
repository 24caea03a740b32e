"""A state as position data."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import Config
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    PHASE_NAMES,
    TECH_NAMES,
)
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import NONE, NOWHERE, SHIPS, Phase, Stage, Status
from warboard.engine.compile.sets import Regions, each, has, only, size

_MARKS = {"repairing": Status.REPAIRING, "frozen": Status.FROZEN, "barred": Status.BARRED}
# The questions at which a phase has no choice half made.
_RESTING = (
    *(Stage.TOKENS, Stage.BUY, Stage.RECRUIT, Stage.FIRST_TO_FIGHT, Stage.OFFER_DEAL),
    *(Stage.DECLARE, Stage.FROM, Stage.PLACE),
)
_OWNER_AND_KIND, _STATUS = attrgetter("owner", "kind"), attrgetter("status")


class UnitData(NamedTuple):
    """A `Unit`, read once."""

    number: int
    next: int
    previous: int
    aboard: int
    first: int
    second: int
    status: int
    kind: int
    owner: int
    spent: int
    region: int
    came_from: int
    target: int


def read_units(s: State) -> list[UnitData]:
    """By number. A destroyed unit's region is NOWHERE."""
    units: Any = s.units
    return list(map(UnitData._make, units.records[: s.unit_top].tolist()))


def count_units(board: Board, units: Iterable[UnitData]) -> dict[str, dict[str, int]]:
    forces: dict[str, dict[str, int]] = {}
    for owner, kind in sorted(map(_OWNER_AND_KIND, units)):
        force, name = forces.setdefault(board.powers[owner], {}), KIND_NAMES[kind]
        force[name] = force.get(name, 0) + 1
    return forces


def planned_battles(t: Tables, s: State) -> Regions:
    """Where the moves so far will lead to a battle, or one is under way."""
    if s.phase != Phase.COMBAT_MOVE:
        return s.attacks
    own_ships = (u for u in read_units(s) if u.owner == s.power and has(SHIPS, u.kind))
    return s.attacks | s.hostile_sea & sum({only(ship.region) for ship in own_ships})


def export(t: Tables, s: State, config: Config, board: Board) -> dict[str, Any]:
    units = read_units(s)
    by_region: dict[int, list[UnitData]] = {}
    for unit in units:
        by_region.setdefault(unit.region, []).append(unit)
    battles = planned_battles(t, s) | s.raids | s.rockets | s.barrages
    regions, minors = {}, t.start.dormant
    for index, name in enumerate(board.names):
        region = regions[name] = _region(
            t, s, board, index, by_region.get(index, []), units, minors
        )
        if has(battles, index):
            region["battle"] = True
    position = {
        "format": 1,
        "round": s.round_number,
        "turn": board.powers[s.power],
        "phase": PHASE_NAMES[s.phase],
        "turns": s.turns,
        "resumable": s.stage in _RESTING and not s.underway and not s.ending,
    }
    if config.board:
        position["board"] = config.board
    if config.politics:
        island = s.japanese_island
        position["lent"] = s.lent
        position["japanese_island"] = None if island == NOWHERE else board.names[island]
        position["road_unit"] = None if s.road_unit == NONE else KIND_NAMES[s.road_unit]
        position["france_fallen"] = bool(s.france_fallen)
    if s.landing_cut_offs:
        position["landing_cut_offs"] = s.landing_cut_offs
    powers = {name: _power(t, s, board, name) for name in config.order}
    return position | {"powers": powers, "regions": regions}


def _power(t: Tables, s: State, board: Board, name: str) -> dict[str, Any]:
    power = board.powers.find(name)
    land, ipc = s.land[power], t.ipc.tolist()
    unplaced = enumerate(s.unplaced[power].tolist())
    return {
        "side": board.powers.side(name),
        "cash": int(s.cash[power]),
        "aid": int(s.aid[power]),
        "income": sum(ipc[territory] for territory in each(land)),
        "cities": size(land & t.cities),
        "at_war": [board.powers[enemy] for enemy in each(s.wars[power])],
        "turns_at_war": int(s.turns_at_war[power]),
        "tokens": int(s.tokens[power]),
        "technologies": [TECH_NAMES[tech] for tech in each(s.technologies[power])],
        "unplaced": {KIND_NAMES[kind]: count for kind, count in unplaced if count},
    }


def _region(
    t: Tables,
    s: State,
    board: Board,
    index: int,
    here: list[UnitData],
    units: list[UnitData],
    minors: Regions,
) -> dict[str, Any]:
    facts = board.regions[index]
    region: dict[str, Any] = {
        "owner": None if facts.sea else board.powers[s.owner[index]],
        "ipc": facts.ipc,
        "borders": list(board.neighbours[index]),
        "units": count_units(board, here),
    }
    if facts.sea:
        region["sea"] = True
    if facts.city:
        region["city"] = facts.city
    if not facts.sea and has(t.closed, index):
        region["closed"] = True
    for key, status in _MARKS.items() if any(map(_STATUS, here)) else ():
        if marked := [unit for unit in here if unit.status & status]:
            region[key] = count_units(board, marked)
    if facts.sea:
        if holds := [_hold(board, ship, units) for ship in here if ship.first != NONE]:
            region["holds"] = sorted(holds, key=repr)
        return region
    if has(s.factories, index):
        region["units"].setdefault(region["owner"], {})["factory"] = 1
    # An empty name, unlike a missing key, also survives being written as TOML.
    original = s.original_owner[index]
    region["original_owner"] = "" if original == NONE else board.powers[original]
    if s.damage[index]:
        region["damage"] = int(s.damage[index])
    if t.fortified_borders[index]:
        region["fortification"] = has(s.fortifications, index)
    if has(s.dormant | minors, index):
        region["dormant"] = has(s.dormant, index)
    return region


def _hold(board: Board, ship: UnitData, units: list[UnitData]) -> dict[str, Any]:
    load = (units[number] for number in (ship.first, ship.second) if number != NONE)
    aboard = count_units(board, (unit for unit in load if unit.region == ship.region))
    return {"owner": board.powers[ship.owner], "unit": KIND_NAMES[ship.kind], "aboard": aboard}
