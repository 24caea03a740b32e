"""Questions, actions, refusals and events in words."""

from collections.abc import Sequence

from warboard.engine.core.state import Ending
from warboard.engine.half.names import CARD_NAMES, SQUARE_NAMES, armies_text
from warboard.engine.half.state import (
    ARMIES_MASK,
    LOWEST_RANK,
    MOST_ARMIES,
    ONE_ARMY,
    OWNER_SHIFT,
    PASS,
    Event,
    Question,
    State,
    Tables,
)


def force_on(s: State, square: int) -> tuple[int | None, int]:
    """The owner of a square, or None, and its armies."""
    cell = int(s.boards[0, square])
    return (cell >> OWNER_SHIFT if cell else None), cell & ARMIES_MASK


def succeeded(t: Tables, s: State) -> bool:
    """The outcome of the last move, if it was an invasion."""
    return bool(s.last_card < t.chart[s.move_armies, s.move_defenders])


def question(s: State) -> str:
    match s.question:
        case Question.FROM:
            return "move which force, or pass?"
        case Question.TO:
            return f"move from {SQUARE_NAMES[s.source]} to where?"
        case Question.AMOUNT:
            return f"move how many from {SQUARE_NAMES[s.source]} to {SQUARE_NAMES[s.target]}?"
        case Question.SEND:
            return f"send an army to which force ({s.to_send[s.seat]} to send)?"
        case _:
            return "raise an army where, or pass?"


def describe(t: Tables, s: State, action: int) -> str:
    if action == PASS:
        return "pass"
    if action >= ONE_ARMY:
        return armies_text(action - ONE_ARMY + 1)
    return SQUARE_NAMES[t.to_board[s.seat, action]]


def refusal(t: Tables, s: State, action: int) -> str:
    wants_amount = s.question == Question.AMOUNT
    if action == PASS:
        if s.question == Question.SEND:
            return "sending armies after an invasion cannot be passed"
        return f"a move that has begun must be finished: {question(s)}"
    if wants_amount != (action >= ONE_ARMY):
        wanted = "a number of armies" if wants_amount else "a square"
        return f"the answer must be {wanted}: {question(s)}"
    if wants_amount:
        _, available = force_on(s, s.source)
        if action - ONE_ARMY + 1 > available:
            return f"{SQUARE_NAMES[s.source]} holds only {armies_text(available)}"
        return f"{SQUARE_NAMES[s.target]} would hold more than {MOST_ARMIES} armies"
    return _square_refusal(t, s, action)


def _square_refusal(t: Tables, s: State, action: int) -> str:
    square = t.to_board[s.seat, action]
    name = SQUARE_NAMES[square]
    owner, armies = force_on(s, square)
    if s.question == Question.RAISE:
        return f"{name} is not empty"
    if s.question == Question.TO:
        if not int(t.neighbours[square]) >> int(s.source) & 1:
            return f"{name} is not a neighbour of {SQUARE_NAMES[s.source]}"
        return f"{name} already holds {MOST_ARMIES} armies"
    if s.question == Question.SEND and square == s.target:
        return f"{name} is the contested square"
    if owner != s.seat:
        return f"{name} holds none of your armies"
    if s.question == Question.FROM:
        return f"every neighbour of {name} already holds {MOST_ARMIES} of your armies"
    if armies == MOST_ARMIES:
        return f"{name} already holds {MOST_ARMIES} armies"
    return f"{name} has already been sent an army"


def events(t: Tables, s: State, seats: Sequence[str]) -> list[str]:
    flags, player, square = int(s.events), seats[s.last_seat], SQUARE_NAMES[s.last_square]
    lines = []
    if flags & Event.STAYED:
        lines.append(f"{player} does not move")
    if flags & Event.MOVED:
        lines += _move_events(t, s, seats)
    if flags & Event.RESHUFFLED:
        lines.append("the deck is reshuffled")
    if flags & Event.SENT:
        lines.append(f"{player} sends an army to {square}")
    if flags & Event.BLOCKED:
        blocked = seats[s.move_seat] if flags & Event.SENT else player
        lines.append(f"{blocked} cannot raise: an enemy holds their capital")
    if flags & Event.RAISED:
        lines.append(f"{player} raises an army on {square}")
    if flags & Event.DECLINED:
        lines.append(f"{player} does not raise")
    if flags and s.ending != Ending.NONE:
        lines.append(_outcome(s, seats))
    return lines


def _move_events(t: Tables, s: State, seats: Sequence[str]) -> list[str]:
    source, target = SQUARE_NAMES[s.move_source], SQUARE_NAMES[s.move_target]
    player, moved = seats[s.move_seat], armies_text(s.move_armies)
    if not s.move_defenders:
        return [f"{player} moves {moved} from {source} to {target}"]
    won = succeeded(t, s)
    card = CARD_NAMES[s.last_card - LOWEST_RANK]
    needed = CARD_NAMES[t.chart[s.move_armies, s.move_defenders] - LOWEST_RANK]
    lines = [
        f"{player} invades {target} from {source} with {moved} against {s.move_defenders}",
        f"card {card}, chart {needed}: the invasion {'succeeds' if won else 'fails'}",
    ]
    invading = s.move_seat, int(s.move_armies), int(s.move_sent[0]), won
    defending = s.move_defender, int(s.move_defenders), int(s.move_sent[1]), not won
    for seat, involved, sent, holds in (invading, defending):
        holders = force_on(s, s.move_target)[1] if holds else 0
        lost = involved - holders - sent
        parts = [f"holds {target} with {holders}"] if holds else []
        parts += [f"sends {sent} away"] if sent else []
        parts += [f"loses {lost}"] if lost else []
        parts += [] if s.armies[seat] else ["is out"]
        lines.append(f"{seats[seat]} {', '.join(parts)}")
    return lines


def _outcome(s: State, seats: Sequence[str]) -> str:
    if s.ending == Ending.TRUNCATED:
        return "the round limit ends the game without a result"
    leaders = [name for seat, name in enumerate(seats) if s.armies[seat] == max(s.armies)]
    if s.ending == Ending.RULES:
        return f"{leaders[0]} wins"
    if len(leaders) == 1:
        return f"{leaders[0]} wins on armies at the round limit"
    return f"{' and '.join(leaders)} tie on armies at the round limit"
