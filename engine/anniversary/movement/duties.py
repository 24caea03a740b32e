"""Trying a move of ships or aircraft against the duties that earlier moves have created."""

from warboard.engine.anniversary.movement import landing
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import AIRCRAFT, CARRIERS, LAND_UNITS, Kind, Phase, Status
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def starts_battle(t: Tables, s: State, unit: Unit, zone: int) -> bool:
    """B-MOVE-2, B-MOVE-7: whether only an attack can justify a unit's move into `zone`."""
    if s.phase != Phase.COMBAT_MOVE or not has(s.enemy_ships, zone):
        return False
    if has(s.hostile_sea, zone):
        return True
    if has(AIRCRAFT, unit.kind):
        return not (t.variant and has(s.assault_zones, zone))
    leaving = has(s.enemy_ships, unit.region)  # B-MOVE-10
    return unit.kind != Kind.TRANSPORT and not leaving and not has(s.assault_zones, zone)


@rule
def can_attack_at_sea(t: Tables, s: State, unit: Unit) -> bool:
    return unit.owner == s.power and t.attack[unit.kind] > 0 and not has(LAND_UNITS, unit.kind)


@rule
def _abandons_transports(t: Tables, s: State, zone: int) -> bool:
    """B-MOVE-11: whether the units on trial are the last escorts of an attack in `zone`."""
    needed = has(s.assault_zones, zone)
    for unit in units_in(s, zone):
        if unit.owner == s.power and not unit.status & Status.ON_TRIAL:
            if can_attack_at_sea(t, s, unit):
                return False
            needed = needed or (unit.kind == Kind.TRANSPORT and unit.spent > 0)
    return needed


@rule
def permit(t: Tables, s: State, destination: int, distance: int, battle: bool) -> bool:
    """Whether the units on trial may move from `s.order.origin`, perhaps starting a `battle`."""
    origin = s.order.origin
    leaving = s.phase == Phase.COMBAT_MOVE and has(s.hostile_sea, origin) and destination != origin
    if leaving and _abandons_transports(t, s, origin):
        return False
    added = only(destination) & ~s.attacks if battle else empty()
    s.attacks |= added
    permitted = landing.keeps_duty(t, s, destination, distance)
    s.attacks &= ~added
    return permitted


@rule
def doubtful(t: Tables, s: State, unit: Unit) -> Regions:
    """The destinations at which a unit's move might harm other units' plans."""
    if has(CARRIERS, unit.kind):
        return t.everywhere
    if s.phase != Phase.COMBAT_MOVE:
        return empty()
    if has(s.hostile_sea, unit.region):
        return t.everywhere
    # A new battle would hold back a carrier that is there already.
    return s.enemy_ships & ~s.hostile_sea & ~s.attacks & s.present[s.power]


@rule
def sift(t: Tables, s: State, unit: Unit, places: Regions, distance: int, hasty: bool) -> Regions:
    """Those of `places` that one unit may move to; if `hasty`, only the first."""
    found = empty()
    unit.status |= Status.ON_TRIAL
    for place in each(places):
        if permit(t, s, place, distance, starts_battle(t, s, unit, place)):
            found |= only(place)
            if hasty:
                break
    unit.status &= ~Status.ON_TRIAL
    return found
