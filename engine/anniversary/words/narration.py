"""The log of a step as events, each with its words."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby

from warboard.engine import events
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.entries import EntryData, read_log, unlogged
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import (
    KIND_NAMES,
    TECH_NAMES,
)
from warboard.engine.anniversary.state import MAX_EVENTS, State, Tables
from warboard.engine.anniversary.terms import AXIS, Event
from warboard.engine.anniversary.words.plain import force_name, money
from warboard.engine.anniversary.words.wording import place, title
from warboard.engine.compile.sets import has
from warboard.engine.core.state import Ending, Records
from warboard.engine.events import EventKind, Roll

_LINES = {
    Event.TURN: "Round {amount}: {power}",
    Event.TOKENS: "{power} buys research tokens: {amount}",
    Event.TECHNOLOGY: "{power} develops {technology}",
    Event.BOUGHT: "{power} buys {units}",
    Event.RECRUITED: "{power} recruits {units}",
    Event.MENDED: "{power} repairs {amount} damage in {region}",
    Event.LENT: "{power} sends {ipcs} of Lend-Lease to {other}",
    Event.CASH: "{power}: {sign}{ipcs}",
    Event.AID: "{power}: {sign}{ipcs} of aid",
    Event.INCOME: "{power} collects {ipcs}",
    Event.DEAL_OFFERED: "{power} offers the Burma Road deal, asking for {region}",
    Event.DEAL_ACCEPTED: "{power} accepts the deal",
    Event.DEAL_REFUSED: "{power} refuses the deal",
    Event.WAR: "{power} goes to war with {other}",
    Event.MOVED: "{power} moves {units} from {origin} to {region}",
    Event.TOWED: "{power} takes {units} along from {origin} to {region}",
    Event.FERRIED: "{power} flies {units} from {origin} to {region}",
    Event.RAIDING: "{power} sends {units} from {origin} on a raid against {region}",
    Event.AIMED: "{power} aims {units} in {origin} at {region}",
    Event.LOADED: "{power} loads {units} from {origin} in {region}",
    Event.OFFLOADED: "{power} offloads {units} from {origin} into {region}",
    Event.ASSAULT: "{power} will assault {region} from {origin} with {units}",
    Event.BLITZED: "{power} blitzes through {region}",
    Event.CLAIMED: "{region} joins {power}",
    Event.SCRAMBLED: "{power} scrambles {units} from {origin} to {region}",
    Event.INTERCEPTED: "{power} intercepts over {region} with {units}",
    Event.BARRAGE: "{power} barrages {region} with {units}",
    Event.ROCKET: "{power} fires a rocket at {region}",
    Event.V1: "{power} launches {units} at {region}",
    Event.RAID: "{power} raids {region}",
    Event.BOMBED: "{region} takes {amount} damage",
    Event.ATTACKERS: "{power} attacks {region} with {units}",
    Event.DEFENDERS: "{power} defends with {units}",
    Event.FORTIFIED: "The defenders of {region} are behind fortifications",
    Event.BOMBARDED: "{power} bombards {region} with {units}",
    Event.DROPPED: "{power} drops {units} on {region}",
    Event.SUBMERGED: "{power} submerges {units}",
    Event.WOLF_PACK: "{power} strikes as a wolf pack",
    Event.DAMAGED: "{power} takes damage to {units}",
    Event.LOST: "{power} loses {units} in {region}",
    Event.EXPENDED: "{power} has used up {units} on {region}",
    Event.RETREATED: "{power} retreats {units} from {origin}{to}",
    Event.DIVERTED: "{power} lands {units} from {origin} in {region}",
    Event.CAPTURED: "{region} falls to {power}",
    Event.RESTORED: "{region} passes to {power}",
    Event.RAISED: "{power} raises {units} in {region}",
    Event.SEIZED: "{power} takes over {units} in {region}",
    Event.FRANCE_FELL: "France has fallen",
    Event.MINORS_JOINED: "The Axis minors join {power}",
    Event.PLACED: "{power} places {units} in {region}",
    Event.FORFEITED: "{power} forfeits {units}",
    Event.REPAIRING: "{power} starts to repair {units} in {region}",
    Event.REPAIRED: "{power} has repaired {units} in {region}",
}
_KINDS = {event: EventKind[event.name] for event in Event}


def _topic(entry: EntryData) -> tuple[int, ...]:
    """Entries next to each other with the same topic make one event."""
    if "{units}" in _LINES.get(Event(entry.event), "{units}"):
        return entry.event, entry.power, entry.region, entry.origin
    return (id(entry),)


def _dice(board: Board, entries: list[EntryData]) -> events.Event:
    groups, rolls = [], []
    for value, alike in groupby(entries, lambda entry: entry.kind):
        faces = "".join(f"{entry.amount:o}" for entry in alike)
        groups.append(" ".join(faces) + (f" (at {value})" if value else ""))
        rolls += [Roll(int(face), value or None) for face in faces]
    power = entries[0].power
    text = f"{title(board, power)} rolls {', '.join(groups)}"
    return events.Event(EventKind.DICE, text, board.powers[power], rolls=tuple(rolls))


def _event(board: Board, entries: list[EntryData], told: bool) -> events.Event:
    entry = entries[0]
    event = Event(entry.event)
    if event == Event.DICE:
        return _dice(board, entries)
    line = _LINES[event]
    counts: Counter[int] = Counter()
    for alike in entries if "{units}" in line else ():
        counts[alike.kind] += alike.amount
    units = {KIND_NAMES[kind]: counts[kind] for kind in sorted(counts)}
    seized = event == Event.SEIZED  # its origin is the former owner
    other = entry.origin if seized else entry.kind if "{other}" in line else None
    region, origin = place(board, entry.region), "" if seized else place(board, entry.origin)
    technology = TECH_NAMES[entry.kind] if "{technology}" in line else None
    text = line.format(
        power=title(board, entry.power),
        other=other is not None and title(board, other),
        region=region,
        origin=origin,
        to="" if region == origin else f" to {region}",
        units=force_name(units),
        amount=entry.amount,
        ipcs=money(entry.amount),
        sign="+" * (entry.amount > 0),
        technology=technology and technology.replace("_", " "),
    )
    return events.Event(
        kind=_KINDS[event],
        text=text if told else "",
        power=board.powers[entry.power],
        other=None if other is None else board.powers[other],
        region=region or None,
        origin=origin or None,
        units=units,
        amount=0 if units else entry.amount,
        technology=technology,
    )


def _events(board: Board, entries: list[EntryData], told: bool) -> list[events.Event]:
    return [_event(board, list(alike), told) for _, alike in groupby(entries, _topic)]


def _ending(t: Tables, s: State) -> events.Event:
    if s.ending == Ending.TRUNCATED:
        return events.Event(EventKind.ENDED, "The round limit ends the game without a result")
    lead = s.results[0] if has(AXIS, t.power_of[0]) else -s.results[0]
    text = "The Axis wins" if lead > 0 else "The Allies win" if lead else "The game is drawn"
    text += " at the round limit" if s.ending == Ending.TIEBREAK else ""
    return events.Event(EventKind.ENDED, text, "axis" if lead > 0 else "allies" if lead else None)


def log(
    t: Tables, s: State, board: Board, before: Callable[[], Records | None]
) -> list[events.Event]:
    found = _events(board, read_log(s), told=True)
    if s.event_count == MAX_EVENTS:
        found.append(events.Event(EventKind.OVERFLOW, "(more happened than the log holds)"))
        if (earlier := before()) is not None:
            found += _events(board, unlogged(t, settled(earlier), s), told=False)
    if s.ending:
        found.append(_ending(t, s))
    return found
