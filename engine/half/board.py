"""Reading and changing the board. A set of squares is a 64-bit word in one seat's frame."""

import numpy as np

from warboard.engine.compile import planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule
from warboard.engine.half.state import ARMIES_MASK, MOST_ARMIES, OWNER_SHIFT, State, Tables

NO_SQUARES = np.uint64(0)
_ONE, _RANK = np.uint64(1), np.uint64(8)
_NOT_FILE_A = np.uint64(0xFEFEFEFEFEFEFEFE)
_NOT_FILE_H = np.uint64(0x7F7F7F7F7F7F7F7F)


@hot_rule
def only(square: int) -> np.uint64:
    return _ONE << np.uint64(square)


@hot_rule
def without_lowest(squares: np.uint64) -> np.uint64:
    return squares & (squares - _ONE)


@hot_rule
def around(squares: np.uint64) -> np.uint64:
    """Every neighbour of any of `squares`."""
    beside = (squares << _ONE & _NOT_FILE_A) | (squares >> _ONE & _NOT_FILE_H)
    row = beside | squares
    return beside | row << _RANK | row >> _RANK


@hot_rule
def forces(s: State, seat: int) -> np.uint64:
    base = seat << OWNER_SHIFT
    return planes.between(s.boards[seat], base + 1, base + MOST_ARMIES)


@hot_rule
def full_forces(s: State, seat: int) -> np.uint64:
    full = (seat << OWNER_SHIFT) + MOST_ARMIES
    return planes.between(s.boards[seat], full, full)


@hot_rule
def forces_below_ten(s: State, frame: int, owner: int) -> np.uint64:
    base = owner << OWNER_SHIFT
    return planes.between(s.boards[frame], base + 1, base + MOST_ARMIES - 1)


@hot_rule
def empty_squares(s: State, seat: int) -> np.uint64:
    return planes.between(s.boards[seat], 0, 0)


@hot_rule
def armies_on(s: State, square: int) -> int:
    return wide(s.boards[0, square]) & ARMIES_MASK


@hot_rule
def owner_of(s: State, square: int) -> int:
    """The seat whose force is on a square that is not empty."""
    return wide(s.boards[0, square]) >> OWNER_SHIFT


@hot_rule
def holds_enemy(s: State, square: int, seat: int) -> bool:
    return (armies_on(s, square) != 0) & (owner_of(s, square) != seat)


@hot_rule
def capital_taken(t: Tables, s: State, seat: int) -> bool:
    return holds_enemy(s, t.to_board[seat, 0], seat)


@hot_rule
def add_armies(t: Tables, s: State, square: int, seat: int, change: int) -> None:
    """Add armies to a square that is empty or `seat`'s own, or take them from it."""
    armies = armies_on(s, square) + change
    cell = (seat << OWNER_SHIFT) + armies if armies else 0
    s.armies[seat] += change
    s.boards[0, square] = cell
    s.boards[1, t.to_frame[1, square]] = cell
    if t.seats > 2:
        s.boards[2, t.to_frame[2, square]] = cell
        s.boards[3, t.to_frame[3, square]] = cell
