"""Where the plan's aircraft can fly, and land."""

from warboard.agents.anniversary.assessment.distances import fill_rings
from warboard.agents.anniversary.expert.plan.record import FLIERS, RANGES, Group, Plan
from warboard.engine.anniversary.state import MAX_REGIONS, State, Tables
from warboard.engine.anniversary.terms import CARRIER_AIRCRAFT, CARRIERS, NOWHERE
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, has, only
from warboard.engine.core import rng

OUTWARD, HOMEWARD = range(2)


@rule
def within(t: Tables, s: State, p: Plan, way: int, origin: int, steps: int) -> Regions:
    """The regions that so many steps of flight reach. Each origin is worked out once."""
    start = (way * MAX_REGIONS + origin) * RANGES
    if not has(p.charted[way], origin):
        p.charted[way] |= only(origin)
        rings = p.flights[start : start + t.longest_range + 1]
        fill_rings(t, rings, only(origin), s.homeward_sky if way == HOMEWARD else s.open_sky)
    return p.flights[start + max(min(steps, t.longest_range), 0)] & t.everywhere


@rule
def airfields(t: Tables, s: State, kind: int) -> Regions:
    """Wherever one might land, if a carrier comes."""
    land = s.near_land[0] & s.may_stop
    return land | s.near_deck[0] & s.open_sky & s.may_stop if has(CARRIER_AIRCRAFT, kind) else land


@rule
def landings(t: Tables, s: State, p: Plan, group: Group, target: int) -> Regions:
    """Where one of a group might land after attacking `target`, which may be NOWHERE."""
    if target == NOWHERE:
        return group.reach & t.everywhere
    distance = 0
    while distance < group.steps and not has(
        within(t, s, p, OUTWARD, group.origin, distance), target
    ):
        distance += 1
    return within(t, s, p, HOMEWARD, target, group.steps - distance) & airfields(t, s, group.kind)


@rule
def free_decks(t: Tables, p: Plan, zone: int) -> int:
    spot = p.spots[zone]
    decks = 0 + spot.decks
    for kind in each((spot.ending_kinds | spot.sent_kinds) & CARRIERS):
        decks += t.aircraft[kind] * (spot.ending[kind] + spot.sent[kind])
    for kind in each(spot.ending_kinds & CARRIER_AIRCRAFT):
        decks -= spot.ending[kind]
    return decks


@rule
def likely_landing(t: Tables, p: Plan, spots: Regions, present: int) -> int:
    """A likely place to land among `spots`, or NOWHERE. The aircraft now ends in `present`."""
    best, most = NOWHERE, -1e9
    for region in each(spots):
        if has(t.sea, region) and free_decks(t, p, region) + (region == present) <= 0:
            continue
        score = 10 * p.pulls[FLIERS, region] - 8 * p.spots[region].peril + 2 * (region == present)
        score += rng.below(p.stream, 100) / 50 + has(t.sea, region)
        if score > most:
            best, most = region, score
    return best
