"""Between the combat move and the battles: optional sea battles, scrambles and interceptors."""

from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    nominate,
    offer,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.movement import duties
from warboard.engine.anniversary.relations import near, open_sky_at_sea, side_of
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    CARRIER_AIRCRAFT,
    NOWHERE,
    SHIPS,
    Event,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, first, has, only


@rule
def _commit(t: Tables, s: State) -> None:
    """B-MOVE-7, B-MOVE-9, B-AMPH-2: which shared zones must see a battle, and which may."""
    s.pending = empty()
    for zone in each(s.present[s.power] & s.enemy_ships & ~s.attacks):
        bound, able = has(s.assault_zones, zone), False
        for unit in units_in(s, zone):
            bound = bound or (unit.owner == s.power and has(SHIPS, unit.kind))
            able = able or duties.can_attack_at_sea(t, s, unit)
        if bound and has(s.hostile_sea, zone):
            s.attacks |= only(zone)
        elif able:
            s.pending |= only(zone)
    s.changed |= s.attacks
    s.stage = Stage.ENGAGE


@rule
def _ask_engage(t: Tables, s: State) -> None:
    if s.pending:
        s.order.destination = first(s.pending)
        offer(s, Verb.NO)
        if duties.permit(t, s, s.order.destination, 0, True):
            offer(s, Verb.YES)
        return
    if t.variant:  # V-CBT-3
        s.pending = t.cities & near(t, _scramble_zones(t, s))
    s.order.left = t.air_cover
    s.stage = Stage.SCRAMBLE


@rule
def _scramble_zones(t: Tables, s: State) -> Regions:
    """G-SCR-2."""
    return s.attacks & t.sea | s.assault_zones


@rule
def _nominate_scramblers(t: Tables, s: State, city: int, zones: Regions) -> Regions:
    """G-SCR-1: list the aircraft that may defend any of `zones`, and return those that they may."""
    defended = empty()
    s.candidate_count = 0
    for unit in units_in(s, city):
        if has(CARRIER_AIRCRAFT, unit.kind) and has(s.wars[s.power], unit.owner):
            reached = zones & t.borders[city] & open_sky_at_sea(t, s, unit.owner)
            if reached:
                defended |= reached
                nominate(s, unit)
    return defended


@rule
def _commander(s: State, territory: int) -> int:
    """Who decides for the candidates: the territory's owner if any are its own."""
    for index in range(s.candidate_count):
        if candidate(s, index).owner == s.owner[territory]:
            return s.owner[territory]
    return candidate(s, 0).owner


@rule
def _next_territory(t: Tables, s: State) -> None:
    s.pending &= ~only(first(s.pending))
    s.order.left = t.air_cover


@rule
def _ask_scramble(t: Tables, s: State) -> None:
    if not s.pending:
        s.pending = s.raids if t.escorts else empty()
        s.order.origin = NOWHERE
        s.stage = Stage.INTERCEPT
        return
    city = s.order.origin = first(s.pending)
    s.order.destination = NOWHERE
    zones = _nominate_scramblers(t, s, city, _scramble_zones(t, s))
    if zones and s.order.left:
        s.asked, s.places, s.underway = _commander(s, city), zones, 1
        offer(s, Verb.DONE)
    else:
        _next_territory(t, s)


@rule
def _scramble(s: State, unit: Unit) -> None:
    """G-SCR-4, G-SCR-5."""
    unit.status |= Status.SCRAMBLED
    unit.came_from = unit.region
    pool.relocate(s, unit, s.order.destination)
    log.note_unit(s, Event.SCRAMBLED, unit, unit.came_from)
    s.attacks |= only(unit.region)
    s.order.left -= 1
    s.stage = Stage.SCRAMBLE


@rule
def _ask_intercept(t: Tables, s: State) -> None:
    """B-ESC-1, V-CBT-3."""
    if not s.pending:
        s.stage = Stage.NEXT_PHASE
        return
    territory = s.order.destination = first(s.pending)
    s.candidate_count = 0
    for unit in units_in(s, territory):
        defending = not has(side_of(s.power), unit.owner) and has(CARRIER_AIRCRAFT, unit.kind)
        if defending and not unit.status & Status.INTERCEPTING:
            nominate(s, unit)
    if s.candidate_count and s.order.left:
        s.asked = _commander(s, territory)
        offer_kinds(s)
        offer(s, Verb.DONE)
    else:
        _next_territory(t, s)


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.COMMIT:
            _commit(t, s)
        case Stage.ENGAGE:
            _ask_engage(t, s)
        case Stage.SCRAMBLE:
            _ask_scramble(t, s)
        case Stage.SCRAMBLER:
            _nominate_scramblers(t, s, s.order.origin, only(s.order.destination))
            s.asked = _commander(s, s.order.origin)
            offer_kinds(s)
        case Stage.SCRAMBLER_CHOSEN:
            _scramble(s, candidate(s, 0))
        case Stage.INTERCEPT:
            _ask_intercept(t, s)
        case Stage.INTERCEPT_AMOUNT:
            s.asked = candidate(s, 0).owner
            offer_amounts(s, min(s.candidate_count, s.order.left))


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    s.underway = 1
    if s.stage == Stage.ENGAGE:
        s.pending &= ~only(s.order.destination)
        if choice == Verb.YES:
            s.attacks |= only(s.order.destination)
    elif choice == Verb.DONE:
        _next_territory(t, s)
    elif s.stage == Stage.SCRAMBLE:
        s.order.destination, s.stage = choice, Stage.SCRAMBLER
    elif s.stage == Stage.SCRAMBLER:
        pick(s, choice, Stage.SCRAMBLER_CHOSEN)
    elif s.stage == Stage.INTERCEPT:
        pick(s, choice, Stage.INTERCEPT_AMOUNT)
    else:
        for index in range(amount(s, choice)):
            candidate(s, index).status |= Status.INTERCEPTING
            log.note_unit(s, Event.INTERCEPTED, candidate(s, index), NOWHERE)
            s.order.left -= 1
        s.stage = Stage.INTERCEPT
