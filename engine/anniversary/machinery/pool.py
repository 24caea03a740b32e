"""The units on the board: making, moving, loading and destroying them."""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.state import State, Unit
from warboard.engine.anniversary.terms import NONE, NOWHERE, Event
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import only


@rule
def _link(s: State, unit: Unit, region: int) -> None:
    unit.region = region
    unit.previous = NONE
    unit.next = s.head[region]
    if unit.next != NONE:
        s.units[unit.next].previous = unit.number
    s.head[region] = unit.number
    s.present[unit.owner] |= only(region)
    s.changed |= only(region)


@rule
def _unlink(s: State, unit: Unit) -> None:
    if unit.previous == NONE:
        s.head[unit.region] = unit.next
    else:
        s.units[unit.previous].next = unit.next
    if unit.next != NONE:
        s.units[unit.next].previous = unit.previous
    s.changed |= only(unit.region)


@rule
def spawn(s: State, kind: int, owner: int, region: int, status: int) -> Unit:
    """Put a unit on the board. It must be counted in `unit_count` already, which ensures room."""
    number = s.free_unit
    if number == NONE:
        number = s.unit_top
        s.unit_top += 1
    else:
        s.free_unit = s.units[number].previous
    unit = s.units[number]
    unit.number, unit.kind, unit.owner, unit.status, unit.spent = number, kind, owner, status, 0
    unit.aboard = unit.first = unit.second = NONE
    unit.came_from = unit.target = NOWHERE
    _link(s, unit, region)
    return unit


@rule
def relocate(s: State, unit: Unit, region: int) -> None:
    """Move a unit and whatever is aboard it."""
    for number in (unit.number, unit.first, unit.second):
        if number != NONE:
            _unlink(s, s.units[number])
            _link(s, s.units[number], region)


@rule
def board(s: State, unit: Unit, holder: Unit) -> None:
    relocate(s, unit, holder.region)
    unit.aboard = holder.number
    if holder.first == NONE:
        holder.first = unit.number
    else:
        holder.second = unit.number


@rule
def disembark(s: State, unit: Unit) -> None:
    """Free a unit from whatever holds it, leaving it where it is."""
    if unit.aboard != NONE:
        holder = s.units[unit.aboard]
        if holder.first == unit.number:
            holder.first = holder.second
        holder.second = unit.aboard = NONE
        s.changed |= only(unit.region) | only(holder.region)


@rule
def recall(s: State, unit: Unit) -> None:
    """Undo `spawn`."""
    _unlink(s, unit)
    unit.region = NOWHERE
    unit.status = 0
    unit.previous = s.free_unit
    s.free_unit = unit.number


@rule
def remove(s: State, unit: Unit, event: int) -> None:
    """Take a unit that holds no other out of the game."""
    log.note_unit(s, event, unit, NOWHERE)
    disembark(s, unit)
    recall(s, unit)
    s.unit_count -= 1


@rule
def destroy(s: State, unit: Unit) -> None:
    """B-TRN-1, B-AIR-7: what is aboard a unit is lost with it."""
    for number in (unit.second, unit.first, unit.number):
        if number != NONE:
            remove(s, s.units[number], Event.LOST)


@rule
def hand_over(s: State, unit: Unit, owner: int) -> None:
    former = unit.owner
    unit.owner = owner
    s.present[owner] |= only(unit.region)
    s.changed |= only(unit.region)
    log.note_unit(s, Event.SEIZED, unit, former)
