"""Questions, actions and refusals in words."""

from warboard.engine.half.names import SQUARE_NAMES, armies_text
from warboard.engine.half.state import (
    ARMIES_MASK,
    MOST_ARMIES,
    ONE_ARMY,
    OWNER_SHIFT,
    PASS,
    Question,
    State,
    Tables,
)
from warboard.engine.remedies import with_remedy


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
    legal = int(s.open_squares) | int(s.open_others) << ONE_ARMY
    answers = [describe(t, s, other) for other in range(PASS + 1) if legal >> other & 1]
    return with_remedy(_reason(t, s, action), answers)


def _reason(t: Tables, s: State, action: int) -> str:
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
