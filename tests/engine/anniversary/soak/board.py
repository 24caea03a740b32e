"""The check of the whole board: every list, every unit and every territory against the books."""

from tests.engine.anniversary.soak.books import Breach, Sight, allied, counted_as, flag
from tests.engine.anniversary.soak.frontiers import is_beyond_china, is_neutral_america, shares
from warboard.engine.anniversary.state import MAX_UNITS
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    AXIS,
    CARRIER_AIRCRAFT,
    CARRIERS,
    DAMAGED,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    OWNERS,
    POWERS,
    SHIPS,
    Kind,
    Phase,
    Power,
    Status,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has, size

_OUTLASTING_TURNS = Status.FROZEN | Status.BARRED | Status.REPAIRING
_ONLY_IN_COMBAT = Status.FIGHTING | Status.SCRAMBLED


@rule
def _blame(b, breach, unit):
    flag(b, breach, unit.owner, unit.kind, unit.region)


@rule
def _is_unit(s, number):
    return 0 <= number < s.unit_top and s.units[number].region != NOWHERE


@rule
def _check_hold(t, s, b, tally, holder):
    """B-TRN-1, B-AIR-7, B-TECH-7, V-UNIT-3, V-UNIT-7."""
    count = foot = kinds = 0
    for number in (holder.first, holder.second):
        if number == NONE:
            continue
        if not _is_unit(s, number) or s.units[number].aboard != holder.number:
            _blame(b, Breach.BROKEN_CARGO_LINK, holder)
            return
        unit = s.units[number]
        landing = s.phase == Phase.COMBAT and unit.region == s.battle.region
        if unit.region != holder.region and not (landing and holder.kind == Kind.TRANSPORT):
            _blame(b, Breach.BROKEN_CARGO_LINK, holder)
        if not shares(b, unit.owner, holder.owner):
            _blame(b, Breach.OVERLOADED, holder)
        count, foot, kinds = count + 1, foot + has(FOOT, unit.kind), kinds | 1 << unit.kind
        guest = has(CARRIERS, holder.kind)
        tally.sights[Sight.GUEST_ABOARD] += guest
        tally.sights[Sight.ALLIED_CARGO] += not guest and unit.owner != holder.owner
    if holder.first == NONE or holder.first == holder.second:
        _blame(b, Breach.BROKEN_CARGO_LINK, holder)
    if holder.kind == Kind.TRANSPORT:
        fits = kinds & ~LAND_UNITS == 0 and count - foot <= 1
    elif has(CARRIERS, holder.kind):
        fits = kinds & ~CARRIER_AIRCRAFT == 0 and count <= t.aircraft[holder.kind]
    else:
        plane = holder.kind == Kind.BOMBER or holder.kind == Kind.TRANSPORT_PLANE
        fits = plane and count == 1 and foot == 1 and Phase.COMBAT_MOVE <= s.phase <= Phase.COMBAT
    if not fits:
        _blame(b, Breach.OVERLOADED, holder)


@rule
def _check_ashore(t, s, b, unit, at_rest):
    """A unit in a territory. Only the mover's may be on foreign land, and only for a while."""
    owner, territory = unit.owner, unit.region
    if has(SHIPS, unit.kind):
        _blame(b, Breach.WRONG_ELEMENT, unit)
    if has(t.closed, territory) or (owner == Power.CHINA and is_beyond_china(t, territory)):
        _blame(b, Breach.IN_CLOSED_REGION, unit)
    host = b.owner[territory]
    if owner == host or (shares(b, owner, host) and not b.dormant[territory]):
        return
    if allied(owner, host) and has(t.start.present[owner], territory):  # a set-up may put it there
        return
    movers = owner == s.power or (not t.variant and allied(owner, s.power))  # B-CHN-2
    last_phase = Phase.NONCOMBAT_MOVE if has(AIRCRAFT, unit.kind) else Phase.COMBAT
    expelled = unit.status & Status.DISPLACED != 0 and s.phase == Phase.COMBAT  # B-ESC-4
    if at_rest or not (expelled or (movers and s.phase <= last_phase)):
        _blame(b, Breach.ON_FOREIGN_LAND, unit)


