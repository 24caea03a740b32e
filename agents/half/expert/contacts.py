"""The part of the value that comes from forces standing beside enemies.

Each such pair is worth some armies to each of its owners, by one table for the whole board. Squares
are in the frame of the seat whose turn has ended, and the owner in a cell is a place.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert.network import Floats, Network
from warboard.engine.compile import planes
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes, record_type
from warboard.engine.half import board
from warboard.engine.half.state import MOST_ARMIES, MOST_SEATS, OWNER_SHIFT, SQUARES, State, Tables

_WAYS = [(up, right) for up in (-1, 0, 1) for right in (-1, 0, 1) if up or right]
_RANK, _FILE = divmod(np.arange(SQUARES), 8)
DIRECTIONS = len(_WAYS)
STEPS = np.array([(8 * up + right) % SQUARES for up, right in _WAYS])
# The squares from which each step stays on the board.
_INSIDE = np.array(
    [
        sum(1 << int(k) for k in np.flatnonzero(((_RANK + up) | (_FILE + right)) & ~7 == 0))
        for up, right in _WAYS
    ],
    np.uint64,
)


class Contacts(Protocol):
    cells: Annotated[Bytes, np.uint8, (SQUARES,)]
    # By place:
    foes: Annotated[NDArray[np.uint64], np.uint64, (MOST_SEATS,)]  # the squares of the others
    totals: Annotated[Floats, np.float64, (MOST_SEATS,)]  # in armies
    gradient: Annotated[Floats, np.float64, (MOST_SEATS,)]  # of one seat's log odds, by each total


CONTACTS = record_type(Contacts)


@hot_rule
def held_by(cells: Bytes, place: int) -> np.uint64:
    return planes.between(cells, (place << OWNER_SHIFT) + 1, (place << OWNER_SHIFT) + MOST_ARMIES)


@hot_rule
def facing(own: np.uint64, foes: np.uint64, direction: int) -> np.uint64:
    """Those of `own` that have one of `foes` a step away in a direction."""
    step = STEPS[direction]
    return own & _INSIDE[direction] & (foes >> np.uint64(step) | foes << np.uint64(SQUARES - step))


@hot_rule
def _worth(net: Network, cell: int, other: int) -> float:
    return real(net.contacts[np.uint64(cell), np.uint64(other)])


@rule
def read(t: Tables, s: State, net: Network, seat: int, c: Contacts) -> None:
    cells, mask = c.cells, (wide(t.seats) << OWNER_SHIFT) - 1
    for square in range(SQUARES):
        cells[square] = (s.boards[seat, square] - (seat << OWNER_SHIFT)) & mask
    taken = ~board.empty_squares(s, seat)
    for place in range(wide(t.seats)):
        own, total = held_by(cells, place), 0.0
        c.foes[place] = taken & ~own
        for direction in range(DIRECTIONS):
            for square in each(wide(facing(own, c.foes[place], direction))):
                other = cells[(square + STEPS[direction]) & (SQUARES - 1)]
                total += _worth(net, cells[np.uint64(square)], other)
        c.totals[place] = total


@rule
def add_raise(t: Tables, net: Network, c: Contacts, square: int, times: int) -> None:
    """Count one army of the first place on an empty square, in the totals alone."""
    for foe in each(wide(t.neighbours[square] & c.foes[0])):
        other = wide(c.cells[foe])
        c.totals[0] += times * _worth(net, 1, other)
        c.totals[other >> OWNER_SHIFT] += times * _worth(net, other, 1)


@hot_rule
def of_pair(net: Network, c: Contacts, cell: int, other: int) -> float:
    """What two enemies side by side add to the log odds of `gradient`."""
    ours = c.gradient[np.uint64(cell >> OWNER_SHIFT)] * _worth(net, cell, other)
    return ours + c.gradient[np.uint64(other >> OWNER_SHIFT)] * _worth(net, other, cell)


@hot_rule
def of_force(t: Tables, net: Network, c: Contacts, square: int, cell: int) -> float:
    """The same for all the pairs that `cell` would make on a square."""
    total, foes = 0.0, t.neighbours[square] & c.foes[cell >> OWNER_SHIFT]
    for foe in each(wide(foes)):
        total += of_pair(net, c, cell, c.cells[np.uint64(foe)])
    return total


@rule
def tabulate(t: Tables, net: Network, c: Contacts, table: Floats) -> None:
    """`of_force` for the first place, by square and armies. The table has a spare last row."""
    for square in range(SQUARES):
        for armies in range(MOST_ARMIES + 1):
            table[square, armies] = 0.0
    foes, pairs = c.foes[0], table[SQUARES]
    for foe in each(wide(foes)):
        for armies in range(MOST_ARMIES + 1):
            pairs[armies] = of_pair(net, c, armies, c.cells[foe])
        for square in each(wide(t.neighbours[foe])):
            row = table[np.uint64(square)]
            for armies in range(MOST_ARMIES + 1):
                row[armies] += pairs[armies]
