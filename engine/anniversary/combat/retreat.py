"""Retreat (B-RET, B-AMPH-5), and the forced one after a stalemate or a battle of one round."""

from warboard.engine.anniversary.combat import forces
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import candidate, nominate, offer
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ATTACKER,
    DEFENDER,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Kind,
    Revision,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import has


@rule
def is_stalemated(t: Tables, s: State) -> bool:
    """B-CBT-15: whether land units must leave a battle in which neither side can hit the other."""
    battle = s.battle
    if t.revision < Revision.STALEMATE_RETREATS or not battle.alive[ATTACKER] & LAND_UNITS:
        return False
    firing = forces.within_reach(t, s, ATTACKER) or forces.within_reach(t, s, DEFENDER)
    return battle.alive[DEFENDER] != 0 and not firing


@rule
def _is_attacking(s: State, unit: Unit) -> bool:
    return unit.owner == s.power and unit.status & Status.FIGHTING != 0


@rule
def is_committed(s: State, unit: Unit) -> bool:
    """B-AMPH-5, B-TECH-7, V-UNIT-3: whether a unit has no way back by land."""
    if unit.status & Status.DROPPED:
        return unit.kind == Kind.PARATROOPER or not s.battle.retreats
    return unit.aboard != NONE


@rule
def offer_ways(s: State) -> None:
    """Offer the spaces to retreat to, or RETREAT if only aircraft would go (B-RET-3)."""
    kinds = 0
    for unit in units_in(s, s.battle.region):
        if _is_attacking(s, unit) and not is_committed(s, unit):
            kinds |= 1 << unit.kind
            if kinds & ~AIRCRAFT:
                break
    if kinds & ~AIRCRAFT:  # B-RET-2, B-RET-4
        s.places = s.battle.retreats
    elif kinds:
        offer(s, Verb.RETREAT)


@rule
def _fall_back(t: Tables, s: State, unit: Unit, refuge: int) -> None:
    region = unit.region
    forces.withdraw(t, s, unit)
    if not has(AIRCRAFT, unit.kind):
        pool.relocate(s, unit, refuge)
    if has(SHIPS, unit.kind):  # B-CBT-1: it joins no battle or bombardment where it arrives
        unit.status |= Status.FOUGHT
        unit.target = NOWHERE
    log.note_unit(s, Event.RETREATED, unit, region)
    for number in (unit.first, unit.second):  # B-AMPH-2: its landing is off
        if number != NONE:
            s.units[number].target = NOWHERE


@rule
def _nominate_attackers(s: State) -> None:
    s.candidate_count = 0
    for unit in units_in(s, s.battle.region):
        if _is_attacking(s, unit):
            nominate(s, unit)


@rule
def go(t: Tables, s: State, refuge: int) -> None:
    """B-RET-1: everything that can retreats."""
    _nominate_attackers(s)
    for index in range(s.candidate_count):
        if not is_committed(s, candidate(s, index)):
            _fall_back(t, s, candidate(s, index), refuge)


@rule
def clear_out(t: Tables, s: State) -> None:
    """B-CBT-15, V-CBT-2: the seaborne go back aboard, and other land units still there are lost."""
    _nominate_attackers(s)
    for index in range(s.candidate_count):
        unit = candidate(s, index)
        if has(AIRCRAFT, unit.kind):
            _fall_back(t, s, unit, NOWHERE)
        elif unit.aboard != NONE:
            _fall_back(t, s, unit, s.units[unit.aboard].region)
        else:
            forces.withdraw(t, s, unit)
            pool.destroy(s, unit)
