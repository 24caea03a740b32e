"""A hash of the public position.

A state also holds caches, the numbers that its units happened to get, and what earlier orders and
battles left behind. None of that may count.
"""

import numpy as np

from warboard.engine.anniversary.machinery.questions import candidate
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import KINDS, NONE, NOWHERE, POWERS, Phase, Stage, Status
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, has
from warboard.engine.core.rng import mix

_Key = np.uint64

# What the answers so far have settled, by the stage that asks or that follows WHICH.
_FIELDS = "origin destination via kind mission power left unit followers candidates pending battle"
_UNIT, _FOLLOWERS, _CANDIDATES, _PENDING, _BATTLE = range(7, 12)
_SETTLED_BY_NAME = {
    "BUY_AMOUNT PLACE_WHERE": "kind",
    "MEND_AMOUNT ANSWER_DEAL REPAIR_WHAT": "destination",
    "LEND_AMOUNT": "power",
    "TO": "origin",
    "WHAT": "origin destination",
    "MISSION": "origin destination candidates",
    "MOVE_AMOUNT ROUTE": "origin destination mission candidates",
    "FOLLOWERS": "origin destination via followers",
    "FOLLOWER_AMOUNT": "origin destination via followers candidates",
    "PASSENGER_CHOSEN": "origin destination left",
    "TRANSPORT_CHOSEN": "origin destination unit",
    "ENGAGE DISPLACED": "pending",
    "SCRAMBLE INTERCEPT OVERFLOW": "pending left",
    "SCRAMBLER SCRAMBLER_CHOSEN": "pending left destination",
    "INTERCEPT_AMOUNT": "pending left candidates",
    "BOMBARD SUBMERGE RETREAT CASUALTY": "battle",
    "BOMBARD_AMOUNT CASUALTY_AMOUNT": "battle candidates",
    "DIVERT CARRIER_CHOSEN": "pending unit",
    "PLACE_SITE": "kind destination",
    "PLACE_AMOUNT": "kind destination via",
    "REPAIR_SITE": "destination candidates",
    "REPAIR_AMOUNT": "destination via candidates",
}
_SETTLED = np.zeros(len(Stage), np.int64)
for _stages, _fields in _SETTLED_BY_NAME.items():
    _bits = sum(1 << _FIELDS.split().index(field) for field in _fields.split())
    _SETTLED[[Stage[name] for name in _stages.split()]] = _bits


@rule
def _with(hashed: int, value: int) -> int:
    return wide(mix(_Key(hashed), value) >> _Key(1))


@rule
def _with_regions(hashed: int, regions: Regions) -> int:
    for region in each(regions):
        hashed = _with(hashed, region)
    return _with(hashed, NOWHERE)


@rule
def _piece(s: State, unit: Unit) -> int:
    """Where it came from counts only until the battles end, and its movement while it may move."""
    facts = unit.kind | wide(unit.owner) << 5 | wide(unit.region) << 9 | wide(unit.target) << 17
    facts |= wide(unit.status) << 25
    if s.phase <= Phase.COMBAT:
        facts |= wide(unit.came_from) << 41 | wide(unit.spent) << 49
    elif not unit.status & Status.DONE:
        facts |= wide(unit.spent) << 49
    return _with(0, facts)


@rule
def _unit(s: State, unit: Unit) -> int:
    """A piece with whatever is aboard it, and whether it is aboard another."""
    load = wide(unit.aboard != NONE)
    for number in (unit.first, unit.second):
        if number != NONE:
            load += _piece(s, s.units[number]) >> 8
    return _with(_piece(s, unit), load)


@rule
def _board(t: Tables, s: State) -> int:
    hashed = 0
    for number in range(s.unit_top):  # a sum, so that their order does not count
        if s.units[number].region != NOWHERE:
            hashed += _unit(s, s.units[number]) >> 12
    for territory in each(t.everywhere & ~t.sea):
        owners = s.owner[territory] + 1 | s.original_owner[territory] + 1 << 4
        hashed = _with(
            hashed, owners | wide(s.produced[territory]) << 8 | wide(s.damage[territory]) << 16
        )
    hashed = _with_regions(_with_regions(hashed, s.factories), s.fortifications)
    return _with_regions(hashed, s.dormant)


