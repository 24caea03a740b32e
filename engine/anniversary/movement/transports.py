"""Transports and their cargo (B-TRN).

A transport loads, sails and offloads by separate orders. In the combat move each of those is legal
only if the transport can still end where it may: in an assault, in a battle with an escort, or away
from the enemy ships that it started among. Until it has, it is the only unit that may be ordered.
"""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.movement import duties, land, reach
from warboard.engine.anniversary.relations import is_confined, near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    FOOT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Event,
    Kind,
    Phase,
    Power,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def is_evading(s: State, transport: Unit) -> bool:
    """B-MOVE-9, B-MOVE-10."""
    started_among_enemies = not transport.spent and has(s.enemy_ships, transport.region)
    return started_among_enemies or transport.status & Status.EVADING != 0


@rule
def _steps_left(t: Tables, s: State, transport: Unit) -> int:
    stopped = transport.spent > 0 and has(s.hostile_sea, transport.region)  # B-MOVE-6
    return 0 if stopped or transport.target != NOWHERE else reach.range_of(t, s, transport)


@rule
def _escorted(t: Tables, s: State) -> Regions:
    """B-MOVE-11: the sea battles in which the mover has a unit with an attack value."""
    zones = empty()
    for zone in each(s.present[s.power] & (s.hostile_sea | s.attacks & t.sea)):
        for unit in units_in(s, zone):
            if duties.can_attack_at_sea(t, s, unit):
                zones |= only(zone)
                break
    return zones


@rule
def _fits(s: State, kind: int, transport: Unit) -> bool:
    """B-TRN-1."""
    if transport.first == NONE:
        return True
    return transport.second == NONE and (
        has(FOOT, kind) or has(FOOT, s.units[transport.first].kind)
    )


@rule
def _beaches(t: Tables, s: State, unit: Unit) -> Regions:
    """The zones from which a land unit could assault."""
    if unit.owner != s.power or not has(t.combatants, unit.kind):  # B-MOVE-5
        return empty()
    if unit.status & Status.BARRED:
        return near(t, land.targets(t, s, unit)) & t.sea
    return s.beaches


@rule
def _must_land(s: State, number: int) -> bool:
    """B-TRN-6: cargo loaded in this combat move that has no target yet."""
    if number == NONE:
        return False
    return s.units[number].status & Status.LOADED != 0 and s.units[number].target == NOWHERE


@rule
def _owes_assault(s: State, transport: Unit) -> bool:
    return _must_land(s, transport.first) or _must_land(s, transport.second)


@rule
def _shared_beaches(t: Tables, s: State, transport: Unit) -> Regions:
    """The zones from which everything that must land could do so."""
    zones = s.beaches
    for number in (transport.first, transport.second):
        if _must_land(s, number):
            zones &= _beaches(t, s, s.units[number])
    return zones


@rule
def _within(t: Tables, s: State, zone: int, steps: int, escorted: Regions) -> Regions:
    """`zone`, and the zones that a transport may enter from it within `steps`."""
    entered = reach.sail(t, s, zone, steps, s.hostile_sea)
    return only(zone) | entered & (~s.hostile_sea | escorted)


@rule
def may_stop(t: Tables, s: State, transport: Unit, zone: int) -> bool:
    """B-MOVE-2: whether a transport's combat move may end in `zone`."""
    if _owes_assault(s, transport):
        return False
    if transport.target != NOWHERE or has(_escorted(t, s), zone):
        return True
    return is_evading(s, transport) and not has(s.hostile_sea, zone)


@rule
def _may_embark(t: Tables, s: State, unit: Unit) -> bool:
    """Whether a unit could be ordered aboard, so that a transport may set out to fetch it."""
    if not has(LAND_UNITS, unit.kind) or unit.status & (Status.DONE | Status.FROZEN):
        return False
    mobile = t.move[unit.kind] > 0 and s.power != Power.CHINA  # B-CHN-6
    return mobile and not is_confined(t, s, s.power)


@rule
def _can_fetch(t: Tables, s: State, transport: Unit, zone: int, onward: Regions) -> bool:
    """Whether a transport in `zone` could load a unit that can assault from one of `onward`."""
    if onward & s.beaches:
        for shore in each(t.borders[zone] & s.present[s.power] & ~t.sea & ~s.dormant):
            for unit in units_in(s, shore):
                if not _may_embark(t, s, unit):
                    continue
                if onward & _beaches(t, s, unit) and _fits(s, unit.kind, transport):
                    return True
    return False


@rule
def _can_finish(t: Tables, s: State, transport: Unit, zone: int, steps: int) -> bool:
    """Whether a transport that has sailed to `zone` can end its combat move within `steps`."""
    escorted = _escorted(t, s)
    if has(s.hostile_sea, zone):
        if not has(escorted, zone):
            return False
        steps = 0
    zones = _within(t, s, zone, steps, escorted)
    if _owes_assault(s, transport):
        return bool(zones & _shared_beaches(t, s, transport))
    if is_evading(s, transport) or zones & escorted:
        return True
    for number in (transport.first, transport.second):
        if number != NONE and zones & _beaches(t, s, s.units[number]):
            return True
    if zones & s.beaches:
        for outward in range(steps + 1):
            for port in each(_within(t, s, zone, outward, empty())):
                if _can_fetch(
                    t, s, transport, port, _within(t, s, port, steps - outward, escorted)
                ):
                    return True
    return False


