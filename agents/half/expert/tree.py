"""Expectimax over whole turns (max^n among four), which deepens fewer and fewer lines.

A node is a position at which a seat moves or raises, and its edges are a shortlist of plans. An
invasion's edge leads to both outcomes, weighed by the unseen cards. Each seat takes the edge that
gives it the best chance of winning. Armies are sent by the quick estimate, without search. No card
is ever drawn from the game's own stream, so the search cannot see the deck.

Each pass drops the worse edges and adds a turn to all the others. Plans are thus compared at one
depth. That matters because the value's error changes with each turn.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half import choices
from warboard.agents.half.expert import deck, shortlists, value
from warboard.agents.half.expert.network import Floats, Network
from warboard.agents.half.expert.shortlists import SHORTLIST, WIDEST, Shortlist, Workspace
from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import temporary
from warboard.engine.core.state import Bytes, record_type
from warboard.engine.half import board, rules
from warboard.engine.half.state import (
    LOWEST_RANK,
    MOST_SEATS,
    ONE_ARMY,
    PASS,
    STATE,
    Question,
    State,
    Tables,
)

SUCCESS, FAILURE = 0, 1  # a plan without an invasion always succeeds

_FEWEST_MOVES = 3  # tried at the root, whatever the budget
_RAISES, _FIRST_RAISES = 2, 8  # tried in the tree, and at its root
_FIRST_PASS, _GROWTH = 32, 5.0  # the least budget for one pass, and its factor for each more
_BRANCHING = 1.4  # outcomes of a move, on average
_LEAST_SHARE = 0.2  # a line that is less likely than this to deserve a turn gets none
_BETWEEN_LISTENS = 4096  # nodes in a search that need not call `listen`


class Node(Protocol):
    s: Annotated[State, STATE]
    shortlist: Annotated[Shortlist, SHORTLIST]
    below: Annotated[
        Floats, np.float64, (deck.LENGTH,)
    ]  # the unseen cards expected below each rank
    mover: Annotated[int, np.int64]
    victim: Annotated[int, np.int64]  # as `value.victim_of` gives it
    horizon: Annotated[int, np.int64]
    moves: Annotated[int, np.int64]  # whether its edges are moves
    tried: Annotated[int, np.int64]  # the edges that have chances
    best: Annotated[int, np.int64]
    share: Annotated[float, np.float64]  # of a pass's turns, for the lines through it
    # By edge:
    kept: Annotated[Bytes, np.uint8, (WIDEST,)]  # whether it is still in the running
    chances: Annotated[Floats, np.float64, (WIDEST, MOST_SEATS)]  # of winning, by seat
    success: Annotated[Floats, np.float64, (WIDEST,)]
    children: Annotated[NDArray[np.int32], np.int32, (WIDEST, 2)]  # by outcome; 0 is none
    final: Annotated[Bytes, np.uint8, (WIDEST,)]  # whether a raise ends the game


NODE = np.dtype((np.record, record_type(Node)))
Tree = Sequence[Node]


@hot_rule
def room_for(budget: int) -> Any:
    """A pass is planned for the usual number of invasions, and there may be more."""
    return np.empty(3 * budget + 2 * _FEWEST_MOVES + 1, NODE)


@rule
def finish_move(
    t: Tables, s: State, below: Floats, net: Network, w: Workspace, plan: Bytes
) -> None:
    """Play a move from any of its questions, and send the armies that it leaves to be sent."""
    rules.step(t, s, choices.answer(s, plan))
    while s.question == Question.TO or s.question == Question.AMOUNT:
        rules.step(t, s, choices.answer(s, plan))
    finish_sending(t, s, below, net, w)


@rule
def finish_sending(t: Tables, s: State, below: Floats, net: Network, w: Workspace) -> None:
    sender = -1
    while s.question == Question.SEND:
        again, sender = s.seat == sender, wide(s.seat)
        rules.step(t, s, shortlists.best_sending(t, s, below, net, w, again))


@rule
def limit_of(t: Tables, s: State, plan: Bytes) -> int:
    """H-9: the lowest card on which a move fails. Above the ace unless it invades."""
    if plan[0] == PASS or not board.holds_enemy(s, t.to_board[s.turn, plan[1]], s.turn):
        return deck.ACE + 1
    defenders = board.armies_on(s, t.to_board[s.turn, plan[1]])
    return wide(t.chart[plan[2] - ONE_ARMY + 1, defenders])


@rule
def _take_turn(t: Tables, w: Workspace, node: Node) -> None:
    node.mover, node.horizon = node.s.turn, value.horizon_of(t, node.s)
    node.victim = value.victim_of(t, node.s, w.victims, node.mover)


@rule
def _attach(t: Tables, tree: Tree, parent: int, edge: int, outcome: int, index: int) -> Node:
    above, node = tree[parent], tree[index]
    above.children[edge, outcome] = index
    rules.copy(t, node.s, above.s)
    node.mover, node.victim, node.horizon = above.mover, above.victim, above.horizon
    for rank in range(deck.LENGTH):
        node.below[rank] = above.below[rank]
    return node


@hot_rule
def _add_edge(node: Node) -> int:
    edge = node.tried
    node.tried += 1
    node.kept[edge], node.success[edge], node.final[edge] = 1, 1.0, 0
    node.children[edge, SUCCESS] = node.children[edge, FAILURE] = 0
    return edge


@hot_rule
def utility(node: Node, edge: int) -> float:
    """The mover's chance of winning, or of doing so rather than its victim."""
    chance = node.chances[edge, node.mover]
    if node.victim == node.mover:
        return chance
    return chance / (chance + node.chances[edge, node.victim] + 1e-15)


