"""The search as two policies: one that plays, and one that gives the chance of winning."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.half import choices
from warboard.agents.half.expert import corrections, deck, shortlists, tree
from warboard.agents.half.expert.network import Floats, Network
from warboard.agents.half.expert.shortlists import Workspace
from warboard.agents.half.expert.tree import Node, Tree
from warboard.agents.half.expert.value import NO_VICTIMS
from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, record_type
from warboard.engine.half import rules
from warboard.engine.half.state import NOWHERE, PASS, STATE, Question, State, Tables

MOST_BUDGET = 20_000
JUDGING_BUDGET = 50  # the most for a chance of winning, of which a replay asks thousands
_RAISE_SHARE = 4  # one part in so many of a turn's budget is kept for the raise
_BETWEEN_LISTENS = MOST_BUDGET  # positions between two calls of `listen`, on average
# Of a hundred varied turns, those that pass over the best move or raise, and again over each next.
_OTHER_MOVES, _OTHER_RAISES = 75, 40
CERTAIN = 2**52  # a policy can answer only in whole numbers


class Settings(Protocol):
    net: Annotated[Network, Network]
    budget: Annotated[int, np.int64]
    varied: Annotated[int, np.int64]  # whether the decision's seed draws one of the good plans
    workspaces: Annotated[Any, Workspace, (0,)]  # none: it gives their type, which has the size


class Memory(Protocol):
    """Saves searching again at a move's later questions. Play is the same without it."""

    key: Annotated[np.uint64, np.uint64]  # of the position at the start of the turn
    plan: Annotated[Bytes, np.uint8, (56,)]  # long, so that threads share no cache line


MEMORY = record_type(Memory)


@rule
def _listen_at_times(settings: Settings, seed: int) -> None:
    if seed % _BETWEEN_LISTENS < settings.budget:
        listen()


@rule
def _search(t: Tables, s: State, settings: Settings, budget: int) -> Tree:
    w: Workspace = temporary(settings.workspaces.dtype)
    w.victims, nodes = NO_VICTIMS, tree.room_for(budget)
    corrections.forget(w.corrections)
    tree.search(t, s, settings.net, w, nodes, budget)
    return nodes


@rule
def _drawn(root: Node, seed: int) -> int:
    """An edge by its rank, so that the draw is as varied in a won game as in a close one."""
    edge, passed = root.best, 0  # a bit for each edge
    for rank in range(1, root.tried):
        if rng.derive(seed, rank) % 100 >= (_OTHER_MOVES if root.moves else _OTHER_RAISES):
            break
        passed, highest = passed | 1 << edge, -1.0
        for other in range(root.tried):
            if not passed >> other & 1 and tree.utility(root, other) > highest:
                edge, highest = other, tree.utility(root, other)
    return edge


@rule
def _remember(t: Tables, s: State, settings: Settings, budget: int, seed: int, plan: Bytes) -> None:
    nodes = _search(t, s, settings, budget)
    edge = _drawn(nodes[0], seed) if settings.varied else nodes[0].best
    for part in range(3):
        plan[part] = nodes[0].shortlist.plans[edge, part]


@rule
def _agrees(t: Tables, s: State, plan: Bytes) -> bool:
    """Whether a plan begins with the answers given so far."""
    if s.question == Question.FROM:
        return True
    if plan[0] != t.to_frame[s.turn, s.source]:
        return False
    return bool(s.question == Question.TO or plan[1] == t.to_frame[s.turn, s.target])


@separate
def choose(t: Tables, s: State, settings: Settings, m: Memory, seed: int, identity: int) -> int:
    if s.question == Question.NONE:
        return wide(PASS)
    _listen_at_times(settings, seed)
    if s.question == Question.SEND:
        w: Workspace = temporary(settings.workspaces.dtype)
        w.victims, below = NO_VICTIMS, np.empty(deck.LENGTH)
        deck.count(s, below)
        return shortlists.best_sending(t, s, below, settings.net, w, False)
    for_raise = settings.budget // _RAISE_SHARE
    other: Memory = temporary(MEMORY)
    if s.question == Question.RAISE:
        _remember(t, s, settings, for_raise, seed, other.plan)
        return choices.answer(s, other.plan)

    # A move takes three questions. It is searched once, from the first of them.
    start: State = temporary(STATE)
    rules.copy(t, start, s)
    start.question, start.source, start.target = Question.FROM, NOWHERE, NOWHERE
    rules.begin(t, start, wide(0))
    if m.key != rules.key(t, start):
        _remember(t, start, settings, settings.budget - for_raise, seed, m.plan)
        m.key = rules.key(t, start)
    if _agrees(t, s, m.plan):
        return choices.answer(s, m.plan)
    _remember(t, s, settings, settings.budget - for_raise, seed, other.plan)
    return choices.answer(s, other.plan)


@separate
def first_seats_chance(
    t: Tables, s: State, settings: Settings, memory: Any, seed: int, identity: int
) -> int:
    _listen_at_times(settings, seed)
    nodes = _search(t, s, settings, min(settings.budget, JUDGING_BUDGET))
    chances: Floats = nodes[0].chances[nodes[0].best]
    return wide(chances[0] * CERTAIN)
