"""From a plan to the orders of a move. One that the rules refuse is left out."""

from warboard.agents.anniversary.expert import rehearsal
from warboard.agents.anniversary.expert.plan.record import Group, Piece, Plan
from warboard.agents.anniversary.expert.rehearsal import Rehearsal
from warboard.engine.anniversary.machinery.questions import likeness
from warboard.engine.anniversary.movement import air, landing, legality, reach
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    FIRST_KIND,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only

_MOVE = int(Verb.MOVE)
_BOMBARDING = 1 << Kind.BOMBER | 1 << Kind.V1_ROCKET | 1 << Kind.AA_GUN
_WORTH_A_RAID = 5  # capacity that is undamaged, and that no other bomber is sent against


@rule
def _one_of(t: Tables, s: State, group: Group) -> int:
    """The rules choose among like units, so a piece is not tied to the unit that it began as."""
    for unit in units_in(s, group.origin):
        alike = unit.kind == group.kind and unit.spent == group.spent and unit.aboard == NONE
        if alike and unit.status == group.status and legality.is_ready(t, s, unit):
            return wide(unit.number)
    return NONE


@rule
def _destination(s: State, p: Plan, piece: Piece) -> int:
    """In this phase, or NOWHERE."""
    job = piece.job
    if piece.done or job.carrier != NONE:
        return NOWHERE
    if job.kind == Kind.TRANSPORT_PLANE and job.target != NOWHERE and job.first == NONE:
        return NOWHERE
    leaves_enemies = has(SHIPS, job.kind) and has(s.hostile_sea, piece.origin)  # B-MOVE-9
    region = job.target if p.fighting and not leaves_enemies else job.end
    return NOWHERE if region == piece.origin else wide(region)


@rule
def _move_group(t: Tables, r: Rehearsal, p: Plan, group: Group) -> None:
    s, end = r.game, group.start + group.count
    for index in range(group.start, end):
        destination, count = _destination(s, p, p.pieces[index]), 0
        unit = NONE if destination == NOWHERE else _one_of(t, s, group)
        if unit == NONE:
            continue
        mission = wide(Verb.CARRY) if p.pieces[index].job.first != NONE else _MOVE
        for other in range(index, end):
            count += _destination(s, p, p.pieces[other]) == destination
        if rehearsal.order(t, r, unit, destination, count, mission, NONE):
            for other in range(index, end):
                if _destination(s, p, p.pieces[other]) == destination:
                    p.pieces[other].done = 1


@rule
def _transport(s: State, p: Plan, ship: int) -> int:
    """Of like transports the rules move the first, so make that this piece's unit."""
    own = s.units[p.pieces[ship].unit]
    if s.order.transport != NONE:
        return wide(own.number)
    for unit in units_in(s, own.region):
        if unit.kind == Kind.TRANSPORT and likeness(s, unit) == likeness(s, own):
            for index in range(p.first_new):
                if p.pieces[index].unit == unit.number:
                    p.pieces[index].unit = own.number
            p.pieces[ship].unit = unit.number
            break
    return wide(p.pieces[ship].unit)


@rule
def _sail(t: Tables, r: Rehearsal, p: Plan, ship: int, zone: int) -> bool:
    """A transport that is under way in the combat move goes one zone at a time."""
    s = r.game
    while s.units[p.pieces[ship].unit].region != zone:
        unit, step = _transport(s, p, ship), zone
        steps = reach.sail_once(t, s, only(s.units[unit].region))
        if s.order.transport != NONE and not has(steps, zone):
            for other in each(steps & ~s.hostile_sea):
                if has(reach.sail_once(t, s, only(other)), zone):
                    step = other
        if not rehearsal.order(t, r, unit, step, 1, _MOVE, NONE):
            return False
    return True


@rule
def _voyage(t: Tables, r: Rehearsal, p: Plan, ship: int) -> bool:
    s, job = r.game, p.pieces[ship].job
    if job.via != NOWHERE and not _sail(t, r, p, ship, job.via):
        return False
    for cargo in (job.first, job.second):
        if cargo != NONE and not p.pieces[cargo].aboard:
            transport, unit = _transport(s, p, ship), NONE
            group = p.groups[p.pieces[cargo].group]
            for troop in units_in(s, group.origin):
                if troop.kind == group.kind and legality.is_ready(t, s, troop):
                    unit = wide(troop.number)
            if unit != NONE and s.units[transport].target == NOWHERE:
                rehearsal.order(t, r, unit, job.via, 1, _MOVE, transport)
    if not _sail(t, r, p, ship, job.end):
        return False
    for _ in range(2 if job.shore != NOWHERE else 0):
        transport = _transport(s, p, ship)
        for number in (s.units[transport].first, s.units[transport].second):
            ready = number != NONE and legality.is_ready(t, s, s.units[number])
            if ready and rehearsal.order(t, r, number, job.shore, 1, _MOVE, NONE):
                break
    return s.order.transport == NONE