@rule
def _settle(node: Node) -> None:
    highest = -1.0
    for edge in range(node.tried):
        if node.kept[edge] and utility(node, edge) > highest:
            node.best, highest = edge, utility(node, edge)


@rule
def _open_raises(t: Tables, net: Network, w: Workspace, node: Node, wanted: int) -> None:
    """Evaluate the best few ends of the turn. Where there is no raise, one edge stands for it."""
    s, c, a = node.s, node.shortlist, w.activations
    node.moves, node.tried = False, 0
    if s.question == Question.RAISE:
        shortlists.list_raises(t, s, node.below, net, w, c, wanted)
    else:
        c.found, c.plans[0, 0] = 1, PASS
        value.read(t, s, node.below, net, node.mover, node.horizon, a)
    after: State = temporary(STATE)
    for _ in range(c.found):
        edge = _add_edge(node)
        square = wide(c.plans[edge, 0])
        rules.copy(t, after, s)
        if square != PASS:
            rules.step(t, after, square)
        node.final[edge] = after.question == Question.NONE
        if node.final[edge]:
            value.shares_at_end(t, after, node.chances[edge])
        elif square == PASS:
            value.evaluate(t, after, net, a, node.chances[edge])
        else:
            value.put(net, a, square, 1)
            value.evaluate(t, after, net, a, node.chances[edge])
            value.put(net, a, square, 0)
    _settle(node)


@rule
def _gather(tree: Tree, node: Node, edge: int) -> None:
    """An edge's chances are those of its outcomes."""
    for seat in range(MOST_SEATS):
        node.chances[edge, seat] = 0.0
    for outcome in range(2):
        if node.children[edge, outcome]:
            child = tree[node.children[edge, outcome]]
            weight = node.success[edge] if outcome == SUCCESS else 1 - node.success[edge]
            for seat in range(MOST_SEATS):
                node.chances[edge, seat] += weight * child.chances[child.best, seat]
    _settle(node)


@rule
def _try_move(t: Tables, net: Network, w: Workspace, tree: Tree, index: int, used: int) -> int:
    """Play a node's next move to the end of the turn. Returns the number of nodes now in use."""
    node = tree[index]
    edge = _add_edge(node)
    plan = node.shortlist.plans[edge]
    limit = limit_of(t, node.s, plan)
    node.success[edge] = node.below[limit] / node.below[-1]
    for outcome in range(2):
        if node.success[edge] > 0 if outcome == SUCCESS else node.success[edge] < 1:
            child = _attach(t, tree, index, edge, outcome, used)
            used += 1
            # The lowest card and the ace stand for all with the same outcome.
            child.s.next_card = LOWEST_RANK if outcome == SUCCESS else deck.ACE
            child.s.unseen[child.s.next_card - LOWEST_RANK] = 1
            if limit <= deck.ACE:
                deck.turn_card(child.below, limit, outcome == SUCCESS)
            finish_move(t, child.s, child.below, net, w, plan)
            _open_raises(t, net, w, child, _RAISES)
    _gather(tree, node, edge)
    shortlists.note_outcome(node.s, w, node.shortlist, edge, utility(node, edge))
    return used


