"""The mover's own units: which may move, how far, and which must stay on guard."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import threats
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import MAX_GROUPS, Group, Memory
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import land, reach
from warboard.engine.anniversary.relations import facilities, is_confined, near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Phase,
    Status,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary, units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only

WARSHIPS = SHIPS - (1 << Kind.TRANSPORT)
IPCS_PER_PULL = 8.0  # the exposure that outweighs one unit of pull
BEARABLE = 3.0  # IPCs of exposure that are not worth avoiding
HOPELESS = 0.8  # the peril at which a city other than a capital is given up


@rule
def spare(group: Group) -> int:
    return group.count - group.kept


@rule
def standing(m: Memory, region: int, force: Force) -> None:
    """Make `force` the friendly units now in a region."""
    copy_record(force, m.allies[region])
    if has(m.occupied, region):
        forces.add(force, m.own[region], 1.0)


@rule
def garrison(t: Tables, s: State, m: Memory, territory: int, force: Force) -> None:
    """`standing`, with the infantry that could still be placed there."""
    standing(m, territory, force)
    if has(facilities(t, s) & s.land[s.power] & ~s.taken, territory):
        recruits = min(s.unplaced[s.power, Kind.INFANTRY], t.ipc[territory] - s.damage[territory])
        forces.add(force, m.profiles[KINDS + Kind.INFANTRY], real(max(recruits, 0)))


@rule
def fleet(m: Memory, zone: int, force: Force) -> None:
    """`standing`, with the warships that could still sail there."""
    standing(m, zone, force)
    if has(m.covered, zone):
        forces.add(force, m.cover[zone], 1.0)


@rule
def is_capital(t: Tables, s: State, territory: int) -> bool:
    """Or a territory of a scenario's goal, which is held as dearly."""
    return t.capital[s.owner[territory]] == territory or has(t.goal, territory)


@rule
def bearable_peril(t: Tables, s: State, w: Weights, city: int) -> float:
    return w.guard / 3 if is_capital(t, s, city) else real(w.guard)


@rule
def _strike_range(t: Tables, s: State, unit: Unit) -> Regions:
    """Where an aircraft can attack and still land, if need be on the carrier that it left."""
    steps = reach.range_of(t, s, unit)
    seaborne = has(t.sea, unit.region) and has(CARRIER_AIRCRAFT, unit.kind)
    seen = frontier = only(unit.region)
    found = empty()
    for distance in range(1, steps):
        frontier = near(t, frontier) & ~seen
        seen |= frontier
        found |= frontier & s.near_land[steps - distance]
        if seaborne and distance <= 2:
            found |= frontier & s.near_deck[steps - distance]
        frontier &= s.open_sky
    return found & (s.open_sky | ~t.sea)


@rule
def _reach(t: Tables, s: State, unit: Unit) -> Regions:
    """Aircraft in the noncombat move work theirs out when they come to land."""
    if has(LAND_UNITS, unit.kind):
        in_the_rear = s.phase == Phase.COMBAT_MOVE and not has(s.front, unit.region)
        return empty() if in_the_rear else land.destinations(t, s, unit)
    if has(AIRCRAFT, unit.kind):
        strikes = s.phase == Phase.COMBAT_MOVE and t.attack[unit.kind] > 0
        return _strike_range(t, s, unit) if strikes else empty()
    stopped = unit.spent > 0 and has(s.hostile_sea, unit.region)
    if stopped or unit.target != NOWHERE:
        return empty()
    stops = s.hostile_sea & t.sea
    if unit.kind == Kind.SUBMARINE:
        stops = s.hunted_sea & t.sea
    zones = reach.sail(t, s, unit.region, reach.range_of(t, s, unit), stops)
    zones &= s.may_stop & ~only(unit.region)
    return zones if s.phase == Phase.COMBAT_MOVE else zones & ~s.hostile_sea


@rule
def _is_ready(t: Tables, s: State, unit: Unit) -> bool:
    if unit.status & (Status.DONE | Status.FROZEN | Status.REPAIRING) or unit.aboard != NONE:
        return False
    if has(LAND_UNITS, unit.kind):
        return not is_confined(t, s, s.power) and not has(s.dormant, unit.region)
    return not (has(AIRCRAFT, unit.kind) and s.phase == Phase.COMBAT_MOVE and unit.spent)


@rule
def _enlist(t: Tables, s: State, m: Memory, unit: Unit, first_here: int) -> None:
    for index in range(first_here, m.group_count):
        group = m.groups[index]
        if group.kind == unit.kind and unit.kind != Kind.TRANSPORT:
            other = s.units[group.unit]
            if other.status == unit.status and other.spent == unit.spent:
                group.count += 1
                return
    if m.group_count == MAX_GROUPS:
        return
    group = m.groups[m.group_count]
    m.group_count += 1
    group.unit, group.kind, group.region, group.count = unit.number, unit.kind, unit.region, 1
    group.kept = group.promised = group.sent = 0
    group.fetch, group.post = NONE, unit.region
    group.reach = group.shores = empty()
    if s.phase == Phase.COMBAT_MOVE or s.phase == Phase.NONCOMBAT_MOVE:
        group.reach = _reach(t, s, unit)
    copy_record(group.force, m.profiles[unit.kind])


