"""Rolling a side's dice, and turning them into hits for the other side to take."""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.relations import has_tech, side_of
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    DEFENDER,
    FOOT,
    NONE,
    TANKS,
    Kind,
    Status,
    Tech,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, has

ARMOUR = TANKS | 1 << Kind.MECHANIZED  # V-UNIT-4
_SUPPORTED = FOOT | 1 << Kind.MECHANIZED  # V-UNIT-1
_ENTRENCHED = FOOT | 1 << Kind.ARTILLERY  # V-CBT-1


@rule
def _roller(s: State, side: int) -> int:
    """Whose dice the log shows."""
    return s.power if side == ATTACKER else s.battle.defender


@rule
def inflict(s: State, victim: int, firer: int, hits: int) -> None:
    """B-CBT-7: add hits by a kind of unit to those that `victim` must take."""
    battle = s.battle
    battle.hits[victim] += hits
    if firer != Kind.SUBMARINE:
        battle.aircraft_hits[victim] += hits
    if not has(AIRCRAFT, firer) or battle.hunters[1 - victim]:
        battle.submarine_hits[victim] += hits


@rule
def _value(t: Tables, s: State, side: int, kind: int) -> int:
    if side == DEFENDER:
        entrenched = s.battle.fortified and has(_ENTRENCHED, kind)
        return max(t.defence[kind], t.fortified_defence) if entrenched else t.defence[kind]
    technology = Tech.JET_FIGHTERS if kind == Kind.FIGHTER else Tech.SUPER_SUBMARINES
    improved = has_tech(s, s.power, technology)  # B-TECH-11, B-TECH-12
    return max(t.attack[kind], t.improved_attack[kind]) if improved else t.attack[kind]


@rule
def bomber_die(s: State, value: int) -> int:
    """B-TECH-16: a heavy bomber keeps the better of two, the lower to hit or the higher to bomb."""
    face = log.roll(s, s.power, value)
    if has_tech(s, s.power, Tech.HEAVY_BOMBERS):
        other = log.roll(s, s.power, value)
        return min(face, other) if value else max(face, other)
    return face


@rule
def _shoot(s: State, side: int, kind: int, dice: int, value: int) -> None:
    hits = ones = 0
    roller, heavy = _roller(s, side), kind == Kind.BOMBER and side == ATTACKER
    for _ in range(dice if value else 0):
        face = bomber_die(s, value) if heavy else log.roll(s, roller, value)
        hits += face <= value
        ones += face == 1
    kills = ones if kind == Kind.TANK_DESTROYER else 0
    s.battle.kills[1 - side] += kills
    inflict(s, 1 - side, kind, hits - kills)


@rule
def surprise_strike(t: Tables, s: State, side: int) -> None:
    """B-SUB-3, V-UNIT-3."""
    battle = s.battle
    if side == ATTACKER and battle.dropped:
        _shoot(s, side, Kind.PARATROOPER, battle.dropped, t.drop_attack)
    else:
        value = _value(t, s, side, Kind.SUBMARINE)
        _shoot(s, side, Kind.SUBMARINE, battle.firing[side, Kind.SUBMARINE], value)


@rule
def volley(t: Tables, s: State, side: int) -> None:
    """B-CBT-5. Dice are rolled in the order of `Kind`, and within a kind the best first."""
    battle = s.battle
    support = pairs = 0
    if side == ATTACKER:
        each_lifts = 2 if has_tech(s, s.power, Tech.ADVANCED_ARTILLERY) else 1  # B-TECH-5
        support = battle.firing[side, Kind.ARTILLERY] * each_lifts  # B-UNIT-14
        pairs = battle.firing[side, Kind.TANK] + battle.firing[side, Kind.TANK_DAMAGED]
    for kind in each(battle.armed[side]):
        dice, value = wide(battle.firing[side, kind]), _value(t, s, side, kind)
        dropped = battle.dropped if side == ATTACKER and kind == Kind.PARATROOPER else 0
        lifted = better = 0
        if has(_SUPPORTED, kind):
            lifted, better = min(support, dice - dropped), min(value + 1, 6)
            support -= lifted
        elif kind == Kind.TACTICAL_BOMBER:  # V-UNIT-5
            lifted, better = min(pairs, dice), max(value, t.paired_attack)
        if battle.striking[side]:
            dice -= dice if kind == Kind.SUBMARINE else dropped
        if lifted:
            _shoot(s, side, kind, lifted, better)
        _shoot(s, side, kind, dice - lifted, value)


@rule
def flak_value(s: State, power: int) -> int:
    return 2 if has_tech(s, power, Tech.RADAR) else 1  # B-TECH-14


@rule
def flak_in(s: State, territory: int) -> int:
    """B-AA-2: what the best enemy AA gun in a territory must roll, or 0 if there is none."""
    value = 0
    for unit in units_in(s, territory):
        if unit.kind == Kind.AA_GUN and not has(side_of(s.power), unit.owner):
            value = max(value, flak_value(s, unit.owner))
    return value


@rule
def group_of(unit: Unit) -> int:
    """B-AA-3: AA fires at each kind in turn, and last at the bombers that carry infantry."""
    return unit.kind + (unit.kind == Kind.BOMBER and unit.first != NONE)


@rule
def _laden_bombers(s: State) -> int:
    laden = 0
    if has_tech(s, s.power, Tech.PARATROOPERS):
        for unit in units_in(s, s.battle.region):
            laden += unit.status & Status.FIGHTING != 0 and group_of(unit) > unit.kind
    return laden


@rule
def flak(s: State) -> bool:
    """B-AA-1: fire at the next group of attacking aircraft. False if none is left."""
    battle = s.battle
    battle.group = max(battle.group, Kind.TRANSPORT_PLANE - 1)
    while battle.flak and battle.group <= Kind.BOMBER:
        battle.group += 1
        aircraft = wide(battle.force[ATTACKER, min(battle.group, wide(Kind.BOMBER))])
        if battle.group > Kind.BOMBER:
            aircraft = _laden_bombers(s) if aircraft else 0
        elif battle.group == Kind.BOMBER and aircraft:
            aircraft -= _laden_bombers(s)
        battle.kills[ATTACKER] = log.roll_hits(s, battle.defender, aircraft, battle.flak)
        if battle.kills[ATTACKER]:
            return True
    battle.group = NONE
    return False
