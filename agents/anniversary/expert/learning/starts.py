"""Varied starts for training games, so that the value meets even games and every clock."""

from typing import Protocol

from warboard.agents.anniversary.expert import turn
from warboard.agents.anniversary.expert.judging.verdict import Verdict
from warboard.agents.anniversary.expert.value.board import powers_of
from warboard.agents.anniversary.forces import Real
from warboard.engine.anniversary import relations
from warboard.engine.anniversary.state import State, Tables, record_dtype
from warboard.engine.anniversary.terms import Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each
from warboard.engine.core import rng

_LEAST_ROUNDS = 2
_BID_STEP = 0.25  # in turns of income, on average
_EVEN = 0.2  # an expected result


class Habits(Protocol):
    """`configs/training/anniversary-value.toml` says what each means, under [practice]."""

    kept_share: Real
    resigning: Real
    short_games: Real
    bids: Real
    most_bid: Real


HABITS = record_dtype(Habits)


@rule
def vary(
    t: Tables, s: State, judge: turn.Settings, habits: Habits, stream: rng.Stream, v: Verdict
) -> None:
    """A bid is money for the side that the value thinks weaker, until the game is even."""
    if rng.below(stream, 1000) < 1000 * habits.short_games and t.max_rounds > _LEAST_ROUNDS:
        t.max_rounds = _LEAST_ROUNDS + rng.below(stream, t.max_rounds - _LEAST_ROUNDS)
    if not judge.priced or rng.below(stream, 1000) >= 1000 * habits.bids:
        return
    for _ in range(int(habits.most_bid / _BID_STEP)):
        turn.judge(t, s, judge, v)
        weaker = 1 - v.side if v.result > 0 else wide(v.side)
        for power in each(t.playing & powers_of(weaker) & ~(1 << Power.CHINA)):
            most = int(2 * _BID_STEP * relations.income_of(t, s.land[power]))
            s.cash[power] += rng.below(stream, most + 1) * (t.for_sale[power] != 0)
        if abs(v.result) < _EVEN:
            break
