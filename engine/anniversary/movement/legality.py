"""What any of the mover's units may do in a move, by way of the module for its kind."""

from warboard.engine.anniversary.machinery.questions import nominate
from warboard.engine.anniversary.movement import air, land, sea, transports
from warboard.engine.anniversary.relations import is_confined
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Phase,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only

_MARCHERS = LAND_UNITS & ~(1 << Kind.AA_GUN | 1 << Kind.V1_ROCKET)

# Sets of missions.
_MOVE = 1
_RAID = 1 << Verb.RAID - Verb.MOVE
_CARRY = 1 << Verb.CARRY - Verb.MOVE
_BARRAGE = 1 << Verb.BARRAGE - Verb.MOVE


@rule
def is_ready(t: Tables, s: State, unit: Unit) -> bool:
    """B-MOVE-1, B-NCM-1, V-POL-9."""
    if unit.owner != s.power or unit.status & (Status.DONE | Status.FROZEN):
        return False
    if has(LAND_UNITS, unit.kind):
        return not is_confined(t, s, s.power)
    if s.order.transport != NONE:
        return False
    return not (has(AIRCRAFT, unit.kind) and s.phase == Phase.COMBAT_MOVE and unit.spent)


@rule
def _missions(t: Tables, s: State, unit: Unit) -> int:
    """The missions that a unit's kind has in this phase."""
    if unit.kind == Kind.TRANSPORT_PLANE:
        return _MOVE | _CARRY
    if s.phase != Phase.COMBAT_MOVE or unit.aboard != NONE:
        return _MOVE
    if unit.kind == Kind.AA_GUN and t.variant:
        return _MOVE | _RAID | _BARRAGE
    if unit.kind == Kind.BOMBER:
        return _MOVE | _RAID | _CARRY
    raids = unit.kind == Kind.AA_GUN or unit.kind == Kind.V1_ROCKET
    return _MOVE | _RAID if raids or has(CARRIER_AIRCRAFT, unit.kind) else _MOVE


@rule
def _destinations(
    t: Tables, s: State, unit: Unit, mission: int, wanted: Regions, hasty: bool
) -> Regions:
    if has(AIRCRAFT, unit.kind):
        return air.destinations(t, s, unit, mission, wanted, hasty)
    if has(SHIPS, unit.kind):
        return sea.destinations(t, s, unit, wanted & t.sea, hasty) if wanted & t.sea else empty()
    if mission != Verb.MOVE:
        return air.firing_range(t, s, unit, mission) & wanted
    if unit.aboard != NONE:
        return transports.landings(t, s, unit) & wanted
    found = land.destinations(t, s, unit) & wanted
    return found if hasty and found else found | transports.loading_zones(t, s, unit, wanted)


@rule
def missions_to(t: Tables, s: State, unit: Unit, destination: int) -> int:
    """The missions on which a ready unit may go to `destination`, from bit 0 for MOVE."""
    found = 0
    for mission in each(_missions(t, s, unit)):
        if _destinations(t, s, unit, Verb.MOVE + mission, only(destination), True):
            found |= 1 << mission
    return found


@rule
def is_plain(unit: Unit) -> bool:
    """Whether a unit has no flags, no cargo and no move behind it, like most of its kind."""
    untouched = (unit.status | unit.spent == 0) & (unit.target == NOWHERE)
    return untouched & (unit.aboard == NONE) & (unit.first == NONE)


@rule
def destinations_from(t: Tables, s: State, origin: int, hasty: bool) -> Regions:
    """Where any unit in `origin` may go; if `hasty`, perhaps only some of those places."""
    s.order.origin = origin
    found, seen = empty(), 0
    if s.phase == Phase.COMBAT_MOVE and not has(s.front | t.sea, origin):
        seen = 0 if t.borders[origin] & s.convoys else _MARCHERS  # they have nowhere to go
    for unit in units_in(s, origin):
        if not is_ready(t, s, unit):
            continue
        if is_plain(unit):
            if has(seen, unit.kind):
                continue
            seen |= 1 << unit.kind
        for mission in each(_missions(t, s, unit)):
            found |= _destinations(t, s, unit, Verb.MOVE + mission, t.everywhere & ~found, hasty)
            if hasty and found:
                return found
    return found


@rule
def nominate_movers(t: Tables, s: State) -> None:
    """Make candidates of the units that can go from the order's origin to its destination."""
    destination = s.order.destination
    s.candidate_count = able = unable = 0
    for unit in units_in(s, s.order.origin):
        if unit.kind == Kind.TRANSPORT and not has(t.sea, destination):
            # Listed by transport, so that an order empties one before it starts on the next.
            for number in (unit.first, unit.second):
                ready = number != NONE and is_ready(t, s, s.units[number])
                if ready and has(transports.landings(t, s, s.units[number]), destination):
                    nominate(s, s.units[number])
        elif unit.aboard == NONE and is_ready(t, s, unit):
            kind = is_plain(unit) << unit.kind
            if able & kind or (not unable & kind and missions_to(t, s, unit, destination)):
                able |= kind
                nominate(s, unit)
            else:
                unable |= kind
