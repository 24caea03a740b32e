"""Where training games begin, besides the set-up. Self-play alone meets few kinds of board."""

import math

import numpy as np

from warboard.engine.compile import bits
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.core import rng
from warboard.engine.half import board
from warboard.engine.half.state import SQUARES, State, Tables

_FEWEST, _MOST = 12, 320  # armies on a scattered board
_LONGEST = 200  # rounds left at a start, when the limit is further off


@rule
def uniform(stream: rng.Stream) -> float:
    return rng.below(stream, wide(2**30)) / 2**30


@rule
def draw_round(t: Tables, s: State, stream: rng.Stream) -> None:
    """Any number of rounds left, and more often a few."""
    s.round_number = t.max_rounds - wide(min(t.max_rounds, _LONGEST) * uniform(stream) ** 1.5)


@rule
def _any_of(squares: np.uint64, stream: rng.Stream) -> int:
    return bits.nth(squares, rng.below(stream, bits.count(squares)))


@rule
def _living(t: Tables, s: State) -> np.uint64:
    seats = board.NO_SQUARES
    for seat in range(t.seats):
        if s.armies[seat]:
            seats |= board.only(seat)
    return seats


@rule
def leave_two(t: Tables, s: State, stream: rng.Stream) -> None:
    """Take all but two seats out of the set-up."""
    for _ in range(wide(t.seats) - 2):
        seat = _any_of(_living(t, s), stream)
        board.add_armies(t, s, t.to_board[seat, 0], seat, -wide(s.armies[seat]))
    s.turn = s.seat = bits.lowest(_living(t, s))


@rule
def scatter(t: Tables, s: State, stream: rng.Stream) -> None:
    """Add about as many armies for each seat to the set-up, at random and often near a capital."""
    living = _living(t, s)
    seats = bits.count(living)
    armies = _FEWEST * math.exp(uniform(stream) * math.log(_MOST / _FEWEST))
    spread = min(0.1 + 0.7 * uniform(stream), SQUARES * 1.2 / armies)  # the share that stand alone
    guarding, besieging = 0.6 * uniform(stream), 0.2 * uniform(stream)
    capital = board.only(0)
    near = capital | board.around(capital)
    for count in range(seats):
        seat = bits.nth(living, count)
        board.add_armies(t, s, t.to_board[seat, 0], seat, -rng.below(stream, wide(6)))
    for count in range(wide(armies) - 3 * seats):
        seat = bits.nth(living, count % seats)
        draw, frame = uniform(stream), seat
        if draw < besieging:
            frame = _any_of(living & ~board.only(seat), stream)
        zone = near if draw < besieging + guarding else ~board.NO_SQUARES
        if uniform(stream) < 0.3:
            zone |= board.around(zone)
        empty, own = board.empty_squares(s, frame), board.forces_below_ten(s, frame, seat)
        squares = zone & (empty if uniform(stream) < spread else own)
        squares = squares or zone & (empty | own) or empty | own
        if squares:
            square = t.to_board[frame, _any_of(squares, stream)]
            board.add_armies(t, s, square, seat, 1)
    s.turn = s.seat = _any_of(living, stream)
    draw_round(t, s, stream)
