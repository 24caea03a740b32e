"""WWII 1/2 as `play.interface.Rules`. A step is so short that callers get a copy of its code."""

import math

import numpy as np

from warboard.engine.compile import bits, planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import generic
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_record
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Records
from warboard.engine.half import board, ending, invasion, turn
from warboard.engine.half.state import ACTIONS, MOST_SEATS, RANKS, SQUARES, Question, State, Tables
from warboard.engine.half.turn import step

__all__ = ["step"]

_CAPITAL_IN_ARMIES = 4
_LEAD_SCALE = 20
_BEYOND_SQUARES = ACTIONS - SQUARES


@generic
def working_tables(tables: Records) -> Tables:
    return tables[0]


@hot_rule
def fit(t: Tables, s: State) -> None:
    """Every game has the same board."""


@hot_rule
def draw_board(t: Tables, s: State, seed: int) -> None:
    """Every game has the same board."""


@separate
def begin(t: Tables, s: State, seed: int) -> None:
    """Put the position's question, or the next one with a choice.

    A position at SEND has in `open_squares` the forces that have already had their army.
    """
    rng.start(s.stream, seed)
    s.last_seat = s.seat
    ending.pay_eliminated(t, s)
    if s.question == Question.FROM:
        turn.ask_source(s)
    elif s.question == Question.TO:
        turn.ask_target(t, s)
    elif s.question == Question.AMOUNT:
        turn.ask_amount(t, s)
    elif s.question == Question.RAISE:
        turn.ask_raise(t, s)
    elif s.question == Question.NONE:
        ending.end_game(t, s)
    else:
        s.open_squares = invasion.other_forces(t, s, s.seat) & ~s.open_squares
        if bits.count(s.open_squares) <= s.to_send[s.seat]:
            invasion.send_to_all(t, s, s.seat, s.open_squares)
            turn.ask_sending(t, s)


@hot_rule
def copy(t: Tables, target: State, source: State) -> None:
    copy_record(target, source)


@hot_rule
def reseed(t: Tables, s: State, seed: int) -> None:
    rng.start(s.stream, seed)
    s.next_card = 0


@hot_rule
def is_legal(t: Tables, s: State, action: int) -> bool:
    word = s.open_squares if action < SQUARES else np.uint64(s.open_others)
    return bool((np.uint64(action) < np.uint64(ACTIONS)) & (word & board.only(action & 63) != 0))


@hot_rule
def count_legal(t: Tables, s: State) -> int:
    return bits.count(s.open_squares) + bits.count(s.open_others)


@hot_rule
def nth_legal(t: Tables, s: State, place: int) -> int:
    squares = bits.count(s.open_squares)
    if place < squares:
        return bits.nth(s.open_squares, place)
    return SQUARES + bits.nth(np.uint64(s.open_others), place - squares)


@hot_rule
def write_mask(t: Tables, s: State, mask: Bytes) -> None:
    # The second write overlaps the first, so that it ends where the mask does.
    kept = s.open_squares >> np.uint64(_BEYOND_SQUARES)
    others = np.uint64(s.open_others) << np.uint64(SQUARES - _BEYOND_SQUARES)
    planes.write_bits(s.open_squares, mask, 0)
    planes.write_bits(kept | others, mask, _BEYOND_SQUARES)


@hot_rule
def topic(t: Tables, s: State) -> int:
    return wide(s.seat)


@rule
def key(t: Tables, s: State) -> np.uint64:
    """The last move and card are history, and no part of it."""
    hashed = rng.mix(s.open_squares, wide(s.round_number))
    for start in range(0, SQUARES, 8):
        hashed = rng.mix(hashed, planes.read_word(s.boards[0], start))
    for start in (0, RANKS - 8):
        hashed = rng.mix(hashed, planes.read_word(s.unseen, start))
    facts = wide(s.question) | wide(s.source) << 8 | wide(s.target) << 16 | wide(s.ending) << 24
    if s.question != Question.NONE:
        facts |= wide(s.turn) << 28 | wide(s.seat) << 30
    for seat in range(MOST_SEATS):
        facts |= wide(s.to_send[seat]) << 32 + 4 * seat
    return rng.mix(hashed, facts)


@rule
def potential(t: Tables, s: State, seat: int) -> float:
    """The lead in armies over the average opponent, a lost capital counting as a few armies."""
    if s.armies[seat] == 0:
        return -1.0
    lead = 0.0
    for other in range(t.seats):
        strength = float(s.armies[other])
        if strength and board.capital_taken(t, s, other):
            strength -= _CAPITAL_IN_ARMIES
        lead += strength if other == seat else -strength / (t.seats - 1)
    return math.tanh(lead / _LEAD_SCALE)


@hot_rule
def prefetch(s: State) -> None:
    """States lie so close that the processor sees the next one coming."""
