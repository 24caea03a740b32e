"""The duty to land every aircraft (B-AIR-3 to 5, B-NCM-6 and 7).

`stranded` counts the mover's aircraft that the best plan still loses, where a plan sends each
carrier that can move or be placed to one zone and each aircraft to a landing spot. A move is legal
only if it does not raise that count. An aircraft that the player sent where it is in this phase
counts as `ON_PURPOSE`, so that it can never be traded for another.

Matching aircraft to places is a flow problem. Choosing the carriers' zones is a search, which tries
a zone only where it saves another aircraft.
"""

from typing import Annotated, Protocol

import numpy as np

from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import has_tech, near
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    MAX_UNITS,
    Numbers,
    RegionSets,
    Short,
    State,
    Tables,
    Unit,
    record_dtype,
)
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Phase,
    Status,
    Tech,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary, units_in
from warboard.engine.compile.sets import (
    STORED,
    Regions,
    each,
    empty,
    first,
    has,
    only,
    size,
)

ON_PURPOSE = 4096
MAX_PLANS = 20_000  # tried in one search; the best by then stands

# What a plan may still do.
FREE = 0
ONLY_PLACE = 1  # carriers that have been bought
AS_THEY_ARE = 2

_IDLE = 256 * 256  # a carrier's last option


class Plan(Protocol):
    """Working space, on the stack."""

    aircraft_count: Short
    carrier_count: Short
    # By aircraft.
    reaches: Annotated[RegionSets, STORED, (MAX_UNITS,)]
    weights: Annotated[Numbers, np.int16, (MAX_UNITS,)]
    landing: Annotated[Numbers, np.int16, (MAX_UNITS,)]
    queue: Annotated[Numbers, np.int16, (MAX_UNITS,)]
    # By zone.
    places: Annotated[Numbers, np.int16, (MAX_REGIONS,)]
    wanted_by: Annotated[Numbers, np.int16, (MAX_REGIONS,)]
    # By carrier that has a choice of zones.
    zones: Annotated[RegionSets, STORED, (MAX_UNITS,)]
    rooms: Annotated[Numbers, np.int8, (MAX_UNITS,)]
    caps: Annotated[Numbers, np.int8, (MAX_UNITS,)]  # 0 for one that is on the board
    options: Annotated[Numbers, np.int32, (MAX_UNITS,)]
    losses: Annotated[Numbers, np.int32, (MAX_UNITS,)]  # before it is sent anywhere


_PLAN = record_dtype(Plan)


@rule
def capacity(t: Tables, s: State, site: int) -> int:
    """B-MOB-2, B-TECH-8, V-PRO-1: what a site can still produce this turn."""
    improved = t.ipc[site] >= 3 and has_tech(s, s.power, Tech.INCREASED_FACTORY_PRODUCTION)
    return t.ipc[site] + 2 * improved - s.damage[site] - s.produced[site]


@rule
def has_new_carrier(s: State) -> bool:
    return s.unplaced[s.power, Kind.CARRIER] + s.unplaced[s.power, Kind.ESCORT_CARRIER] > 0


@rule
def deck_room(t: Tables, carrier: Unit) -> int:
    """A carrier's places, less its guests."""
    return t.aircraft[carrier.kind] - (carrier.first != NONE) - (carrier.second != NONE)


@rule
def free_places(t: Tables, s: State, zone: int, power: int) -> int:
    """The places on one power's carriers, less its own aircraft. Negative if they do not fit."""
    places = 0
    for unit in units_in(s, zone):
        if unit.owner != power:
            continue
        if has(CARRIERS, unit.kind):
            places += deck_room(t, unit)
        elif has(CARRIER_AIRCRAFT, unit.kind) and unit.aboard == NONE:
            places -= not unit.status & Status.DISPLACED
    return places


@rule
def allied_places(t: Tables, s: State, zone: int, allies: int) -> int:
    places = 0
    for ally in each(allies):
        if has(s.present[ally], zone):
            places += max(free_places(t, s, zone, ally), 0)
    return places


@rule
def _place(unit: Unit, destination: int) -> int:
    return destination if unit.status & Status.ON_TRIAL else unit.region


@rule
def _flight_left(t: Tables, s: State, unit: Unit, distance: int, still: bool) -> int:
    if still or s.phase > Phase.NONCOMBAT_MOVE or unit.status & (Status.DONE | Status.FROZEN):
        return 0
    if unit.status & Status.ON_TRIAL:
        return reach.range_of(t, s, unit) - distance if s.phase == Phase.COMBAT_MOVE else 0
    return reach.range_of(t, s, unit)


@rule
def _weight(s: State, unit: Unit) -> int:
    sent = unit.spent > 0 if s.phase == Phase.COMBAT_MOVE else unit.status & Status.DONE != 0
    return ON_PURPOSE if sent or unit.status & Status.ON_TRIAL else 1


