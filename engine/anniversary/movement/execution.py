"""Carrying out an order once its questions are answered, and what comes after it."""

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import candidate
from warboard.engine.anniversary.movement import air, land, landing, sea, transports
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIERS,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import has, only


@rule
def load(s: State, unit: Unit, transport: Unit) -> None:
    pool.board(s, unit, transport)
    log.note_unit(s, Event.LOADED, unit, s.order.origin)
    if s.phase == Phase.COMBAT_MOVE:
        s.order.transport = transport.number
    s.stage = Stage.TRANSPORT


@rule
def carry_out(t: Tables, s: State) -> None:
    """Move the candidates."""
    order = s.order
    order.riders = order.blitzers = order.guns = order.left = spaces = 0
    for index in range(s.candidate_count):
        unit = candidate(s, index)
        if has(AIRCRAFT | CARRIERS, unit.kind):
            s.landed = NONE
        if has(AIRCRAFT, unit.kind):
            spaces = spaces or air.distance(t, s, unit.kind)
            air.fly(t, s, unit, spaces)
            if order.mission == Verb.CARRY:
                unit.status |= Status.LOADED
                order.plane, order.left = unit.kind, order.left + 1
        elif has(SHIPS, unit.kind):
            sea.sail(t, s, unit)
            if unit.kind == Kind.TRANSPORT and s.phase == Phase.COMBAT_MOVE:
                order.transport = unit.number
        elif order.mission != Verb.MOVE:
            air.fire(s, unit)
        elif unit.aboard != NONE:
            transports.offload(t, s, unit)
        else:
            land.march(t, s, unit, Event.MOVED)
            land.lead(t, s, unit)
    if order.left:
        s.stage = Stage.PASSENGER
    elif order.riders or order.blitzers or order.guns:
        s.stage = Stage.FOLLOWERS
    else:
        finish(t, s)


@rule
def finish(t: Tables, s: State) -> None:
    """End an order, and note whose moves it may have changed."""
    order = s.order
    if has(s.claimed & ~s.friendly, order.destination):
        s.stage = Stage.TERRAIN
        return
    ends = only(order.origin) | only(order.destination)
    if s.phase == Phase.NONCOMBAT_MOVE:
        s.stale |= t.everywhere if order.sweeping else ends | near(t, ends & t.sea)
    elif order.sweeping or ends & t.sea or order.mission != Verb.MOVE or has(s.taken, order.via):
        s.stale = t.everywhere
    else:
        s.stale |= ends | s.sources & s.convoys  # a transport may have lost what it could fetch
    order.sweeping = 0
    if s.stranded:
        s.stranded = landing.stranded(t, s, landing.FREE)
    if order.transport != NONE:
        transport = s.units[order.transport]
        if transports.may_stop(t, s, transport, transport.region):
            order.transport = NONE
    s.stage = Stage.FROM if order.transport == NONE else Stage.VOYAGE


@rule
def continue_voyage(t: Tables, s: State, place: int) -> None:
    order, transport = s.order, s.units[s.order.transport]
    zone = transport.region
    order.origin, order.destination, order.via = zone, place, zone
    s.stage = Stage.WHAT
    if has(t.sea, place):
        sea.sail(t, s, transport)
        finish(t, s)
    elif not has(s.hostile, place):
        order.origin, order.destination = place, zone
    else:
        transports.offload_new_cargo(t, s, transport)
        if transport.target != NOWHERE:
            finish(t, s)
