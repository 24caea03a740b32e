"""The entries of a step's log, and those for which a full log had no room."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from warboard.engine.anniversary.data.export import UnitData, read_units
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import AXIS, NONE, NOWHERE, Event, Kind, Power, Status
from warboard.engine.compile.sets import each, has


class EntryData(NamedTuple):
    """An `Entry`, read once."""

    amount: int
    event: int
    power: int
    kind: int = NONE
    region: int = NOWHERE
    origin: int = NOWHERE


def read_log(s: State) -> list[EntryData]:
    events: Any = s.events
    return list(map(EntryData._make, events.records[: s.event_count].tolist()))


def unlogged(t: Tables, before: State, after: State) -> list[EntryData]:
    """The changes to units, territory and cash that the log of the step between them lacks."""
    logged = read_log(after)
    missing = Counter(_unit_changes(t, before, after))
    for entry in logged:
        former = entry.origin if entry.event == Event.SEIZED else NOWHERE
        if (change := (entry.event, entry.power, entry.kind, former)) in missing:
            missing[change] -= entry.amount
    units = [
        EntryData(count, event, power, kind, NOWHERE, former)
        for (event, power, kind, former), count in sorted(missing.items())
        if count > 0
    ]
    return [*units, *_transfers(t, before, after, logged), *_payments(before, after, logged)]


def _unit_changes(t: Tables, before: State, after: State) -> Iterator[tuple[int, int, int, int]]:
    """For each change to a unit: the event, its power, the kind, and any former owner.

    A destroyed unit's record keeps its last kind and owner, until a new unit takes its number.
    """
    earlier = {unit.number: unit for unit in read_units(before) if unit.region != NOWHERE}
    for new in read_units(after):
        old, birth = earlier.get(new.number), _birth(t, before, after, new)
        if birth is not None:
            yield birth, new.owner, new.kind, NOWHERE
        if old is None:
            continue
        replaced = birth is not None or t.whole[new.kind] != t.whole[old.kind]
        last = old if replaced else new
        if last.kind != old.kind:
            change = Event.DAMAGED if last.kind == t.after_hit[old.kind] else Event.REPAIRED
            yield change, old.owner, old.kind, NOWHERE
        if last.owner != old.owner:
            yield Event.SEIZED, last.owner, last.kind, old.owner
        if replaced or new.region == NOWHERE:
            launched = old.kind == Kind.V1_ROCKET and old.status & Status.RAIDING
            yield Event.EXPENDED if launched else Event.LOST, last.owner, last.kind, NOWHERE
    for territory in each(before.factories & ~after.factories):
        yield Event.LOST, int(before.owner[territory]), Kind.FACTORY, NOWHERE


def _birth(t: Tables, before: State, after: State, unit: UnitData) -> int | None:
    """How a unit came onto the board, if it did so unasked in this step."""
    if (unit.region, unit.owner, unit.kind) == (t.vichy, Power.GERMANY, Kind.INFANTRY):  # V-FRA-1
        fell = after.france_fallen and not before.france_fallen
        return Event.RAISED if fell and before.owner[t.vichy] == Power.FRANCE else None
    by_road = unit.region == t.road_end and unit.kind == before.road_unit != after.road_unit
    return Event.PLACED if by_road and unit.status & Status.NEW else None  # V-CHN-1


def _transfers(
    t: Tables, before: State, after: State, logged: list[EntryData]
) -> Iterator[EntryData]:
    owners = before.owner[: t.region_count].tolist()
    for entry in logged:
        if entry.event in (Event.CAPTURED, Event.RESTORED, Event.CLAIMED):
            owners[entry.region] = entry.power
    for territory, former in enumerate(owners):
        owner = int(after.owner[territory])
        if owner != former:
            allied = former != Power.NEUTRAL and has(AXIS, former) == has(AXIS, owner)
            yield EntryData(0, Event.RESTORED if allied else Event.CAPTURED, owner, NONE, territory)


def _payments(before: State, after: State, logged: list[EntryData]) -> Iterator[EntryData]:
    gains = (after.cash - before.cash).tolist()
    for entry in logged:
        if entry.event in (Event.CASH, Event.INCOME):
            gains[entry.power] -= entry.amount
    for power, gain in enumerate(gains):
        if gain:
            collected = gain > 0 and after.turns > before.turns
            yield EntryData(gain, Event.INCOME if collected else Event.CASH, power)
