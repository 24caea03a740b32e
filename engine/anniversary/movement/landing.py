"""The duty to land every aircraft (B-AIR-3 to 5, B-NCM-6 and 7).

`stranded` counts the mover's aircraft that the best plan still loses, where a plan sends each
carrier that can move or be placed to one zone and each aircraft to a landing spot. A move is legal
only if it does not raise that count. An aircraft that the player sent where it is in this phase
counts as `ON_PURPOSE`, so that it can never be traded for another.

This module reads the aircraft and the carriers off the board, and `plans` finds the best plan.
"""

from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.movement.plans import sites
from warboard.engine.anniversary.movement.plans.record import (
    IDLE,
    MAX_PLANS,
    ON_PURPOSE,
    PLAN,
    Plan,
    add_aircraft,
    add_carrier,
)
from warboard.engine.anniversary.relations import has_tech
from warboard.engine.anniversary.state import State, Tables, Unit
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
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary, units_in
from warboard.engine.compile.sets import Regions, each, empty, first, has, only, size

# What a plan may still do.
FREE = 0
ONLY_PLACE = 1  # carriers that have been bought
AS_THEY_ARE = 2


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
def _list_aircraft(
    t: Tables, s: State, plan: Plan, destination: int, distance: int, still: bool
) -> int:
    """List the aircraft that need a carrier. Returns the weight of those beyond any help."""
    hopeless = plan.aircraft_count = 0
    plan.wanted = zones = empty()
    last_place = last_left = NONE
    regions = s.airborne & ~s.near_land[0]
    if destination != NOWHERE:
        regions |= only(s.order.origin) & t.everywhere
    for region in each(regions):
        for unit in units_in(s, region):
            if unit.owner != s.power or not has(AIRCRAFT, unit.kind):
                continue
            # 1. One that has not taken off, or can still reach land, needs no carrier.
            place = _place(unit, destination)
            grounded = not unit.spent and not unit.status & Status.ON_TRIAL
            left = _flight_left(t, s, unit, distance, still)
            if (grounded and not has(t.sea, place)) or has(s.near_land[left], place):
                continue
            # 2. One that cannot use a carrier, or is too far from any, is lost.
            if not has(CARRIER_AIRCRAFT, unit.kind) or not has(s.near_deck[left], place):
                hopeless += _weight(s, unit)
                continue
            # 3. Any other may land in the zones that it reaches, like the one before it.
            if place != last_place or left != last_left:
                zones = reach.fly(t, place, left, s.homeward_sky) & s.homeward_sky & s.may_stop
                zones = (zones | only(place)) & s.near_deck[0]
                last_place, last_left = place, left
            add_aircraft(plan, zones, _weight(s, unit))
            plan.wanted |= zones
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
def _list_carriers(t: Tables, s: State, plan: Plan, destination: int, sailing: bool) -> None:
    """Count the places that are fixed, and list the carriers on the board that have a choice."""
    # 1. Allies' carriers stay where they are.
    for zone in each(plan.wanted):
        plan.places[zone] = allied_places(t, s, zone, s.friends & ~(1 << s.power))

    plan.carrier_count = 0
    blocked = s.hostile_sea & ~_contested(t, s, destination)
    pinned = s.hostile_sea | s.attacks if s.phase == Phase.COMBAT_MOVE else empty()  # B-MOVE-9
    for region in each(s.present[s.power] & s.near_deck[0]):
        voyages, last_kind = empty(), NONE
        for unit in units_in(s, region):
            if unit.owner != s.power or not has(CARRIERS, unit.kind):
                continue
            # 2. The mover's own may sail, unless they have moved or must fight.
            zones, room = only(_place(unit, destination)), deck_room(t, unit)
            moved = unit.status & (Status.DONE | Status.FROZEN | Status.ON_TRIAL)
            if sailing and not moved and not has(pinned, region):
                if unit.kind != last_kind:
                    voyages = reach.sail(t, s, region, t.move[unit.kind], blocked)
                    last_kind = unit.kind
                zones |= voyages & ~blocked & s.may_stop
            # 3. One that is of use in a single zone is as good as fixed there.
            zones &= plan.wanted
            if size(zones) == 1:
                plan.places[first(zones)] += room
            elif zones and room:
                add_carrier(plan, zones, room, region, 0)


@rule
def _list_purchases(t: Tables, s: State, plan: Plan) -> None:
    """List the carriers that have been bought, and the sites from which they would be of use."""
    plan.sites = empty()
    for site in each(s.sites):
        plan.offshore[site] = t.borders[site] & s.open_sea & plan.wanted
        if plan.offshore[site]:
            plan.sites |= only(site)
            plan.capacity[site] = capacity(t, s, site)
    for kind in each(CARRIERS):
        buildable = 0
        for site in each(plan.sites):
            buildable += max(plan.capacity[site], 0) // t.cap[kind]
        count = min(s.unplaced[s.power, kind], plan.aircraft_count, buildable)
        for _ in range(count if t.aircraft[kind] else 0):
            add_carrier(plan, empty(), t.aircraft[kind], IDLE, t.cap[kind])


@rule
def _loss(t: Tables, s: State, destination: int, distance: int, freedom: int, exact: bool) -> int:
    """The weight that the best plan loses, with the units on trial in `destination`.

    Unless it is `exact`, the answer only tells whether that is more than `s.stranded`.
    """
    # 1. Who needs a carrier? Mostly nobody does.
    plan: Plan = temporary(PLAN)
    lost = _list_aircraft(t, s, plan, destination, distance, freedom != FREE)
    if not plan.aircraft_count or (lost > s.stranded and not exact):
        return lost

    # 2. Which carriers could come?
    _list_carriers(t, s, plan, destination, freedom == FREE and s.phase <= Phase.NONCOMBAT_MOVE)
    plan.first_bought = plan.carrier_count
    if freedom != AS_THEY_ARE and has_new_carrier(s):
        _list_purchases(t, s, plan)

    # 3. Search for a plan that is good enough, or else for one that beats losing them all.
    enough = 0 if exact else s.stranded - lost
    worst = 0 if exact else enough + 1
    for aircraft in range(plan.aircraft_count if exact else 0):
        worst += plan.weights[aircraft]
    best = sites.search(plan, worst, enough)
    s.landing_cut_offs += plan.tried >= MAX_PLANS and best > enough
    return lost + best


@rule
def stranded(t: Tables, s: State, freedom: int) -> int:
    """The weight of the aircraft lost by the best plan that `freedom` allows."""
    return _loss(t, s, NOWHERE, 0, freedom, True)


@rule
def keeps_duty(t: Tables, s: State, destination: int, distance: int) -> bool:
    """Whether the units on trial, all in `s.order.origin`, may move to `destination`."""
    return _loss(t, s, destination, distance, FREE, False) <= s.stranded


@rule
def all_landed(t: Tables, s: State) -> bool:
    """Whether no further move would save an aircraft."""
    if s.landed == NONE:
        s.landed = _loss(t, s, NOWHERE, 0, ONLY_PLACE, False) <= s.stranded
    return s.landed != 0


@rule
def is_spare(t: Tables, s: State, carrier: Unit) -> bool:
    """Whether the aircraft could do without a carrier altogether."""
    carrier.status |= Status.ON_TRIAL
    spare = keeps_duty(t, s, NOWHERE, 0)
    carrier.status &= ~Status.ON_TRIAL
    return spare