@rule
def _enlist(t: Tables, s: State, plan: Plan, destination: int, distance: int, still: bool) -> int:
    """List the aircraft that need a carrier. Returns the weight of those beyond any help."""
    hopeless = plan.aircraft_count = 0
    regions = s.airborne & ~s.near_land[0]
    if destination != NOWHERE:
        regions |= only(s.order.origin) & t.everywhere
    for region in each(regions):
        for unit in units_in(s, region):
            if unit.owner != s.power or not has(AIRCRAFT, unit.kind):
                continue
            place = _place(unit, destination)
            grounded = not unit.spent and not unit.status & Status.ON_TRIAL
            left = _flight_left(t, s, unit, distance, still)
            if (grounded and not has(t.sea, place)) or has(s.near_land[left], place):
                continue
            if not has(CARRIER_AIRCRAFT, unit.kind) or not has(s.near_deck[left], place):
                hopeless += _weight(s, unit)
                continue
            zones = reach.fly(t, place, left, s.homeward_sky) & s.homeward_sky & s.may_stop
            plan.reaches[plan.aircraft_count] = (zones | only(place)) & s.near_deck[0]
            plan.weights[plan.aircraft_count] = _weight(s, unit)
            plan.aircraft_count += 1
    return hopeless


@rule
def _contested(t: Tables, s: State, destination: int) -> Regions:
    """B-AIR-4: the hostile zones that the mover attacks, and may assume that it will clear."""
    zones = empty()
    if s.phase == Phase.COMBAT_MOVE:
        for region in each(s.present[s.power] & (s.hostile_sea | only(s.order.origin))):
            for unit in units_in(s, region):
                fights = has(SHIPS | AIRCRAFT, unit.kind) and t.attack[unit.kind] > 0
                if unit.owner == s.power and fights:
                    zones |= only(_place(unit, destination))
    return zones


@rule
def _add_carrier(plan: Plan, zones: Regions, room: int, cap: int) -> None:
    if zones and room:
        index = plan.carrier_count
        plan.zones[index], plan.rooms[index], plan.caps[index] = zones, room, cap
        plan.carrier_count += 1


@rule
def _muster_carriers(t: Tables, s: State, plan: Plan, destination: int, freedom: int) -> int:
    """Count the places that are fixed, and list the carriers that can still go to some zone.

    Returns the weight of the aircraft that none of them could reach.
    """
    wanted = empty()
    for index in range(plan.aircraft_count):
        wanted |= plan.reaches[index]
    possible = empty()
    for zone in each(wanted):
        plan.places[zone] = allied_places(t, s, zone, s.friends & ~(1 << s.power))
        if plan.places[zone]:
            possible |= only(zone)

    plan.carrier_count = 0
    blocked = s.hostile_sea & ~_contested(t, s, destination)
    pinned = s.hostile_sea | s.attacks if s.phase == Phase.COMBAT_MOVE else empty()  # B-MOVE-9
    sailing = freedom == FREE and s.phase <= Phase.NONCOMBAT_MOVE
    for region in each(s.present[s.power] & s.near_deck[0]):
        for unit in units_in(s, region):
            if unit.owner != s.power or not has(CARRIERS, unit.kind):
                continue
            zones = only(_place(unit, destination))
            moved = unit.status & (Status.DONE | Status.FROZEN | Status.ON_TRIAL)
            if sailing and not moved and not has(pinned, region):
                zones |= (
                    reach.sail(t, s, region, t.move[unit.kind], blocked) & ~blocked & s.may_stop
                )
            zones &= wanted
            possible |= zones
            if size(zones) == 1:
                plan.places[first(zones)] += deck_room(t, unit)
            else:
                _add_carrier(plan, zones, deck_room(t, unit), 0)
    for kind in each(CARRIERS if freedom != AS_THEY_ARE else 0):
        for _ in range(min(s.unplaced[s.power, kind], plan.aircraft_count)):
            zones = near(t, s.sites) & s.open_sea & wanted
            possible |= zones
            _add_carrier(plan, zones, t.aircraft[kind], t.cap[kind])

    hopeless = 0
    for index in range(plan.aircraft_count):
        if not plan.reaches[index] & possible:
            hopeless += plan.weights[index]
    return hopeless


@rule
def _find_place(plan: Plan, aircraft: int) -> bool:
    """Give an aircraft a place, shifting others to their other choices if need be."""
    visited = empty()
    plan.queue[0] = aircraft
    head, tail = 0, 1
    while head < tail:
        asking = plan.queue[head]
        head += 1
        for zone in each(plan.reaches[asking] & ~visited):
            visited |= only(zone)
            plan.wanted_by[zone] = asking
            taken = 0
            for other in range(plan.aircraft_count):
                if plan.landing[other] == zone:
                    plan.queue[tail] = other
                    tail += 1
                    taken += 1
            if taken < plan.places[zone]:
                vacancy = zone
                while vacancy != NONE:
                    mover = plan.wanted_by[vacancy]
                    plan.landing[mover], vacancy = vacancy, wide(plan.landing[mover])
                return True
    return False


