"""Expectimax over whole turns, trying the plans that the greedy player ranks highest.

Every invasion is followed to both outcomes, weighed by the unseen cards. No card is ever drawn from
the game's own stream, so the search cannot see the deck. Opponents are taken to choose what is
worst for the searcher.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half import choices
from warboard.agents.half.choices import CHOICES, Choices
from warboard.agents.half.worth import Worth, Worths, evaluate
from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.jit import jit
from warboard.engine.compile.linking import separate
from warboard.engine.compile.records import temporary
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices, record_type
from warboard.engine.half import board, ending, rules
from warboard.engine.half.state import ONE_ARMY, PASS, RANKS, STATE, SUITS, Question, State, Tables


class Ply(Protocol):
    """One level of the search. Values are from the side of the seat that chooses at this level."""

    side: Annotated[float, np.float64]  # 1 for the searcher, -1 for an opponent
    plan: Annotated[int, np.int64]  # the one being tried
    best_plan: Annotated[int, np.int64]
    best: Annotated[float, np.float64]
    enough: Annotated[float, np.float64]  # at this value, the level above will not come here
    weight: Annotated[float, np.float64]  # the chance of the outcome being tried
    weight_left: Annotated[float, np.float64]  # of the outcome still to try
    expected: Annotated[float, np.float64]  # the plan's value, from the outcomes tried so far


_DEEPEST = 18  # turns, which a million simulations reach
_UNHEARD = 4096  # lines between two calls of `listen`


class Settings(Worths, Protocol):
    depth: Annotated[int, np.int64]
    widths: Annotated[Indices, np.int64, (_DEEPEST,)]  # how many plans to try in each turn ahead


class Tally(Protocol):
    lines: Annotated[int, np.int64]  # scored for this game
    padding: Annotated[Bytes, np.uint8, (56,)]  # so that threads share no cache line


class _Tree(Protocol):
    """The line being tried, a turn to a row."""

    line: Annotated[Sequence[State], STATE, (_DEEPEST + 1,)]
    plies: Annotated[Sequence[Ply], record_type(Ply), (_DEEPEST + 1,)]
    lists: Annotated[Sequence[Choices], CHOICES, (_DEEPEST + 1,)]


SETTINGS, TALLY, _TREE = record_type(Settings), record_type(Tally), record_type(_Tree)


@jit
def _chance_of_success(t: Tables, s: State, c: Choices, plan: Bytes) -> float:
    """0 for a plan that does not invade."""
    if s.question > Question.AMOUNT or plan[0] == PASS:
        return 0.0
    target = t.to_board[s.seat, plan[1]]
    if not board.holds_enemy(s, target, s.seat):
        return 0.0
    return c.chance[t.chart[plan[2] - ONE_ARMY + 1, board.armies_on(s, target)]]


@jit
def _play_turn(
    t: Tables, before: State, s: State, table: Worth, scratch: Choices, plan: Bytes, succeeds: bool
) -> None:
    """Play a plan with a stacked deck, and then the rest of the turn greedily."""
    for rank in range(RANKS):
        s.unseen[rank] = 0
    s.unseen[0 if succeeds else RANKS - 1] = s.cards_left = SUITS
    while True:
        rules.step(t, s, choices.answer(s, plan))
        if s.question != Question.TO and s.question != Question.AMOUNT:
            break
    for rank in range(RANKS):
        s.unseen[rank] = before.unseen[rank]
    s.cards_left = before.cards_left
    while s.question == Question.SEND or s.question == Question.RAISE:
        choices.shortlist(t, s, table, scratch, wide(1))
        rules.step(t, s, choices.answer(s, scratch.plans[0]))


@jit
def _score(t: Tables, s: State, table: Worth, scratch: Choices, searcher: int) -> float:
    """The worth of the board to the searcher, after the best that the next player can do."""
    worth = evaluate(t, s, table, searcher)
    if s.question == Question.NONE or s.paid >> searcher & 1:
        return worth
    choices.shortlist(t, s, table, scratch, wide(1))
    stake = 1.0 if s.seat == searcher else -1 / (ending.survivors(s) - 1)
    return worth + stake * scratch.gains[0]


@jit
def _open(ply: Ply, s: State, searcher: int) -> None:
    ply.side = 1.0 if s.seat == searcher else -1.0
    ply.plan, ply.best_plan, ply.weight_left = -1, 0, 0.0
    ply.best, ply.enough = -math.inf, math.inf


@jit
def _first_width(s: State, width: int) -> int:
    """Few of the plans that led to a move's first answer share it, and sending matters less."""
    return (
        width if s.question == Question.FROM or s.question == Question.RAISE else (width + 1) // 2
    )


@jit
def _search(t: Tables, settings: Settings, tree: _Tree, tally: Tally) -> None:
    """Leave the best plan in the first ply.

    This is a recursion written as a loop, as numba cannot safely cache a recursive function.
    """
    table, widths, line, plies, lists = (
        settings.table,
        settings.widths,
        tree.line,
        tree.plies,
        tree.lists,
    )
    searcher = wide(line[0].seat)
    choices.shortlist(t, line[0], table, lists[0], _first_width(line[0], widths[0]))
    _open(plies[0], line[0], searcher)
    depth = wide(0)
    while True:
        ply, below, c = plies[depth], plies[depth + 1], lists[depth]
        if ply.weight_left == 0 and (ply.plan + 1 == c.found or ply.best >= ply.enough):
            if depth == 0:
                return
            value = ply.side * ply.best
            depth -= 1
        else:
            succeeds = _next_outcome(t, line[depth], c, ply)
            s = line[depth + 1]
            rules.copy(t, s, line[depth])
            _play_turn(t, line[depth], s, table, lists[depth + 1], c.plans[ply.plan], succeeds)
            if depth + 1 < settings.depth and s.question != Question.NONE:
                depth += 1
                choices.shortlist(t, s, table, lists[depth], widths[depth])
                _open(below, s, searcher)
                if ply.weight_left == 0 and below.side != ply.side:
                    below.enough = (ply.expected - ply.best) / ply.weight
                continue
            value = _score(t, s, table, lists[depth + 1], searcher)
            tally.lines += 1
            if tally.lines % _UNHEARD == 0:
                listen()
        _record(plies[depth], value)


@jit
def _next_outcome(t: Tables, s: State, c: Choices, ply: Ply) -> bool:
    """Go on to the plan's failure, or to the next plan. Returns whether an invasion succeeds."""
    if ply.weight_left:
        ply.weight, ply.weight_left = ply.weight_left, 0.0
        return False
    ply.plan += 1
    ply.expected = 0.0
    chance = _chance_of_success(t, s, c, c.plans[ply.plan])
    ply.weight = chance if chance else 1.0
    ply.weight_left = 1 - ply.weight
    return chance > 0


@jit
def _record(ply: Ply, value: float) -> None:
    ply.expected += ply.weight * ply.side * value
    if ply.weight_left == 0 and ply.expected > ply.best + 1e-6:
        ply.best, ply.best_plan = ply.expected, ply.plan


@separate
def choose(t: Tables, s: State, settings: Settings, tally: Tally, seed: int, identity: int) -> int:
    tree: _Tree = temporary(_TREE)
    rules.copy(t, tree.line[0], s)
    rules.reseed(t, tree.line[0], seed)
    for depth in range(settings.depth + 1):
        rng.start(tree.lists[depth].stream, rng.derive(seed, depth))
    _search(t, settings, tree, tally)
    return choices.answer(s, tree.lists[0].plans[tree.plies[0].best_plan])
