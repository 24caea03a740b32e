"""The landings that each power's transports could make in its next turn.

A plan changes them by its own voyages, by sinking transports and by barring their way.
"""

from warboard.agents.anniversary.expert.value.board import (
    MAX_LANDINGS,
    Board,
    Landing,
    onward,
    roster_of,
    spread,
)
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import Tables
from warboard.engine.anniversary.terms import LAND_UNITS, OWNERS, Kind
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import Regions, each, empty, has, only
from warboard.engine.compile.vectors import accumulate, scaled

_SLIGHT = 0.3  # a change in a landing's hits for which its shores are not judged again


@hot_rule
def _has_transports(b: Board, zone: int, power: int) -> bool:
    return has(b.powers[zone], power) and has(roster_of(b, zone, power).kinds, Kind.TRANSPORT)


@rule
def _chart(t: Tables, b: Board, landing: Landing) -> None:
    """With the troops that the transports hold, or could load there or on the way."""
    zone, power, force = wide(landing.zone), wide(landing.power), landing.force
    clear_record(force)
    landing.shores, landing.ground = empty(), only(zone)
    if not _has_transports(b, zone, power):
        return
    side, roster = side_number(power), roster_of(b, zone, power)
    room = 2.0 * roster.counts[Kind.TRANSPORT]
    for kind in each(roster.kinds & LAND_UNITS & t.combatants):
        accumulate(force, b.profiles[kind], roster.counts[kind])
        room -= roster.counts[kind]
    lanes = onward(b, side, only(zone))
    passable, zones = lanes & ~b.blocked[side] | only(zone), only(zone)
    landing.ground |= lanes
    for _ in range(2):
        ports = near(t, zones) & ~t.sea if room > 0 else empty()
        landing.ground |= ports
        for port in each(ports & b.armed[side]):
            if room > 0 and has(b.powers[port], power):
                ashore = b.stacks[port * OWNERS + power].attack
                loaded = min(room, ashore.hits * b.left[side, port])
                accumulate(force, ashore, loaded / max(ashore.hits, 1.0))
                room -= loaded
        zones = passable & ~zones
    scaled(force, force, b.left[side, zone])
    if force.hits > 0:
        landing.shores = near(t, passable | onward(b, side, passable)) & ~t.sea


@rule
def _renew(t: Tables, b: Board, landing: Landing) -> Regions:
    """Returns the shores for which it has changed."""
    before: Force = temporary(FORCE)
    copy_record(before, landing.force)
    shores = landing.shores & t.everywhere
    _chart(t, b, landing)
    moved = shores & ~landing.shores | landing.shores & ~shores
    change = abs(real(before.hits - landing.force.hits))
    if moved or change or before.pips != landing.force.pips:
        spread(b, landing.power, before, -1.0, shores)
        spread(b, landing.power, landing.force, 1.0, landing.shores & t.everywhere)
    return shores | landing.shores if change > _SLIGHT else moved


@rule
def _add(t: Tables, b: Board, zone: int, power: int) -> Regions:
    if b.landing_count == MAX_LANDINGS:
        return empty()
    landing = b.landings[b.landing_count]
    b.landing_count += 1
    clear_record(landing)
    landing.zone, landing.power = zone, power
    return _renew(t, b, landing)


@rule
def find(t: Tables, b: Board) -> None:
    b.landing_count = 0
    for zone in each(t.sea & t.everywhere):
        for power in each(b.powers[zone] & t.playing):
            if _has_transports(b, zone, power):
                _add(t, b, zone, power)


@rule
def follow(t: Tables, b: Board, touched: Regions, mover: int) -> Regions:
    """After a plan has changed some regions. Returns the shores whose threats are not the same."""
    shores, unknown = empty(), touched & t.sea
    for number in range(b.landing_count):
        landing = b.landings[number]
        if landing.ground & touched:
            shores |= _renew(t, b, landing)
            if landing.power == mover:
                unknown &= ~only(landing.zone)
    for zone in each(unknown):
        if _has_transports(b, zone, mover):
            shores |= _add(t, b, zone, mover)
    return shores
