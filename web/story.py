"""A game's events as turns, each with a summary and a list of entries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from warboard.engine import Event
from warboard.engine import EventKind as Kind
from warboard.web import battles
from warboard.web.guides.base import Guide

MOVES = {
    *(Kind.MOVED, Kind.TOWED, Kind.FERRIED, Kind.RAIDING, Kind.AIMED, Kind.LOADED),
    *(Kind.OFFLOADED, Kind.ASSAULT, Kind.SCRAMBLED, Kind.DIVERTED),
}
_MARKS = {
    **dict.fromkeys(MOVES, "move"),
    **dict.fromkeys((Kind.PLACED, Kind.RAISED, Kind.SENT), "place"),
    **dict.fromkeys((Kind.CAPTURED, Kind.CLAIMED), "capture"),
    **dict.fromkeys(battles.OPENINGS, "battle"),
}
_MERGED = {*MOVES, Kind.BOUGHT, Kind.PLACED}
_UNTOLD = {Kind.CASH, Kind.AID, Kind.ENDED}  # the standings and the verdict show these
_NEWS = {
    *(Kind.WAR, Kind.TECHNOLOGY, Kind.FRANCE_FELL, Kind.MINORS_JOINED, Kind.DEAL_ACCEPTED),
    *(Kind.DEAL_REFUSED, Kind.LENT, Kind.ELIMINATED, Kind.FORFEITED),
}


class TimedEvent(NamedTuple):
    moment: int  # the number of decisions made by then
    event: Event


def tell_turn(guide: Guide, timed_events: Sequence[TimedEvent], end: int) -> dict[str, Any]:
    """The first event opens the turn, and `end` is the turn's last moment so far."""
    (start, heading), *rest = timed_events
    told = entries(guide, rest)
    return {
        "round": heading.amount,
        "power": heading.power,
        "start": start,
        "end": end,
        "entries": told,
        "summary": list(_summary(guide, [event for _, event in rest], told)),
    }


def entries(guide: Guide, timed_events: Sequence[TimedEvent]) -> list[dict[str, Any]]:
    """One for each battle, each order however many kinds it took, and each other event."""
    groups: list[list[TimedEvent]] = []
    events: list[Event] = []
    for timed in timed_events:
        if (event := timed.event).kind in _UNTOLD:
            continue
        if not events or not _goes_on(events, event):
            groups.append([])
            events = []
        groups[-1].append(timed)
        events.append(event)
    return [_entry(guide, group) for group in groups]


def _goes_on(group: Sequence[Event], event: Event) -> bool:
    first = group[0]
    if first.kind in battles.OPENINGS:
        return battles.continues(group, event)
    return first.kind in _MERGED and order_of(first) == order_of(event)


def order_of(event: Event) -> tuple[object, ...]:
    """The same for the events of one whole order."""
    origin = None if event.kind == Kind.PLACED else event.origin
    return event.kind, event.power, origin, event.region


def _entry(guide: Guide, group: Sequence[TimedEvent]) -> dict[str, Any]:
    events = [event for _, event in group]
    first = events[0]
    text = guide.plain(first.text)
    entry: dict[str, Any] = {"from": group[0].moment, "at": group[-1].moment, "text": text}
    if first.region and first.kind in _MARKS:
        entry |= {"mark": _MARKS[first.kind], "power": first.power, "region": first.region}
    if first.kind in MOVES:
        entry["origin"] = first.origin
    if first.kind in battles.OPENINGS:
        entry |= battles.tell(guide, events)
    elif len(events) > 1:
        whole = guide.force(_total(events, first.kind))
        entry["text"] = text.replace(guide.force(first.units), whole, 1)
    if first.kind == Kind.INCOME:
        entry["collected"] = {first.power: first.amount}
    if lost := battles.losses(events):
        entry["lost"] = lost
    return entry


def _total(events: Sequence[Event], *kinds: Kind) -> Counter[str]:
    units: Counter[str] = Counter()
    for event in events:
        if event.kind in kinds:
            units.update(event.units)
    return units


def _summary(
    guide: Guide, events: Sequence[Event], told: Sequence[dict[str, Any]]
) -> Iterator[str]:
    """The most important lines come first."""
    taken = [str(event.region) for event in events if _MARKS.get(event.kind) == "capture"]
    if taken:
        yield f"Took {', '.join(taken)}"
    yield from (guide.plain(event.text) for event in events if event.kind in _NEWS and event.text)
    for entry in told:
        if entry.get("mark") == "battle" and entry["outcome"] != "taken":
            yield f"{entry['region']}: {entry['outcome'] or 'attacked'}"
    for power, units in battles.losses(events).items():
        yield f"{guide.name(power)} lost {guide.force(units)}"
    if bought := _total(events, Kind.BOUGHT, Kind.RECRUITED):
        yield f"Bought {guide.force(bought)}"
    unplaced = bought - _total(events, Kind.PLACED, Kind.FORFEITED)
    if unplaced and any(event.kind == Kind.INCOME for event in events):
        yield f"Kept back {guide.force(unplaced)}"