@rule
def _move_transport(t: Tables, r: Rehearsal, p: Plan, ship: int) -> None:
    piece = p.pieces[ship]
    job, leaves_enemies = piece.job, has(r.game.hostile_sea, piece.origin)
    idle = job.end == piece.origin and job.via == NOWHERE and job.shore == NOWHERE
    if piece.done or idle or (p.fighting and job.target == NOWHERE and not leaves_enemies):
        return
    if p.fighting and job.target == NOWHERE:  # B-MOVE-9: the rest of its voyage comes later
        job.via = job.shore = NOWHERE
        job.first = job.second = NONE
    marked = rehearsal.mark(t, r)
    piece.done = _voyage(t, r, p, ship)
    if not piece.done and p.fighting:
        rehearsal.go_back(t, r, marked)
    elif not p.fighting:
        piece.done = 1


@rule
def _bombard(t: Tables, r: Rehearsal, p: Plan, group: Group) -> None:
    """Raids by idle bombers and V1s, and barrages by guns that are to stay where they are."""
    s = r.game
    for index in range(group.start, group.start + group.count):
        job, unit = p.pieces[index].job, _one_of(t, s, group)
        if unit == NONE or job.target != NOWHERE or job.carrier != NONE:
            continue
        mission, goals = wide(Verb.RAID), empty()
        if group.kind == Kind.BOMBER:
            goals = reach.fly(t, group.origin, group.steps // 2, s.open_sky) & air.raid_targets(
                t, s
            )
        elif group.kind == Kind.V1_ROCKET or job.end == group.origin:
            if group.kind == Kind.AA_GUN and t.variant:
                mission = wide(Verb.BARRAGE)
            goals = air.firing_range(t, s, s.units[unit], mission)
        best, most = NOWHERE, _WORTH_A_RAID - 1 if group.kind == Kind.BOMBER else -99
        for goal in each(goals):
            worth = t.ipc[goal] - s.damage[goal]
            for other in units_in(s, goal):
                intercepts = t.escorts and other.kind == Kind.FIGHTER
                worth -= 4 * (other.owner == s.power) + 2 * intercepts
            if worth > most and not (group.kind == Kind.BOMBER and has(s.attacks, goal)):
                best, most = goal, worth
        if best != NOWHERE:
            rehearsal.order(t, r, unit, best, 1, mission, NONE)


@rule
def _may_end(r: Rehearsal) -> bool:
    return r.game.stage == Stage.FROM and has(r.game.choices, Verb.DONE - FIRST_KIND)


@rule
def _save_aircraft(t: Tables, r: Rehearsal) -> None:
    """B-NCM-7: where the plan has failed to land one, any place will do."""
    s = r.game
    for number in range(s.unit_top):
        unit = s.units[number]
        if _may_end(r) or not rehearsal.is_open(r):
            return
        if unit.region == NOWHERE or not legality.is_ready(t, s, unit):
            continue
        if has(AIRCRAFT, unit.kind):
            at_sea = has(t.sea, unit.region)
            crowded = at_sea and landing.free_places(t, s, unit.region, s.power) < 0
            lost = crowded or not (at_sea or has(s.near_land[0], unit.region))
            spots = air.destinations(t, s, unit, _MOVE, t.everywhere, False) if lost else empty()
            for spot in each(spots & ~t.sea if spots & ~t.sea else spots):
                if rehearsal.order(t, r, number, spot, 1, _MOVE, NONE):
                    break
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE and has(CARRIERS, unit.kind) and legality.is_ready(t, s, unit):
            for zone in each(s.airborne & t.sea):
                waiting = not _may_end(r) and landing.free_places(t, s, zone, s.power) < 0
                if waiting and rehearsal.order(t, r, number, zone, 1, _MOVE, NONE):
                    break


@rule
def move(t: Tables, r: Rehearsal, p: Plan) -> None:
    """Give the whole move. There are two passes, as one order may be what allows another."""
    for _ in range(2):
        for kinds in (SHIPS, LAND_UNITS, AIRCRAFT, 0):
            for number in range(p.group_count):
                group = p.groups[number]
                if group.kind == Kind.TRANSPORT:
                    if not kinds:
                        _move_transport(t, r, p, group.start)
                elif has(kinds, group.kind):
                    _move_group(t, r, p, group)
    for number in range(p.group_count if p.fighting else 0):
        if has(_BOMBARDING, p.groups[number].kind):
            _bombard(t, r, p, p.groups[number])
    if not p.fighting:
        _save_aircraft(t, r)
    while rehearsal.is_open(r):
        rehearsal.say_or_follow_script(t, r, wide(Verb.DONE) if _may_end(r) else NONE)
