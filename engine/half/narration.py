"""What a step caused, as events, each with its words."""

from collections.abc import Iterator, Sequence

from warboard.engine import events
from warboard.engine.core.state import Ending
from warboard.engine.events import EventKind, Roll
from warboard.engine.half.names import CARD_NAMES, SQUARE_NAMES, armies_text
from warboard.engine.half.state import LOWEST_RANK, Event, State, Tables
from warboard.engine.half.wording import force_on, succeeded


def log(t: Tables, s: State, seats: Sequence[str]) -> list[events.Event]:
    flags, player, square = int(s.events), seats[s.last_seat], SQUARE_NAMES[s.last_square]
    found = []
    if flags & Event.STAYED:
        found.append(events.Event(EventKind.STAYED, f"{player} does not move", player))
    if flags & Event.MOVED:
        found += _invasion(t, s, seats) if s.move_defenders else [_move(s, seats)]
    if flags & Event.RESHUFFLED:
        found.append(events.Event(EventKind.RESHUFFLED, "the deck is reshuffled"))
    if flags & Event.SENT:
        text = f"{player} sends an army to {square}"
        origin = SQUARE_NAMES[s.move_target]
        found.append(events.Event(EventKind.SENT, text, player, None, square, origin, _armies(1)))
    if flags & Event.BLOCKED:
        blocked = seats[s.move_seat] if flags & Event.SENT else player
        text = f"{blocked} cannot raise: an enemy holds their capital"
        found.append(events.Event(EventKind.BLOCKED, text, blocked))
    if flags & Event.RAISED:
        text = f"{player} raises an army on {square}"
        found.append(events.Event(EventKind.RAISED, text, player, region=square, units=_armies(1)))
    if flags & Event.DECLINED:
        found.append(events.Event(EventKind.DECLINED, f"{player} does not raise", player))
    if flags and s.ending != Ending.NONE:
        found.append(_ending(s, seats))
    return found


def _armies(count: int) -> dict[str, int]:
    return {"army": count} if count else {}


def _move(s: State, seats: Sequence[str]) -> events.Event:
    player = seats[s.move_seat]
    source, target = SQUARE_NAMES[s.move_source], SQUARE_NAMES[s.move_target]
    text = f"{player} moves {armies_text(s.move_armies)} from {source} to {target}"
    return events.Event(EventKind.MOVED, text, player, None, target, source, _armies(s.move_armies))


def _invasion(t: Tables, s: State, seats: Sequence[str]) -> Iterator[events.Event]:
    source, target = SQUARE_NAMES[s.move_source], SQUARE_NAMES[s.move_target]
    invader, defender = seats[s.move_seat], seats[s.move_defender]
    invaders, defenders, won = s.move_armies, s.move_defenders, succeeded(t, s)
    invading = events.Event(EventKind.ATTACKERS, "", invader, defender, target)
    defending = events.Event(EventKind.DEFENDERS, "", defender, invader, target)

    text = f"{invader} invades {target} from {source} with {armies_text(invaders)}"
    yield invading._replace(
        text=f"{text} against {defenders}", origin=source, units=_armies(invaders)
    )
    yield defending._replace(units=_armies(defenders))
    chart = int(t.chart[invaders, defenders])
    text = f"card {CARD_NAMES[s.last_card - LOWEST_RANK]}, chart {CARD_NAMES[chart - LOWEST_RANK]}"
    yield invading._replace(
        kind=EventKind.CARD,
        text=f"{text}: the invasion {'succeeds' if won else 'fails'}",
        rolls=(Roll(s.last_card, chart - 1),),  # H-9
    )
    if won:
        yield invading._replace(kind=EventKind.CAPTURED)
    for side, seat, involved, sent, holds in (
        (invading, s.move_seat, invaders, int(s.move_sent[0]), won),
        (defending, s.move_defender, defenders, int(s.move_sent[1]), not won),
    ):
        holders = force_on(s, s.move_target)[1] if holds else 0
        lost = involved - holders - sent
        parts = [f"holds {target} with {holders}"] if holds else []
        parts += [f"sends {sent} away"] if sent else []
        parts += [f"loses {lost}"] if lost else []
        parts += [] if s.armies[seat] else ["is out"]
        text = f"{seats[seat]} {', '.join(parts)}"
        yield side._replace(
            kind=EventKind.REGROUPED, text=text, units=_armies(sent), amount=holders
        )
        if lost:
            yield side._replace(kind=EventKind.LOST, units=_armies(lost))
        if not s.armies[seat]:
            yield side._replace(kind=EventKind.ELIMINATED)


def _ending(s: State, seats: Sequence[str]) -> events.Event:
    if s.ending == Ending.TRUNCATED:
        return events.Event(EventKind.ENDED, "the round limit ends the game without a result")
    leaders = [name for seat, name in enumerate(seats) if s.armies[seat] == max(s.armies)]
    if len(leaders) > 1:
        text = f"{' and '.join(leaders)} tie on armies at the round limit"
        return events.Event(EventKind.ENDED, text)
    how = "" if s.ending == Ending.RULES else " on armies at the round limit"
    return events.Event(EventKind.ENDED, f"{leaders[0]} wins{how}", leaders[0])