@rule
def destinations(t: Tables, s: State, transport: Unit, wanted: Regions, hasty: bool) -> Regions:
    steps = _steps_left(t, s, transport)
    seen = frontier = only(transport.region)
    found = empty()
    for step in range(1, steps + 1):
        frontier = reach.sail_once(t, s, frontier) & ~seen
        seen |= frontier
        if s.phase == Phase.NONCOMBAT_MOVE:
            found |= frontier & wanted & s.may_stop & ~s.hostile_sea
        else:
            for zone in each(frontier & wanted):
                if _can_finish(t, s, transport, zone, steps - step):
                    found |= only(zone)
                    if hasty:
                        return found
        frontier &= ~s.hostile_sea
    return found


@rule
def _in_service(s: State, transport: Unit) -> bool:
    under_orders = s.order.transport == NONE or s.order.transport == transport.number
    idle = transport.status & (Status.DONE | Status.FROZEN)  # B-TRN-7
    return transport.kind == Kind.TRANSPORT and under_orders and not idle


@rule
def may_load(t: Tables, s: State, unit: Unit, transport: Unit) -> bool:
    """B-TRN-3 to 8."""
    if not _in_service(s, transport) or not has(s.friends, transport.owner):
        return False
    if transport.target != NOWHERE or not _fits(s, unit.kind, transport):
        return False
    if s.phase == Phase.NONCOMBAT_MOVE:
        return True
    if transport.owner != s.power:
        return False
    zones = _within(t, s, transport.region, _steps_left(t, s, transport), _escorted(t, s))
    return bool(zones & _beaches(t, s, unit) & _shared_beaches(t, s, transport))


@rule
def loading_zones(t: Tables, s: State, unit: Unit, wanted: Regions) -> Regions:
    found = empty()
    if _may_embark(t, s, unit):
        for zone in each(t.borders[unit.region] & s.convoys & ~s.hostile_sea & wanted):
            for ship in units_in(s, zone):
                if ship.kind == Kind.TRANSPORT and may_load(t, s, unit, ship):
                    found |= only(zone)
                    break
    return found


@rule
def room_for(t: Tables, s: State, unit: Unit, zone: int) -> int:
    """How many units like `unit` one order may load."""
    if s.phase == Phase.COMBAT_MOVE:
        return 1
    room = 0
    for ship in units_in(s, zone):
        if may_load(t, s, unit, ship):
            room += 2 if ship.first == NONE and has(FOOT, unit.kind) else 1
    return room


@rule
def landings(t: Tables, s: State, unit: Unit) -> Regions:
    """B-TRN-3, 4 and 8: the territories that cargo may offload into."""
    transport, zone = s.units[unit.aboard], unit.region
    if not _in_service(s, transport) or (
        unit.status & Status.LOADED and transport.owner != s.power
    ):
        return empty()
    shores = t.borders[zone] if transport.target == NOWHERE else only(transport.target)
    if s.phase == Phase.NONCOMBAT_MOVE:
        return empty() if has(s.hostile_sea, zone) else shores & land.havens(s, unit)
    if not has(t.combatants, unit.kind):
        return empty()
    if has(s.hostile_sea, zone) and not has(_escorted(t, s), zone):
        return empty()
    return shores & land.targets(t, s, unit)


@rule
def offload(t: Tables, s: State, unit: Unit) -> None:
    """Carry out the current order for cargo. In an assault it goes ashore only with the battle."""
    territory, zone = s.order.destination, unit.region
    s.units[unit.aboard].target = territory
    if s.phase == Phase.NONCOMBAT_MOVE:
        land.march(t, s, unit, Event.OFFLOADED)
        return
    unit.target = territory
    unit.status |= Status.DONE
    s.attacks |= only(territory)
    s.assaults |= only(territory)
    s.assault_zones |= only(zone)
    log.record(s, Event.ASSAULT, s.power, unit.kind, territory, zone, 1)


@rule
def offload_new_cargo(t: Tables, s: State, transport: Unit) -> None:
    for number in (transport.first, transport.second):
        if _must_land(s, number):
            offload(t, s, s.units[number])


@rule
def next_steps(t: Tables, s: State, transport: Unit) -> Regions:
    """What a transport that may not stop can do: sail a step, load from a shore, or assault one."""
    zone = transport.region
    places = destinations(t, s, transport, t.borders[zone], False)
    places &= reach.sail_once(t, s, only(zone))
    for shore in each(t.borders[zone] & s.present[s.power] & ~t.sea & ~s.dormant & ~s.hostile):
        for unit in units_in(s, shore):
            ready = _may_embark(t, s, unit)
            if ready and not has(s.hostile_sea, zone) and may_load(t, s, unit, transport):
                places |= only(shore)
                break
    required, optional = t.borders[zone] & s.hostile, empty()
    for number in (transport.first, transport.second):
        if _must_land(s, number):
            required &= landings(t, s, s.units[number])
        elif number != NONE and s.units[number].owner == s.power:
            optional |= landings(t, s, s.units[number])
    return places | (required if _owes_assault(s, transport) else optional)
