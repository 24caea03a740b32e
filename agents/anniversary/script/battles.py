"""Choices in battle: engaging, scrambling, submerging, casualties and retreat."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    ATTACKER,
    DEFENDER,
    FIRST_KIND,
    KINDS,
    NONE,
    Kind,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary, units_in
from warboard.engine.compile.sets import each, first, has


@rule
def _join(t: Tables, force: Force, kind: int, side: int, count: int) -> None:
    one: Force = temporary(FORCE)
    forces.describe(t, one, kind, side)
    forces.add(force, one, 1.0 * count)


@rule
def _chance_at_sea(t: Tables, s: State, zone: int, scramblers: int) -> float:
    """The mover's chance in a sea battle that has yet to begin."""
    attack: Force = temporary(FORCE)
    defence: Force = temporary(FORCE)
    clear_record(attack)
    clear_record(defence)
    _join(t, defence, Kind.FIGHTER, DEFENDER, scramblers)
    for unit in units_in(s, zone):
        if unit.aboard == NONE and unit.owner == s.power:
            _join(t, attack, unit.kind, ATTACKER, 1)
        elif unit.aboard == NONE and has(s.wars[s.power], unit.owner):
            _join(t, defence, unit.kind, DEFENDER, 1)
    return forces.chance(attack, defence, False)


@rule
def prospects(t: Tables, s: State) -> tuple[float, float]:
    """The attacker's chance in the battle under way, and the IPCs that fighting on should gain."""
    attack: Force = temporary(FORCE)
    defence: Force = temporary(FORCE)
    clear_record(attack)
    clear_record(defence)
    for kind in range(KINDS):
        _join(t, attack, kind, ATTACKER, s.battle.force[ATTACKER, kind])
        _join(t, defence, kind, DEFENDER, s.battle.force[DEFENDER, kind])
    if s.battle.fortified:
        defence.support = defence.supported
    battle = forces.fight(attack, defence, False)
    return battle[0], forces.gain(attack, defence, battle)


@rule
def _retreat(t: Tables, s: State, w: Weights) -> int:
    if has(s.choices, Verb.FIGHT - FIRST_KIND):
        wins, gain = prospects(t, s)
        if wins >= w.retreat or gain >= 0:
            return wide(Verb.FIGHT)
    best, most = wide(Verb.RETREAT), -1
    for refuge in each(s.places):
        company = wide(4 * has(t.cities, refuge))
        for unit in units_in(s, refuge):
            company += has(s.friends, unit.owner)
        if company > most:
            best, most = refuge, company
    return best


@rule
def answer(t: Tables, s: State, w: Weights) -> int:
    stage = s.stage
    if stage == Stage.ENGAGE:
        zone = s.order.destination
        worthwhile = not has(s.assault_zones, zone) and _chance_at_sea(t, s, zone, 0) >= w.odds
        return wide(Verb.YES) if worthwhile else wide(Verb.NO)
    if stage == Stage.SCRAMBLE:
        for zone in each(s.places):
            if _chance_at_sea(t, s, zone, 1) < 0.6:
                return zone
        return wide(Verb.DONE)
    if stage == Stage.SUBMERGE:
        wins = prospects(t, s)[0]
        losing = wins < w.retreat if s.asked == s.power else wins > 0.5
        return wide(Verb.ALL) if losing else wide(Verb.DONE)
    if stage == Stage.RETREAT:
        return _retreat(t, s, w)
    if stage == Stage.CASUALTY:
        for place in range(KINDS):
            kind = t.loss_order[s.battle.victim, place]
            if has(s.choices, kind):
                return FIRST_KIND + kind
    if stage == Stage.OVERFLOW and has(s.choices, Verb.DONE - FIRST_KIND):
        return wide(Verb.DONE)
    if stage == Stage.DIVERT and s.places & ~t.sea:
        return first(s.places & ~t.sea)
    offers_all = has(s.choices, Verb.ALL - FIRST_KIND)
    return FIRST_KIND + first(s.choices) if s.choices and not offers_all else wide(Verb.ALL)
