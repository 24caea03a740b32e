"""Taking territory: capture, liberation and capitals (B-CAP, V-CAP), and the fall of France."""

from warboard.engine.anniversary import politics
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import candidate, nominate
from warboard.engine.anniversary.relations import holds_capital, land_of, set_owner, side_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    AXIS,
    KINDS,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Kind,
    Power,
    Status,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, has, only


@rule
def _heir(t: Tables, s: State, territory: int) -> int:
    """B-CAP-3, B-CAP-4, B-CHN-3, B-CHN-6: who gets a territory that the mover takes."""
    original = s.original_owner[territory]
    if not has(side_of(s.power), original):
        return s.power
    returned = holds_capital(t, s, original) or s.power == Power.CHINA
    return original if returned or t.capital[original] == territory else s.power


@rule
def _plunder(t: Tables, s: State, loser: int) -> None:
    """B-CAP-5, V-CAP-1: a power has just lost its capital."""
    cash = wide(s.cash[loser])
    if t.variant and s.land[loser] & ~s.dormant:  # V-NEU-3
        log.credit(s, Event.CASH, loser, -min(cash, t.ipc[t.capital[loser]]))
    else:
        log.credit(s, Event.CASH, loser, -cash)
        if s.power != Power.CHINA:
            log.credit(s, Event.CASH, s.power, cash)


@rule
def _restore(s: State, power: int) -> None:
    """B-CAP-7: a power whose capital is free again gets back what its allies were holding."""
    for territory in each(land_of(s, side_of(power) & ~(1 << power))):
        if s.original_owner[territory] != power:
            continue
        just_taken = only(territory) & s.taken
        set_owner(s, territory, power)
        s.taken &= ~only(territory) | just_taken  # it passed between allies, so aircraft may land
        log.note(s, Event.RESTORED, power, territory)
        for unit in units_in(s, territory):
            if unit.status & Status.NEW:  # B-CAP-3, since B-CAP-4 no longer applies
                pool.hand_over(s, unit, power)


@rule
def capture(t: Tables, s: State, territory: int) -> None:
    """B-CAP-2. The mover has a land unit in a territory that nobody defends."""
    loser, heir = wide(s.owner[territory]), _heir(t, s, territory)
    set_owner(s, territory, heir)
    log.note(s, Event.CAPTURED, heir, territory)
    s.dormant &= ~only(territory)
    s.fortifications &= ~only(territory)  # V-CBT-1
    if t.variant and has(s.factories, territory):  # V-CAP-2
        s.factories &= ~only(territory)
        log.record(s, Event.LOST, loser, Kind.FACTORY, territory, NOWHERE, 1)
        if not has(t.cities, territory):
            s.damage[territory] = 0
    for unit in units_in(s, territory):
        if has(side_of(s.power), unit.owner):
            continue
        if unit.status & Status.INTERCEPTING:  # B-ESC-4
            unit.status |= Status.DISPLACED
        elif unit.kind == Kind.AA_GUN:
            pool.hand_over(s, unit, heir)
            unit.status = Status.NEW | Status.DONE
        else:  # V-UNIT-9
            pool.destroy(s, unit)
    if t.capital[loser] == territory:
        _plunder(t, s, loser)
    if t.capital[heir] == territory:
        _restore(s, heir)


@rule
def _occupy_vichy(t: Tables, s: State) -> None:
    s.unit_count -= t.vichy_infantry  # set aside since the game began
    if s.owner[t.vichy] != Power.FRANCE:
        return
    for unit in units_in(s, t.vichy):
        if not has(AXIS, unit.owner):
            pool.destroy(s, unit)
    set_owner(s, t.vichy, Power.GERMANY)
    log.note(s, Event.CAPTURED, Power.GERMANY, t.vichy)
    s.unit_count += t.vichy_infantry
    for _ in range(t.vichy_infantry):
        unit = pool.spawn(s, Kind.INFANTRY, Power.GERMANY, t.vichy, 0)
        log.note_unit(s, Event.RAISED, unit, NOWHERE)


@rule
def _dispose_of_fleet(t: Tables, s: State, zone: int) -> None:
    """V-FRA-2."""
    s.candidate_count = 0
    for unit in units_in(s, zone):
        if unit.owner == Power.FRANCE and has(SHIPS, unit.kind):
            nominate(s, unit)
        elif unit.owner == Power.FRANCE and has(AIRCRAFT, unit.kind) and unit.aboard == NONE:
            unit.status |= Status.DISPLACED
    for index in range(s.candidate_count):
        ship = candidate(s, index)
        while ship.first != NONE:
            passenger = s.units[ship.first]
            if ship.kind == Kind.TRANSPORT:
                pool.destroy(s, passenger)
            else:
                pool.disembark(s, passenger)
                passenger.status |= Status.DISPLACED
        if log.roll(s, Power.FRANCE, 0) >= t.fleet_defects_on:
            pool.hand_over(s, ship, Power.GERMANY)
        else:
            pool.destroy(s, ship)


@rule
def france_falls(t: Tables, s: State) -> None:
    """V-FRA-1 to 3, V-CAP-3, V-POL-4."""
    france, britain = Power.FRANCE, Power.UNITED_KINGDOM
    log.note(s, Event.FRANCE_FELL, france, t.capital[france])
    s.france_fallen = 1
    s.changed |= t.everywhere
    _occupy_vichy(t, s)
    for zone in each(s.present[france] & t.sea):
        _dispose_of_fleet(t, s, zone)
    for region in each(s.present[france]):
        for unit in units_in(s, region):
            if unit.owner == france:
                pool.hand_over(s, unit, britain)
                on_carrier = unit.aboard != NONE and has(AIRCRAFT, unit.kind)
                if on_carrier and s.units[unit.aboard].owner == britain:
                    pool.disembark(s, unit)
    for territory in each(t.everywhere & ~t.sea):
        if s.original_owner[territory] == france:
            lost = territory == t.capital[france] or territory == t.vichy
            s.original_owner[territory] = NONE if lost else wide(britain)
        if s.owner[territory] == france:
            set_owner(s, territory, britain)
            s.taken &= ~only(territory)
            log.note(s, Event.RESTORED, britain, territory)
    log.credit(s, Event.CASH, france, -s.cash[france])
    s.tokens[france] = s.technologies[france] = 0
    for kind in range(KINDS):
        if s.unplaced[france, kind]:
            log.record(s, Event.FORFEITED, france, kind, NOWHERE, NOWHERE, s.unplaced[france, kind])
            s.unit_count -= s.unplaced[france, kind]
            s.unplaced[france, kind] = 0
    politics.start_war(t, s, Power.ITALY, 1 << britain)