@rule
def _powers(s: State, hashed: int) -> int:
    for power in range(POWERS):
        hashed = _with(
            hashed, s.cash[power] | wide(s.aid[power]) << 16 | wide(s.tokens[power]) << 32
        )
        at_war = s.wars[power] | wide(s.turns_at_war[power]) << 16
        hashed = _with(hashed, at_war | s.technologies[power] << 32)
        for kind in range(KINDS):
            if s.unplaced[power, kind]:
                hashed = _with(hashed, kind | wide(s.unplaced[power, kind]) << 8)
    deals = s.france_fallen | s.road_unit + 1 << 8 | wide(s.japanese_island) << 16
    return _with(hashed, deals | wide(s.lent) << 24)


@rule
def _turn(t: Tables, s: State, hashed: int) -> int:
    moment = s.phase | wide(s.power) << 4 | wide(s.turn) << 8 | wide(s.ending) << 12
    hashed = _with(hashed, moment | s.fought << 16 | wide(s.round_number) << 32)
    hashed = _with(hashed, s.open_canals << 1 | s.straits_open)
    hashed = _with_regions(_with_regions(hashed, s.taken), s.claimed)
    if s.phase >= Phase.COMBAT_MOVE:  # B-MOB-1
        hashed = _with_regions(hashed, s.foreign & s.land[t.order[s.turn]])
    if s.phase == Phase.COMBAT_MOVE or s.phase == Phase.COMBAT:
        hashed = _with_regions(_with_regions(hashed, s.attacks), s.assaults)
        hashed = _with_regions(_with_regions(hashed, s.raids), s.barrages)
        hashed = _with_regions(_with_regions(hashed, s.rockets), s.launch_sites)
        hashed = _with_regions(_with_regions(hashed, s.assault_zones), s.blocked)
        hashed = _with(hashed, s.battle.assault)
        for zone in each(s.fought_at_sea):
            for power in range(POWERS):
                hashed = _with(hashed, zone | wide(s.sunk_places[power, zone]) << 8)
    return hashed


@rule
def _battle(s: State, step: int, hashed: int) -> int:
    fight = s.battle
    facts = fight.region | wide(fight.fortified) << 8 | wide(fight.flak) << 12
    hashed = _with(hashed, facts | wide(fight.number) << 16 | wide(fight.bombarders) << 32)
    for side in range(2):
        hits = fight.hits[side] | wide(fight.submarine_hits[side]) << 12
        hits |= wide(fight.aircraft_hits[side]) << 24 | wide(fight.kills[side]) << 36
        hashed = _with(hashed, hits | wide(fight.striking[side]) << 48)
        for kind in each(fight.alive[side] | fight.armed[side]):
            hashed = _with(hashed, fight.force[side, kind] | wide(fight.firing[side, kind]) << 16)
    if step == Stage.CASUALTY or step == Stage.CASUALTY_AMOUNT:
        return _with(hashed, fight.victim | wide(fight.sudden) << 4 | wide(fight.then) << 8)
    return _with(hashed, fight.undecided) if step == Stage.SUBMERGE else hashed


@rule
def _question(s: State, hashed: int) -> int:
    order, step = s.order, wide(s.resume if s.stage == Stage.WHICH else s.stage)
    settled = _SETTLED[step] | (s.stage == Stage.WHICH) << _CANDIDATES
    hashed = _with(hashed, s.stage | step << 8 | wide(s.asked) << 16 | wide(s.skipped) << 24)
    hashed = _with_regions(_with(hashed, s.choices), s.places)
    places = wide(order.origin), wide(order.destination), wide(order.via)
    others = wide(order.kind), wide(order.mission), wide(order.power), wide(order.left)
    for field, value in enumerate(places + others):
        hashed = _with(hashed, value * has(settled, field))
    if has(settled, _UNIT):
        hashed = _with(hashed, _unit(s, s.units[order.unit]))
    if has(settled, _FOLLOWERS):
        hashed = _with(hashed, order.riders | wide(order.blitzers) << 16 | wide(order.guns) << 32)
    chosen = 0
    for index in range(s.candidate_count if has(settled, _CANDIDATES) else 0):
        chosen += _unit(s, candidate(s, index)) >> 12
    hashed = _with(hashed, chosen)
    if has(settled, _PENDING):
        hashed = _with_regions(hashed, s.pending)
    if order.transport != NONE:
        hashed = _with(hashed, _unit(s, s.units[order.transport]))
    return _battle(s, step, hashed) if has(settled, _BATTLE) else hashed


@separate
def key(t: Tables, s: State) -> np.uint64:
    hashed = _turn(t, s, _powers(s, _board(t, s)))
    return _Key(_question(s, hashed))
