"""Warships when they are not attacking: escorting, keeping out of harm's way, and closing in."""

import math

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import groups, threats
from warboard.agents.anniversary.assessment.distances import flow
from warboard.agents.anniversary.assessment.groups import BEARABLE, IPCS_PER_PULL, WARSHIPS
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import NO_PULL, Group, Memory
from warboard.agents.anniversary.movement import orders
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.relations import facilities, near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    BOMBARDERS,
    CARRIERS,
    NONE,
    NOWHERE,
    SHIPS,
    SURFACE_WARSHIPS,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary, units_in
from warboard.engine.compile.sets import Regions, each, has, only


@rule
def attackers_in(s: State, m: Memory, zone: int, force: Force) -> None:
    clear_record(force)
    for unit in units_in(s, zone):
        if unit.owner == s.power and unit.aboard == NONE:
            forces.add(force, m.profiles[unit.kind], 1.0)


@rule
def _find_charges(t: Tables, s: State, w: Weights, m: Memory) -> None:
    """Warships are drawn to their transports, and a little to their home ports."""
    harbours = near(t, facilities(t, s) & s.land[s.power]) & s.open_sea
    for zone in each(t.sea):
        m.lure[zone] = 1.0 if has(harbours, zone) else NO_PULL
    for zone in each(m.convoys):
        m.lure[zone] = max(m.lure[zone], math.log(m.own[zone].baggage) / 2)
    flow(t, s, m.lure, harbours | m.convoys, s.open_sea, 2.0 * w.voyage, False)


@rule
def _best_berth(t: Tables, w: Weights, m: Memory, group: Group, zones: Regions) -> int:
    force: Force = temporary(FORCE)
    best, goal = -1e9, NOWHERE
    for zone in each(zones):
        score = m.lure[zone] + 0.5 * max(m.pull[zone], -3.0) + 0.05 * (zone == group.region)
        if has(m.threatened, zone):
            groups.fleet(m, zone, force)
            score -= w.sea_caution * threats.exposure(t, m, zone, force) / IPCS_PER_PULL
        if score > best:
            best, goal = score, zone
    return goal


@rule
def break_away(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """B-MOVE-9: ships that start among enemies stay for a battle only if they should win it."""
    force: Force = temporary(FORCE)
    for index in range(m.group_count):
        group = m.groups[index]
        if not has(SHIPS, group.kind) or not has(s.hostile_sea, group.region):
            continue
        attackers_in(s, m, group.region, force)
        wins = forces.chance(force, m.foes[group.region], False)
        if has(s.attacks, group.region) or wins > 0.5:
            group.kept = group.count
            continue
        _find_charges(t, s, w, m)
        refuge = _best_berth(t, w, m, group, group.reach & ~s.hostile_sea)
        if refuge != NOWHERE and orders.give(t, s, m, group.unit, refuge, group.count):
            return True
    return False


@rule
def escort_landings(t: Tables, s: State, m: Memory) -> bool:
    """Send warships along with an assault, to bombard and to meet a scramble."""
    for zone in each(s.assault_zones):
        contested = has(m.threatened, zone) or threats.scramblers(t, s, m, zone) > 0
        kinds = SURFACE_WARSHIPS - CARRIERS if contested else BOMBARDERS
        for index in range(m.group_count):
            group = m.groups[index]
            free = groups.spare(group) > 0 and not has(s.assault_zones, group.region)
            able = has(kinds, group.kind) and free and has(group.reach, zone)
            if able and orders.give(t, s, m, group.unit, zone, group.count):
                return True
    return False


@rule
def protect(t: Tables, s: State, m: Memory, zones: Regions) -> bool:
    """Bring warships to the transports in `zones`, where that lessens the expected loss."""
    force: Force = temporary(FORCE)
    for zone in each(zones & m.threatened & m.covered):
        groups.standing(m, zone, force)
        alone = threats.exposure(t, m, zone, force)
        groups.fleet(m, zone, force)
        if alone <= BEARABLE or threats.exposure(t, m, zone, force) > alone + BEARABLE:
            continue
        for index in range(m.group_count):
            group = m.groups[index]
            able = has(WARSHIPS, group.kind) and not group.kept and has(group.reach, zone)
            if able and orders.give(t, s, m, group.unit, zone, group.count):
                return True
    return False


@rule
def cruise(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """Warships that no transport needs make for the front, as far as is safe."""
    force: Force = temporary(FORCE)
    lured = False
    for index in range(m.group_count):
        group = m.groups[index]
        if not has(WARSHIPS, group.kind) or group.kept:
            continue
        if has(m.convoys & m.threatened, group.region):
            groups.standing(m, group.region, force)
            if threats.exposure(t, m, group.region, force) <= BEARABLE:
                continue
        if not lured:
            _find_charges(t, s, w, m)
            lured = True
        goal = _best_berth(t, w, m, group, group.reach | only(group.region))
        if goal != group.region and orders.give(t, s, m, group.unit, goal, group.count):
            return True
    return False