@rule
def _post_guards(t: Tables, s: State, w: Weights, m: Memory, start: int, end: int) -> None:
    """Keep as many of a city's groups as hold it, releasing infantry last."""
    city = wide(m.groups[start].region)
    force: Force = temporary(FORCE)
    garrison(t, s, m, city, force)
    relieved: Force = temporary(FORCE)
    copy_record(relieved, force)
    for neighbour in each(t.borders[city] & m.occupied & ~t.sea):
        forces.add(relieved, m.own[neighbour], 0.5)
    if threats.peril(t, m, city, relieved) > HOPELESS and not is_capital(t, s, city):
        return
    limit = bearable_peril(t, s, w, city)
    for kinds in (LAND_UNITS - FOOT, FOOT):
        for index in range(start, end):
            group = m.groups[index]
            if not has(kinds, group.kind):
                continue
            one = m.profiles[KINDS + group.kind]
            group.kept = step = wide(group.count)
            while step and group.kept:
                step = min(step, group.kept)
                forces.add(force, one, -1.0 * step)
                if threats.peril(t, m, city, force) <= limit:
                    group.kept -= step
                else:
                    forces.add(force, one, 1.0 * step)
                    step //= 2


@rule
def _hold_reserves(t: Tables, s: State, w: Weights, m: Memory, city: int) -> None:
    """Keep out of attacks the troops next door that a capital will need, if they can save it."""
    force: Force = temporary(FORCE)
    relieved: Force = temporary(FORCE)
    garrison(t, s, m, city, force)
    copy_record(relieved, force)
    for neighbour in each(t.borders[city] & m.occupied & ~t.sea):
        forces.add(relieved, m.own[neighbour], 1.0)
    limit = bearable_peril(t, s, w, city)
    for index in range(m.group_count if threats.peril(t, m, city, relieved) < HOPELESS else 0):
        group = m.groups[index]
        if has(LAND_UNITS, group.kind) and has(t.borders[city], group.region):
            while spare(group) and threats.peril(t, m, city, force) > limit:
                forces.add(force, m.profiles[KINDS + group.kind], 1.0)
                group.kept += 1
                group.post = city


@rule
def _post_picket(w: Weights, m: Memory, start: int, end: int) -> None:
    """Leave nothing of value to be walked into."""
    territory = wide(m.groups[start].region)
    valuable = m.worth[territory] >= w.picket
    picket = NONE
    for index in range(start, end):
        if m.groups[index].kept:
            return
        if m.groups[index].kind == Kind.INFANTRY:
            picket = index
    if valuable and picket != NONE and not m.allies[territory].hits:
        m.groups[picket].kept = 1


@rule
def _station_warships(t: Tables, m: Memory, start: int, end: int) -> None:
    """Keep warships with the transports that rely on them, or else count them as cover."""
    force: Force = temporary(FORCE)
    clear_record(force)
    zone, zones = wide(m.groups[start].region), empty()
    for index in range(start, end):
        group = m.groups[index]
        if not has(WARSHIPS, group.kind):
            continue
        if has(m.moored & m.threatened, zone):
            group.kept = group.count
        else:
            zones |= group.reach
            forces.add(force, m.profiles[KINDS + group.kind], 1.0 * group.count)
    own = m.own[zone]
    force.air_hits, force.air_pips, force.air_worth = own.air_hits, own.air_pips, own.air_worth
    for other in each(zones & m.threatened):
        if not has(m.covered, other):
            clear_record(m.cover[other])
            m.covered |= only(other)
        forces.add(m.cover[other], force, 1.0)


@rule
def form(t: Tables, s: State, w: Weights, m: Memory) -> None:
    m.group_count, m.dock = 0, NOWHERE
    m.occupied = m.covered = m.convoys = m.moored = empty()
    for region in each(s.present[s.power]):
        own, first_here = m.own[region], wide(m.group_count)
        clear_record(own)
        for unit in units_in(s, region):
            if unit.owner != s.power:
                continue
            m.occupied |= only(region)
            if unit.aboard != NONE:
                own.baggage += t.cost[unit.kind]
                continue
            forces.add(own, m.profiles[KINDS + unit.kind], 1.0)
            ready = _is_ready(t, s, unit)
            if ready:
                _enlist(t, s, m, unit, first_here)
            if unit.kind == Kind.TRANSPORT:
                m.convoys |= only(region)
                if unit.spent or unit.target != NOWHERE or not ready:
                    m.moored |= only(region)
    first_here = 0
    for end in range(1, m.group_count + 1 if w.foresight else 0):
        region = wide(m.groups[first_here].region)
        if end < m.group_count and m.groups[end].region == region:
            continue
        if has(t.sea, region):
            _station_warships(t, m, first_here, end)
        elif has(m.threatened | m.cities, region):
            if has(m.threatened & (m.cities | s.factories), region):
                _post_guards(t, s, w, m, first_here, end)
            _post_picket(w, m, first_here, end)
        first_here = end
    for city in each(m.cities & m.threatened & m.friendly):
        if s.phase == Phase.COMBAT_MOVE and is_capital(t, s, city):
            _hold_reserves(t, s, w, m, city)
