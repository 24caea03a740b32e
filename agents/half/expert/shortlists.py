"""The moves, sendings and raises that the quick estimate ranks highest: the search's move ordering.

A score is the mover's log odds after the whole turn. So a move is scored together with the raise
that is best before it, and an invasion with the armies that each side would then send.

Squares here are in the frame of the seat whose turn it is.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half.expert import corrections, value
from warboard.agents.half.expert.corrections import CORRECTIONS, Corrections
from warboard.agents.half.expert.network import Floats, Network
from warboard.agents.half.expert.value import Activations, estimate, estimate_with, put
from warboard.agents.half.worth import place_of
from warboard.engine.compile import bits
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes, Indices, record_type
from warboard.engine.half import board, ending
from warboard.engine.half.state import (
    ARMIES_MASK,
    MOST_ARMIES,
    MOST_SEATS,
    ONE_ARMY,
    OWNER_SHIFT,
    PASS,
    Question,
    State,
    Tables,
)

WIDEST = 48
# In armies: how much better than its estimate an invasion is ranked until it has been played, for
# each army that fights, and if it is of a capital. Those estimates are the least sure.
_HOPE, _CAPITAL_HOPE = 0.07, 1.0
_CORNERS = 1 | 1 << 7 | 1 << 56 | -1 << 63
_RECEIVERS = MOST_ARMIES // 2 + 1  # one more than can be sent, as one may be in the fight


class Shortlist(Protocol):
    """The best first."""

    wanted: Annotated[int, np.int64]
    found: Annotated[int, np.int64]
    floor: Annotated[float, np.float64]  # the score that a plan must beat to enter
    score: Annotated[Floats, np.float64, (WIDEST + 1,)]  # the mover's log odds
    estimate: Annotated[Floats, np.float64, (WIDEST + 1,)]  # the score before its correction
    # The actions that answer from, to and amount. A raise has one, in every place.
    plans: Annotated[Bytes, np.uint8, (WIDEST + 1, 3)]


class Workspace(Protocol):
    """Before use it needs its `victims`, and `corrections.forget`."""

    activations: Annotated[Activations, Activations]
    corrections: Annotated[Corrections, CORRECTIONS]
    raise_square: Annotated[int, np.int64]  # -1 if there is no raise
    # What the best raise adds to the log odds, or would add after retaking the capital.
    raise_gain: Annotated[float, np.float64]
    next_gain: Annotated[float, np.float64]  # and the next best
    # By place: the forces that gain their owner most from an army, and what the mover gains.
    receivers: Annotated[Indices, np.int64, (MOST_SEATS, _RECEIVERS + 1)]
    receiving: Annotated[Floats, np.float64, (MOST_SEATS, _RECEIVERS + 1)]
    receiver_count: Annotated[Indices, np.int64, (MOST_SEATS,)]
    victims: Annotated[int, np.int64]  # see `value.victim_of`


SHORTLIST = record_type(Shortlist)


@hot_rule
def _squash(odds: float) -> float:
    """Nearly the logistic function, and much quicker."""
    return 0.5 + 0.5 * odds / math.sqrt(4 + odds * odds)


@hot_rule
def _unsquash(chance: float) -> float:
    return (2 * chance - 1) / math.sqrt(abs(chance * (1 - chance)) + 1e-12)


@hot_rule
def _begin(c: Shortlist, wanted: int) -> None:
    c.wanted, c.found, c.floor = wanted, 0, -math.inf


@hot_rule
def _offer_move(
    s: State, w: Workspace, c: Shortlist, odds: float, hope: float, move: tuple[int, int, int]
) -> None:
    key = corrections.key_of(s, move[0], move[1], move[2])
    score = odds + corrections.recall(w.corrections, key, hope)
    if score > c.floor:
        _insert(c, score, odds, move[0], move[1], move[2])


@rule
def _insert(c: Shortlist, score: float, odds: float, source: int, target: int, amount: int) -> None:
    for other in range(c.found):
        if c.estimate[other] == odds:  # most likely another way to the same board
            return
    place = c.found
    while place and c.score[place - 1] < score:
        place -= 1
    for later in range(c.found, place, -1):
        c.score[later], c.estimate[later] = c.score[later - 1], c.estimate[later - 1]
        for part in range(3):
            c.plans[later, part] = c.plans[later - 1, part]
    c.score[place], c.estimate[place] = score, odds
    c.plans[place, 0], c.plans[place, 1], c.plans[place, 2] = source, target, amount
    c.found = min(c.found + 1, c.wanted)
    if c.found == c.wanted:
        c.floor = c.score[c.found - 1]


@rule
def _linearise_here(
    t: Tables, s: State, below: Floats, net: Network, w: Workspace, seat: int
) -> None:
    value.read(t, s, below, net, s.turn, value.horizon_of(t, s), w.activations)
    value.linearise(t, s, net, w.activations, seat, w.victims)


@rule
def best_sending(
    t: Tables, s: State, below: Floats, net: Network, w: Workspace, again: bool
) -> int:
    """The answer to a question of sending, which is in the sender's frame.

    `again` says that the workspace is from this sender's last answer, which was played.
    """
    if not again:
        _linearise_here(t, s, below, net, w, s.seat)
    a, forces = w.activations, s.open_squares
    best, best_odds = bits.lowest(forces), -math.inf
    for force in each(wide(forces)):
        square = t.to_frame[s.turn, t.to_board[s.seat, force]]
        odds = estimate_with(net, a, square, a.cells[square] + 1)
        if odds > best_odds:
            best, best_odds = force, odds
    square = t.to_frame[s.turn, t.to_board[s.seat, best]]
    put(net, a, square, a.cells[square] + 1)
    return best


@rule
def _list_squares(
    net: Network, a: Activations, empty: np.uint64, c: Shortlist, wanted: int
) -> None:
    _begin(c, wanted)
    for square in each(wide(empty)):
        odds = estimate_with(net, a, square, 1)
        if odds > c.floor:
            _insert(c, odds, odds, square, square, square)


@rule
def list_raises(
    t: Tables, s: State, below: Floats, net: Network, w: Workspace, c: Shortlist, wanted: int
) -> None:
    """Leaves the activations of `s` in the workspace."""
    _linearise_here(t, s, below, net, w, s.turn)
    _list_squares(net, w.activations, s.open_squares, c, wanted)


@rule
def _assume_a_raise(t: Tables, s: State, net: Network, w: Workspace, c: Shortlist) -> None:
    """Moves are judged with the raise that is best now."""
    a = w.activations
    _list_squares(net, a, board.empty_squares(s, s.turn), c, 2)
    w.raise_square = -1
    w.raise_gain = c.score[0] - a.odds if c.found else 0.0
    w.next_gain = c.score[1] - a.odds if c.found > 1 else 0.0
    if c.found and not board.capital_taken(t, s, s.turn):  # H-7
        w.raise_square = c.plans[0, 0]
        put(net, a, w.raise_square, 1)
        value.linearise(t, s, net, a, s.turn, w.victims)


@rule
def _score_sending(t: Tables, s: State, net: Network, w: Workspace) -> None:
    """Rank the forces that could be sent an army. An opponent sends where it harms the mover."""
    a = w.activations
    for owner in range(t.seats):
        place = place_of(t, s.turn, owner)
        sign, found = -1.0 if place else 1.0, 0
        gains, squares = w.receiving[place], w.receivers[place]
        for square in each(wide(board.forces_below_ten(s, s.turn, owner))):
            gain, rank = estimate_with(net, a, square, a.cells[square] + 1) - a.odds, found
            while rank and sign * gains[rank - 1] < sign * gain:
                gains[rank], squares[rank] = gains[rank - 1], squares[rank - 1]
                rank -= 1
            gains[rank], squares[rank] = gain, square
            found = min(found + 1, _RECEIVERS)
        w.receiver_count[place] = found


@hot_rule
def _sent(w: Workspace, place: int, armies: int, but: int) -> float:
    """H-12: what half of so many armies add, on forces other than `but`."""
    total, left = 0.0, armies // 2
    for rank in range(w.receiver_count[place]):
        if left == 0:
            break
        if w.receivers[place, rank] != but:
            total += w.receiving[place, rank]
            left -= 1
    return total


@rule
def _score_invasion(
    t: Tables,
    s: State,
    below: Floats,
    net: Network,
    w: Workspace,
    target: int,
    armies: int,
    but: int,
) -> float:
    """Both outcomes by their chances. The invaders have left, and send nobody to `but`."""
    a, cell = w.activations, wide(s.boards[s.turn, target])
    place, defenders = place_of(t, s.turn, cell >> OWNER_SHIFT), cell & ARMIES_MASK
    wins_all = s.armies[cell >> OWNER_SHIFT] == defenders and ending.survivors(s) == 2  # H-16
    sent = _sent(w, place, defenders, target) + _sent(w, 0, armies, but)
    retaken = w.raise_gain if target == 0 else 0.0
    won = estimate_with(net, a, target, (armies + 1) // 2) + sent + retaken  # H-13
    lost = estimate_with(net, a, target, place << OWNER_SHIFT | (defenders + 1) // 2) + sent
    chance = below[t.chart[armies, defenders]] / below[-1]
    score = chance * max(_squash(won), wins_all)
    return _unsquash(score + (1 - chance) * _squash(lost) * (armies < s.armies[s.turn]))


@rule
def _score_moves(
    t: Tables,
    s: State,
    below: Floats,
    net: Network,
    w: Workspace,
    c: Shortlist,
    source: int,
    targets: np.uint64,
) -> None:
    a, present = w.activations, wide(s.boards[s.turn, source]) & ARMIES_MASK
    enemies, raised = ~(board.forces(s, s.turn) | board.empty_squares(s, s.turn)), w.raise_square
    for armies in range(1, present + 1):
        put(net, a, source, present - armies)
        amount, emptied = ONE_ARMY + armies - 1, source if armies == present else -1
        may_raise = emptied >= 0 and not board.capital_taken(t, s, s.turn)  # on the square it left
        if may_raise and (
            raised < 0 or estimate_with(net, a, source, 1) - estimate(a) > w.raise_gain
        ):
            if raised >= 0:
                put(net, a, raised, 0)
            put(net, a, source, 1)
            raised = source
        for target in each(wide(targets & enemies)):
            odds = _score_invasion(t, s, below, net, w, target, armies, emptied)
            hope = _HOPE * (armies + (s.boards[s.turn, target] & ARMIES_MASK))
            hope += _CAPITAL_HOPE * (_CORNERS >> target & 1)
            _offer_move(s, w, c, odds, hope * net.lead[a.horizon], (source, target, amount))
        for target in each(wide(targets & ~enemies)):
            joined = armies + (wide(s.boards[s.turn, target]) & ARMIES_MASK)
            if joined <= MOST_ARMIES:
                odds = estimate_with(net, a, target, joined) + w.next_gain * (target == raised)
                _offer_move(s, w, c, odds, 0.0, (source, target, amount))
    put(net, a, source, present)
    if raised == source and w.raise_square >= 0:
        put(net, a, w.raise_square, 1)


@rule
def list_moves(
    t: Tables, s: State, below: Floats, net: Network, w: Workspace, c: Shortlist, wanted: int
) -> None:
    """The moves that agree with the answers so far."""
    # 1. What all the moves share: the raise, and where armies would be sent.
    seat = wide(s.turn)
    _linearise_here(t, s, below, net, w, seat)
    _assume_a_raise(t, s, net, w, c)
    own = board.forces(s, seat)
    if board.around(own) & ~(own | board.empty_squares(s, seat)):
        _score_sending(t, s, net, w)

    # 2. The squares that are still open, and passing if that is.
    _begin(c, wanted)
    sources, reachable = s.open_squares, ~board.full_forces(s, seat)
    if s.question == Question.FROM:
        _offer_move(s, w, c, estimate(w.activations), 0.0, (wide(PASS), wide(PASS), wide(PASS)))
    else:
        sources = board.only(t.to_frame[seat, s.source])
        if s.question == Question.AMOUNT:
            reachable = board.only(t.to_frame[seat, s.target])
    for source in each(wide(sources)):
        _score_moves(t, s, below, net, w, c, source, t.neighbours[source] & reachable)


@rule
def note_outcome(s: State, w: Workspace, c: Shortlist, place: int, chance: float) -> None:
    """A listed move has been played out, and gives the mover this chance."""
    key = corrections.key_of(s, c.plans[place, 0], c.plans[place, 1], c.plans[place, 2])
    odds = math.log((chance + 1e-12) / (1 - chance + 1e-12))
    corrections.note(w.corrections, key, odds - c.estimate[place])
