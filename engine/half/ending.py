"""Elimination, the round limit and the rewards."""

from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.core.state import Ending
from warboard.engine.half.board import NO_SQUARES
from warboard.engine.half.state import MOST_SEATS, NOWHERE, Question, State, Tables


@rule
def survivors(s: State) -> int:
    living = 0
    for seat in range(MOST_SEATS):
        living += wide(s.armies[seat] > 0)
    return living


@rule
def pay_eliminated(t: Tables, s: State) -> None:
    """H-16, H-18: a player without armies is out, and is paid at once."""
    for seat in range(MOST_SEATS):
        if seat < t.seats and s.armies[seat] == 0:
            s.results[seat] = -1 / (t.seats - 1)
            s.paid |= 1 << seat


@rule
def _pay_by_armies(t: Tables, s: State) -> None:
    """H-17, H-18: the most armies wins, and equal counts share the result."""
    most = leaders = 0
    for seat in range(MOST_SEATS):
        if s.armies[seat] > most:
            most, leaders = s.armies[seat], 0
        leaders += wide(s.armies[seat] == most)
    loss = -1 / (t.seats - 1)
    share = (t.seats - leaders) / (leaders * (t.seats - 1))
    for seat in range(MOST_SEATS):
        if seat < t.seats:
            s.results[seat] = share if s.armies[seat] == most else loss
            s.paid |= 1 << seat


@rule
def end_game(t: Tables, s: State) -> None:
    """End a game that has one player left or has reached the round limit."""
    if survivors(s) == 1:
        s.ending = Ending.RULES
    else:
        s.ending = Ending.TIEBREAK if t.tiebreak else Ending.TRUNCATED
    if s.ending != Ending.TRUNCATED:
        _pay_by_armies(t, s)
    s.question = Question.NONE
    s.source = s.target = NOWHERE
    s.open_squares = NO_SQUARES
    s.open_others = 0
