"""Which of the candidates one order may move together, and by which ways."""

from warboard.engine.anniversary.machinery.questions import candidate
from warboard.engine.anniversary.movement import air, duties, land, legality, sea, transports
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    LAND_UNITS,
    NONE,
    SHIPS,
    Kind,
    Phase,
    Status,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, has


@rule
def is_loading(t: Tables, s: State, unit: Unit) -> bool:
    return has(LAND_UNITS, unit.kind) and has(t.sea, s.order.destination)


@rule
def joins_all(t: Tables, s: State, unit: Unit) -> bool:
    """Whether a candidate goes when everything is ordered to: it must need no further choice."""
    destination = s.order.destination
    if is_loading(t, s, unit):
        return False
    if s.phase == Phase.NONCOMBAT_MOVE or unit.aboard != NONE:
        return True
    if unit.kind == Kind.TRANSPORT:
        return transports.may_stop(t, s, unit, destination)
    if has(LAND_UNITS, unit.kind):
        return unit.kind < Kind.AA_GUN or has(land.destinations(t, s, unit), destination)
    return unit.kind != Kind.TRANSPORT_PLANE


@rule
def _routes(t: Tables, s: State, unit: Unit) -> Regions:
    """The ways in for a unit whose way in can matter, and otherwise everywhere."""
    if s.phase == Phase.COMBAT_MOVE and s.order.mission == Verb.MOVE and unit.aboard == NONE:
        if has(LAND_UNITS, unit.kind):
            return land.routes(t, s, unit, s.order.destination)
        if has(SHIPS, unit.kind) and sea.route_matters(t, s, s.order.destination):
            return sea.routes(t, s, unit, s.order.destination)
    return t.everywhere


@rule
def shared_routes(t: Tables, s: State, all_only: bool) -> Regions:
    routes, seen = t.everywhere, 0
    for index in range(s.candidate_count):
        unit = candidate(s, index)
        kind = legality.is_plain(unit) << unit.kind
        if not seen & kind and (not all_only or joins_all(t, s, unit)):
            routes &= _routes(t, s, unit)
        seen |= kind
    return routes


@rule
def may_go_together(t: Tables, s: State, count: int, all_only: bool) -> bool:
    """Whether the first `count` candidates, each able to go alone, may all go."""
    destination = s.order.destination
    kinds, doubtful, battle = 0, False, False
    for index in range(count):
        unit = candidate(s, index)
        if not has(LAND_UNITS, unit.kind) and (not all_only or joins_all(t, s, unit)):
            unit.status |= Status.ON_TRIAL
            kinds |= 1 << unit.kind
            doubtful = doubtful or has(duties.doubtful(t, s, unit), destination)
            battle = battle or duties.starts_battle(t, s, unit, destination)
    landed = s.phase == Phase.NONCOMBAT_MOVE and not has(t.sea, destination)
    permitted = True
    if doubtful or (kinds & CARRIER_AIRCRAFT and not landed):
        spaces = air.distance(t, s, Kind.FIGHTER) if kinds & AIRCRAFT else 0
        permitted = duties.permit(t, s, destination, spaces, battle)
    for index in range(count):
        candidate(s, index).status &= ~Status.ON_TRIAL
    return permitted


@rule
def most(t: Tables, s: State) -> int:
    """How many of the candidates, who are all alike, the order may take."""
    order, unit, most = s.order, candidate(s, 0), wide(s.candidate_count)
    if is_loading(t, s, unit):
        return min(most, transports.room_for(t, s, unit, order.destination))
    if unit.kind == Kind.TRANSPORT and s.phase == Phase.COMBAT_MOVE:
        return most if transports.may_stop(t, s, unit, order.destination) else 1
    if order.mission == Verb.RAID and unit.kind == Kind.AA_GUN:  # B-TECH-6
        return 1
    if order.mission == Verb.RAID and has(CARRIER_AIRCRAFT, unit.kind):
        most = min(most, air.escorts_wanted(t, s, order.destination))
    elif order.mission == Verb.CARRY:
        passengers = 0
        for other in units_in(s, order.origin):
            passengers += air.may_ride(t, s, other, unit.kind, order.destination)
        most = min(most, passengers)
    if not has(LAND_UNITS, unit.kind):
        for count in range(2, most + 1):
            if not may_go_together(t, s, count, False):
                return count - 1
    return most
