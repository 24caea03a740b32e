"""Battle odds: of forces given by name, and of the battles that a game has coming."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from warboard.configs.errors import InputError, within
from warboard.engine.anniversary.combat.simulation import (
    ATTACKER_WINS,
    CAPTURE,
    DEFENDER_WINS,
    DRAW,
    STALEMATE,
    simulate,
)
from warboard.engine.anniversary.data.deployment import clear
from warboard.engine.anniversary.data.export import UnitData, planned_battles, read_units
from warboard.engine.anniversary.data.pieces import Piece, write_pieces
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.unit_tables import check_loss_order, loss_order
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, TECH_NAMES, parse_force
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import MAX_UNITS, STATE, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    ATTACKER,
    AXIS,
    BOMBARDERS,
    CARRIER_AIRCRAFT,
    DAMAGED,
    DEFENDER,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Power,
    Stage,
    Status,
    Tech,
)
from warboard.engine.checks import MAX_SEED, whole_number
from warboard.engine.compile.sets import Regions, each, first, has, only
from warboard.engine.core import rng
from warboard.engine.core.state import Records, allocate, duplicate, frozen
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource

__all__ = ["battle_odds", "pending"]

MAX_RUNS = 10**8
_RUNS_AT_ONCE = 10_000  # compiled code cannot be interrupted
_Z = 1.959964  # for 95% intervals
_OUTCOMES = {
    "attacker_wins": ATTACKER_WINS,
    "defender_wins": DEFENDER_WINS,
    "draws": DRAW,
    "stalemates": STALEMATE,
    "captures": CAPTURE,
}
_SIDES = {"attacker": ATTACKER, "defender": DEFENDER}
# The calculator's own board: a territory, the zone off its coast, and where its attackers set out.
_FIELD, _SEA, _HOME = range(3)
_QUESTION_BEFORE: dict[int, int] = {
    Stage.BOMBARD_AMOUNT: Stage.BOMBARD,
    Stage.CASUALTY_AMOUNT: Stage.CASUALTY,
}
_POWERS = Power.GERMANY, Power.UNITED_KINGDOM

Force = str | Mapping[str, int]


def battle_odds(
    game: GameSource,
    attacker: Force,
    defender: Force,
    *,
    bombard: Force = "",
    attacker_losses: Sequence[str] = (),
    defender_losses: Sequence[str] = (),
    attacker_technologies: Sequence[str] = (),
    defender_technologies: Sequence[str] = (),
    fortified: bool = False,
    one_round: bool = False,
    runs: int = 100_000,
    seed: int = 0,
) -> dict[str, Any]:
    """The outcome of a battle fought to its end, at sea if either side has a ship.

    Each attacking transport plane drops one of the paratroopers. With the technology, each bomber
    drops one of the infantry.
    """
    rules = anniversary_rules(game)
    tables, states = duplicate(rules.tables), allocate(STATE, 2)
    t: Tables = fields(tables)
    s: State = fields(states)
    clear(s)
    armies = []
    for (name, side), force, losses, technologies in zip(
        _SIDES.items(),
        (attacker, defender),
        (attacker_losses, defender_losses),
        (attacker_technologies, defender_technologies),
        strict=True,
    ):
        with within(name):
            armies.append(_army(t, force, _POWERS[side]))
            if not armies[side]:
                raise InputError("has no units")
            check_loss_order(_listed(losses))
            t.loss_order[side] = loss_order(t, _listed(losses), t.loss_order[side])
            known = {1 << TECH_NAMES.find(tech) for tech in _listed(technologies)}
            s.technologies[_POWERS[side]] = sum(known)
    with within("bombard"):
        fleet = _army(t, bombard, _POWERS[ATTACKER])
    pieces = [*armies[ATTACKER], *armies[DEFENDER], *fleet]
    if len(pieces) > MAX_UNITS:
        raise InputError(f"a battle can have at most {MAX_UNITS} units")
    at_sea = any(has(SHIPS, piece.kind) for army in armies for piece in army)
    _check(t, armies, fleet, at_sea, fortified, one_round)
    region = _SEA if at_sea else _FIELD
    for piece in pieces:
        piece.region = _SEA if piece in fleet else region
        piece.status = Status.FOUGHT if piece in fleet else 0
    _emplane(s, armies[ATTACKER])
    write_pieces(s, pieces)
    _set_scene(t, s, pieces, fortified, one_round)
    units = [unit for unit in read_units(s) if unit.region == region]
    return _estimate(frozen(tables), states, region, units, runs, seed)


def pending(game: Game, runs: int = 2000) -> dict[str, dict[str, Any]]:
    """By region, the odds of the battle under way and of those that the moves so far will cause.

    An assault's odds assume that its troops get ashore. The game's own dice play no part.
    """
    rules = anniversary_rules(game.ruleset)
    return {rules.regions[at]: odds_in(game, at, runs) for at in each(battles_ahead(game))}


def battles_ahead(game: Game) -> Regions:
    s: State = fields(game._state)
    return planned_battles(anniversary_rules(game.ruleset)._tables, s) & ~s.taken


def odds_in(game: Game, region: int, runs: int = 2000, leaving: int = 0) -> dict[str, Any]:
    """One of `pending`. Defenders of the kinds `leaving` fight, but do not hold the field."""
    rules, states = anniversary_rules(game.ruleset), allocate(STATE, 2)
    states[0] = game._state[0]
    s: State = fields(states)
    s.attacks = battles_ahead(game)
    _turn_to(s, region)
    units = read_units(s)
    involved = [unit for unit in units if _is_involved(rules._tables, s, unit, units, region)]
    return _estimate(rules.tables, states, region, involved, runs, 0, leaving)


def _turn_to(s: State, region: int) -> None:
    """Go back to the start of a half-answered step of this battle, or else to before the battle."""
    step = s.resume if s.stage == Stage.WHICH else s.stage
    step = _QUESTION_BEFORE.get(step, step)
    # Raids and barrages take casualties too.
    after = s.battle.then if step == Stage.CASUALTY else step
    if s.battle.region == region and Stage.BOMBARD <= after <= Stage.RETREAT:
        s.stage = step
        return
    s.stage = Stage.BEGIN_BATTLE
    for side in _SIDES.values():
        s.battle.hits[side] = s.battle.kills[side] = 0
        s.battle.submarine_hits[side] = s.battle.aircraft_hits[side] = 0
    for unit in read_units(s):
        if unit.status & Status.FIGHTING:
            s.units[unit.number].status = unit.status & ~Status.FIGHTING


def _is_involved(t: Tables, s: State, unit: UnitData, units: list[UnitData], region: int) -> bool:
    elsewhere = Status.RAIDING | Status.INTERCEPTING | Status.FOUGHT
    if unit.region == NOWHERE or unit.status & elsewhere:
        return False
    if unit.region != region:
        return unit.target == region and unit.aboard != NONE
    if s.stage != Stage.BEGIN_BATTLE and not unit.status & Status.FIGHTING and unit.aboard == NONE:
        return False
    ship = unit if unit.aboard == NONE else units[unit.aboard]
    if has(t.sea, region):
        return ship.owner == s.power or has(s.wars[s.power], ship.owner)
    return unit.owner == s.power or not has(AXIS if has(AXIS, s.power) else ALLIES, unit.owner)


def _listed(names: Sequence[str]) -> list[str]:
    """From a list, or from text such as "infantry, tank"."""
    parts = names.split(",") if isinstance(names, str) else map(str, names)
    return [name.strip() for name in parts if name.strip()]


def _army(t: Tables, force: Force, power: int) -> list[Piece]:
    pieces = []
    for name, count in parse_force(force).items():
        kind = KIND_NAMES.find(name)
        if not has(t.in_use, kind) or (has(DAMAGED, kind) and not t.two_hit_units):
            raise InputError(f"this game has no {name}")
        if kind == Kind.FACTORY:
            raise InputError("a factory takes no part in a battle")
        pieces += [Piece(kind, power, _FIELD) for _ in range(count)]
    return pieces


def _check(
    t: Tables,
    armies: list[list[Piece]],
    fleet: list[Piece],
    at_sea: bool,
    fortified: bool,
    one_round: bool,
) -> None:
    attackers, defenders = (sum({1 << piece.kind for piece in army}) for army in armies)
    if attackers & ~t.combatants:
        raise InputError(
            f"attacker: a {KIND_NAMES[first(attackers & ~t.combatants)]} cannot attack"
        )
    if (fortified or one_round) and (at_sea or not t.variant):
        raise InputError("only land battles of the 1939 variant are fortified or last one round")
    if at_sea and (attackers | defenders) & (LAND_UNITS | 1 << Kind.TRANSPORT_PLANE):
        raise InputError(
            "ships and land units cannot be in one battle; give ships as the bombardment"
        )
    if at_sea and defenders & AIRCRAFT & ~CARRIER_AIRCRAFT:
        raise InputError("defender: a bomber cannot defend at sea")
    if any(not has(BOMBARDERS, ship.kind) for ship in fleet):
        raise InputError("bombard: only battleships and cruisers can")
    if len(fleet) > sum(has(LAND_UNITS, piece.kind) for piece in armies[ATTACKER]):  # B-AMPH-3
        raise InputError("bombard: at most one ship may fire for each attacking land unit")


def _emplane(s: State, army: list[Piece]) -> None:
    pairs = [(Kind.TRANSPORT_PLANE, Kind.PARATROOPER)]
    if has(s.technologies[_POWERS[ATTACKER]], Tech.PARATROOPERS):
        pairs.append((Kind.BOMBER, Kind.INFANTRY))
    for plane_kind, passenger_kind in pairs:
        planes = [piece for piece in army if piece.kind == plane_kind]
        passengers = [piece for piece in army if piece.kind == passenger_kind]
        if plane_kind == Kind.TRANSPORT_PLANE and len(planes) > len(passengers):
            raise InputError("attacker: each transport_plane needs a paratrooper to drop")
        for plane, passenger in zip(planes, passengers, strict=False):
            plane.take_aboard(passenger)


def _set_scene(t: Tables, s: State, pieces: list[Piece], fortified: bool, one_round: bool) -> None:
    attacker, defender = _POWERS
    t.region_count, t.sea, t.one_round = 3, only(_SEA), one_round << _FIELD
    t.borders[_FIELD] = t.fortified_borders[_FIELD] = only(_SEA) | only(_HOME)
    s.stage = Stage.BEGIN_BATTLE
    s.power, s.owner[_FIELD], s.unit_count = attacker, defender, len(pieces)
    s.wars[attacker], s.wars[defender] = 1 << defender, 1 << attacker
    s.friendly, s.assault_zones, s.fortifications = only(_HOME), only(_SEA), fortified << _FIELD
    for number, piece in enumerate(pieces):
        if piece.status & Status.FOUGHT:
            s.units[number].target = _FIELD
        elif piece.owner == attacker and has(LAND_UNITS, piece.kind) and not piece.holder:
            s.units[number].came_from = _HOME


def _holds_field(t: Tables, unit: UnitData, side: int, region: int) -> bool:
    """Whether a side with only this unit left still counts as being there."""
    cargo = has(t.sea, region) and unit.aboard != NONE
    passenger = cargo and (side == ATTACKER or has(LAND_UNITS, unit.kind))
    carrier_plane = side == ATTACKER and unit.kind == Kind.TRANSPORT_PLANE
    return has(t.combatants, unit.kind) and not passenger and not carrier_plane


def _estimate(
    tables: Records,
    states: Records,
    region: int,
    units: list[UnitData],
    runs: int,
    seed: int,
    leaving: int = 0,
) -> dict[str, Any]:
    runs = whole_number("runs", runs, 1, MAX_RUNS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    t: Tables = fields(tables)
    attackers = AXIS if has(AXIS, fields(states).power) else ALLIES
    rows = []
    forces: list[Counter[str]] = [Counter(), Counter()]
    for unit in sorted(units, key=lambda unit: unit.kind):
        side = ATTACKER if has(attackers, unit.owner) else DEFENDER
        leaves = side == DEFENDER and has(leaving, unit.kind)
        rows.append((unit.number, side, _holds_field(t, unit, side, region) and not leaves))
        forces[side][KIND_NAMES[unit.kind]] += 1
    outcomes, survivors, swing = (
        np.zeros(shape, np.int64) for shape in (len(_OUTCOMES), (2, KINDS), 2)
    )
    sides = np.array(rows, np.int64).reshape(-1, 3)
    for done in range(0, runs, _RUNS_AT_ONCE):
        count, part_seed = min(runs - done, _RUNS_AT_ONCE), rng.derive(seed, done)
        simulate(tables, states, region, sides, part_seed, count, outcomes, survivors, swing)

    counts = {name: int(outcomes[outcome]) for name, outcome in _OUTCOMES.items()}
    mean = int(swing[0]) / runs
    margin = _Z * math.sqrt(max(int(swing[1]) / runs - mean**2, 0) / runs)
    intervals = {name: _wilson(count, runs) for name, count in counts.items()}
    return {
        "runs": runs,
        **{name: count / runs for name, count in counts.items()},
        "ipc_swing": mean,
        "intervals": intervals | {"ipc_swing": [mean - margin, mean + margin]},
        "forces": {name: dict(forces[side]) for name, side in _SIDES.items()},
        "survivors": {
            name: {KIND_NAMES[k]: n / runs for k, n in enumerate(survivors[side].tolist()) if n}
            for name, side in _SIDES.items()
        },
    }


def _wilson(count: int, runs: int) -> list[float]:
    centre = (count + _Z**2 / 2) / (runs + _Z**2)
    margin = _Z * math.sqrt(count * (runs - count) / runs + _Z**2 / 4) / (runs + _Z**2)
    return [max(centre - margin, 0.0), min(centre + margin, 1.0)]
