"""Transports: loading, assault landings, and ferrying in the noncombat move."""

import math

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import groups, threats
from warboard.agents.anniversary.assessment.distances import flow
from warboard.agents.anniversary.assessment.groups import IPCS_PER_PULL
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.memory import NO_PULL, Group, Memory
from warboard.agents.anniversary.movement import orders
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import facilities, near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import FOOT, NONE, NOWHERE, Kind, Status
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary
from warboard.engine.compile.sets import Regions, each, empty, has, only

TROOPS = (1 << Kind.AA_GUN) - 1  # the kinds worth shipping
_TURNED_BACK = 30.0  # in IPCs, a landing that a scramble would stop
_WORTH_A_VOYAGE = 3  # the income of a neutral for which a transport is kept out of assaults
_ASHORE_NOW = 0.8  # how much more pull it takes to keep troops aboard


@rule
def _cargo(s: State, ship: Unit) -> int:
    """One of the mover's units aboard that has no orders yet."""
    for number in (ship.first, ship.second):
        if number != NONE:
            unit = s.units[number]
            if unit.owner == s.power and not unit.status & Status.DONE:
                return wide(number)
    return NONE


@rule
def _room(s: State, ship: Unit) -> int:
    """B-TRN-1: the kinds that still fit."""
    if ship.second != NONE or ship.target != NOWHERE or has(s.hostile_sea, ship.region):
        return 0
    return TROOPS if ship.first == NONE or has(FOOT, s.units[ship.first].kind) else FOOT


@rule
def _best_load(m: Memory, shores: Regions, kinds: int) -> int:
    """The group on one of `shores` with the hardest-hitting unit to spare."""
    best = NONE
    for index in range(m.group_count if kinds and shores & m.occupied else 0):
        group = m.groups[index]
        free = groups.spare(group) > group.promised
        better = best == NONE or group.force.pips > m.groups[best].force.pips
        if has(kinds, group.kind) and has(shores, group.region) and free and better:
            best = index
    return best


@rule
def _landing_zones(t: Tables, s: State, group: Group) -> Regions:
    """The zones from which a transport could land troops in this combat move."""
    return (group.reach | only(group.region)) & (~s.hostile_sea | s.attacks)


@rule
def prepare_assaults(t: Tables, s: State, m: Memory) -> None:
    """Give each transport the force that it holds or could load, and the shores in its reach."""
    claims = m.claims & t.everywhere
    for index in range(m.group_count):
        group = m.groups[index]
        if group.kind != Kind.TRANSPORT:
            continue
        ship = s.units[group.unit]
        clear_record(group.force)
        shores = near(t, _landing_zones(t, s, group)) & s.hostile & ~s.taken
        if ship.target != NOWHERE:
            shores &= only(ship.target)
        for number in (ship.first, ship.second):
            if number != NONE:
                unit = s.units[number]
                if unit.owner == s.power and not unit.status & Status.DONE:
                    forces.add(group.force, m.profiles[unit.kind], 1.0)
        kinds = _room(s, ship) if shores else 0
        for _ in range(2 if ship.first == NONE else 1):
            load = _best_load(m, t.borders[group.region] & s.friendly, kinds)
            if load == NONE:
                break
            troops = m.groups[load]
            troops.promised += 1
            forces.add(group.force, troops.force, 1.0)
            if group.fetch == NONE:
                group.fetch = load
            if ship.first == NONE:
                shores &= ~troops.reach  # they can walk there
            if not has(FOOT, troops.kind):
                kinds = FOOT
        if not group.force.hits:
            continue
        group.shores = shores
        if claims and s.order.transport == NONE and ship.target == NOWHERE:
            for claim in each(
                claims & near(t, (group.reach | only(group.region)) & ~s.hostile_sea)
            ):
                if group.shores and t.ipc[claim] >= _WORTH_A_VOYAGE:
                    group.shores = empty()
                    claims &= ~only(claim)


@rule
def landing_zone(t: Tables, s: State, m: Memory, group: Group, target: int) -> tuple[int, float]:
    """The best zone from which a transport assaults `target`, and the IPCs that it risks there."""
    force: Force = temporary(FORCE)
    best, least, risk = NOWHERE, 1e9, 0.0
    for zone in each(_landing_zones(t, s, group) & t.borders[target]):
        groups.fleet(m, zone, force)
        here = threats.peril(t, m, zone, force) * (t.cost[Kind.TRANSPORT] + force.worth / 8)
        if force.hits < 1.5 * threats.scramblers(t, s, m, zone):
            here += _TURNED_BACK
        score = here - has(s.assault_zones, zone) - 0.5 * (zone == group.region)
        if score < least:
            best, least, risk = zone, score, here
    return best, risk


