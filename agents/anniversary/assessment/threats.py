"""What the enemy could bring against each region before the mover's next turn."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import land_of, near, side_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import AIRCRAFT, CARRIERS, LAND_UNITS, NONE, Kind, Power
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary, units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only

_SECOND_WAVE = 0.4  # powers attack one by one, so all but the strongest count for less


@rule
def _spread(m: Memory, force: Force, regions: Regions, touched: Regions) -> Regions:
    for region in each(regions):
        if not has(touched, region):
            clear_record(m.scratch[region])
        forces.add(m.scratch[region], force, 1.0)
    return touched | regions


@rule
def _landing_force(t: Tables, s: State, m: Memory, power: int, zone: int, force: Force) -> None:
    """The troops that a power's transports in `zone` hold, or could load there or next door."""
    clear_record(force)
    room = troops = 0
    for unit in units_in(s, zone):
        room += 2 * (unit.owner == power and unit.kind == Kind.TRANSPORT)
    for region in each(only(zone) | near(t, only(zone) | t.borders[zone] & t.sea) & ~t.sea):
        for unit in units_in(s, region):
            if unit.owner == power and has(LAND_UNITS, unit.kind):
                troops += 1
                forces.add(force, m.profiles[unit.kind], 1.0)
    if troops > room:
        forces.add(force, force, room / troops - 1)


@rule
def _range(t: Tables, origin: int, kind: int, roads: Regions) -> Regions:
    if has(AIRCRAFT, kind):  # it has to land again
        return reach.fly(t, origin, t.move[kind] // 2 + 1, ~t.closed)
    if has(LAND_UNITS, kind):
        return reach.fly(t, origin, t.move[kind], roads) & ~t.sea & ~only(origin)
    return reach.fly(t, origin, t.move[kind], t.sea) & t.sea


@rule
def _threats_of(t: Tables, s: State, m: Memory, power: int) -> Regions:
    """Fill `m.scratch` for the regions returned."""
    force: Force = temporary(FORCE)
    touched = empty()
    roads = land_of(s, side_of(power))  # a blitz is taken to be stopped by a picket
    asleep = s.dormant if s.round_number + 1 < t.minors_join_round else empty()
    for origin in each(s.present[power] & ~asleep):
        kinds = 0
        for unit in units_in(s, origin):
            kinds |= (unit.owner == power and unit.aboard == NONE) << unit.kind
        for kind in each(kinds & ~CARRIERS):
            clear_record(force)
            regions = _range(t, origin, kind, roads)
            if kind == Kind.TRANSPORT:
                _landing_force(t, s, m, power, origin, force)
                regions = near(t, regions) & ~t.sea
            elif t.attack[kind]:
                for unit in units_in(s, origin):
                    if unit.owner == power and unit.kind == kind:
                        forces.add(force, m.profiles[kind], 1.0)
            touched = _spread(m, force, regions, touched)
    if power == Power.CHINA:  # B-CHN-6
        return touched & (t.chinese_territories | t.china_may_enter)
    return touched


@rule
def assess(t: Tables, s: State, w: Weights, m: Memory) -> None:
    for power in each(m.rivals):
        for region in each(_threats_of(t, s, m, power)):
            force, threat = m.scratch[region], m.threat[region]
            alarm = w.sea_alarm if has(t.sea, region) else w.alarm
            forces.add(force, force, alarm * (1 + w.dread[region]) - 1)
            if not has(t.sea, region):
                if force.hits < 0.01:
                    continue
                # Few aircraft can be spared to help a handful of troops.
                share = min((force.hits + 1) / max(force.air_hits, 1.0), 1.0)
                force.air_hits *= share
                force.air_pips *= share
                force.air_worth *= share
            if not has(m.threatened, region):
                copy_record(threat, force)
            elif forces.strength(force) > forces.strength(threat):
                forces.add(force, threat, _SECOND_WAVE)
                copy_record(threat, force)
            else:
                forces.add(threat, force, _SECOND_WAVE)
            m.threatened |= only(region)


@rule
def scramblers(t: Tables, s: State, m: Memory, zone: int) -> int:
    """V-CBT-3: how many aircraft could rise from the cities around a zone to defend it."""
    count = 0
    for city in each(t.borders[zone] & t.cities & s.hostile):
        count += min(int(m.foes[city].air_hits), t.air_cover * t.variant)
    return count


@rule
def exposure(t: Tables, m: Memory, region: int, force: Force) -> float:
    """The IPCs that `force` can expect to lose, net, by ending the turn in `region`."""
    if not has(m.threatened, region):
        return 0.0
    return forces.exposure(m.threat[region], force, has(t.one_round, region))


@rule
def peril(t: Tables, m: Memory, region: int, force: Force) -> float:
    """The chance that the enemy could wipe out `force` in `region`."""
    if not has(m.threatened, region):
        return 0.0
    return forces.chance(m.threat[region], force, has(t.one_round, region))
