"""Changes to the attacks: making one, and calling one off."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.expert.plan import jobs, outcome
from warboard.agents.anniversary.expert.plan.record import Group, Plan
from warboard.agents.anniversary.expert.search import chance, moves, voyages
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    FOOT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Status,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, empty, has, only

_LIFTS = 1 << Kind.TRANSPORT | 1 << Kind.TRANSPORT_PLANE
_SCREEN = FOOT | 1 << Kind.DESTROYER | 1 << Kind.SUBMARINE
_HEAVY = (LAND_UNITS | SHIPS) & ~_LIFTS & ~_SCREEN & ~CARRIERS
_FLIERS = AIRCRAFT & ~_LIFTS
_HOPELESS = 0.25  # the chance below which an attack is not worth judging
_WORTH_A_TRY = 10.0  # unless it is worth so many IPCs by ending or saving the game


@rule
def _chance(t: Tables, s: State, p: Plan, target: int) -> float:
    attack: Force = temporary(FORCE)
    defence: Force = temporary(FORCE)
    outcome.opponents(t, s, p, target, attack, defence)
    wins, captures, _, _ = forces.fight(attack, defence, has(t.one_round, target))
    return wins if has(t.sea, target) else captures


@rule
def _drop(t: Tables, s: State, p: Plan, plane: int, target: int) -> None:
    """V-UNIT-3: a plane takes a paratrooper from its city, if one is free."""
    spot = p.spots[p.pieces[plane].origin]
    for number in range(spot.first_group, spot.last_group):
        group = p.groups[number]
        barred = group.status & Status.BARRED != 0 and has(t.barred, target)
        for index in range(group.start, group.start + group.count):
            job = p.pieces[index].job
            free = job.kind == Kind.PARATROOPER and job.target == NOWHERE and not barred
            if free and moves.strike(t, s, p, plane, target):
                jobs.send(t, s, p, index, target, target)
                jobs.lift(t, s, p, index)
                job.carrier, p.pieces[plane].job.first = plane, index
                jobs.count(t, s, p, p.pieces[index], 1)
                return


@rule
def _beach(t: Tables, s: State, p: Plan, group: Group, target: int) -> int:
    """A zone from which a transport could assault, one in use if there is one, or NOWHERE."""
    zones, used = group.strikes & t.borders[target], empty()
    for zone in each(zones):
        if p.spots[zone].cargo:
            used |= only(zone)
    clear = zones & ~s.hostile_sea
    return chance.any_of(p, used if used else clear if clear and chance.likely(p, 80) else zones)


@rule
def _enlist(t: Tables, s: State, p: Plan, group: Group, index: int, target: int) -> None:
    if group.kind == Kind.TRANSPORT:
        zone = _beach(t, s, p, group, target)
        if voyages.join(t, s, p, index, zone, target):
            p.marches_changed |= only(zone)
    elif group.kind == Kind.TRANSPORT_PLANE:
        _drop(t, s, p, index, target)
    else:
        moves.strike(t, s, p, index, target)


@rule
def _wave(
    t: Tables, s: State, p: Plan, target: int, kinds: int, most: int, enough: float, poach: bool
) -> bool:
    """Add up to `most` pieces of some kinds. Returns whether the chance has become `enough`."""
    offset, added = chance.below(p, p.group_count), 0
    for place in range(p.group_count):
        group = p.groups[(place + offset) % p.group_count]
        if not has(kinds, group.kind):
            continue
        if group.kind == Kind.TRANSPORT:
            able = not has(t.sea, target) and bool(group.strikes & t.borders[target])
        else:
            able = has(group.strikes, target)
        for index in range(group.start, group.start + group.count if able else 0):
            job = p.pieces[index].job
            goal = wide(job.shore if group.kind == Kind.TRANSPORT else job.target)
            if goal == target or (job.target != NOWHERE and not poach):
                continue
            _enlist(t, s, p, group, index, target)
            added += 1
            if (added < 6 or added % 3 == 0) and _chance(t, s, p, target) >= enough:
                return True
            if added >= most:
                return False
    return False


@rule
def _cover_landings(t: Tables, s: State, p: Plan, target: int) -> None:
    for zone in each(t.borders[target] & t.sea):
        contested = has(s.hostile_sea, zone) or p.spots[zone].scramblers > 0
        if p.spots[zone].cargo and chance.likely(p, 95 if contested else 70):
            voyages.escort(t, s, p, zone, True, NOWHERE)
            moves.call_aircraft(t, s, p, zone, NOWHERE, 100)
            if has(s.hostile_sea, zone) and _chance(t, s, p, zone) < 0.9:
                _wave(t, s, p, zone, _FLIERS, 99, 0.9, False)


@rule
def make(t: Tables, s: State, p: Plan, target: int) -> bool:
    """Attack, or add to an attack, in one of several manners. False if it has no chance."""
    spot = p.spots[target]
    # 1. Draw the chance to aim for, and whether to take units from other battles.
    enough = 2.0 if chance.likely(p, 20) else 0.995 - 0.04 * chance.below(p, 10)
    enough = max(enough, 0.03 + real(spot.chance) * spot.fought)
    poach, manner = chance.likely(p, 25), chance.below(p, 4)
    screen = int(forces.all_hits(spot.defence)) + chance.below(p, 3)
    air_first, sea_first = manner < 2, manner == 3 or chance.likely(p, 20)

    # 2. Add units in waves until the chance is enough.
    done = sea_first and _wave(t, s, p, target, _LIFTS, 99, enough, poach)
    done = done or _wave(t, s, p, target, _SCREEN, max(screen, 1), enough, poach)
    if air_first and (spot.sent_kinds or has(t.sea, target)):
        done = done or _wave(t, s, p, target, _FLIERS, 99, enough, poach)
    for kinds in (_HEAVY, _SCREEN, _LIFTS):
        done = done or _wave(t, s, p, target, kinds, 999, enough, poach)
    if spot.sent_kinds or has(t.sea, target):
        done = done or _wave(t, s, p, target, _FLIERS, 99, enough, poach)

    # 3. Bring carriers for the aircraft, and escorts for a landing.
    if has(t.sea, target) and spot.sent_kinds & SHIPS and chance.likely(p, 50):
        _wave(t, s, p, target, CARRIERS, 99, 2.0, poach)
        moves.call_aircraft(t, s, p, target, NOWHERE, 100)
    if spot.landed:
        _cover_landings(t, s, p, target)
    p.work += 2 + p.changed_count // 4
    if done:
        return True
    odds = _chance(t, s, p, target)
    return odds >= _HOPELESS or odds * spot.stake > _WORTH_A_TRY


@rule
def call_off(t: Tables, s: State, p: Plan, target: int) -> None:
    for index in range(p.first_new):
        piece = p.pieces[index]
        job = piece.job
        if job.kind == Kind.TRANSPORT and job.shore == target:
            voyages.set_out(t, s, p, index, NOWHERE, piece.origin, NOWHERE, 0)
    for index in range(p.first_new):
        job = p.pieces[index].job
        if job.target == target and (job.carrier == NONE or not p.pieces[index].aboard):
            moves.recall(t, s, p, index)


@rule
def call_off_from(t: Tables, s: State, p: Plan, origin: int) -> None:
    """Every attack in which a region's troops or ships have a part, so that all may leave."""
    for number in range(p.spots[origin].first_group, p.spots[origin].last_group):
        group = p.groups[number]
        for index in range(group.start, group.start + group.count):
            job = p.pieces[index].job
            target = wide(job.shore if job.kind == Kind.TRANSPORT else job.target)
            fights = job.target != NOWHERE and target != NOWHERE and target != origin
            if fights and not has(AIRCRAFT, job.kind):
                call_off(t, s, p, target)
