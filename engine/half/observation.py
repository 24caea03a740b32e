"""What a seat sees: 8x8 planes in its own frame. docs/wwii-half.md has the layout as a table.

Seats are counted from the viewer, in order of play. After a plane of armies for each seat come the
source, the target, the legal squares, and a plane of facts that are not about squares.
"""

import numpy as np

from warboard.engine.core import bits, planes
from warboard.engine.core.bits import wide
from warboard.engine.core.jit import inlined, jit
from warboard.engine.core.state import Bytes
from warboard.engine.half import board
from warboard.engine.half.state import (
    ACTIONS,
    NOWHERE,
    OWNER_SHIFT,
    RANKS,
    SQUARES,
    Question,
    State,
    Tables,
)

# Planes, after those of the armies.
SOURCE, TARGET, OPEN, FACTS = range(4)
OTHER_PLANES = 4

# Places in the plane of facts.
QUESTION = 0  # 5, one-hot
ANSWERING = 8  # 4, one-hot by seat
TURN = 12  # 4, one-hot by seat
ARMIES = 16  # 4, by seat, up to 255
TO_SEND = 20  # 4, by seat
UNSEEN = 24  # 13, by rank
CARDS_LEFT = 37
ROUNDS_LEFT = 40  # after this one, up to 255
ROUND = 41  # 3 digits in base 256, the lowest first

_BEYOND_SQUARES = ACTIONS - SQUARES


@inlined
def write_mask(t: Tables, s: State, mask: Bytes) -> None:
    # The second write overlaps the first, so that it ends where the mask does.
    kept = s.open_squares >> np.uint64(_BEYOND_SQUARES)
    others = np.uint64(s.open_others) << np.uint64(SQUARES - _BEYOND_SQUARES)
    planes.write_bits(s.open_squares, mask, 0)
    planes.write_bits(kept | others, mask, _BEYOND_SQUARES)


@inlined
def _mark(square: int) -> np.uint64:
    return np.uint64(square != NOWHERE) << np.uint64(square % SQUARES)


@jit
def _open_squares_seen_by(t: Tables, s: State, seat: int) -> np.uint64:
    seen, waiting = board.NO_SQUARES, s.open_squares
    while waiting:
        seen |= board.only(t.to_frame[seat, t.to_board[s.seat, bits.lowest(waiting)]])
        waiting = board.without_lowest(waiting)
    return seen


@inlined
def observe(t: Tables, s: State, seat: int, observation: Bytes) -> None:
    seats = wide(t.seats)
    last_seat = seats - 1  # also a mask, as there are 2 or 4 seats
    start = seats * SQUARES
    open_squares = s.open_squares if seat == s.seat else _open_squares_seen_by(t, s, seat)
    planes.write_bits(_mark(t.to_frame[seat, s.source]), observation, start + SOURCE * SQUARES)
    planes.write_bits(_mark(t.to_frame[seat, s.target]), observation, start + TARGET * SQUARES)
    planes.write_bits(open_squares, observation, start + OPEN * SQUARES)

    facts = start + FACTS * SQUARES
    flags = 0
    if s.question != Question.NONE:
        flags = 1 << (QUESTION + wide(s.question))
        flags |= 1 << (ANSWERING + ((s.seat - seat) & last_seat))
        flags |= 1 << (TURN + ((s.turn - seat) & last_seat))
    planes.write_bits(np.uint64(flags), observation, facts)
    for place in range(seats):
        other = (seat + place) & last_seat
        planes.write_excess(s.boards[seat], other << OWNER_SHIFT, observation, place * SQUARES)
        observation[facts + ARMIES + place] = min(s.armies[other], 255)
        observation[facts + TO_SEND + place] = s.to_send[other]
    for rank in range(RANKS):
        observation[facts + UNSEEN + rank] = s.unseen[rank]
    observation[facts + CARDS_LEFT] = s.cards_left
    observation[facts + ROUNDS_LEFT] = min(t.max_rounds - s.round_number, 255)
    for digit in range(3):
        observation[facts + ROUND + digit] = s.round_number >> 8 * digit & 255
