"""The moves, sendings and raises that the quick estimate ranks highest: the search's move ordering.

A score is the mover's log odds after the whole turn. So a move is scored together with the raise
that is best before it, and an invasion with the armies that each side would then send. Each score
changes a row or two of the accumulator, and adds the change in the contacts.

Squares here are in the frame of the seat whose turn it is.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half.expert import contacts, value
from warboard.agents.half.expert.network import WIDTH, Floats, Lanes, Network
from warboard.agents.half.expert.value import Activations, estimate, row, row_on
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
    SQUARES,
    Question,
    State,
    Tables,
)

WIDEST = 12
_RECEIVERS = MOST_ARMIES // 2 + 1  # one more than can be sent, as one may be in the fight


class Shortlist(Protocol):
    """The best first."""

    wanted: Annotated[int, np.int64]
    found: Annotated[int, np.int64]
    floor: Annotated[float, np.float64]  # the score that a plan must beat to enter
    score: Annotated[Floats, np.float64, (WIDEST + 1,)]  # the mover's log odds
    # The actions that answer from, to and amount. A raise has one, in every place.
    plans: Annotated[Bytes, np.uint8, (WIDEST + 1, 3)]


class Workspace(Protocol):
    """Its rows of lanes come first, which keeps them on cache lines."""

    # The accumulator once so many armies have left the source, and an army has been raised.
    left: Annotated[Lanes, np.int16, (MOST_ARMIES + 1, WIDTH)]
    unraised: Annotated[Lanes, np.int16, (WIDTH,)]  # the accumulator without that army
    displaced: Annotated[Lanes, np.int16, (WIDTH,)]  # its row, less that of the next best raise
    activations: Annotated[Activations, Activations]
    # What contacts add to the log odds:
    standing: Annotated[Floats, np.float64, (SQUARES + 1, MOST_ARMIES + 1)]  # `contacts.tabulate`
    leaving: Annotated[Floats, np.float64, (MOST_ARMIES + 1,)]  # as `left` changes them
    displacing: Annotated[float, np.float64]  # as `displaced` does
    raise_square: Annotated[int, np.int64]  # -1 if there is no raise
    refills: Annotated[int, np.int64]  # whether an emptied source is the better place to raise
    raise_gain: Annotated[float, np.float64]  # what retaking the capital would add
    # By place: the forces that gain their owner most from an army, and what the mover gains.
    receivers: Annotated[Indices, np.int64, (MOST_SEATS, _RECEIVERS + 1)]
    receiving: Annotated[Floats, np.float64, (MOST_SEATS, _RECEIVERS + 1)]
    receiver_count: Annotated[Indices, np.int64, (MOST_SEATS,)]
    victims: Annotated[int, np.int64]  # see `value.victim_of`. It alone must be set before use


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
def _offer(c: Shortlist, score: float, source: int, target: int, amount: int) -> None:
    if score > c.floor:
        _insert(c, score, source, target, amount)


@rule
def _insert(c: Shortlist, score: float, source: int, target: int, amount: int) -> None:
    place = c.found
    while place and c.score[place - 1] < score:
        place -= 1
    if place and c.score[place - 1] == score:  # most likely another way to the same board
        return
    for later in range(c.found, place, -1):
        c.score[later] = c.score[later - 1]
        for part in range(3):
            c.plans[later, part] = c.plans[later - 1, part]
    c.score[place] = score
    c.plans[place, 0], c.plans[place, 1], c.plans[place, 2] = source, target, amount
    c.found = min(c.found + 1, c.wanted)
    if c.found == c.wanted:
        c.floor = c.score[c.found - 1]


@rule
def _linearise_here(t: Tables, s: State, net: Network, w: Workspace, seat: int) -> float:
    value.read(t, s, net, s.turn, value.horizon_of(t, s), w.activations)
    return value.linearise(t, s, net, w.activations, seat, w.victims)


@hot_rule
def _with_one_more(t: Tables, s: State, net: Network, a: Activations, square: int) -> float:
    """The log odds if the force on a square had another army."""
    more, now = row_on(t, s, net, a.seat, square, 1), row_on(t, s, net, a.seat, square, 0)
    c, cell = a.contacts, wide(a.contacts.cells[square])
    odds = estimate(a, a.accumulator, more, now) - contacts.of_force(t, net, c, square, cell)
    return odds + contacts.of_force(t, net, c, square, cell + 1)


@rule
def best_sending(t: Tables, s: State, net: Network, w: Workspace, again: bool) -> int:
    """The answer to a question of sending, which is in the sender's frame.

    `again` says that the workspace are from this sender's last answer, which was played.
    """
    if not again:
        _linearise_here(t, s, net, w, s.seat)
    a, forces = w.activations, s.open_squares
    best, best_odds = bits.lowest(forces), -math.inf
    for force in each(wide(forces)):
        square = t.to_frame[s.turn, t.to_board[s.seat, force]]
        odds = _with_one_more(t, s, net, a, square)
        if odds > best_odds:
            best, best_odds = force, odds
    square = t.to_frame[s.turn, t.to_board[s.seat, best]]
    value.add(a.accumulator, row_on(t, s, net, a.seat, square, 1), 1)
    value.add(a.accumulator, row_on(t, s, net, a.seat, square, 0), -1)
    a.contacts.cells[square] += 1
    return best


@rule
def _list_squares(
    t: Tables, net: Network, a: Activations, empty: np.uint64, c: Shortlist, wanted: int
) -> None:
    _begin(c, wanted)
    for square in each(wide(empty)):
        odds = estimate(a, a.accumulator, row(net, 0, square, 1), row(net, 0, 0, 0))
        _offer(c, odds + contacts.of_force(t, net, a.contacts, square, 1), square, square, square)


@rule
def list_raises(t: Tables, s: State, net: Network, w: Workspace, c: Shortlist, wanted: int) -> None:
    """Leaves the activations of `s` in the workspace."""
    _linearise_here(t, s, net, w, s.turn)
    _list_squares(t, net, w.activations, s.open_squares, c, wanted)


@rule
def _assume_a_raise(t: Tables, s: State, net: Network, w: Workspace, c: Shortlist) -> float:
    """Moves are judged with the raise that is best now. Returns the log odds with that alone."""
    # 1. The best two raises.
    a, nothing = w.activations, row(net, 0, 0, 0)
    odds = _linearise_here(t, s, net, w, s.turn)
    value.change(w.unraised, a.accumulator, nothing, nothing)
    _list_squares(t, net, a, board.empty_squares(s, s.turn), c, 2)
    w.raise_square, w.raise_gain, w.displacing = -1, 0.0, 0.0
    if c.found == 0:
        return odds
    if board.capital_taken(t, s, s.turn):  # H-7
        w.raise_gain = c.score[0] - odds
        return odds

    # 2. What changes if a move takes the best one's square, so that the next best is made.
    w.raise_square = c.plans[0, 0]
    raised = row(net, 0, w.raise_square, 1)
    next_best = row(net, 0, c.plans[1, 0], 1) if c.found > 1 else nothing
    value.change(w.displaced, raised, nothing, next_best)
    w.displacing = -contacts.of_force(t, net, a.contacts, w.raise_square, 1)
    if c.found > 1:
        w.displacing += contacts.of_force(t, net, a.contacts, c.plans[1, 0], 1)

    # 3. Make the best one.
    value.add_raise(t, net, a, w.raise_square, 1)
    return value.linearise(t, s, net, a, s.turn, w.victims)


@rule
def _score_sending(t: Tables, s: State, net: Network, w: Workspace, odds: float) -> None:
    """Rank the forces that could be sent an army. An opponent sends where it harms the mover."""
    for owner in range(t.seats):
        place = place_of(t, s.turn, owner)
        sign, found = -1.0 if place else 1.0, 0
        gains, squares = w.receiving[place], w.receivers[place]
        for square in each(wide(board.forces_below_ten(s, s.turn, owner))):
            gain, rank = _with_one_more(t, s, net, w.activations, square) - odds, found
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
def _score_leaving(t: Tables, s: State, net: Network, w: Workspace, source: int) -> None:
    """Fill in `left` and `leaving`, and whether to raise on the source once it is empty."""
    a, present = w.activations, wide(s.boards[s.turn, source]) & ARMIES_MASK
    here, standing = row(net, 0, source, present), w.standing[source]
    for armies in range(1, present + 1):
        value.change(w.left[armies], a.accumulator, row(net, 0, source, present - armies), here)
        w.leaving[armies] = standing[present - armies] - standing[present]
    w.refills = False
    if not board.capital_taken(t, s, s.turn):
        refilled = row(net, 0, source, 1)
        moved = standing[1] - (w.standing[w.raise_square, 1] if w.raise_square >= 0 else 0.0)
        emptied = estimate(a, a.accumulator, row(net, 0, 0, 0), here)
        w.refills = estimate(a, w.unraised, refilled, here) + moved > emptied
        if w.refills:
            value.change(w.left[present], w.unraised, refilled, here)
            w.leaving[present] += moved


@hot_rule
def _score_moves(
    t: Tables, s: State, net: Network, w: Workspace, c: Shortlist, source: int, target: int
) -> None:
    """Offer the best number of armies to move to a square that is no enemy's."""
    present = wide(s.boards[s.turn, source]) & ARMIES_MASK
    there = wide(s.boards[s.turn, target]) & ARMIES_MASK
    best, best_odds = 1, -math.inf
    for armies in range(1, min(present, MOST_ARMIES - there) + 1):
        displaces = target == w.raise_square and not (w.refills and armies == present)
        old = w.displaced[:] if displaces else row(net, 0, target, there)
        odds = estimate(w.activations, w.left[armies], row(net, 0, target, there + armies), old)
        odds += w.leaving[armies] + w.standing[target, there + armies] + w.displacing * displaces
        if odds > best_odds:
            best, best_odds = armies, odds
    _offer(c, best_odds - w.standing[target, there], source, target, ONE_ARMY + best - 1)


