"""A WWII 1/2 observation restated as a row of features for each action, then a summary.

No feature says which way round the board lies, so what is learned of one square holds for all.
"""

from enum import IntEnum

import numpy as np

from warboard.engine.core.jit import jit
from warboard.engine.core.state import Bytes
from warboard.engine.half import observation as layout
from warboard.engine.half.state import (
    ACTIONS,
    MOST_ARMIES,
    NOWHERE,
    ONE_ARMY,
    PASS,
    RANKS,
    SQUARES,
    Question,
)

# A feature is a byte in which ONE stands for 1, and an army counts ARMY.
ONE, ARMY = 32, 6


class Feature(IntEnum):
    """Of a square, an amount or passing. "Theirs" is any other player's; "near" is adjacent."""

    MINE = 0
    IS_MINE = 1
    THEIRS = 2
    IS_THEIRS = 3
    IS_SINGLE = 4
    MINE_NEAR = 5
    MY_LARGEST_NEAR = 6
    MY_FORCES_NEAR = 7
    THEIRS_NEAR = 8
    THEIR_LARGEST_NEAR = 9
    THEIR_SMALLEST_NEAR = 10
    THEIR_FORCES_NEAR = 11
    ANY_OF_THEIRS_NEAR = 12
    EMPTY_NEAR = 13
    IS_MY_CAPITAL = 14
    NEAR_MY_CAPITAL = 15
    TO_MY_CAPITAL = 16
    IS_THEIR_CAPITAL = 17
    NEAR_THEIR_CAPITAL = 18
    TO_THEIR_CAPITAL = 19  # the nearest of a player who is still in
    THAT_CAPITAL_IS_MINE = 20
    THAT_CAPITALS_GUARD = 21
    OWNERS_ARMIES = 22
    IS_PASS = 23
    MOVED = 24
    LEFT = 25
    MOVES_ALL = 26
    MOVES_ONE = 27
    LEAVES_ONE = 28
    MOVES_EVEN = 29  # a loser is left with half, rounded down (H-12)
    SHARE = 30  # of the armies in an invasion, which sets the odds (H-11)
    IS_SOURCE = 31


class Summary(IntEnum):
    """The summary is the rows of the source, the target and each capital, then these."""

    QUESTION = 0  # 5, one-hot
    MY_TURN = 5
    AHEAD = 6
    BEHIND = 7
    FAR_AHEAD = 8
    FAR_BEHIND = 9
    TO_SEND = 10
    ROUNDS_LEFT = 11
    END_IS_NEAR = 12
    LOW_CARDS = 13  # 3: the share of the unseen cards below 5, 8 and J
    ARMIES = 16  # 4, by seat
    FORCES = 20  # 4, by seat
    FEW_FORCES = 24  # 4, by seat: too few to take in those sent away (H-12)
    IN_CONTACT = 28  # 4, by seat: armies next to a force of the other party


FEATURES = len(Feature)
ACTION_BYTES = ACTIONS * FEATURES
_FACTS = 32
_CORNERS = np.array([0, 56, 63, 7])  # the capitals of four players, in anyone's frame (H-2)
_RANK, _FILE = np.divmod(np.arange(SQUARES), 8)
_DISTANCE = np.maximum(abs(_RANK - _RANK[:, None]), abs(_FILE - _FILE[:, None])).astype(np.uint8)
_NEIGHBOUR_COUNT = (_DISTANCE == 1).sum(axis=1)
_NEIGHBOURS = np.argsort(_DISTANCE != 1, axis=1, kind="stable")[:, :8].astype(np.uint8)


def summary_size(seats: int) -> int:
    return (2 + seats) * FEATURES + _FACTS


