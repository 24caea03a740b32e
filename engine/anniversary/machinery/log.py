"""Dice, money and the log of what a step caused."""

from warboard.engine.anniversary.state import MAX_EVENTS, State, Unit
from warboard.engine.anniversary.terms import NONE, NOWHERE, Event
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core import rng

MAX_CASH = 30_000
_FULL_OF_DICE = 8**4  # an entry holds five faces


@rule
def record(
    s: State, event: int, power: int, kind: int, region: int, origin: int, amount: int
) -> None:
    if s.event_count < MAX_EVENTS:
        entry = s.events[s.event_count]
        s.event_count += 1
        entry.event, entry.power, entry.kind = event, power, kind
        entry.region, entry.origin, entry.amount = region, origin, amount


@rule
def note(s: State, event: int, power: int, region: int) -> None:
    record(s, event, power, NONE, region, NOWHERE, 0)


@rule
def note_unit(s: State, event: int, unit: Unit, origin: int) -> None:
    """Log what happened to a unit, in one entry with those like it just before."""
    if s.event_count:
        last = s.events[s.event_count - 1]
        alike = last.event == event and last.kind == unit.kind and last.power == unit.owner
        if alike and last.region == unit.region and last.origin == origin:
            last.amount += 1
            return
    record(s, event, unit.owner, unit.kind, unit.region, origin, 1)


@hot_rule
def roll(s: State, power: int, value: int) -> int:
    """One die. `value` is what it must not exceed to hit, or 0; it is only for the log."""
    if s.dice_used < s.dice_scripted:
        face = wide(s.dice[s.dice_used])
        s.dice_used += 1
    else:
        face = rng.below(s.stream, 6) + 1
    # Dice may fill only half of the log, so that a long battle's outcome still fits.
    if s.event_count < MAX_EVENTS // 2:
        last = s.events[max(s.event_count - 1, 0)]
        alike = last.event == Event.DICE and last.power == power and last.kind == value
        if s.event_count and alike and last.amount < _FULL_OF_DICE:
            last.amount = last.amount * 8 + face
        else:
            record(s, Event.DICE, power, value, NOWHERE, NOWHERE, face)
    return face


@rule
def roll_hits(s: State, power: int, dice: int, value: int) -> int:
    """B-CBT-5: how many of the dice show `value` or less. Nothing is rolled at a value of 0."""
    hits = 0
    for _ in range(dice if value else 0):
        hits += roll(s, power, value) <= value
    return hits


@rule
def credit(s: State, event: int, power: int, amount: int) -> None:
    """Add to a power's cash, or with a negative amount take from it."""
    amount = min(amount, MAX_CASH - s.cash[power])
    if amount:
        s.cash[power] += amount
        record(s, event, power, NONE, NOWHERE, NOWHERE, amount)