@rule
def _open_moves(
    t: Tables, net: Network, w: Workspace, tree: Tree, index: int, wanted: int, used: int
) -> int:
    node = tree[index]
    _take_turn(t, w, node)
    node.moves, node.tried = True, 0
    shortlists.list_moves(t, node.s, node.below, net, w, node.shortlist, wanted)
    for _ in range(node.shortlist.found):
        used = _try_move(t, net, w, tree, index, used)
    return used


@rule
def _narrow(node: Node, width: int) -> int:
    """Drop all but the best edges for good. Returns how many are left."""
    left = 0
    for edge in range(node.tried):
        left += node.kept[edge]
    while left > width:
        worst, lowest = 0, math.inf
        for edge in range(node.tried):
            if node.kept[edge] and utility(node, edge) <= lowest:
                worst, lowest = edge, utility(node, edge)
        node.kept[worst] = 0
        left -= 1
    return left


@rule
def _plan_pass(tree: Tree, used: int, turns: float, width: int) -> int:
    """Share so many turns among the best lines. Returns how many lines are to go on."""
    for index in range(used):
        tree[index].share = 0.0 if index else turns
    lines = 0
    for index in range(used):
        node = tree[index]
        if node.share < _LEAST_SHARE:
            node.share = 0.0
            continue
        share = node.share / _narrow(node, max(wide(math.sqrt(node.share)), 1) if index else width)
        for edge in range(node.tried):
            if node.kept[edge]:
                won, lost = node.children[edge, SUCCESS], node.children[edge, FAILURE]
                lines += not (won or lost or node.final[edge])
                if won:
                    tree[won].share = share * node.success[edge]
                if lost:
                    tree[lost].share = share * (1 - node.success[edge])
    return lines


@rule
def _deepen(
    t: Tables, net: Network, w: Workspace, tree: Tree, planned: int, first: int, replies: int
) -> int:
    """A child comes after its parent, so going backwards backs the new chances up to the root."""
    used = planned
    for index in range(planned - 1, -1, -1):
        node = tree[index]
        for edge in range(node.tried if node.share else 0):
            if not node.kept[edge] or node.final[edge]:
                continue
            if not node.moves and not node.children[edge, SUCCESS]:
                child = _attach(t, tree, index, edge, SUCCESS, used)
                if node.shortlist.plans[edge, 0] != PASS:
                    rules.step(t, child.s, node.shortlist.plans[edge, 0])
                used = _open_moves(
                    t, net, w, tree, used, first if used == planned else replies, used + 1
                )
            _gather(tree, node, edge)
    return used


@separate
def search(t: Tables, s: State, net: Network, w: Workspace, tree: Tree, budget: int) -> None:
    """Grow about `budget` nodes from a live game at any question. The first is the root.

    Sending is finished first, so the root may be at a later question than `s`.
    """
    # 1. The root and its edges.
    root, used = tree[0], 1
    rules.copy(t, root.s, s)
    rules.reseed(t, root.s, 0)
    _take_turn(t, w, root)
    deck.count(root.s, root.below)
    moves = min(max(wide(2 * math.sqrt(budget)), _FEWEST_MOVES), WIDEST)
    if s.question >= Question.SEND:
        finish_sending(t, root.s, root.below, net, w)
        _open_raises(t, net, w, root, _FIRST_RAISES)
    else:
        used = _open_moves(t, net, w, tree, 0, moves, used)

    # 2. The passes, which share what is left of the budget.
    passes, replies = 0, max(moves // 5, 2)
    while budget >= _FIRST_PASS * _GROWTH**passes:
        passes += 1
    for done in range(passes):
        turns = max((budget - used) / (passes - done) / (1 + _BRANCHING * replies), 2.0)
        width = max(wide(turns / _BRANCHING ** (done + root.moves)), 2)
        lines = _plan_pass(tree, used, turns, width)
        if used + 2 * moves + lines * (1 + 2 * replies) > len(tree):
            break
        used = _deepen(t, net, w, tree, used, moves, replies)
        if used > _BETWEEN_LISTENS:
            listen()
