"""Giving each bought carrier a site with the capacity to build it (B-MOB-2, B-NCM-7).

Carriers are given sites in order. Those still without one may count on any site that could build
them alone, which is exact unless they could overtax one together.
"""

from warboard.engine.anniversary.movement.plans import zones
from warboard.engine.anniversary.movement.plans.record import MAX_PLANS, Plan
from warboard.engine.anniversary.terms import NONE, NOWHERE
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, empty


@rule
def _lowest_site(plan: Plan, carrier: int, undecided: int) -> int:
    """Swapping two carriers of a kind changes nothing, so their sites are taken in order."""
    last = undecided - 1
    if last < plan.first_bought:
        return 0
    alike = plan.rooms[last] == plan.rooms[carrier] and plan.caps[last] == plan.caps[carrier]
    return plan.builders[last] * alike


@rule
def _offer_sites(plan: Plan, undecided: int) -> bool:
    """Work out the zones of the carriers from `undecided` on. Whether a site could be overtaxed."""
    needed, overtaxed = 0, False
    for carrier in range(undecided, plan.carrier_count):
        needed += plan.caps[carrier]
    for carrier in range(undecided, plan.carrier_count):
        plan.zones[carrier] = empty()
        lowest = _lowest_site(plan, carrier, undecided)
        for site in each(plan.sites):
            if site >= lowest and plan.capacity[site] >= plan.caps[carrier]:
                plan.zones[carrier] |= plan.offshore[site]
                overtaxed |= plan.capacity[site] < needed
    return overtaxed


@rule
def _next_site(plan: Plan, carrier: int) -> bool:
    """Move a carrier on to its next site, and last of all to none. False if it had got that far."""
    old, cap = plan.builders[carrier], plan.caps[carrier]
    if old == NOWHERE:
        return False
    if old != NONE:
        plan.capacity[old] += cap
    lowest = max(old + 1, _lowest_site(plan, carrier, carrier))
    plan.builders[carrier], plan.zones[carrier] = NOWHERE, empty()
    for site in each(plan.sites):
        if site >= lowest and plan.capacity[site] >= cap:
            plan.builders[carrier], plan.zones[carrier] = site, plan.offshore[site]
            plan.capacity[site] -= cap
            break
    return True


@rule
def search(plan: Plan, best: int, enough: int) -> int:
    """As `zones.search`. Once `plan.tried` is `MAX_PLANS`, it may have missed a better plan."""
    plan.tried = 0
    undecided = wide(plan.first_bought)
    while True:
        # 1. Solve the looser problem. No choice of the remaining sites loses less.
        overtaxed = _offer_sites(plan, undecided)
        loss = zones.search(plan, best, enough)
        if undecided == plan.first_bought:
            enough = max(enough, loss)

        # 2. Keep a real plan, or take up one more carrier.
        if not overtaxed:
            best = loss
        elif loss < best:
            plan.builders[undecided] = NONE
            undecided += 1

        # 3. Try the next site of the last carrier that has one left.
        while undecided > plan.first_bought and not _next_site(plan, undecided - 1):
            undecided -= 1
        if undecided == plan.first_bought or best <= enough or plan.tried >= MAX_PLANS:
            return best