@rule
def _score_invasions(
    t: Tables,
    s: State,
    net: Network,
    w: Workspace,
    c: Shortlist,
    below: Floats,
    source: int,
    target: int,
) -> None:
    """Offer the best two numbers of armies with which to invade a square."""
    # 1. What does not depend on the number: the defenders' rows, and the armies that they send.
    a, cell = w.activations, wide(s.boards[s.turn, target])
    present, defenders = wide(s.boards[s.turn, source]) & ARMIES_MASK, cell & ARMIES_MASK
    place = place_of(t, s.turn, cell >> OWNER_SHIFT)
    old, held = row(net, place, target, defenders), row(net, place, target, (defenders + 1) // 2)
    wins_all = s.armies[cell >> OWNER_SHIFT] == defenders and ending.survivors(s) == 2  # H-16
    defenders_sent = _sent(w, place, defenders, target)
    retaken = w.raise_gain if target == 0 else 0.0

    # 2. The contacts of the defenders, and of those that would hold out, with all but the source.
    near = a.contacts
    whole, halved = place << OWNER_SHIFT | defenders, place << OWNER_SHIFT | (defenders + 1) // 2
    before = contacts.of_force(t, net, near, target, whole)
    before -= contacts.of_pair(net, near, whole, present)
    after = contacts.of_force(t, net, near, target, halved)
    after -= contacts.of_pair(net, near, halved, present)

    # 3. For each number, both outcomes by their chances.
    best, second, best_score, second_score = 1, 0, -1.0, -1.0
    for armies in range(1, present + 1):
        behind = present - armies if armies < present else wide(w.refills)
        either = defenders_sent + _sent(w, 0, armies, source if armies == present else -1)
        either += w.leaving[armies] - before - contacts.of_pair(net, near, whole, behind)
        holders = (armies + 1) // 2  # H-13
        won = estimate(a, w.left[armies], row(net, 0, target, holders), old) + either + retaken
        won = _squash(won + w.standing[target, holders])
        lost = estimate(a, w.left[armies], held, old) + either + after
        lost = _squash(lost + contacts.of_pair(net, near, halved, behind))
        chance = below[t.chart[armies, defenders]] / below[-1]
        score = chance * max(won, wins_all) + (1 - chance) * lost * (armies < s.armies[s.turn])
        if score > best_score:
            best, second, best_score, second_score = armies, best, score, best_score
        elif score > second_score:
            second, second_score = armies, score
    _offer(c, _unsquash(best_score), source, target, ONE_ARMY + best - 1)
    if present > 1:
        _offer(c, _unsquash(second_score), source, target, ONE_ARMY + second - 1)


@rule
def list_moves(
    t: Tables, s: State, net: Network, w: Workspace, c: Shortlist, below: Floats, wanted: int
) -> None:
    """The moves that agree with the answers so far. `below` counts the cards below each rank."""
    # 1. What all the moves share: the raise, the contacts, and where armies would be sent.
    seat = wide(s.turn)
    odds = _assume_a_raise(t, s, net, w, c)
    own = board.forces(s, seat)
    enemies = ~(own | board.empty_squares(s, seat))
    contacts.tabulate(t, net, w.activations.contacts, w.standing)
    if board.around(own) & enemies:
        _score_sending(t, s, net, w, odds)

    # 2. The squares that are still open, and passing if that is.
    _begin(c, wanted)
    sources, reachable = s.open_squares, ~board.full_forces(s, seat)
    if s.question == Question.FROM:
        _offer(c, odds, PASS, PASS, PASS)
    else:
        sources = board.only(t.to_frame[seat, s.source])
        if s.question == Question.AMOUNT:
            reachable = board.only(t.to_frame[seat, s.target])

    # 3. Each step from one to another.
    for source in each(wide(sources)):
        targets = t.neighbours[source] & reachable
        _score_leaving(t, s, net, w, source)
        for target in each(wide(targets)):
            if enemies & board.only(target):
                _score_invasions(t, s, net, w, c, below, source, target)
            else:
                _score_moves(t, s, net, w, c, source, target)
