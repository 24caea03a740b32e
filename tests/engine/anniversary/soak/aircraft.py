"""How many aircraft a noncombat move may lose (B-AIR-4, B-NCM-7).

Every combat move had a plan to land them all, which only a sea battle or a new war can spoil. Even
then no more may be lost than in one simple plan: fly to land if possible, or else to a carrier of
one's own, where it lies.
"""

from tests.engine.anniversary.soak.books import Breach, flag
from tests.engine.anniversary.soak.frontiers import is_friendly, may_attack, may_enter_sea
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    NONE,
    NOWHERE,
    Power,
    Status,
    Tech,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, empty, has, only


@rule
def _is_airfield(t, b, power, region):
    """B-AIR-3."""
    return not has(t.sea, region) and not b.conquered[region] and is_friendly(t, b, power, region)


@rule
def _may_cross(t, b, unit, region):
    """B-AIR-2, V-MAP-4, V-NEU-4."""
    if has(t.sea, region):
        return may_enter_sea(t, b, unit.owner, unit.kind, region)
    if has(t.closed, region):
        return has(t.overflight, region) and unit.owner != Power.CHINA
    if b.owner[region] == Power.NEUTRAL or b.dormant[region]:
        return False
    return is_friendly(t, b, unit.owner, region) or may_attack(t, b, unit.owner, region)


@rule
def _find_spot(t, b, unit):
    """Whether an aircraft can land. If only on a carrier, it takes the place."""
    improved = has(b.technologies[unit.owner], Tech.LONG_RANGE_AIRCRAFT)
    left = t.move[unit.kind] + t.extra_range[unit.kind] * improved - unit.spent
    if left < 0:
        flag(b, Breach.MOVED_TOO_FAR, unit.owner, unit.kind, unit.region)
    reached = frontier = only(unit.region)
    for _ in range(0 if unit.status & (Status.DONE | Status.FROZEN) else left):
        beyond = empty()
        for region in each(frontier):
            beyond |= t.borders[region]
        frontier = empty()
        for region in each(beyond & ~reached):
            if _is_airfield(t, b, unit.owner, region):
                return True
            if _may_cross(t, b, unit, region):
                frontier |= only(region)
        reached |= frontier
    if not has(CARRIER_AIRCRAFT, unit.kind):
        flag(b, Breach.AIRCRAFT_STRANDED, unit.owner, unit.kind, unit.region)
        return False
    for zone in each(reached & t.sea):
        if b.decks[zone] > 0:
            b.decks[zone] -= 1
            return True
    return False


@rule
def excuse_aircraft(t, s, b):
    """At the first question of a noncombat move."""
    power, lost = s.power, 0
    for region in range(t.region_count):
        b.decks[region] = 0
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.owner == power and has(CARRIERS, unit.kind) and unit.region != NOWHERE:
            guests = (unit.first != NONE) + (unit.second != NONE)
            b.decks[unit.region] += t.aircraft[unit.kind] - guests
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.owner == power and has(AIRCRAFT, unit.kind) and unit.region != NOWHERE:
            in_the_air = has(t.sea, unit.region) or unit.spent > 0
            if in_the_air and not _is_airfield(t, b, power, unit.region):
                lost += not _find_spot(t, b, unit)
    b.excused[power] = lost if b.upset else 0
