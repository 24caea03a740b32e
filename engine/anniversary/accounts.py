"""The ledger of an Anniversary game, as `play.ledger.Accounts`. Units count at their list price."""

from typing import Any

import numpy as np

from warboard.engine.anniversary.data.entries import unlogged
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.relations import side_of
from warboard.engine.anniversary.state import ENTRY, MAX_EVENTS, Entry, State, Tables
from warboard.engine.anniversary.terms import KINDS, NONE, NOWHERE, POWERS, Event, Kind, Phase
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has, size
from warboard.engine.core.state import Records, allocate
from warboard.engine.play.ledger import BY_KIND, Book, Headings, Ledger, Measure


def headings(ruleset: Any) -> Headings:
    t: Tables = ruleset._tables
    names = ruleset._board.powers
    powers = [name if has(t.playing, power) else None for power, name in enumerate(names)]
    sides = [name and names.side(name) for name in powers]
    capitals = [None if home == NOWHERE else ruleset.regions[home] for home in t.capital.tolist()]
    for name in ruleset.with_capitals if ruleset.generated else ():
        capitals[names.find(name)] = "varies by board"
    return Headings(powers, sides, capitals, KIND_NAMES, "IPCs")


@rule
def _post_dice(entry: Entry, book: Book, ledger: Ledger) -> None:
    if not has(side_of(book.mover), entry.power):
        book.enemy = entry.power
    faces, chance = wide(entry.amount), min(entry.kind, 6) / 6
    while faces and entry.kind:
        ledger[book.period, entry.power, Measure.HITS] += faces % 8 <= entry.kind
        ledger[book.period, entry.power, Measure.EXPECTED] += chance
        ledger[book.period, entry.power, Measure.VARIANCE] += chance * (1 - chance)
        faces //= 8


@rule
def _post_loss(entry: Entry, worth: int, book: Book, ledger: Ledger) -> None:
    """The mover gets the credit for an enemy's losses, and the defender for the attacker's."""
    ledger[book.period, entry.power, Measure.LOST] += worth
    in_battle = book.enemy != NONE and (entry.region == book.battlefield or entry.region == NOWHERE)
    if not has(side_of(book.mover), entry.power):
        ledger[book.period, book.mover, Measure.DESTROYED] += worth
    elif in_battle:
        ledger[book.period, book.enemy, Measure.DESTROYED] += worth


@rule
def _post_capture(t: Tables, entry: Entry, book: Book, ledger: Ledger) -> None:
    ledger[book.period, book.mover, Measure.CAPTURES] += 1
    for power in range(POWERS):
        if t.capital[power] == entry.region and not has(side_of(power), entry.power):
            ledger[book.period, power, Measure.CAPITAL_FALLS] += 1


@rule
def _post_entries(t: Tables, entries: Any, count: int, book: Book, ledger: Ledger) -> None:
    for index in range(count):
        entry = entries[index]
        event, power, kind, amount = entry.event, entry.power, entry.kind, entry.amount
        if event == Event.DICE:
            _post_dice(entry, book, ledger)
        elif event == Event.LOST:
            _post_loss(entry, amount * t.cost[kind], book, ledger)
            ledger[book.period, power, BY_KIND + KINDS + t.whole[kind]] += amount
        elif event == Event.DAMAGED:
            _post_loss(entry, amount * (t.cost[kind] - t.cost[t.after_hit[kind]]), book, ledger)
        elif event == Event.BOUGHT or event == Event.RECRUITED:
            ledger[book.period, power, Measure.BOUGHT] += amount * t.cost[kind]
            ledger[book.period, power, BY_KIND + kind] += amount
        elif event == Event.INCOME:
            ledger[book.period, power, Measure.INCOME] += amount
        elif event == Event.CAPTURED:
            _post_capture(t, entry, book, ledger)
        elif event == Event.ATTACKERS:
            opens = index == 0 or entries[index - 1].event != Event.ATTACKERS
            ledger[book.period, power, Measure.ATTACKS] += opens
            book.mover = power
        elif event == Event.DEFENDERS and entries[index - 1].event != event:  # their spokesman
            book.enemy, book.battlefield = power, entry.region
        elif event == Event.RAID:
            book.enemy, book.battlefield = NONE, entry.region
        elif event == Event.TURN:
            book.period, book.mover, book.enemy = amount - 1, power, NONE


@rule
def post(t: Tables, s: State, book: Book, ledger: Ledger) -> bool:
    if s.event_count:
        _post_entries(t, s.events, s.event_count, book, ledger)
    if s.event_count == MAX_EVENTS:
        return False
    book.mover = s.power
    if s.phase != Phase.COMBAT:
        book.enemy = NONE
    return True


@jit
def _post_rest(tables: Records, entries: Records, books: Records, ledger: Ledger) -> None:
    _post_entries(tables[0], entries, len(entries), books[0], ledger)


def post_unlogged(
    tables: Records, before: Records, after: Records, books: Records, ledger: Ledger
) -> None:
    rest = unlogged(settled(tables), settled(before), settled(after))
    entries = allocate(ENTRY, len(rest))
    entries[:] = np.array([tuple(entry) for entry in rest], ENTRY)
    _post_rest(tables, entries, books, ledger)
    after["event_count"] = 0


@rule
def take_stock(t: Tables, s: State, ledger: Ledger, period: int) -> None:
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE:
            ledger[period, unit.owner, Measure.FORCES] += t.cost[unit.kind]
    for power in each(t.playing):
        ledger[period, power, Measure.CITIES] = size(t.cities & s.land[power])
        factories = size(s.factories & s.land[power])
        ledger[period, power, Measure.FORCES] += factories * t.cost[Kind.FACTORY]
