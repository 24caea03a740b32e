"""The noncombat move: guard the cities, ferry, advance, fall back, and land the aircraft."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import docks, groups, outlook, threats
from warboard.agents.anniversary.assessment.groups import BEARABLE, IPCS_PER_PULL
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import Group, Memory
from warboard.agents.anniversary.movement import ferries, fleets, orders
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import landing, reach
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Kind,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, empty, has, only

_NO_PLACE_YET = -100.0  # the score of a zone that a carrier has still to reach


@rule
def _gather(m: Memory, territory: int, below: float, force: Force) -> None:
    """Add the spare troops that can reach `territory` from places with less pull than `below`."""
    for index in range(m.group_count):
        group = m.groups[index]
        if has(group.reach, territory) and m.pull[group.region] < below:
            forces.add(force, m.profiles[KINDS + group.kind], 1.0 * groups.spare(group))


@rule
def _guard(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """Reinforce the cities that are in danger and can be held, capitals first."""
    force: Force = temporary(FORCE)
    for capitals in (True, False):
        for city in each(m.cities & s.friendly & m.threatened):
            if groups.is_capital(t, s, city) != capitals:
                continue
            limit = groups.bearable_peril(t, s, w, city)
            groups.garrison(t, s, m, city, force)
            if threats.peril(t, m, city, force) <= limit:
                continue
            _gather(m, city, 1e9, force)
            if threats.peril(t, m, city, force) > (0.95 if capitals else 0.5):
                continue
            for index in range(m.group_count):
                group = m.groups[index]
                if not has(group.reach, city) or not groups.spare(group):
                    continue
                groups.garrison(t, s, m, city, force)
                count = 0
                while count < groups.spare(group) and threats.peril(t, m, city, force) > limit:
                    forces.add(force, m.profiles[KINDS + group.kind], 1.0)
                    count += 1
                if orders.give(t, s, m, group.unit, city, count):
                    return True
    return False


@rule
def _marchers(t: Tables, s: State, m: Memory, group: Group) -> int:
    """How many may advance. A sideshow gets only what it needs, and the rest wait for ships."""
    if not has(m.sideshows, group.region):
        return groups.spare(group)
    land = outlook.continent(t, s, m, group.region)
    short = outlook.troops_needed(m, land)
    for territory in each(land & m.occupied & ~m.sideshows):
        short -= m.own[territory].hits
    return max(min(groups.spare(group), int(short)), 0)


@rule
def _advance(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """March to the place of greatest pull that all who can get there are enough to hold."""
    force: Force = temporary(FORCE)
    safe, unsafe = t.everywhere & ~m.threatened, empty()
    while True:
        best, mover, goal = -1e9, NONE, NOWHERE
        for index in range(m.group_count):
            group = m.groups[index]
            if not has(LAND_UNITS, group.kind) or not group.reach or not _marchers(t, s, m, group):
                continue
            for claim in each(group.reach & m.claims):
                if orders.give(t, s, m, group.unit, claim, 1):
                    return True
            for territory in each(group.reach & s.friendly & ~unsafe):
                if m.pull[territory] <= max(best, m.pull[group.region] + 0.01):
                    continue
                if not has(safe, territory):
                    groups.garrison(t, s, m, territory, force)
                    _gather(m, territory, m.pull[territory] - 0.01, force)
                    if w.caution * threats.exposure(t, m, territory, force) > BEARABLE:
                        unsafe |= only(territory)
                        continue
                    safe |= only(territory)
                best, mover, goal = real(m.pull[territory]), index, territory
        if mover == NONE:
            return False
        group = m.groups[mover]
        if orders.give(t, s, m, group.unit, goal, _marchers(t, s, m, group)):
            return True
        group.reach &= ~only(goal)


@rule
def _fall_back(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """Withdraw from where the enemy would gain by attacking."""
    force: Force = temporary(FORCE)
    for index in range(m.group_count):
        group = m.groups[index]
        origin, count = wide(group.region), groups.spare(group)
        if not has(LAND_UNITS, group.kind) or count <= 0 or not has(m.threatened, origin):
            continue
        groups.garrison(t, s, m, origin, force)
        loss = w.caution * threats.exposure(t, m, origin, force)
        if loss <= BEARABLE:
            continue
        best, goal = m.pull[origin] - loss / BEARABLE, NOWHERE
        for territory in each(group.reach & s.friendly):
            groups.garrison(t, s, m, territory, force)
            forces.add(force, m.own[origin], 1.0)
            score = m.pull[territory] + 0.5 * has(m.cities, territory)
            score -= w.caution * threats.exposure(t, m, territory, force) / BEARABLE
            if score > best:
                best, goal = score, territory
        if goal != NOWHERE and orders.give(t, s, m, group.unit, goal, count):
            return True
    return False


@rule
def _perch(t: Tables, s: State, w: Weights, m: Memory, group: Group, region: int) -> float:
    """How good a place `region` is for a group of aircraft to end the turn."""
    here = region == group.region
    if has(t.sea, region):
        places = landing.free_places(t, s, region, s.power) if has(m.occupied, region) else -1
        places += docks.new_decks(t, s) if region == m.dock else 0
        return m.pull[region] + 1.5 if places > 0 else _NO_PLACE_YET
    score = real(m.pull[region])
    for zone in each(t.borders[region] & t.sea):  # it can strike from the coast
        score = max(score, m.pull[zone] - w.embark)
    score *= t.attack[group.kind] > 0
    if not has(m.threatened, region):
        return score
    force: Force = temporary(FORCE)
    groups.garrison(t, s, m, region, force)
    one = m.profiles[KINDS + group.kind]
    forces.add(force, one, -1.0 * group.count * here)
    without = threats.peril(t, m, region, force)
    forces.add(force, one, 1.0 * group.count)
    peril = threats.peril(t, m, region, force)
    saved = (without - peril) * m.worth[region] if has(m.cities, region) else 0.0
    return score + (saved / group.count - 3 * peril * t.cost[group.kind]) / IPCS_PER_PULL


@rule
def _land(t: Tables, s: State, w: Weights, m: Memory, group: Group) -> bool:
    origin = wide(group.region)
    spots = s.near_land[0] & s.may_stop
    if has(CARRIER_AIRCRAFT, group.kind):
        spots |= s.near_deck[0] & s.open_sky & s.may_stop
    stay = 2 * _NO_PLACE_YET
    if has(t.sea, origin):
        if has(spots, origin) and landing.free_places(t, s, origin, s.power) >= 0:
            return False
    elif has(spots, origin):
        if group.kind == Kind.TRANSPORT_PLANE and not has(m.threatened, origin):
            return False
        stay = _perch(t, s, w, m, group, origin) + 0.2
    steps = reach.range_of(t, s, s.units[group.unit])
    spots &= reach.fly(t, origin, steps, s.open_sky) & ~only(origin)
    while spots:
        best, goal = stay, NOWHERE
        for spot in each(spots):
            score = _perch(t, s, w, m, group, spot)
            if score > best:
                best, goal = score, spot
        if goal == NOWHERE:
            break
        if orders.give(t, s, m, group.unit, goal, 1 if has(t.sea, goal) else wide(group.count)):
            return True
        spots &= ~only(goal)
    return False


@rule
def _rescue(t: Tables, s: State, m: Memory) -> bool:
    """B-NCM-7: take a carrier to aircraft that have nowhere else to go."""
    for index in range(m.group_count):
        group = m.groups[index]
        for zone in each(group.reach & m.occupied if has(CARRIERS, group.kind) else empty()):
            waiting = landing.free_places(t, s, zone, s.power) < 0
            if waiting and orders.give(t, s, m, group.unit, zone, 1):
                return True
    return False


@rule
def next_order(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    docks.expect_new_ships(t, s, w, m)
    if _guard(t, s, w, m) or fleets.protect(t, s, m, m.moored):
        return True
    if _advance(t, s, w, m) or ferries.ferry(t, s, w, m) or _fall_back(t, s, w, m):
        return True
    if fleets.protect(t, s, m, m.convoys) or fleets.cruise(t, s, w, m):
        return True
    for at_sea in (True, False):  # those at sea have first call on the carriers
        for index in range(m.group_count):
            group = m.groups[index]
            due = has(AIRCRAFT, group.kind) and has(t.sea, group.region) == at_sea
            if due and _land(t, s, w, m, group):
                return True
    return _rescue(t, s, m)
