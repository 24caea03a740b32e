"""A WWII 1/2 observation restated as a row of features for each legal action, and a summary.

No feature says which way round the board lies, so what is learned of one square holds for all.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.networks.policy import Legal
from warboard.engine.compile.addresses import array_at
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import Address, separate
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.records import clear_record, copy_first, temporary
from warboard.engine.core.state import Bytes, Indices, record_type
from warboard.engine.half import observation as layout
from warboard.engine.half.state import (
    ACTIONS,
    LOWEST_RANK,
    MOST_ARMIES,
    MOST_SEATS,
    NOWHERE,
    ONE_ARMY,
    PASS,
    RANKS,
    SQUARES,
    TABLES,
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
    CHANCE = 30
    IS_SOURCE = 31
    IS_ODD = 32
    IS_FULL = 33
    LEAVES_ODD = 34
    MAKES_ODD = 35
    GAIN = 36  # expected, in armies, of my best invasion from or of this square, or of this amount
    LOSS = 37  # the same, when it is negative
    THREAT = 38  # the gain of their best invasion of my force here, or of one army raised here
    THREAT_TO_SOURCE = 39  # of a square, to the source if it all came; of an amount, to the rest


class Summary(IntEnum):
    """The summary is the rows of the source, the target and each capital, then these."""

    QUESTION = 0  # 5, one-hot
    MY_TURN = 5
    AHEAD = 6
    BEHIND = 7
    FAR_AHEAD = 8
    FAR_BEHIND = 9
    TO_SEND = 10
    END_IS_COMING = 11
    END_IS_NEAR = 12
    LOW_CARDS = 13  # 3: the share of the unseen cards below 5, 8 and J
    ARMIES = 16  # 4, by seat
    FORCES = 20  # 4, by seat
    FEW_FORCES = 24  # 4, by seat: too few to take in those sent away (H-12)
    IN_CONTACT = 28  # 4, by seat: armies next to a force of the other party
    IS_AHEAD = 32
    IS_BEHIND = 33
    BEST_GAIN = 34
    WORST_THREAT = 35
    TIME_LEFT = 36


FEATURES = len(Feature)
_CHANCE, _GAIN, _BEST_GAIN = range(3)  # by invaders and defenders; the last is for so many or fewer
_CERTAIN = 2 * ONE
_CORNERS = np.array([0, 56, 63, 7])  # the capitals of four players, in anyone's frame (H-2)
_RANK, _FILE = np.divmod(np.arange(SQUARES), 8)
_DISTANCE = np.maximum(abs(_RANK - _RANK[:, None]), abs(_FILE - _FILE[:, None])).astype(np.uint8)
_NEIGHBOUR_COUNT = (_DISTANCE == 1).sum(axis=1)
_NEIGHBOURS = np.argsort(_DISTANCE != 1, axis=1, kind="stable")[:, :8].astype(np.uint8)


def summary_size(seats: int) -> int:
    return (3 + seats) * FEATURES


class Sample(Legal, Protocol):
    summary: Annotated[Bytes, np.uint8, (summary_size(MOST_SEATS),)]
    features: Annotated[Bytes, np.uint8, (ACTIONS, FEATURES)]  # of the legal actions


class _Scratch(Protocol):
    rows: Annotated[Bytes, np.uint8, (ACTIONS, FEATURES)]  # of all actions
    odds: Annotated[Indices, np.int16, (3, MOST_ARMIES + 1, MOST_ARMIES + 1)]
    chances: Annotated[Indices, np.int16, (LOWEST_RANK + RANKS + 1,)]


SAMPLE, _SCRATCH = record_type(Sample), record_type(_Scratch)


@separate
def encode(tables: Address, unused: Address, observation: Address, out: Address) -> int:
    t, sample = array_at(tables, TABLES, 1)[0], array_at(out, SAMPLE, 1)[0]
    seats = wide(t.seats)
    size = (seats + layout.OTHER_PLANES) * SQUARES
    planes = array_at(observation, np.uint8, size).reshape(-1, SQUARES)
    scratch: _Scratch = temporary(_SCRATCH)
    clear_record(scratch)
    rows, odds = scratch.rows, scratch.odds
    source = _marked(planes[seats + layout.SOURCE])
    target = _marked(planes[seats + layout.TARGET])
    _forces(planes, seats, rows)
    _capitals(planes, seats, rows)
    _count_cards(planes[seats + layout.FACTS], t.chart, scratch.chances, odds)
    _invasions(rows, source, odds)
    rows[PASS, Feature.IS_PASS] = ONE
    if planes[seats + layout.FACTS, layout.QUESTION + Question.AMOUNT]:
        _amounts(rows, source, target, odds)
    if source != NOWHERE:
        rows[source, Feature.IS_SOURCE] = ONE
    for row in range(sample.legal_count):
        copy_first(sample.features[row], rows[sample.legal[row]], FEATURES)

    summary = sample.summary
    summary[:] = 0
    for place, square in enumerate((source, target)):
        if square != NOWHERE:
            copy_first(summary[place * FEATURES :], rows[square], FEATURES)
    for seat in range(seats):
        copy_first(summary[(2 + seat) * FEATURES :], rows[_CORNERS[seat * 4 // seats]], FEATURES)
    _facts(planes, seats, rows, summary[(2 + seats) * FEATURES :])
    return 0


@hot_rule
def _marked(plane: Bytes) -> int:
    for square in range(SQUARES):
        if plane[square]:
            return square
    return NOWHERE


@hot_rule
def _forces(planes: Bytes, seats: int, rows: Bytes) -> None:
    facts = planes[seats + layout.FACTS]
    for square in range(SQUARES):
        rows[square, Feature.EMPTY_NEAR] = _NEIGHBOUR_COUNT[square] * ARMY
    for seat in range(seats):
        for square in range(SQUARES):
            size = wide(planes[seat, square]) * ARMY
            if size == 0:
                continue
            rows[square, Feature.THEIRS if seat else Feature.MINE] = size
            rows[square, Feature.IS_THEIRS if seat else Feature.IS_MINE] = ONE
            rows[square, Feature.IS_SINGLE] = ONE * (size == ARMY)
            rows[square, Feature.IS_ODD] = ONE * (size // ARMY % 2)
            rows[square, Feature.IS_FULL] = ONE * (size == MOST_ARMIES * ARMY)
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


@hot_rule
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


@hot_rule
def _count_cards(facts: Bytes, chart: Bytes, chances: Indices, odds: Indices) -> None:
    """The odds of every invasion. A loser is taken to save half its armies (H-9, H-12)."""
    below, cards = 0, max(wide(facts[layout.CARDS_LEFT]), 1)
    for rank in range(RANKS):
        below += wide(facts[layout.UNSEEN + rank])
        chances[LOWEST_RANK + rank + 1] = _CERTAIN * below // cards
    for defenders in range(1, MOST_ARMIES + 1):
        best = -MOST_ARMIES * _CERTAIN
        for invaders in range(1, MOST_ARMIES + 1):
            chance = chances[chart[invaders, defenders]]
            gain = chance * ((defenders + 1) // 2) - (_CERTAIN - chance) * ((invaders + 1) // 2)
            best = max(best, gain)
            odds[_CHANCE, invaders, defenders] = chance
            odds[_GAIN, invaders, defenders] = gain
            odds[_BEST_GAIN, invaders, defenders] = best


@hot_rule
def _armies(rows: Bytes, square: int, feature: Feature) -> int:
    return wide(rows[square, feature]) // ARMY


@hot_rule
def _positive(gain: int) -> int:
    return min(max(gain, 0), 4 * ONE)


@hot_rule
def _invasions(rows: Bytes, source: int, odds: Indices) -> None:
    moving = _armies(rows, source, Feature.MINE) if source != NOWHERE else 0
    for square in range(SQUARES):
        mine, theirs = _armies(rows, square, Feature.MINE), _armies(rows, square, Feature.THEIRS)
        rival = _armies(rows, square, Feature.THEIR_LARGEST_NEAR)
        gain = 0
        if theirs:
            invaders = moving if moving else _armies(rows, square, Feature.MY_LARGEST_NEAR)
            gain = odds[_BEST_GAIN, invaders, theirs]
        elif rival:
            gain = odds[_BEST_GAIN, mine, rival]
            for way in range(_NEIGHBOUR_COUNT[square] if mine else 0):
                defenders = _armies(rows, _NEIGHBOURS[square, way], Feature.THEIRS)
                gain = max(gain, odds[_BEST_GAIN, mine, defenders]) if defenders else gain
            joined = min(mine + moving, MOST_ARMIES) if moving else 0
            rows[square, Feature.THREAT] = _positive(odds[_BEST_GAIN, rival, max(mine, 1)])
            rows[square, Feature.THREAT_TO_SOURCE] = _positive(odds[_BEST_GAIN, rival, joined])
        rows[square, Feature.GAIN], rows[square, Feature.LOSS] = _positive(gain), _positive(-gain)


@hot_rule
def _amounts(rows: Bytes, source: int, target: int, odds: Indices) -> None:
    force, defenders = _armies(rows, source, Feature.MINE), _armies(rows, target, Feature.THEIRS)
    there = _armies(rows, target, Feature.MINE)
    rival_here = _armies(rows, source, Feature.THEIR_LARGEST_NEAR)
    rival_there = _armies(rows, target, Feature.THEIR_LARGEST_NEAR)
    for moved in range(1, min(force, MOST_ARMIES - there) + 1):
        action, left = ONE_ARMY + moved - 1, force - moved
        rows[action, Feature.MOVED] = ARMY * moved
        rows[action, Feature.LEFT] = ARMY * left
        rows[action, Feature.MOVES_ALL] = ONE * (left == 0)
        rows[action, Feature.MOVES_ONE] = ONE * (moved == 1)
        rows[action, Feature.LEAVES_ONE] = ONE * (left == 1)
        rows[action, Feature.MOVES_EVEN] = ONE * (moved % 2 == 0)
        rows[action, Feature.LEAVES_ODD] = ONE * (left % 2)
        rows[action, Feature.MAKES_ODD] = ONE * ((there + moved) % 2)
        rows[action, Feature.CHANCE] = odds[_CHANCE, moved, defenders]
        rows[action, Feature.GAIN] = _positive(odds[_GAIN, moved, defenders])
        rows[action, Feature.LOSS] = _positive(-odds[_GAIN, moved, defenders])
        rows[action, Feature.THREAT] = _positive(odds[_BEST_GAIN, rival_there, there + moved])
        rows[action, Feature.THREAT_TO_SOURCE] = _positive(odds[_BEST_GAIN, rival_here, left])


@hot_rule
def _facts(planes: Bytes, seats: int, rows: Bytes, out: Bytes) -> None:
    facts = planes[seats + layout.FACTS]
    for question in range(Question.NONE):
        out[Summary.QUESTION + question] = ONE * facts[layout.QUESTION + question]
    out[Summary.MY_TURN] = ONE * facts[layout.TURN]
    out[Summary.TO_SEND] = ARMY * facts[layout.TO_SEND]
    rounds_left = wide(facts[layout.ROUNDS_LEFT])
    out[Summary.TIME_LEFT] = min(rounds_left, 200) // 4
    out[Summary.END_IS_COMING] = max(32 - rounds_left, 0)
    out[Summary.END_IS_NEAR] = 4 * max(8 - rounds_left, 0)

    below, cards = 0, max(wide(facts[layout.CARDS_LEFT]), 1)
    for rank in range(RANKS - 4):
        below += wide(facts[layout.UNSEEN + rank])
        out[Summary.LOW_CARDS + rank // 3] = 2 * ONE * below // cards

    strongest = 0
    for seat in range(seats):
        armies = wide(facts[layout.ARMIES + seat])
        strongest = max(strongest, armies if seat else 0)
        foes = Feature.MY_FORCES_NEAR if seat else Feature.THEIR_FORCES_NEAR
        forces = in_contact = 0
        for square in range(SQUARES):
            forces += int(planes[seat, square] > 0)
            in_contact += wide(planes[seat, square]) * (rows[square, foes] > 0)
        out[Summary.ARMIES + seat] = min(armies, 3 * ONE)
        out[Summary.FORCES + seat] = 2 * forces
        out[Summary.FEW_FORCES + seat] = 2 * ARMY * max(6 - forces, 0)
        out[Summary.IN_CONTACT + seat] = min(in_contact, 3 * ONE)
    for square in range(SQUARES):
        if planes[0, square]:
            out[Summary.BEST_GAIN] = max(out[Summary.BEST_GAIN], rows[square, Feature.GAIN])
            out[Summary.WORST_THREAT] = max(out[Summary.WORST_THREAT], rows[square, Feature.THREAT])
    lead = wide(facts[layout.ARMIES]) - strongest
    out[Summary.AHEAD if lead > 0 else Summary.BEHIND] = ARMY * min(abs(lead), 10)
    out[Summary.FAR_AHEAD if lead > 0 else Summary.FAR_BEHIND] = min(abs(lead), 2 * ONE)
    out[Summary.IS_AHEAD], out[Summary.IS_BEHIND] = ONE * (lead > 0), ONE * (lead < 0)