@jit
def encode(observations: Bytes, seats: int, out: Bytes) -> None:
    """Fill the zeroed rows of `out`."""
    for k in range(len(observations)):
        planes = observations[k].reshape(-1, SQUARES)
        rows = out[k, :ACTION_BYTES].reshape(ACTIONS, FEATURES)
        source = _marked(planes[seats + layout.SOURCE])
        target = _marked(planes[seats + layout.TARGET])
        _forces(planes, seats, rows)
        _capitals(planes, seats, rows)
        rows[PASS, Feature.IS_PASS] = ONE
        if planes[seats + layout.FACTS, layout.QUESTION + Question.AMOUNT]:
            _amounts(planes[0, source], rows[target, Feature.THEIRS] // ARMY, rows)
        if source != NOWHERE:
            rows[source, Feature.IS_SOURCE] = ONE

        summary = out[k, ACTION_BYTES:].reshape(-1, FEATURES)
        _copy_row(rows, source, summary[0])
        _copy_row(rows, target, summary[1])
        for seat in range(seats):
            _copy_row(rows, _CORNERS[seat * 4 // seats], summary[2 + seat])
        _facts(planes, seats, rows, summary[2 + seats])


@jit
def _marked(plane: Bytes) -> int:
    for square in range(SQUARES):
        if plane[square]:
            return square
    return NOWHERE


@jit
def _copy_row(rows: Bytes, square: int, out: Bytes) -> None:
    if square != NOWHERE:
        for feature in range(FEATURES):
            out[feature] = rows[square, feature]


@jit
def _forces(planes: Bytes, seats: int, rows: Bytes) -> None:
    facts = planes[seats + layout.FACTS]
    for square in range(SQUARES):
        rows[square, Feature.EMPTY_NEAR] = _NEIGHBOUR_COUNT[square] * ARMY
    for seat in range(seats):
        for square in range(SQUARES):
            size = np.int64(planes[seat, square]) * ARMY
            if size == 0:
                continue
            rows[square, Feature.THEIRS if seat else Feature.MINE] = size
            rows[square, Feature.IS_THEIRS if seat else Feature.IS_MINE] = ONE
            rows[square, Feature.IS_SINGLE] = ONE * (size == ARMY)
            rows[square, Feature.OWNERS_ARMIES] = min(facts[layout.ARMIES + seat], 2 * ONE)
            for way in range(_NEIGHBOUR_COUNT[square]):
                near = _NEIGHBOURS[square, way]
                rows[near, Feature.EMPTY_NEAR] -= ARMY
                if seat == 0:
                    rows[near, Feature.MINE_NEAR] += size // 2
                    rows[near, Feature.MY_FORCES_NEAR] += 2 * ARMY
                    largest = rows[near, Feature.MY_LARGEST_NEAR]
                    rows[near, Feature.MY_LARGEST_NEAR] = max(largest, size)
                    continue
                rows[near, Feature.THEIRS_NEAR] += size // 2
                rows[near, Feature.THEIR_FORCES_NEAR] += 2 * ARMY
                rows[near, Feature.ANY_OF_THEIRS_NEAR] = ONE
                largest = rows[near, Feature.THEIR_LARGEST_NEAR]
                rows[near, Feature.THEIR_LARGEST_NEAR] = max(largest, size)
                smallest = rows[near, Feature.THEIR_SMALLEST_NEAR]
                rows[near, Feature.THEIR_SMALLEST_NEAR] = min(smallest, size) if smallest else size


@jit
def _capitals(planes: Bytes, seats: int, rows: Bytes) -> None:
    facts = planes[seats + layout.FACTS]
    for square in range(SQUARES):
        home = _DISTANCE[0, square]
        rows[square, Feature.IS_MY_CAPITAL] = ONE * (home == 0)
        rows[square, Feature.NEAR_MY_CAPITAL] = ONE * (home == 1)
        rows[square, Feature.TO_MY_CAPITAL] = ARMY * home
        rows[square, Feature.TO_THEIR_CAPITAL] = ARMY * 8
    for seat in range(1, seats):
        if facts[layout.ARMIES + seat] == 0:
            continue
        capital = _CORNERS[seat * 4 // seats]
        taken, guard = ONE * (planes[0, capital] > 0), ARMY * planes[seat, capital]
        for square in range(SQUARES):
            away = _DISTANCE[capital, square]
            if ARMY * away < rows[square, Feature.TO_THEIR_CAPITAL]:
                rows[square, Feature.IS_THEIR_CAPITAL] = ONE * (away == 0)
                rows[square, Feature.NEAR_THEIR_CAPITAL] = ONE * (away == 1)
                rows[square, Feature.TO_THEIR_CAPITAL] = ARMY * away
                rows[square, Feature.THAT_CAPITAL_IS_MINE] = taken
                rows[square, Feature.THAT_CAPITALS_GUARD] = guard


@jit
def _amounts(force: int, defenders: int, rows: Bytes) -> None:
    for moved in range(1, min(force, MOST_ARMIES) + 1):
        action = ONE_ARMY + moved - 1
        rows[action, Feature.MOVED] = ARMY * moved
        rows[action, Feature.LEFT] = ARMY * (force - moved)
        rows[action, Feature.MOVES_ALL] = ONE * (moved == force)
        rows[action, Feature.MOVES_ONE] = ONE * (moved == 1)
        rows[action, Feature.LEAVES_ONE] = ONE * (moved == force - 1)
        rows[action, Feature.MOVES_EVEN] = ONE * (moved % 2 == 0)
        rows[action, Feature.SHARE] = 2 * ONE * moved // (moved + defenders)


@jit
def _facts(planes: Bytes, seats: int, rows: Bytes, out: Bytes) -> None:
    facts = planes[seats + layout.FACTS]
    for question in range(Question.NONE):
        out[Summary.QUESTION + question] = ONE * facts[layout.QUESTION + question]
    out[Summary.MY_TURN] = ONE * facts[layout.TURN]
    out[Summary.TO_SEND] = ARMY * facts[layout.TO_SEND]
    rounds_left = int(np.int64(facts[layout.ROUNDS_LEFT]))
    out[Summary.ROUNDS_LEFT] = min(rounds_left, 200) // 4
    out[Summary.END_IS_NEAR] = 2 * max(16 - rounds_left, 0)

    below, cards = 0, max(int(np.int64(facts[layout.CARDS_LEFT])), 1)
    for rank in range(RANKS - 4):
        below += int(np.int64(facts[layout.UNSEEN + rank]))
        out[Summary.LOW_CARDS + rank // 3] = 2 * ONE * below // cards

    strongest = 0
    for seat in range(seats):
        armies = int(np.int64(facts[layout.ARMIES + seat]))
        strongest = max(strongest, armies if seat else 0)
        foes = Feature.MY_FORCES_NEAR if seat else Feature.THEIR_FORCES_NEAR
        forces = in_contact = 0
        for square in range(SQUARES):
            forces += int(planes[seat, square] > 0)
            in_contact += int(np.int64(planes[seat, square])) * (rows[square, foes] > 0)
        out[Summary.ARMIES + seat] = min(armies, 3 * ONE)
        out[Summary.FORCES + seat] = 2 * forces
        out[Summary.FEW_FORCES + seat] = 2 * ARMY * max(6 - forces, 0)
        out[Summary.IN_CONTACT + seat] = min(in_contact, 3 * ONE)
    lead = int(np.int64(facts[layout.ARMIES])) - strongest
    out[Summary.AHEAD if lead > 0 else Summary.BEHIND] = ARMY * min(abs(lead), 10)
    out[Summary.FAR_AHEAD if lead > 0 else Summary.FAR_BEHIND] = min(abs(lead), 2 * ONE)
