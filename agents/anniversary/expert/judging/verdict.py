"""Asking the board's network about a plan or a position, and taking a plan's prices from it."""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.expert.judging import ending, setting
from warboard.agents.anniversary.expert.plan import holdings, outcome, start
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.value.board_network import Output
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation
from warboard.agents.anniversary.expert.value.sample import (
    HOLDING_SIZE,
    IPCS,
    SAMPLE,
    Sample,
)
from warboard.agents.anniversary.forces import Real
from warboard.agents.networks import kernels
from warboard.agents.networks.kernels import Floats, Program
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Byte,
    Numbers,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.addresses import bytes_of
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import copy_record, temporary
from warboard.engine.compile.sets import each

_DOUBT = 0.8  # the most that the network's result counts for, against the end of the game
_AT_THE_LIMIT = 16.0  # added to the factor on the ending in the last turn, as IPCs then buy nothing
_LEAST_STAKE = 0.5  # IPCs


class Verdict(Protocol):
    sample: Annotated[Sample, SAMPLE]
    given: Byte  # on a plan, at the last question
    side: Byte
    result: Real
    margin: Real
    # From `price`.
    rate: Real  # the utility of an IPC
    savings_price: Real
    prices: Annotated[Numbers, np.float32, (MAX_REGIONS * HOLDING_SIZE,)]  # in IPCs, by region
    stakes: Annotated[Numbers, np.float32, (MAX_REGIONS,)]  # of ending the game with a territory


VERDICT = record_dtype(Verdict)


@rule
def _ask(program: Program, v: Verdict) -> Floats:
    work = kernels.new_work(program)
    kernels.forward(program, bytes_of(v.sample), work)
    v.result, v.margin = work[program.outputs[Output.RESULT]], work[program.outputs[Output.MARGIN]]
    return work


@rule
def look(t: Tables, s: State, p: Plan, v: Verdict) -> float:
    """Bring the sample up to date with the plan. Returns its regions' value without the prices."""
    found: Evaluation = temporary(EVALUATION)
    x, total = v.sample, 0.0
    for region in each(t.everywhere & ~t.closed):
        total += outcome.appraise_locally(t, p, region, found)
        copy_record(x.holdings[p.rows[region]], p.holding)
    if x.facts.planned:
        x.savings = p.money / IPCS
    for place in each(ending.counted(t, s)):
        p.spots[place].kept = holdings.chance_to_keep(t, p, place)
    x.wins, x.loses = ending.chances(t, s, p, NOWHERE, False)
    v.given, v.side = x.facts.planned > 0, p.side
    return total


@rule
def _ending_weights(p: Plan, v: Verdict) -> tuple[float, float]:
    """Few training games end at a stroke, so the network alone makes too little of it."""
    expected = _DOUBT * v.result
    weight = p.style.ending * (1 + _AT_THE_LIMIT * v.sample.facts.last_round**2)
    return weight * (1 - expected), -weight * (1 + expected)


@rule
def _utility(p: Plan, v: Verdict) -> float:
    to_win, to_lose = _ending_weights(p, v)
    return v.result + p.style.margin * v.margin + to_win * v.sample.wins + to_lose * v.sample.loses


@rule
def judge(p: Plan, v: Verdict) -> float:
    """After `look`, the utility: the result, the margin and the round's end, each by its weight."""
    _ask(p.net.judging, v)
    return _utility(p, v)


@rule
def price(t: Tables, s: State, p: Plan, v: Verdict) -> float:
    """As `judge`, and also what each number of each `Holding` is worth there."""
    program, x = p.net.pricing, v.sample
    work, starts = _ask(program, v), program.outputs
    stride = program.output_strides[Output.BY_HOLDINGS]
    by_lead = max(real(work[starts[Output.BY_LEAD]]), p.style.margin)
    v.rate = by_lead * x.per_wealth / IPCS
    v.savings_price, scale = work[starts[Output.BY_SAVINGS]] / v.rate / IPCS, 1 / v.rate
    for region in each(t.everywhere & ~t.closed):
        row, first = starts[Output.BY_HOLDINGS] + p.rows[region] * stride, region * HOLDING_SIZE
        for number in range(HOLDING_SIZE):
            v.prices[np.uint64(first + number)] = scale * work[np.uint64(row + number)]
    v.stakes[: t.region_count] = 0
    to_win, to_lose = _ending_weights(p, v)
    to_win, to_lose = to_win + work[starts[Output.BY_WINS]], to_lose + work[starts[Output.BY_LOSES]]
    for place in each(ending.counted(t, s) & (p.board.contested | p.targets)):
        held, lost = ending.chances(t, s, p, place, True), ending.chances(t, s, p, place, False)
        stake = scale * (to_win * (held[0] - lost[0]) + to_lose * (held[1] - lost[1]))
        v.stakes[place] = stake * (stake > _LEAST_STAKE)
    return _utility(p, v)


@rule
def of_position(t: Tables, s: State, p: Plan, v: Verdict) -> None:
    """A position within a turn is judged as if that turn were to begin."""
    start.idle(t, s, p, wide(s.turn))
    setting.describe(t, s, p, v.sample, wide(s.turn), False)
    look(t, s, p, v)
    judge(p, v)
