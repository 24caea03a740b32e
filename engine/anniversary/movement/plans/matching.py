"""Matching aircraft to places, where each place of a carrier may go to a zone of its own.

This is a flow, which grows along a path of wants. A zone that wants a place can send one of its
aircraft elsewhere, or call a place from elsewhere, and the want passes to that other zone. Places
of large carriers are counted and bounded by zone, so the want for one of those is a second node:

    zone ---- an aircraft leaves, or a small carrier comes ----> other zone
     | if paired < most                                            ^ if paired > least
     v                                                             |
    _PAIRED + zone ---- a place of a large carrier comes ----> _PAIRED + other zone
"""

from warboard.engine.anniversary.movement.plans.record import IDLE, LARGE, ON_PURPOSE, ZONES, Plan
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import NONE
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, first, has, only

_PAIRED = ZONES
_PLACE = MAX_UNITS  # a mover is an aircraft, or this plus a place


@rule
def start(plan: Plan) -> None:
    """No aircraft has a place, no zone has a bound, and every carrier stays where it is."""
    plan.places[IDLE] = 0
    for zone in each(plan.wanted | only(IDLE)):
        plan.spare[zone] = plan.places[zone]
        plan.paired[zone] = plan.least[zone] = 0
        plan.most[zone] = LARGE * MAX_UNITS
    for carrier in range(plan.carrier_count):
        home, room = wide(plan.homes[carrier]), plan.rooms[carrier]
        station = home if has(plan.zones[carrier], home) else IDLE
        plan.stations[LARGE * carrier] = plan.stations[LARGE * carrier + 1] = station
        plan.spare[station] += room
        plan.paired[station] += LARGE * (room == LARGE)
    for aircraft in range(plan.aircraft_count):
        plan.landing[aircraft] = NONE


@rule
def _evict(plan: Plan, zones: Regions, weight: int) -> int:
    """Take away the place of the lightest aircraft in `zones`, if it is lighter than `weight`."""
    victim = zone = NONE
    for aircraft in range(plan.aircraft_count):
        if plan.weights[aircraft] < weight and has(zones, plan.landing[aircraft]):
            victim, weight, zone = aircraft, plan.weights[aircraft], plan.landing[aircraft]
    if victim != NONE:
        plan.landing[victim] = NONE
        plan.spare[zone] += 1
    return zone


@rule
def _find_vacancy(plan: Plan, wanting: Regions, calling: Regions, weight: int) -> int:
    """The nearest zone that can give up a place, or NONE. `plan.previous` is the way back from it.

    The search begins at the first node of each of `wanting`, and the second of each of `calling`.
    """
    seen, called = wanting, calling
    while wanting or calling:
        # 1. Cross between each zone's two nodes, and stop at a place that nobody uses.
        for zone in each(calling & ~seen):
            if plan.paired[zone] > plan.least[zone]:
                plan.previous[zone] = _PAIRED + zone
                wanting |= only(zone)
        for zone in each(wanting):
            if plan.spare[zone]:
                return zone
            if plan.paired[zone] < plan.most[zone] and not has(called, zone):
                plan.previous[_PAIRED + zone] = zone
                calling |= only(zone)
        seen, called = seen | wanting, called | calling
        seen_before, called_before = seen, called

        # 2. An aircraft can leave for any other zone in its reach.
        for aircraft in range(plan.aircraft_count):
            if has(wanting, plan.landing[aircraft]):
                for zone in each(plan.reaches[aircraft] & ~seen):
                    plan.previous[zone], plan.mover[zone] = plan.landing[aircraft], aircraft
                seen |= plan.reaches[aircraft]

        # 3. A carrier's place can come from wherever it is.
        for carrier in range(plan.carrier_count):
            large = plan.rooms[carrier] == LARGE
            goals = plan.zones[carrier] & (calling if large else wanting)
            for place in range(LARGE * carrier, LARGE * carrier + plan.rooms[carrier]):
                zone = wide(plan.stations[place])
                if goals and not has(called if large else seen, zone):
                    node = _PAIRED * large + zone
                    plan.previous[node] = _PAIRED * large + first(goals)
                    plan.mover[node] = _PLACE + place
                    if large:
                        called |= only(zone)
                    else:
                        seen |= only(zone)
        wanting, calling = seen & ~seen_before, called & ~called_before

    # 4. Every place in reach is taken, so a lighter aircraft must give way.
    zone = _evict(plan, seen, weight)
    if zone == NONE:
        plan.full |= seen
    return zone


@rule
def _shift(plan: Plan, vacancy: int) -> int:
    """Make every move on the way back from a vacancy. Returns the node at which that way began."""
    plan.spare[vacancy] -= 1
    node = vacancy
    while plan.previous[node] != NONE:
        previous, mover = wide(plan.previous[node]), plan.mover[node]
        if previous == node - _PAIRED:
            plan.paired[previous] += 1
        elif previous == node + _PAIRED:
            plan.paired[node] -= 1
        elif mover < _PLACE:
            plan.landing[mover] = node
        else:
            plan.stations[mover - _PLACE] = previous % _PAIRED
        node = previous
    return node


@rule
def settle(plan: Plan, too_much: int) -> int:
    """Give places to aircraft that have none. Returns the least loss, or `too_much` or more."""
    lost = 0
    for weight in (ON_PURPOSE, 1):
        plan.full = empty()
        for aircraft in range(plan.aircraft_count):
            if plan.landing[aircraft] != NONE or plan.weights[aircraft] != weight:
                continue
            zones = plan.reaches[aircraft] & ~plan.full
            for zone in each(zones):
                plan.previous[zone] = NONE
            vacancy = _find_vacancy(plan, zones, empty(), weight) if zones else NONE
            if vacancy != NONE:
                plan.landing[aircraft] = _shift(plan, vacancy)
                continue
            lost += weight
            if lost >= too_much:
                return lost
    return lost


@rule
def round_up(plan: Plan, zone: int) -> None:
    """Bring the second place of a large carrier to a zone that has an odd number, for good.

    This cannot fail: some zone can give up a place, if need be at the cost of an aircraft.
    """
    plan.paired[zone] += 1
    plan.spare[zone] += 1
    plan.least[zone] = plan.paired[zone]
    plan.previous[_PAIRED + zone] = NONE
    _shift(plan, _find_vacancy(plan, empty(), only(zone), ON_PURPOSE + 1))


@rule
def limit(plan: Plan, zone: int, most: int) -> None:
    """Leave a zone no more than `most` places of large carriers, for good."""
    plan.most[zone] = most
    for place in range(LARGE * plan.carrier_count):
        large = plan.rooms[place // LARGE] == LARGE
        if large and plan.stations[place] == zone and plan.paired[zone] > most:
            if not plan.spare[zone]:
                _evict(plan, only(zone), ON_PURPOSE + 1)
            plan.stations[place] = IDLE
            for count in (plan.paired, plan.spare):
                count[zone] -= 1
                count[IDLE] += 1