@rule
def _check_flags(t, s, b, unit, at_rest):
    status = unit.status
    wrong = status & Status.ON_TRIAL != 0
    wrong |= (
        s.phase != Phase.COMBAT and s.phase != Phase.COMBAT_MOVE and status & _ONLY_IN_COMBAT > 0
    )
    wrong |= status & Status.FROZEN != 0 and not is_neutral_america(t, b, unit.owner)
    wrong |= status & Status.BARRED != 0 and s.round_number > 1
    wrong |= status & Status.REPAIRING != 0 and not has(DAMAGED, unit.kind)
    wrong |= at_rest and (status & ~_OUTLASTING_TURNS != 0 or unit.spent != 0)
    if wrong:
        _blame(b, Breach.FLAG_OUTLIVED_ITS_TIME, unit)


@rule
def _check_decks(t, s, b, zone, flyers):
    """B-AIR-3, between turns. The mover's guests have taken off, and may use any ally's deck."""
    for power in each(flyers):
        room, number = 0, s.head[zone] + 0
        while number != NONE:
            unit = s.units[number]
            number = unit.next + 0
            if unit.owner == power or (power == b.mover and shares(b, power, unit.owner)):
                room += t.aircraft[unit.kind] - (has(AIRCRAFT, unit.kind) and unit.aboard == NONE)
                room -= has(CARRIERS, unit.kind) * ((unit.first != NONE) + (unit.second != NONE))
        if room < 0:
            flag(b, Breach.AIRCRAFT_WITHOUT_DECK, power, NONE, zone)


@rule
def _check_region(t, s, b, tally, region, at_rest):
    """Returns how many units it holds."""
    at_sea, number, previous = has(t.sea, region), s.head[region] + 0, NONE
    count = owners = flyers = 0
    while number != NONE:
        if not 0 <= number < s.unit_top or count > s.unit_top:
            flag(b, Breach.BROKEN_UNIT_LIST, NONE, NONE, region)
            return count
        unit = s.units[number]
        kind, owner = unit.kind, unit.owner
        linked = unit.number == number and unit.previous == previous and unit.region == region
        if not linked or not 0 <= owner < OWNERS or not 0 <= kind < Kind.FACTORY:
            flag(b, Breach.BROKEN_UNIT_LIST, NONE, NONE, region)
            return count
        b.counted[owner, kind] += 1
        count, owners, previous, number = count + 1, owners | 1 << owner, number, unit.next + 0
        if unit.status or unit.spent:
            _check_flags(t, s, b, unit, at_rest)
        if unit.first != NONE or unit.second != NONE:
            _check_hold(t, s, b, tally, unit)
        if unit.aboard != NONE:
            holder = s.units[unit.aboard if _is_unit(s, unit.aboard) else unit.number]
            if holder.first != unit.number and holder.second != unit.number:
                _blame(b, Breach.BROKEN_CARGO_LINK, unit)
        if not at_sea:
            if owner != b.owner[region] or kind >= Kind.SUBMARINE or owner == Power.CHINA:
                _check_ashore(t, s, b, unit, at_rest)
        elif owner == Power.CHINA:
            _blame(b, Breach.IN_CLOSED_REGION, unit)
        elif unit.aboard == NONE and not has(SHIPS, kind):
            flyers |= 1 << owner
            if has(LAND_UNITS, kind) or (at_rest and not has(CARRIER_AIRCRAFT, kind)):
                _blame(b, Breach.WRONG_ELEMENT, unit)
    if count and has(t.closed, region):
        flag(b, Breach.IN_CLOSED_REGION, NONE, NONE, region)
    for owner in each(owners):
        if not has(s.present[owner], region):
            flag(b, Breach.STALE_SUMMARY, owner, NONE, region)
    if at_rest and flyers:
        _check_decks(t, s, b, region, flyers)
    return count