@rule
def _unmatched(plan: Plan) -> int:
    """The least weight of aircraft left without one of `plan.places`."""
    for aircraft in range(plan.aircraft_count):
        plan.landing[aircraft] = NONE
    lost = 0
    for weight in (ON_PURPOSE, 1):
        for aircraft in range(plan.aircraft_count):
            if plan.weights[aircraft] == weight and not _find_place(plan, aircraft):
                lost += weight
    return lost


@rule
def _send(s: State, plan: Plan, carrier: int, sign: int) -> None:
    """Carry out a carrier's current option, or with a `sign` of -1 take it back."""
    zone, site = divmod(plan.options[carrier], 256)
    plan.places[zone] += sign * plan.rooms[carrier]
    if plan.caps[carrier]:
        s.produced[site] += sign * plan.caps[carrier]


@rule
def _next_option(t: Tables, s: State, plan: Plan, carrier: int) -> int:
    """The next of a carrier's options, as 256 * zone + the site that would build it."""
    least, before = plan.options[carrier] + 1, max(carrier - 1, 0)
    alike = plan.rooms[before] == plan.rooms[carrier] and plan.caps[before] == plan.caps[carrier]
    differing = (
        plan.zones[before] & ~plan.zones[carrier] | plan.zones[carrier] & ~plan.zones[before]
    )
    if carrier and alike and not differing:  # swapping two such carriers gives the same plan
        least = max(least, plan.options[before])
    for zone in each(plan.zones[carrier]):
        for site in each(t.borders[zone] & s.sites if plan.caps[carrier] else only(0)):
            possible = not plan.caps[carrier] or capacity(t, s, site) >= plan.caps[carrier]
            if possible and 256 * zone + site >= least:
                return 256 * zone + site
    return _IDLE


@rule
def _search(t: Tables, s: State, plan: Plan, enough: int) -> int:
    """The least weight lost over the carriers' options, stopping at `enough` or less."""
    best = plan.losses[0] = _unmatched(plan)
    depth = tried = 0
    plan.options[0] = NONE
    while depth >= 0:
        option = plan.options[depth]
        if option != NONE and option != _IDLE:
            _send(s, plan, depth, -1)
        room = 0
        for carrier in range(depth, plan.carrier_count):
            room += plan.rooms[carrier]
        urgent, others = divmod(plan.losses[depth], ON_PURPOSE)
        bound = max(urgent - room, 0) * ON_PURPOSE + max(others - max(room - urgent, 0), 0)
        if option == _IDLE or bound >= best or best <= enough or tried >= MAX_PLANS:
            depth -= 1
            continue
        plan.options[depth] = _next_option(t, s, plan, depth)
        loss = wide(plan.losses[depth])
        if plan.options[depth] != _IDLE:
            _send(s, plan, depth, 1)
            tried += 1
            loss = _unmatched(plan)
            if loss == plan.losses[depth]:
                continue
        best = min(best, loss)
        depth += 1
        plan.losses[depth], plan.options[depth] = loss, NONE
    return best


@rule
def stranded(t: Tables, s: State, freedom: int) -> int:
    """The weight of the aircraft lost by the best plan that `freedom` allows."""
    plan: Plan = temporary(_PLAN)
    lost = _enlist(t, s, plan, NOWHERE, 0, freedom != FREE)
    if not plan.aircraft_count:
        return lost
    return lost + _search(t, s, plan, _muster_carriers(t, s, plan, NOWHERE, freedom))


@rule
def _loses_no_more(t: Tables, s: State, destination: int, distance: int, freedom: int) -> bool:
    """`stranded` <= `s.stranded`, which can often be answered without the best plan."""
    plan: Plan = temporary(_PLAN)
    allowed = s.stranded - _enlist(t, s, plan, destination, distance, freedom != FREE)
    if allowed < 0 or not plan.aircraft_count:
        return allowed >= 0
    if _muster_carriers(t, s, plan, destination, freedom) > allowed:
        return False
    return _search(t, s, plan, allowed) <= allowed


@rule
def keeps_duty(t: Tables, s: State, destination: int, distance: int) -> bool:
    """Whether the units on trial, all in `s.order.origin`, may move to `destination`."""
    return _loses_no_more(t, s, destination, distance, FREE)


@rule
def all_landed(t: Tables, s: State) -> bool:
    """Whether no further move would save an aircraft."""
    if s.landed == NONE:
        s.landed = _loses_no_more(t, s, NOWHERE, 0, ONLY_PLACE)
    return s.landed != 0


@rule
def is_spare(t: Tables, s: State, carrier: Unit) -> bool:
    """Whether the aircraft could do without a carrier altogether."""
    carrier.status |= Status.ON_TRIAL
    spare = keeps_duty(t, s, NOWHERE, 0)
    carrier.status &= ~Status.ON_TRIAL
    return spare
