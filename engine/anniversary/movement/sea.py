"""Ships under way (B-MOVE-6 to 10, B-NCM-3 and 4)."""

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.movement import duties, landing, reach, transports
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import CARRIERS, Event, Kind, Phase, Status
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def _stops(s: State, unit: Unit) -> Regions:
    return s.hunted_sea if unit.kind == Kind.SUBMARINE else s.hostile_sea


@rule
def destinations(t: Tables, s: State, unit: Unit, wanted: Regions, hasty: bool) -> Regions:
    """The zones among `wanted` that a ship may sail to; if `hasty`, perhaps only some."""
    origin = unit.region
    if unit.kind == Kind.TRANSPORT:
        return transports.destinations(t, s, unit, wanted, hasty)
    if s.phase == Phase.NONCOMBAT_MOVE:
        wanted &= ~only(origin)
        if unit.kind != Kind.SUBMARINE:
            wanted &= ~s.hostile_sea
    elif has(s.enemy_ships, origin):
        wanted &= ~only(origin) | s.hostile_sea  # B-MOVE-9: it may leave, return and fight
    else:  # B-MOVE-2
        prey = s.enemy_ships if t.attack[unit.kind] else s.hostile_sea
        wanted &= prey | s.attacks | s.assault_zones
    zones = reach.sail(t, s, origin, t.move[unit.kind], _stops(s, unit)) & wanted & s.may_stop
    doubtful = zones & duties.doubtful(t, s, unit)
    if doubtful and s.phase == Phase.NONCOMBAT_MOVE and landing.is_spare(t, s, unit):
        return zones
    if doubtful and not (hasty and zones & ~doubtful):
        return zones & ~doubtful | duties.sift(t, s, unit, doubtful, 0, hasty)
    return zones & ~doubtful


@rule
def _distance(t: Tables, s: State, unit: Unit, destination: int) -> int:
    steps = 1
    while not has(reach.sail(t, s, unit.region, steps, _stops(s, unit)), destination):
        steps += 1
    return steps


@rule
def routes(t: Tables, s: State, unit: Unit, destination: int) -> Regions:
    """The zones from which a ship can enter one of its destinations.

    A transport takes a shortest route, and makes a detour as two moves.
    """
    shortest = unit.kind == Kind.TRANSPORT
    steps = _distance(t, s, unit, destination) if shortest else t.move[unit.kind]
    stops = _stops(s, unit)
    found = empty()
    for zone in each(reach.sail(t, s, unit.region, steps - 1, stops) & ~stops | only(unit.region)):
        if has(reach.sail_once(t, s, only(zone)), destination):
            found |= only(zone)
    return found


@rule
def route_matters(t: Tables, s: State, destination: int) -> bool:
    """B-RET-2: whether there could be a battle to retreat from."""
    return has(s.enemy_ships, destination) or (t.variant != 0 and has(s.beaches, destination))


@rule
def sail(t: Tables, s: State, unit: Unit) -> None:
    """Carry out the current order for a ship."""
    order, origin = s.order, unit.region
    if duties.starts_battle(t, s, unit, order.destination):
        s.attacks |= only(order.destination)
    if unit.kind == Kind.TRANSPORT:
        if s.phase == Phase.COMBAT_MOVE and transports.is_evading(s, unit):
            unit.status |= Status.EVADING
        s.convoys |= only(order.destination)
        unit.spent += _distance(t, s, unit, order.destination)
    else:
        unit.status |= Status.DONE
    order.sweeping |= has(CARRIERS, unit.kind)
    unit.came_from = order.via
    pool.relocate(s, unit, order.destination)
    log.note_unit(s, Event.MOVED, unit, origin)
