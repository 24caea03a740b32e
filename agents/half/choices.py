"""The best answers to the open question, judged by the worth of the board when the turn ends.

Squares here are in the frame of the seat that answers.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.worth import WIN, Worth, place_of, worth_for
from warboard.engine.core import bits, rng
from warboard.engine.core.bits import wide
from warboard.engine.core.jit import inlined, jit
from warboard.engine.core.state import Bytes, record_type
from warboard.engine.half import board
from warboard.engine.half.state import (
    ARMIES_MASK,
    LOWEST_RANK,
    MOST_ARMIES,
    MOST_SEATS,
    NOWHERE,
    ONE_ARMY,
    OWNER_SHIFT,
    PASS,
    RANKS,
    Question,
    State,
    Tables,
)

MOST_CHOICES = 16
_MOST_SENT = MOST_ARMIES // 2
_NEVER = -1e9
_Floats = NDArray[np.float64]


class Choices(Protocol):
    """A shortlist, the best first, and the working figures from which it is made."""

    stream: Annotated[NDArray[np.uint64], np.uint64, (1,)]  # breaks ties
    wanted: Annotated[int, np.int64]
    found: Annotated[int, np.int64]
    gains: Annotated[_Floats, np.float64, (MOST_CHOICES + 1,)]
    # The actions that answer from, to and amount. Other questions have one, in every place.
    plans: Annotated[Bytes, np.uint8, (MOST_CHOICES + 1, 3)]

    chance: Annotated[_Floats, np.float64, (LOWEST_RANK + RANKS,)]  # of a card below each rank
    # By place: what sending so many armies is worth, and how many forces could take one.
    sending: Annotated[_Floats, np.float64, (MOST_SEATS, _MOST_SENT + 2)]
    receivers: Annotated[NDArray[np.int64], np.int64, (MOST_SEATS,)]
    raise_square: Annotated[int, np.int64]
    best_raise: Annotated[float, np.float64]
    second_raise: Annotated[float, np.float64]


CHOICES = record_type(Choices)


@inlined
def _offer(c: Choices, gain: float, source: int, target: int, amount: int) -> None:
    if c.found == c.wanted and gain < c.gains[c.found - 1] - 1e-6:
        return
    gain += 1e-15 * rng.below(c.stream, wide(10**9))
    place = c.found
    while place and c.gains[place - 1] < gain:
        c.gains[place] = c.gains[place - 1]
        for part in range(3):
            c.plans[place, part] = c.plans[place - 1, part]
        place -= 1
    c.gains[place] = gain
    c.plans[place, 0], c.plans[place, 1], c.plans[place, 2] = source, target, amount
    c.found = min(c.found + 1, c.wanted)


@jit
def _survey_cards(s: State, c: Choices) -> None:
    below = 0
    for rank in range(RANKS):
        c.chance[LOWEST_RANK + rank] = below / s.cards_left
        below += wide(s.unseen[rank])


@jit
def _survey_raises(s: State, worth: Worth, c: Choices) -> None:
    c.raise_square, c.best_raise, c.second_raise = NOWHERE, 0.0, 0.0
    empty = board.empty_squares(s, s.seat)
    while empty:
        square = bits.lowest(empty)
        empty = board.without_lowest(empty)
        gain = worth[square, 0, 1]
        if gain > c.best_raise:
            c.raise_square, c.best_raise, c.second_raise = square, gain, c.best_raise
        elif gain > c.second_raise:
            c.second_raise = gain


@jit
def _survey_sending(t: Tables, s: State, worth: Worth, c: Choices, owner: int) -> None:
    """Assumes that `owner` sends armies where they do the most."""
    place = place_of(t, s.seat, owner)
    sign = -1.0 if place else 1.0
    forces = board.forces_below_ten(s, s.seat, owner)
    c.receivers[place] = bits.count(forces)
    first = second = third = fourth = fifth = _NEVER
    while forces:
        square = bits.lowest(forces)
        forces = board.without_lowest(forces)
        armies = s.boards[s.seat, square] & ARMIES_MASK
        gain = sign * (worth[square, place, armies + 1] - worth[square, place, armies])
        fifth = max(fifth, min(fourth, gain))
        fourth = max(fourth, min(third, gain))
        third = max(third, min(second, gain))
        second = max(second, min(first, gain))
        first = max(first, gain)
    c.sending[place, 0] = 0.0
    for sent, gain in enumerate((first, second, third, fourth, fifth)):
        c.sending[place, sent + 1] = c.sending[place, sent] + sign * gain


@inlined
def _weigh_moves(t: Tables, s: State, worth: Worth, c: Choices, source: int, target: int) -> None:
    """Offer each number of armies that can go from one square to a neighbour."""
    seat = wide(s.seat)
    present = wide(s.boards[seat, source] & ARMIES_MASK)
    cell = wide(s.boards[seat, target])
    there = cell & ARMIES_MASK
    place = place_of(t, seat, cell >> OWNER_SHIFT) if there else 0
    before = worth[source, 0, present] + worth[target, place, there]
    may_raise = not board.capital_taken(t, s, seat)
    usual_raise = c.second_raise if target == c.raise_square else c.best_raise

    for armies in range(1, (present if place else min(present, MOST_ARMIES - there)) + 1):
        raised = max(usual_raise, worth[source, 0, 1]) if armies == present else usual_raise
        gain = worth[source, 0, present - armies] - before
        if not place:
            gain += worth[target, 0, there + armies] + raised * may_raise
        else:
            mine = c.receivers[0] - (present < MOST_ARMIES) + (armies < present)
            theirs = c.receivers[place] - (there < MOST_ARMIES)
            gain += c.sending[0, min(armies // 2, mine)] + c.sending[place, min(there // 2, theirs)]
            won = worth[target, 0, armies - armies // 2] + raised * (may_raise or target == 0)
            lost = worth[target, place, there - there // 2] + raised * may_raise
            won += WIN * (s.armies[cell >> OWNER_SHIFT] == there) / (t.seats - 1)
            lost -= WIN * (s.armies[seat] == armies)
            chance = c.chance[t.chart[armies, there]]
            gain += chance * won + (1 - chance) * lost
        _offer(c, gain, source, target, ONE_ARMY + armies - 1)


@jit
def _shortlist_moves(t: Tables, s: State, worth: Worth, c: Choices) -> None:
    seat = wide(s.seat)
    _survey_cards(s, c)
    _survey_raises(s, worth, c)
    for owner in range(wide(t.seats)):
        _survey_sending(t, s, worth, c, owner)

    reachable = ~board.full_forces(s, seat)
    if s.question == Question.FROM:
        staying = 0.0 if board.capital_taken(t, s, seat) else c.best_raise
        _offer(c, staying, wide(PASS), wide(PASS), wide(PASS))
        sources = s.open_squares
    else:
        sources = board.only(t.to_frame[seat, s.source])
        if s.question == Question.AMOUNT:
            reachable = board.only(t.to_frame[seat, s.target])
    while sources:
        source = bits.lowest(sources)
        sources = board.without_lowest(sources)
        targets = t.neighbours[source] & reachable
        while targets:
            _weigh_moves(t, s, worth, c, source, bits.lowest(targets))
            targets = board.without_lowest(targets)


@jit
def _shortlist_squares(s: State, worth: Worth, c: Choices) -> None:
    """Sending and raising both add one army to a square."""
    if s.question == Question.RAISE:
        _offer(c, 0.0, wide(PASS), wide(PASS), wide(PASS))
    squares = s.open_squares
    while squares:
        square = bits.lowest(squares)
        squares = board.without_lowest(squares)
        armies = s.boards[s.seat, square] & ARMIES_MASK
        _offer(c, worth[square, 0, armies + 1] - worth[square, 0, armies], square, square, square)


@jit
def shortlist(t: Tables, s: State, table: Worth, c: Choices, wanted: int) -> None:
    """Find the `wanted` best plans, or as many as there are."""
    c.wanted, c.found = wanted, 0
    worth = worth_for(t, s, table, wide(s.seat))
    if s.question <= Question.AMOUNT:
        _shortlist_moves(t, s, worth, c)
    else:
        _shortlist_squares(s, worth, c)


@inlined
def answer(s: State, plan: Bytes) -> int:
    """The action of a plan that answers the open question."""
    return wide(plan[min(wide(s.question), 2)])
