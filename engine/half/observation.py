"""What a seat sees: 8x8 planes in its own frame. docs/wwii-half.md has the layout as a table.

Seats are counted from the viewer, in order of play. After a plane of armies for each seat come the
source, the target, the legal squares, and a plane of facts that are not about squares.
"""

from typing import Any

import numpy as np

from warboard.engine.compile import bits, planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.half import board
from warboard.engine.half.state import (
    MOST_ARMIES,
    MOST_SEATS,
    OWNER_SHIFT,
    RANKS,
    SQUARES,
    SUITS,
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


def shape(ruleset: Any) -> tuple[int, ...]:
    return len(ruleset.seats) + OTHER_PLANES, 8, 8


def high(ruleset: Any) -> Bytes:
    bounds = np.ones(shape(ruleset), np.uint8)
    bounds[: len(ruleset.seats)] = MOST_ARMIES
    facts = bounds[-1].reshape(-1)
    facts[ARMIES:][:MOST_SEATS] = 255
    facts[TO_SEND:][:MOST_SEATS] = MOST_ARMIES // 2
    facts[UNSEEN:][:RANKS] = SUITS
    facts[CARDS_LEFT] = RANKS * SUITS
    facts[ROUNDS_LEFT] = 255
    facts[ROUND:][:3] = 255
    return bounds


def turned(ruleset: Any, squares: Indices) -> Indices:
    """The order of the flattened observation when the board is read in the order of `squares`."""
    cells = np.arange(shape(ruleset)[0] * SQUARES).reshape(-1, SQUARES)
    cells[:-1] = cells[:-1, squares]
    return cells.ravel()


@hot_rule
def _write_mark(square: int, observation: Bytes, start: int) -> None:
    """NOWHERE marks the first byte of the next plane, which must be written afterwards."""
    planes.write_bits(board.NO_SQUARES, observation, start)
    observation[start + square] = 1


@rule
def _open_squares_seen_by(t: Tables, s: State, seat: int) -> np.uint64:
    seen, waiting = board.NO_SQUARES, s.open_squares
    while waiting:
        seen |= board.only(t.to_frame[seat, t.to_board[s.seat, bits.lowest(waiting)]])
        waiting = board.without_lowest(waiting)
    return seen


@hot_rule
def _observe_seat(s: State, seats: int, viewer: int, place: int, observation: Bytes) -> int:
    """Write one seat's plane of armies, and return its bytes of the word at ARMIES."""
    seat = (viewer + place) & (seats - 1)
    counts = min(wide(s.armies[seat]), 255) | wide(s.to_send[seat]) << 8 * (TO_SEND - ARMIES)
    planes.write_excess(s.boards[viewer], seat << OWNER_SHIFT, observation, place * SQUARES)
    return counts << 8 * place


@hot_rule
def _write_facts(t: Tables, s: State, seats: int, viewer: int, observation: Bytes) -> None:
    """All but the counts of armies. A word at a time, and read before any write can alias them."""
    facts, last_seat = (seats + FACTS) * SQUARES, seats - 1  # also a mask: there are 2 or 4 seats
    live = wide(s.question != Question.NONE)
    question = live << 8 * wide(s.question)
    answering = live << 8 * ((wide(s.seat) - viewer) & last_seat)
    turn = live << 8 * ((wide(s.turn) - viewer) & last_seat)
    rounds = min(wide(t.max_rounds - s.round_number), 255) | wide(s.round_number) << 8
    planes.write_bits(board.NO_SQUARES, observation, facts)
    planes.write_word(question, observation, facts + QUESTION)
    planes.write_word(answering | turn << 8 * (TURN - ANSWERING), observation, facts + ANSWERING)
    planes.write_word(planes.read_word(s.unseen, 0), observation, facts + UNSEEN)
    last_ranks = planes.read_word(s.unseen, RANKS - 8)
    planes.write_word(last_ranks, observation, facts + UNSEEN + RANKS - 8)
    observation[facts + CARDS_LEFT] = s.cards_left
    planes.write_word(rounds, observation, facts + ROUNDS_LEFT)


@hot_rule
def _observe(t: Tables, s: State, seats: int, viewer: int, observation: Bytes) -> None:
    open_squares = s.open_squares if viewer == s.seat else _open_squares_seen_by(t, s, viewer)
    start = seats * SQUARES
    _write_mark(wide(t.to_frame[viewer, s.source]), observation, start + SOURCE * SQUARES)
    _write_mark(wide(t.to_frame[viewer, s.target]), observation, start + TARGET * SQUARES)
    planes.write_bits(open_squares, observation, start + OPEN * SQUARES)
    _write_facts(t, s, seats, viewer, observation)
    # Written out, because the optimiser makes a loop over two or four seats several times slower.
    counts = _observe_seat(s, seats, viewer, wide(0), observation)
    counts |= _observe_seat(s, seats, viewer, wide(1), observation)
    if seats > 2:
        counts |= _observe_seat(s, seats, viewer, wide(2), observation)
        counts |= _observe_seat(s, seats, viewer, wide(3), observation)
    planes.write_word(counts, observation, start + FACTS * SQUARES + ARMIES)


@hot_rule
def observe(t: Tables, s: State, seat: int, observation: Bytes) -> None:
    if t.seats == 2:  # as a constant, it makes every place in the observation one too
        _observe(t, s, wide(2), seat, observation)
    else:
        _observe(t, s, wide(4), seat, observation)


@hot_rule
def update(t: Tables, s: State, stale: bool, observation: Bytes) -> None:
    observe(t, s, wide(s.seat), observation)  # finding what changed would cost more than this


@hot_rule
def update_seat(t: Tables, s: State, seat: int, observation: Bytes) -> None:
    observe(t, s, seat, observation)
