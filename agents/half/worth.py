"""What a position is worth to one seat, in armies: the sum of what each force is worth.

A force counts for its armies, and for guarding or besieging each capital near it. What helps an
opponent counts against the seat, shared among the opponents still playing.
"""

from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Records, allocate, record_type
from warboard.engine.half.state import (
    ARMIES_MASK,
    MOST_ARMIES,
    MOST_SEATS,
    OWNER_SHIFT,
    SQUARES,
    State,
    Tables,
)
from warboard.engine.ruleset import Ruleset

# [horizon, living opponents as bits, square in the seat's frame, owner's place after it, armies]
Worth = NDArray[np.float32]

WIN = 100.0
NEVER = -1e9  # the worth of 11 to 20 armies on a square
HORIZONS = 8  # with fewer rounds than this left, capitals matter less and less

Curve = tuple[float, float, float]  # a force of n armies is worth a + b * log(n) + c * n


class Worths(Protocol):
    """A policy's settings begin with the table, which has room for four seats."""

    table: Annotated[Worth, np.float32, (HORIZONS + 1, 8, SQUARES, MOST_SEATS, 2 * MOST_ARMIES + 1)]


WORTHS = record_type(Worths)


@dataclass(frozen=True)
class Weights:
    guard: tuple[Curve, ...]  # on its own capital, beside it, and two squares away
    siege: tuple[Curve, ...]  # the same for another's capital
    force: Curve  # anywhere, beyond its number of armies
    even: float  # a beaten force saves half its armies, rounded down
    advance: float  # for each army and each square nearer to an opponent's capital


# By the number of players. Those for two are tuned by self-play. They are too timid for four, where
# tuning did not beat these round numbers.
WEIGHTS = {
    2: Weights(
        guard=((4.36, 1.42, -0.39), (2.34, 0.02, -0.3), (0.525, 0.0, -0.104)),
        siege=((4.6, -0.09, -0.115), (-0.06, 0.86, -0.11), (0.03, 0.105, 0.0)),
        force=(-0.53, 0.18, 0.29),
        even=0.107,
        advance=0.003,
    ),
    4: Weights(
        guard=((4.0, 1.5, 0.0), (0.6, 0.3, 0.0), (0.1, 0.05, 0.0)),
        siege=((6.0, 1.5, 0.0), (0.6, 0.3, 0.0), (0.1, 0.05, 0.0)),
        force=(0.0, 0.0, 0.0),
        even=0.05,
        advance=0.003,
    ),
}


def _along(curve: Curve) -> NDArray[np.float64]:
    armies = np.arange(1, MOST_ARMIES + 1)
    return np.array([0, *(curve[0] + curve[1] * np.log(armies) + curve[2] * armies)])


def seats_of(ruleset: Ruleset) -> int:
    if ruleset.family != "wwii-half":
        raise InputError(f"this agent plays WWII 1/2, not {ruleset.name}")
    return len(ruleset.seats)


def worth_record(dtype: np.dtype[np.void], seats: int) -> Records:
    """One record that begins as `Worths` does."""
    record, table = allocate(dtype, 1), worth_table(seats)
    record["table"][0, :, : table.shape[1], :, :seats] = table
    return record


def worth_table(seats: int) -> Worth:
    weights = WEIGHTS[seats]
    armies = np.arange(MOST_ARMIES + 1)
    shape = _along(weights.force) + weights.even * ((armies > 0) & (armies % 2 == 0))
    guard, siege = np.zeros((2, 8, MOST_ARMIES + 1))  # by distance from the capital
    guard[: len(weights.guard)] = [_along(curve) for curve in weights.guard]
    siege[: len(weights.siege)] = [_along(curve) for curve in weights.siege]
    siege += weights.advance * np.outer(7 - np.arange(8), armies)
    ranks, files = divmod(np.arange(SQUARES), 8)
    corners = [(0, 0), (7, 0), (7, 7), (0, 7)][:: 4 // seats]

    table = np.zeros((HORIZONS + 1, 2 ** (seats - 1), SQUARES, seats, MOST_ARMIES + 1), np.float32)
    urgency = np.linspace(0, 1, HORIZONS + 1)[:, None, None]
    for opponents in range(1, table.shape[1]):
        living = [0, *(place for place in range(1, seats) if opponents >> (place - 1) & 1)]
        stake = {place: -1 / (len(living) - 1) if place else 1 for place in living}
        for owner in living:
            standing = np.tile(stake[owner] * shape, (SQUARES, 1))
            for capital in living:
                rank, file = corners[capital]
                distance = np.maximum(abs(ranks - rank), abs(files - file))
                standing += stake[capital] * (guard if capital == owner else -siege)[distance]
            table[:, opponents, :, owner] = stake[owner] * armies + urgency * standing
    overfull = np.full((*table.shape[:-1], MOST_ARMIES), NEVER, np.float32)
    return np.concatenate([table, overfull], axis=-1)


@inlined
def place_of(t: Tables, seat: int, other: int) -> int:
    """How many turns after `seat` the seat `other` plays."""
    return (wide(other) - wide(seat)) & (wide(t.seats) - 1)


@inlined
def worth_for(t: Tables, s: State, table: Worth, seat: int) -> Worth:
    """The part of `table` that applies now: [square, owner's place, armies]."""
    opponents = wide(s.armies[(seat + 1) & (t.seats - 1)] > 0)
    if t.seats > 2:
        opponents |= wide(s.armies[(seat + 2) & 3] > 0) << 1
        opponents |= wide(s.armies[(seat + 3) & 3] > 0) << 2
    return table[min(wide(t.max_rounds - s.round_number), HORIZONS), opponents]


@jit
def evaluate(t: Tables, s: State, table: Worth, seat: int) -> float:
    if s.paid >> seat & 1:
        return WIN * float(s.results[seat])
    worth = worth_for(t, s, table, seat)
    total = 0.0
    for square in range(SQUARES):
        cell = wide(s.boards[seat, square])
        total += worth[square, place_of(t, seat, cell >> OWNER_SHIFT), cell & ARMIES_MASK]
    return total
