"""Finding every aircraft a place: defenders' after the battles, and the mover's after it has moved.

An aircraft on its owner's carriers belongs to none of them in particular. Only a guest is tied to
one carrier (B-AIR-7). These stages visit the regions in `State.pending`.
"""

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import candidate, nominate, offer, offer_kinds
from warboard.engine.anniversary.movement import landing
from warboard.engine.anniversary.relations import (
    friendly_land,
    friends_of,
    open_sky_at_sea,
    side_of,
)
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    FIRST_KIND,
    NONE,
    Event,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only


@rule
def _defenders_turn(s: State) -> bool:
    return s.phase == Phase.COMBAT


@rule
def end_noncombat_move(t: Tables, s: State) -> None:
    """B-NCM-6. Aircraft at sea may wait for a new carrier."""
    for region in each(s.airborne & ~s.near_land[0]):
        for unit in units_in(s, region):
            waiting = has(t.sea, region) and has(CARRIER_AIRCRAFT, unit.kind)
            if unit.owner == s.power and has(AIRCRAFT, unit.kind) and unit.spent and not waiting:
                pool.destroy(s, unit)
    now, later = landing.AS_THEY_ARE, landing.ONLY_PLACE
    lost = landing.stranded(t, s, now) if s.stranded or not landing.all_landed(t, s) else 0
    s.pending = t.sea if lost and lost == landing.stranded(t, s, later) else empty()
    s.stage = Stage.OVERFLOW


@rule
def end_mobilisation(t: Tables, s: State) -> None:
    s.pending = s.present[s.power] & t.sea
    s.stage = Stage.OVERFLOW


@rule
def _nominate_aircraft(s: State, region: int, power: int, status: int) -> None:
    """List a power's aircraft that are nobody's guests, either the displaced or the others."""
    s.candidate_count = 0
    for unit in units_in(s, region):
        free = unit.aboard == NONE and unit.status & (Status.DISPLACED | Status.NEW) == status
        if unit.owner == power and has(CARRIER_AIRCRAFT, unit.kind) and free:
            nominate(s, unit)


@rule
def _first_of_kind(s: State, choice: int) -> Unit:
    index = 0
    while candidate(s, index).kind != choice - FIRST_KIND:
        index += 1
    return candidate(s, index)


@rule
def _turn_away(s: State, unit: Unit) -> None:
    if _defenders_turn(s):  # B-CBT-14
        unit.status |= Status.DISPLACED
        s.changed |= only(unit.region)
        s.sunk_places[unit.owner, unit.region] -= s.sunk_places[unit.owner, unit.region] > 0
    else:
        pool.destroy(s, unit)


@rule
def _ask_overflow(t: Tables, s: State) -> None:
    """Where aircraft outnumber places, their owner says which go without.

    B-CBT-14: as many as the sunk carriers held may also leave, though the others have room.
    """
    powers = t.playing & ~side_of(s.power) if _defenders_turn(s) else 1 << s.power
    allies = 0 if _defenders_turn(s) else s.friends & ~powers
    for power in each(powers):
        for zone in each(s.pending & t.sea & s.present[power]):
            excess = -landing.free_places(t, s, zone, power)
            if excess > 0:
                excess -= landing.allied_places(t, s, zone, allies)
            leaving = max(excess, s.sunk_places[power, zone])
            if leaving <= 0:
                continue
            _nominate_aircraft(s, zone, power, 0)
            if max(excess, 0) < s.candidate_count:
                s.asked, s.order.origin, s.order.left, s.underway = power, zone, leaving, 1
                offer_kinds(s)
                if excess <= 0:
                    offer(s, Verb.DONE)
                return
            for index in range(s.candidate_count):
                _turn_away(s, candidate(s, index))
            s.sunk_places[power, zone] = 0
    if s.phase == Phase.MOBILISE:  # where an ally has room, each aircraft chooses its carrier
        for zone in each(s.pending):
            _nominate_aircraft(s, zone, s.power, 0)
            if s.candidate_count and landing.allied_places(t, s, zone, allies):
                s.changed |= only(zone)
                for index in range(s.candidate_count):
                    candidate(s, index).status |= Status.DISPLACED
    s.stage = Stage.DISPLACED


@rule
def _ask_displaced(s: State) -> None:
    for region in each(s.pending):
        for unit in units_in(s, region):
            if unit.status & Status.DISPLACED:
                s.asked, s.order.origin, s.underway = unit.owner, region, 1
                if _defenders_turn(s):  # the first to choose may take the last place
                    _nominate_aircraft(s, region, unit.owner, Status.DISPLACED)
                    offer_kinds(s)
                else:
                    s.order.unit, s.order.kind, s.stage = unit.number, unit.kind, Stage.DIVERT
                return
        s.pending &= ~only(region)
    s.stage = Stage.NEXT_PHASE


@rule
def _nominate_carriers(t: Tables, s: State, zone: int, power: int) -> None:
    """List the allies' carriers with a free place, and one to stand for all of the power's own."""
    s.candidate_count = 0
    hosts = friends_of(s, power)
    for unit in units_in(s, zone):
        if not has(CARRIERS, unit.kind) or not has(hosts, unit.owner):
            continue
        if landing.deck_room(t, unit) and landing.free_places(t, s, zone, unit.owner) > 0:
            nominate(s, unit)
            if unit.owner == power:
                hosts &= ~(1 << power)


@rule
def _ask_divert(t: Tables, s: State) -> None:
    """B-CBT-14: a free carrier here, or one space away a friendly territory or free carrier."""
    unit = s.units[s.order.unit]
    s.asked = unit.owner
    zones = only(unit.region) & t.sea
    if _defenders_turn(s):
        s.places = t.borders[unit.region] & friendly_land(t, s, unit.owner)
        zones |= t.borders[unit.region] & open_sky_at_sea(t, s, unit.owner)
    for zone in each(zones):
        _nominate_carriers(t, s, zone, unit.owner)
        if s.candidate_count:
            s.places |= only(zone)
    if not s.places:
        pool.destroy(s, unit)
        s.stage = Stage.DISPLACED


@rule
def _settle(t: Tables, s: State, unit: Unit, region: int) -> None:
    origin = unit.region
    unit.status &= ~Status.DISPLACED
    pool.relocate(s, unit, region)
    if _defenders_turn(s):
        log.note_unit(s, Event.DIVERTED, unit, origin)
    s.stage = Stage.DISPLACED


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.OVERFLOW:
            _ask_overflow(t, s)
        case Stage.DISPLACED:
            _ask_displaced(s)
        case Stage.DIVERT:
            _ask_divert(t, s)
        case Stage.CARRIER_CHOSEN:
            unit, carrier = s.units[s.order.unit], candidate(s, 0)
            _settle(t, s, unit, carrier.region)
            if carrier.owner != unit.owner:
                pool.board(s, unit, carrier)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    if choice == Verb.DONE:
        s.sunk_places[s.asked, s.order.origin] = 0
    elif s.stage == Stage.OVERFLOW:
        _turn_away(s, _first_of_kind(s, choice))
    elif s.stage == Stage.DISPLACED:
        s.order.unit, s.order.kind = _first_of_kind(s, choice).number, choice - FIRST_KIND
        s.stage = Stage.DIVERT
    elif has(t.sea, choice):
        _nominate_carriers(t, s, choice, s.units[s.order.unit].owner)
        s.stage, s.resume = Stage.WHICH, Stage.CARRIER_CHOSEN
    else:
        _settle(t, s, s.units[s.order.unit], choice)
