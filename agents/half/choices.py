"""The best answers to the open question, judged by the worth of the board when the turn ends.

Squares here are in the frame of the seat that answers.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.worth import NEVER, WIN, Worth, place_of, worth_for
from warboard.engine.compile import bits
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core import rng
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
_TIE = 1e-6
_Floats = NDArray[np.float64]


class Choices(Protocol):
    """A shortlist, the best first, and the working figures from which it is made."""

    stream: Annotated[NDArray[np.uint64], np.uint64, (1,)]  # breaks ties
    wanted: Annotated[int, np.int64]
    found: Annotated[int, np.int64]
    floor: Annotated[float, np.float64]  # the least gain that could still enter
    gains: Annotated[_Floats, np.float64, (MOST_CHOICES + 1,)]
    # The actions that answer from, to and amount. Other questions have one, in every place.
    plans: Annotated[Bytes, np.uint8, (MOST_CHOICES + 1, 3)]

    chance: Annotated[_Floats, np.float64, (LOWEST_RANK + RANKS,)]  # of a card below each rank
    # By place: what sending so many armies is worth, and how many forces could take one.
    sending: Annotated[_Floats, np.float64, (MOST_SEATS, _MOST_SENT + 2)]
    receivers: Annotated[NDArray[np.int64], np.int64, (MOST_SEATS,)]
    leaving: Annotated[NDArray[np.float32], np.float32, (MOST_ARMIES,)]  # see `_weigh_leaving`
    raise_square: Annotated[int, np.int64]
    best_raise: Annotated[float, np.float64]
    second_raise: Annotated[float, np.float64]


CHOICES = record_type(Choices)


@inlined
def _offer(c: Choices, gain: float, source: int, target: int, amount: int) -> None:
    if gain < c.floor:
        return
    gain += _TIE * 1e-9 * rng.below(c.stream, wide(10**9))
    place = c.found
    while place and c.gains[place - 1] < gain:
        c.gains[place] = c.gains[place - 1]
        for part in range(3):
            c.plans[place, part] = c.plans[place - 1, part]
        place -= 1
    c.gains[place] = gain
    c.plans[place, 0], c.plans[place, 1], c.plans[place, 2] = source, target, amount
    c.found = min(c.found + 1, c.wanted)
    if c.found == c.wanted:
        c.floor = c.gains[c.found - 1] - _TIE


@jit
def _weigh_cards(s: State, c: Choices) -> None:
    below = 0
    for rank in range(RANKS):
        c.chance[LOWEST_RANK + rank] = below / s.cards_left
        below += wide(s.unseen[rank])


@jit
def _weigh_raises(s: State, worth: Worth, c: Choices) -> None:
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
def _weigh_sending(t: Tables, s: State, worth: Worth, c: Choices, owner: int) -> None:
    """Assumes that `owner` sends armies where they do the most."""
    place = place_of(t, s.seat, owner)
    sign = -1.0 if place else 1.0
    forces = board.forces_below_ten(s, s.seat, owner)
    c.receivers[place] = bits.count(forces)
    first = second = third = fourth = fifth = NEVER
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
def _weigh_leaving(t: Tables, s: State, worth: Worth, c: Choices, source: int) -> None:
    """The most that 1 to 10 armies leaving a square can gain, with the raise but not the target."""
    present = wide(s.boards[s.seat, source] & ARMIES_MASK)
    may_raise = not board.capital_taken(t, s, wide(s.seat))
    here = worth[source, 0]
    for armies in range(1, MOST_ARMIES + 1):
        raised = max(c.best_raise, here[1]) if armies == present else c.best_raise
        gain = here[max(present - armies, 0)] - here[present] + raised * may_raise
        c.leaving[armies - 1] = gain if armies <= present else NEVER


@inlined
def _may_enter(s: State, worth: Worth, c: Choices, target: int) -> bool:
    """A quick bound, without branches, that rules out most moves which do not invade."""
    there = np.uint64(s.boards[s.seat, target] & ARMIES_MASK)
    arriving = worth[np.uint64(target), 0]
    best = np.float32(NEVER)
    for armies in range(1, MOST_ARMIES + 1):
        best = max(best, c.leaving[armies - 1] + arriving[there + np.uint64(armies)])
    return bool(best - arriving[there] > c.floor - 1e-4)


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
    _weigh_cards(s, c)
    _weigh_raises(s, worth, c)
    for owner in range(wide(t.seats)):
        _weigh_sending(t, s, worth, c, owner)

    reachable = ~board.full_forces(s, seat)
    enemies = ~(board.forces(s, seat) | board.empty_squares(s, seat))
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
        _weigh_leaving(t, s, worth, c, source)
        while targets:
            target = bits.lowest(targets)
            if enemies & board.only(target) or _may_enter(s, worth, c, target):
                _weigh_moves(t, s, worth, c, source, target)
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
    c.wanted, c.found, c.floor = wanted, 0, NEVER
    worth = worth_for(t, s, table, wide(s.seat))
    if s.question <= Question.AMOUNT:
        _shortlist_moves(t, s, worth, c)
    else:
        _shortlist_squares(s, worth, c)


@inlined
def answer(s: State, plan: Bytes) -> int:
    """The action of a plan that answers the open question."""
    return wide(plan[min(wide(s.question), 2)])
