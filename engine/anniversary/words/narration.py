"""The log of a step in words."""

from collections import Counter
from itertools import groupby
from typing import Any, NamedTuple

from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, TECH_NAMES, say_force
from warboard.engine.anniversary.state import MAX_EVENTS, State, Tables
from warboard.engine.anniversary.terms import AXIS, Event
from warboard.engine.anniversary.words.wording import place, title
from warboard.engine.compile.sets import has
from warboard.engine.core.state import Ending

_LINES = {
    Event.TURN: "Round {amount}: {power}",
    Event.TOKENS: "{power} buys research tokens: {amount}",
    Event.TECHNOLOGY: "{power} develops {technology}",
    Event.BOUGHT: "{power} buys {units}",
    Event.RECRUITED: "{power} recruits {units}",
    Event.MENDED: "{power} repairs {amount} damage in {region}",
    Event.LENT: "{power} sends {amount} IPCs of Lend-Lease to {other}",
    Event.CASH: "{power}: {amount:+} IPCs",
    Event.AID: "{power}: {amount:+} IPCs of aid",
    Event.INCOME: "{power} collects {amount} IPCs",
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
    Event.BOMBARDED: "{power} bombards {origin} with {units}",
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


class EntryData(NamedTuple):
    """An `Entry`, read once."""

    amount: int
    event: int
    power: int
    kind: int
    region: int
    origin: int


def read_log(s: State) -> list[EntryData]:
    events: Any = s.events
    return list(map(EntryData._make, events.records[: s.event_count].tolist()))


def _topic(entry: EntryData) -> tuple[int, ...]:
    """Entries next to each other with the same topic make one line."""
    if "{units}" in _LINES.get(Event(entry.event), "{units}"):
        return entry.event, entry.power, entry.region, entry.origin
    return (id(entry),)


def _dice(entries: list[EntryData]) -> str:
    groups = []
    for value, alike in groupby(entries, lambda entry: entry.kind):
        faces = " ".join("".join(f"{entry.amount:o}" for entry in alike))
        groups.append(f"{faces} (at {value})" if value else faces)
    return f"{title(entries[0].power)} rolls {', '.join(groups)}"


def _line(board: Board, entries: list[EntryData]) -> str:
    entry = entries[0]
    if entry.event == Event.DICE:
        return _dice(entries)
    text = _LINES[Event(entry.event)]
    words: dict[str, Any] = {"power": title(entry.power), "amount": entry.amount}
    words["region"] = place(board, entry.region)
    words["to"] = "" if entry.region == entry.origin else f" to {words['region']}"
    if "{origin}" in text:
        words["origin"] = place(board, entry.origin)
    if "{other}" in text:
        words["other"] = title(entry.kind)
    if "{technology}" in text:
        words["technology"] = TECH_NAMES[entry.kind]
    if "{units}" in text:
        counts: Counter[int] = Counter()
        for other in entries:
            counts[other.kind] += other.amount
        words["units"] = say_force({KIND_NAMES[kind]: counts[kind] for kind in sorted(counts)})
    return text.format(**words)


def events(t: Tables, s: State, board: Board) -> list[str]:
    lines = [_line(board, list(entries)) for _, entries in groupby(read_log(s), _topic)]
    if s.event_count == MAX_EVENTS:
        lines.append("(more happened than the log holds)")
    if s.ending == Ending.TRUNCATED:
        lines.append("The round limit ends the game without a result")
    elif s.ending:
        lead = s.results[0] if has(AXIS, t.power_of[0]) else -s.results[0]
        outcome = "The Axis wins" if lead > 0 else "The Allies win" if lead else "The game is drawn"
        lines.append(outcome + (" at the round limit" if s.ending == Ending.TIEBREAK else ""))
    return lines
