"""Expectimax over whole turns, trying the plans that the greedy player ranks highest.

Every invasion is followed to both outcomes, weighed by the unseen cards. No card is ever drawn from
the game's own stream, so the search cannot see the deck. Opponents are taken to choose what is
worst for the searcher.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half import choices
from warboard.agents.half.choices import Choices
from warboard.agents.half.worth import Worth, evaluate
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices, Records, record_type
from warboard.engine.half import board, ending, rules
from warboard.engine.half.state import ONE_ARMY, PASS, RANKS, SUITS, Question, State, Tables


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


PLY = record_type(Ply)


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
def _search(
    t: Tables, table: Worth, widths: Indices, line: Records, plies: Records, lists: Records
) -> int:
    """Leave the best plan in the first ply, and return the number of lines scored.

    This is a recursion written as a loop, as numba cannot safely cache a recursive function.
    """
    searcher = wide(line[0].seat)
    choices.shortlist(t, line[0], table, lists[0], _first_width(line[0], widths[0]))
    _open(plies[0], line[0], searcher)
    depth = scored = wide(0)
    while True:
        ply, below, c = plies[depth], plies[depth + 1], lists[depth]
        if ply.weight_left == 0 and (ply.plan + 1 == c.found or ply.best >= ply.enough):
            if depth == 0:
                return scored
            value = ply.side * ply.best
            depth -= 1
        else:
            succeeds = _next_outcome(t, line[depth], c, ply)
            line[depth + 1] = line[depth]
            s = line[depth + 1]
            _play_turn(t, line[depth], s, table, lists[depth + 1], c.plans[ply.plan], succeeds)
            if depth + 1 < len(widths) and s.question != Question.NONE:
                depth += 1
                choices.shortlist(t, s, table, lists[depth], widths[depth])
                _open(below, s, searcher)
                if ply.weight_left == 0 and below.side != ply.side:
                    below.enough = (ply.expected - ply.best) / ply.weight
                continue
            value = _score(t, s, table, lists[depth + 1], searcher)
            scored += 1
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


@jit
def choose(
    tables: Records,
    states: Records,
    games: Indices,
    seeds: Indices,
    table: Worth,
    widths: Indices,
    line: Records,
    plies: Records,
    lists: Records,
    out: Indices,
) -> int:
    """Search each game, and return the lines scored.

    `line`, `plies` and `lists` are working space, each one longer than `widths`.
    """
    scored = 0
    for row in range(len(games)):
        line[0] = states[games[row]]
        for depth in range(len(plies)):
            rng.start(lists[depth].stream, rng.derive(seeds[row], depth))
        scored += _search(
            tables[0], borrow(table), borrow(widths), borrow(line), borrow(plies), borrow(lists)
        )
        out[row] = choices.answer(states[games[row]], lists[0].plans[plies[0].best_plan])
    return scored