@rule
def assault(t: Tables, s: State, m: Memory, group: Group, target: int) -> bool:
    """Order the next step of a landing: load, sail one zone, or go ashore."""
    zone, ship = wide(group.region), s.units[group.unit]
    if group.fetch != NONE and orders.give(t, s, m, m.groups[group.fetch].unit, zone, 1):
        return True
    cargo = _cargo(s, ship)
    goal = landing_zone(t, s, m, group, target)[0]
    if cargo == NONE or goal == NOWHERE:
        return False
    if goal == zone:
        return orders.give(t, s, m, cargo, target, 1)
    steps = reach.sail_once(t, s, only(zone))
    if has(steps, goal):
        return orders.give(t, s, m, group.unit, goal, 1)
    for step in each(steps & t.borders[goal] & ~s.hostile_sea):
        if orders.give(t, s, m, group.unit, step, 1):
            return True
    return False


@rule
def _find_passengers(t: Tables, s: State, w: Weights, m: Memory) -> None:
    for zone in each(t.sea):
        m.lure[zone] = NO_PULL
    zones = empty()
    for port in each(m.ports & (m.occupied | facilities(t, s) & s.land[s.power])):
        waiting = t.ipc[port] / 3 if has(facilities(t, s) & s.land[s.power], port) else 0.0
        for index in range(m.group_count):
            group = m.groups[index]
            if group.region == port and has(TROOPS, group.kind):
                waiting += groups.spare(group)
        for zone in each(t.borders[port] & s.open_sea if waiting >= 1 else empty()):
            m.lure[zone] = max(m.lure[zone], math.log(min(waiting, 8.0)))
            zones |= only(zone)
    flow(t, s, m.lure, zones, s.open_sea, 2.0 * w.voyage, False)


@rule
def _hazard(t: Tables, s: State, w: Weights, m: Memory, group: Group, zone: int) -> float:
    if not has(m.threatened, zone):
        return 0.0
    force: Force = temporary(FORCE)
    groups.fleet(m, zone, force)
    if zone != group.region:
        force.baggage += m.own[group.region].baggage
    return w.sea_caution * threats.exposure(t, m, zone, force) / IPCS_PER_PULL


@rule
def _deliver(t: Tables, s: State, w: Weights, m: Memory, group: Group, cargo: int) -> bool:
    force: Force = temporary(FORCE)
    best, goal, landing = -1e9, wide(group.region), NOWHERE
    for zone in each(group.reach | only(group.region) & ~s.hostile_sea):
        toll = _hazard(t, s, w, m, group, zone) + 0.01 * (zone != group.region)
        if m.pull[zone] - toll > best:
            best, goal, landing = m.pull[zone] - toll, zone, NOWHERE
        for shore in each(t.borders[zone] & (s.friendly & ~m.ports | m.claims)):
            groups.standing(m, shore, force)
            need = threats.peril(t, m, shore, force) if has(m.cities, shore) else 0.0
            score = m.pull[shore] + _ASHORE_NOW + 2 * need * (1 - need) - toll
            score += has(m.claims, shore)  # it costs no battle
            if score > best:
                best, goal, landing = score, zone, shore
    if goal != group.region:
        return orders.give(t, s, m, group.unit, goal, orders.EVERY_ONE)
    count = 1 if has(m.claims, landing) else orders.EVERY_ONE
    return landing != NOWHERE and orders.give(t, s, m, cargo, landing, count)


@rule
def _fetch(t: Tables, s: State, w: Weights, m: Memory, group: Group) -> bool:
    best, goal = -1e9, wide(group.region)
    for zone in each(group.reach | only(group.region)):
        score = m.lure[zone] + 0.05 * m.pull[zone] - _hazard(t, s, w, m, group, zone)
        if score + 0.05 * (zone == group.region) > best:
            best, goal = score + 0.05 * (zone == group.region), zone
    return goal != group.region and orders.give(t, s, m, group.unit, goal, orders.EVERY_ONE)


@rule
def _load(t: Tables, s: State, m: Memory, group: Group) -> bool:
    shores = t.borders[group.region] & m.ports
    load = _best_load(m, shores, _room(s, s.units[group.unit]))
    if load == NONE:
        return False
    troops = m.groups[load]
    return orders.give(t, s, m, troops.unit, group.region, groups.spare(troops))


@rule
def ferry(t: Tables, s: State, w: Weights, m: Memory) -> bool:
    """The noncombat move of the transports: load, deliver, and go back for more."""
    for index in range(m.group_count):
        if m.groups[index].kind == Kind.TRANSPORT and _load(t, s, m, m.groups[index]):
            return True
    for index in range(m.group_count):
        group = m.groups[index]
        cargo = _cargo(s, s.units[group.unit]) if group.kind == Kind.TRANSPORT else NONE
        if cargo == NONE:
            continue
        target = s.units[group.unit].target
        if target == NOWHERE:
            if _deliver(t, s, w, m, group, cargo):
                return True
        elif not has(m.ports, target) and orders.give(t, s, m, cargo, target, orders.EVERY_ONE):
            return True
    lured = False
    for index in range(m.group_count):
        group = m.groups[index]
        if group.kind == Kind.TRANSPORT and group.reach and _cargo(s, s.units[group.unit]) == NONE:
            if not lured:
                _find_passengers(t, s, w, m)
                lured = True
            if _fetch(t, s, w, m, group):
                return True
    return False
