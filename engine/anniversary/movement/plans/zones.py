"""Sending each large carrier to one zone, by branch and bound over `matching`.

A matching is a real plan once every zone needs an even number of large carriers' places, as whole
carriers can then supply the same numbers. So the search only ever decides about a zone that needs
an odd number: it gets at least one more, or else at most one fewer.
"""

from warboard.engine.anniversary.movement.plans import matching
from warboard.engine.anniversary.movement.plans.record import (
    LARGE,
    MAX_PLANS,
    ON_PURPOSE,
    PLAN,
    ZONES,
    Plan,
    add_aircraft,
    add_carrier,
)
from warboard.engine.anniversary.terms import NONE
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, empty, first, only, size

_FIRST_ATTEMPT = 32  # plans
# The columns of `Plan.choices`.
_ZONE, _ROUNDED_UP, _OLD_BOUND = range(3)


@rule
def _odd_zone(plan: Plan) -> int:
    """Of the zones that need half a carrier, the one that has given most trouble, or NONE."""
    found, worst = NONE, -1
    for zone in each(plan.wanted):
        if plan.paired[zone] % LARGE and not plan.spare[zone] and plan.trouble[zone] > worst:
            found, worst = zone, plan.trouble[zone]
    return found


@rule
def _backtrack(plan: Plan) -> None:
    """Round down the last zone that was rounded up, and forget the choices that came after."""
    while plan.depth:
        last = plan.depth - 1
        zone = plan.choices[last, _ZONE]
        if plan.choices[last, _ROUNDED_UP]:
            most = plan.least[zone] - LARGE
            plan.least[zone] = plan.choices[last, _OLD_BOUND]
            plan.choices[last, _ROUNDED_UP], plan.choices[last, _OLD_BOUND] = 0, plan.most[zone]
            matching.limit(plan, zone, most)
            return
        plan.most[zone] = plan.choices[last, _OLD_BOUND]
        plan.depth = last


@rule
def _attempt(plan: Plan, best: int, enough: int, last_plan: int) -> int:
    """Search until `plan.tried` is `last_plan`. A search that is complete leaves `plan.depth` 0."""
    matching.start(plan)
    plan.depth = 0
    while True:
        # 1. Match within the bounds chosen so far. No real plan within them loses less.
        plan.tried += 1
        loss = matching.settle(plan, best)
        zone = _odd_zone(plan) if loss < best else NONE
        depth = plan.depth
        if not depth:
            enough = max(enough, loss)

        # 2. Keep a real plan, or note the choice that led to none.
        if loss < best and zone == NONE:
            best = loss
        elif loss >= best and depth:
            plan.trouble[plan.choices[depth - 1, _ZONE]] += 1
        if best <= enough:
            plan.depth = 0
            return best

        # 3. Go deeper, or turn back.
        if zone == NONE:
            _backtrack(plan)
        else:
            plan.choices[depth, _ZONE], plan.choices[depth, _ROUNDED_UP] = zone, 1
            plan.choices[depth, _OLD_BOUND] = plan.least[zone]
            plan.depth += 1
            matching.round_up(plan, zone)
        if not plan.depth or plan.tried >= last_plan:
            return best


@rule
def _loss_by_hulls(plan: Plan, widest: int) -> int:
    """A loss that no plan avoids, even among the aircraft that reach at most `widest` zones.

    Those fall into groups that share no zone, and so no carrier. A group needs a carrier for
    every two aircraft and another for an odd one, which `matching` by itself cannot see.
    """
    # 1. State a second problem, in which every carrier has one place.
    hulls: Plan = temporary(PLAN)
    hulls.aircraft_count = hulls.carrier_count = 0
    hulls.wanted, left = plan.wanted, empty()
    for carrier in range(plan.carrier_count):
        add_carrier(hulls, plan.zones[carrier], 1, plan.homes[carrier], 0)
    for aircraft in range(plan.aircraft_count):
        if size(plan.reaches[aircraft]) <= widest:
            left |= plan.reaches[aircraft]
    for zone in each(plan.wanted):
        hulls.places[zone] = 0

    while left:
        # 2. Grow a group's waters from one zone, until they hold all that its aircraft reach.
        waters, known = only(first(left)), 0
        count = weight = 0
        while size(waters) > known:
            known, count, weight = size(waters), 0, ON_PURPOSE
            for aircraft in range(plan.aircraft_count):
                if plan.reaches[aircraft] & waters and size(plan.reaches[aircraft]) <= widest:
                    waters |= plan.reaches[aircraft]
                    count, weight = count + 1, min(weight, wide(plan.weights[aircraft]))
        left &= ~waters

        # 3. For each carrier that the group needs and does not get, it loses an aircraft.
        for zone in each(waters):
            count -= plan.places[zone]
        for _ in range((count + 1) // LARGE):
            add_aircraft(hulls, waters, weight)
    matching.start(hulls)
    return matching.settle(hulls, ON_PURPOSE * ON_PURPOSE)


@rule
def search(plan: Plan, best: int, enough: int) -> int:
    """The least loss if it is below `best`, or else `best`. Any up to `enough` will do."""
    # 1. Make a short attempt, first at the zones of aircraft that have no choice. Most succeed.
    for zone in each(plan.wanted):
        plan.trouble[zone] = 0
    for aircraft in range(plan.aircraft_count):
        if size(plan.reaches[aircraft]) == 1:
            plan.trouble[first(plan.reaches[aircraft])] = 1
    allowance = _FIRST_ATTEMPT
    while plan.tried < MAX_PLANS and best > enough:
        best = _attempt(plan, best, enough, min(plan.tried + allowance, MAX_PLANS))
        if not plan.depth:
            break

        # 2. Once one has failed, see whether odd aircraft make a better plan impossible.
        widest = 1
        while allowance == _FIRST_ATTEMPT and widest <= ZONES and best > enough:
            enough = max(enough, _loss_by_hulls(plan, widest))
            widest *= 2

        # 3. Start again with more patience. The zones that gave trouble now come first.
        allowance *= 4
    return best
