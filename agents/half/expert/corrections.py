"""How far the quick estimate of each move was out when the search last played it.

A move changes little of the board, so a move elsewhere keeps most of its error from line to line.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule
from warboard.engine.core.state import record_type
from warboard.engine.half.state import SQUARES, State

_BITS = 11


class Corrections(Protocol):
    """A hash table, in which a new move replaces an old one."""

    keys: Annotated[NDArray[np.int32], np.int32, (1 << _BITS,)]  # 0 for none
    errors: Annotated[NDArray[np.float32], np.float32, (1 << _BITS,)]  # in log odds


CORRECTIONS = record_type(Corrections)


@hot_rule
def key_of(s: State, source: int, target: int, amount: int) -> int:
    """It is another move once either square has changed."""
    cells = s.boards[s.turn]
    forces = wide(cells[source & SQUARES - 1]) << 6 | wide(cells[target & SQUARES - 1])
    return (((source << 6 | target & SQUARES - 1) << 4 | amount & 15) << 12 | forces) << 2 | s.turn


@hot_rule
def _slot(key: int) -> np.uint64:
    return np.uint64((key * 0x9E3779B1 & 0xFFFFFFFF) >> 32 - _BITS)


@hot_rule
def forget(c: Corrections) -> None:
    c.keys[:] = 0


@hot_rule
def note(c: Corrections, key: int, error: float) -> None:
    c.keys[_slot(key)], c.errors[_slot(key)] = key, error


@hot_rule
def recall(c: Corrections, key: int, otherwise: float) -> float:
    return real(c.errors[_slot(key)]) if c.keys[_slot(key)] == key else otherwise