@rule
def _check_territories(t, s, b):
    held = 0
    for territory in each(t.everywhere & ~t.sea):
        owner = b.owner[territory]
        agreed = owner == s.owner[territory] and b.damage[territory] == s.damage[territory]
        agreed &= b.factory[territory] == has(s.factories, territory)
        agreed &= b.dormant[territory] == has(s.dormant, territory)
        agreed &= b.original_owner[territory] == s.original_owner[territory]
        if not agreed:
            flag(b, Breach.TERRITORY_UNACCOUNTED_FOR, owner, NONE, territory)
        elif owner != NONE and has(s.land[owner], territory):
            held += 1
        elif not has(t.closed, territory):
            flag(b, Breach.STALE_SUMMARY, owner, NONE, territory)
    for owner in range(OWNERS):
        held -= size(s.land[owner])
    if held:
        flag(b, Breach.STALE_SUMMARY, NONE, NONE, NOWHERE)


@rule
def _check_accounts(t, s, b, on_board):
    """The units, by kind and owner. Also the pool, whose size keeps the state from overflowing."""
    total = on_board + (0 if b.france_fallen else t.vichy_infantry)
    for owner in range(OWNERS):
        if not t.two_hit_units:  # B-UNIT-15
            damaged = b.counted[owner, Kind.BATTLESHIP_DAMAGED] + 0
            b.counted[owner, Kind.BATTLESHIP_DAMAGED] = 0
            b.counted[owner, counted_as(t, Kind.BATTLESHIP_DAMAGED)] += damaged
            if damaged and s.phase != Phase.COMBAT:
                flag(b, Breach.ILLEGAL_DAMAGE, owner, Kind.BATTLESHIP_DAMAGED, NOWHERE)
        for kind in range(KINDS):
            if b.counted[owner, kind] != b.units[owner, kind]:
                flag(b, Breach.UNITS_UNACCOUNTED_FOR, owner, kind, NOWHERE)
            b.counted[owner, kind] = 0
    for owner in range(POWERS):
        for kind in range(KINDS):
            waiting = s.unplaced[owner, kind] + (owner == Power.CHINA and kind == s.road_unit)
            total += waiting
            if waiting != b.unplaced[owner, kind]:
                flag(b, Breach.UNPLACED_UNITS_UNACCOUNTED_FOR, owner, kind, NOWHERE)
    free, number = 0, s.free_unit + 0
    while 0 <= number < s.unit_top and free <= s.unit_top and s.units[number].region == NOWHERE:
        free, number = free + 1, s.units[number].previous + 0
    if number != NONE or free + on_board != s.unit_top:
        flag(b, Breach.BROKEN_UNIT_LIST, NONE, NONE, NOWHERE)
    if total != s.unit_count or total > MAX_UNITS:
        flag(b, Breach.STALE_SUMMARY, NONE, NONE, NOWHERE)


@rule
def _check_calendar(t, s, b):
    """V-POL-7, V-NEU-3, V-FRA-1 and 2."""
    america, paris = Power.UNITED_STATES, t.capital[Power.FRANCE]
    entered = b.wars[america] != t.start.wars[america] or b.round_number >= t.us_entry_round
    if entered and has(t.playing, america) and b.wars[america] != AXIS & t.playing:
        flag(b, Breach.CALENDAR_MISSED, america, NONE, NOWHERE)
    if s.dormant and b.round_number + (b.mover == Power.GERMANY) > t.minors_join_round:
        flag(b, Breach.CALENDAR_MISSED, Power.GERMANY, NONE, NOWHERE)
    if not has(t.playing, Power.FRANCE):
        return
    remains = size(s.land[Power.FRANCE])
    for kind in range(KINDS):
        remains += b.units[Power.FRANCE, kind] + b.unplaced[Power.FRANCE, kind]
    if remains > 0 if b.france_fallen else b.owner[paris] != Power.FRANCE:
        flag(b, Breach.CALENDAR_MISSED, Power.FRANCE, NONE, paris)


@rule
def check_board(t, s, b, tally):
    at_rest = s.phase < Phase.COMBAT_MOVE or (s.phase == Phase.COMBAT_MOVE and not s.underway)
    on_board = 0
    for region in range(t.region_count):
        if s.head[region] != NONE:
            on_board += _check_region(t, s, b, tally, region, at_rest)
    _check_accounts(t, s, b, on_board)
    _check_territories(t, s, b)
    if t.variant and at_rest:
        _check_calendar(t, s, b)
    b.stirred = 0
    tally.sights[Sight.BOARD_CHECK] += 1
    tally.most_units = max(tally.most_units, on_board)
