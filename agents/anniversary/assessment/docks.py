"""Where new ships are launched, and whether they would survive there."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import groups, threats
from warboard.agents.anniversary.assessment.groups import BEARABLE, IPCS_PER_PULL, WARSHIPS
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import CARRIERS, KINDS, NOWHERE, SHIPS, Kind, Phase
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def shipyards(t: Tables, sites: Regions) -> Regions:
    """The zones next to those of `sites` that could launch a fleet, and not just a ship."""
    coastal, largest = empty(), 0
    for site in each(sites):
        if t.borders[site] & t.sea:
            coastal |= only(site)
            largest = max(largest, t.ipc[site])
    for site in each(coastal):
        if 2 * t.ipc[site] < largest:
            coastal &= ~only(site)
    return near(t, coastal) & t.sea


@rule
def launch(t: Tables, m: Memory, force: Force, kind: int, count: int) -> None:
    """Add new ships, and the aircraft that their decks are likely to get."""
    forces.add(force, m.profiles[KINDS + kind], 1.0 * count)
    forces.add(force, m.profiles[KINDS + Kind.FIGHTER], 0.75 * t.aircraft[kind] * count)


@rule
def new_decks(t: Tables, s: State) -> int:
    places = 0
    for kind in each(CARRIERS):
        places += t.aircraft[kind] * s.unplaced[s.power, kind]
    return places


@rule
def squadron(t: Tables, s: State, m: Memory, zone: int, force: Force) -> None:
    """Make `force` the old ships that could end this turn in a zone."""
    groups.fleet(m, zone, force)
    for other in each(m.occupied & t.sea & ~only(zone) if s.phase == Phase.PURCHASE else empty()):
        if has(reach.fly(t, other, 2, t.sea), zone):
            baggage = real(force.baggage)
            forces.add(force, m.own[other], 0.8)
            force.baggage = baggage


@rule
def best(t: Tables, s: State, w: Weights, m: Memory, zones: Regions, transport: bool) -> int:
    """The one of `zones` in which to launch what has been bought."""
    force: Force = temporary(FORCE)
    most, goal = -1e9, NOWHERE
    for zone in each(zones):
        squadron(t, s, m, zone, force)
        for kind in each(SHIPS):
            forces.add(force, m.profiles[KINDS + kind], 1.0 * s.unplaced[s.power, kind])
        force.baggage += t.cost[Kind.TRANSPORT] * (s.phase == Phase.PURCHASE)
        score = m.pull[zone] - w.sea_caution * threats.exposure(t, m, zone, force) / IPCS_PER_PULL
        if transport:
            troops = -m.own[zone].baggage / 4 if has(m.occupied, zone) else 0.0
            for port in each(t.borders[zone] & m.ports & m.occupied):
                troops += m.own[port].hits
            score += min(troops, 12.0) / 6
        score += 0.5 * has(m.convoys, zone) - BEARABLE * (forces.all_hits(m.foes[zone]) > 0)
        if score > most:
            most, goal = score, zone
    return goal


@rule
def expect_new_ships(t: Tables, s: State, w: Weights, m: Memory) -> None:
    """In the noncombat move, count what has been bought as if it lay in its dock already."""
    kinds = 0
    for kind in each(SHIPS):
        kinds |= (s.unplaced[s.power, kind] > 0) << kind
    zones = shipyards(t, s.sites) & s.open_sea if kinds else empty()
    m.dock = dock = best(t, s, w, m, zones, kinds & ~WARSHIPS != 0)
    if dock == NOWHERE:
        return
    if not has(m.occupied, dock):
        clear_record(m.own[dock])
    for kind in each(kinds):
        forces.add(m.own[dock], m.profiles[KINDS + kind], 1.0 * s.unplaced[s.power, kind])
    m.own[dock].baggage += 1  # so that even new warships draw an escort
    m.occupied |= only(dock)
    m.convoys |= only(dock)
