"""The search at two speeds: the board's network sets the prices, and chooses among the results.

The first climb makes a whole plan. Each trial then shakes the prices of one theatre and climbs
there again, and its plan is kept if the network likes it better.
"""

import math

from warboard.agents.anniversary.expert.judging import setting, verdict
from warboard.agents.anniversary.expert.judging.verdict import Verdict
from warboard.agents.anniversary.expert.plan import jobs, outcome, shipping, start
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.search import chance
from warboard.agents.anniversary.expert.search.climb import climb
from warboard.agents.anniversary.expert.value import surroundings
from warboard.agents.anniversary.expert.value.sample import HOLDING_SIZE, IPCS, column
from warboard.engine.anniversary import goals
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import KINDS
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import copy_record, same_bytes
from warboard.engine.compile.sets import each, has, only, size

_OWN, _ENEMY = column("own.worth"), column("enemy.worth")  # the first of each side's `Arms`
_HELD, _GAIN, _OWN_BATTLES = column("held"), column("gain"), column("own_prospects.battles")
_JUDGING, _PRICING = 4, 6  # the work of the network, for each region
_THEATRE = 3  # steps from its centre


@rule
def _shake(t: Tables, p: Plan, noise: float) -> None:
    """Another taste in risk, in kinds of unit, in where they stand and in which land to hold."""
    boldness, caution = 0.15 * chance.normal(p), 0.3 * chance.normal(p)
    for number in range(_OWN + 1, _ENEMY):
        taste = 0.12 * noise * IPCS * chance.normal(p) * chance.likely(p, 30)
        for region in each(p.theatre):
            p.prices[region * HOLDING_SIZE + number] += taste
    for region in each(p.theatre):
        prices = p.prices[region * HOLDING_SIZE :]
        prices[_OWN] += 0.06 * noise * IPCS * chance.normal(p)
        prices[_HELD] += 0.15 * noise * p.board.worth[region] * chance.normal(p)
        prices[_GAIN] += noise * IPCS * boldness
        prices[_OWN_BATTLES] += noise * IPCS / 3 * caution


@rule
def set_prices(t: Tables, s: State, p: Plan, v: Verdict, noise: float) -> None:
    pricing = p.style.pricing
    for index in range(t.region_count * HOLDING_SIZE):
        p.prices[index] = pricing * v.prices[index]
    for region in range(t.region_count):
        p.spots[region].stake = v.stakes[region]
    for region in each(t.everywhere & ~t.closed):
        for number in range(_OWN, _ENEMY):
            p.prices[region * HOLDING_SIZE + number] *= p.style.unit_pricing
    p.savings_price = pricing * v.savings_price
    for kind in range(KINDS if has(t.goal_side, p.power) and not p.ruin else 0):
        if t.goal_preserve[kind]:  # the network knows nothing of this, so it must outweigh that
            p.ruin = (1 + p.style.judging) * (1 + max(v.result, 0.0)) / v.rate
            p.spare[kind] = goals.on_board(t, s, t.goal_side, 1 << kind) - t.goal_preserve[kind]
    if noise > 0:
        _shake(t, p, noise)
    start.appraise(t, s, p)


@rule
def _local_value(t: Tables, s: State, p: Plan, v: Verdict) -> float:
    """The plan's worth without the board's network. It also updates the sample."""
    surroundings.find_distant_threats(t, s, p.board)
    value = verdict.look(t, s, p, v) - shipping.queue_cost(p)
    for index in range(p.piece_count):
        value += p.pieces[index].job.bonus
    return value


@rule
def _keep(p: Plan) -> None:
    for index in range(p.piece_count):
        copy_record(p.pieces[index].best, p.pieces[index].job)


@rule
def _differs(p: Plan) -> bool:
    for index in range(p.piece_count):
        if not same_bytes(p.pieces[index].best, p.pieces[index].job):
            return True
    return False


@rule
def _go_back(t: Tables, s: State, p: Plan) -> None:
    for index in range(p.piece_count):
        piece = p.pieces[index]
        if not same_bytes(piece.best, piece.job):
            jobs.lift(t, s, p, index)
            copy_record(piece.job, piece.best)
            jobs.count(t, s, p, piece, 1)
    outcome.settle_touched(t, s, p)
    outcome.begin_trial(p)
    surroundings.find_distant_threats(t, s, p.board)


@rule
def _choose_theatre(t: Tables, p: Plan) -> None:
    centres = p.origins | p.sites
    if centres & ~p.calm and chance.likely(p, 70):
        centres &= ~p.calm
    p.theatre = only(chance.any_of(p, centres))
    for _ in range(_THEATRE - chance.below(p, 2)):
        p.theatre |= near(t, p.theatre) & ~t.closed


@rule
def improve(t: Tables, s: State, p: Plan, v: Verdict, work: int, noise: float) -> None:
    """Leaves `v` with the verdict on the best plan. `noise` shakes the prices of the first."""
    style, regions = p.style, size(t.everywhere & ~t.closed)
    setting.describe(t, s, p, v.sample, s.turn + 1, True)
    outcome.settle_all(t, s, p)

    # 1. The whole board, in two halves of which the second has the prices of the first's plan.
    first = min(style.first_climb * math.sqrt(1.0 * work * (p.group_count + 10)), real(work))
    halves = 2 if 4 * _PRICING * regions < first else 1
    for half in range(halves):
        surroundings.find_distant_threats(t, s, p.board)
        verdict.look(t, s, p, v)
        verdict.price(t, s, p, v)
        set_prices(t, s, p, v, noise)
        climb(t, s, p, wide(first / halves), (1 + style.pricing) / (1 + half))
    local = _local_value(t, s, p, v)
    if p.work >= work or not p.origins | p.sites:
        verdict.judge(p, v)
        return
    utility = verdict.price(t, s, p, v)
    _keep(p)

    # 2. One theatre at a time.
    idle = 0
    while p.work < work and idle < 8 + work // 2000:
        _choose_theatre(t, p)
        set_prices(t, s, p, v, style.noise * (1 + chance.below(p, 4)) / 2.5)
        busy = size(p.theatre & (p.origins | p.targets | p.sites))
        climb(t, s, p, wide(style.trial_climb * busy), (1 + style.pricing) / 2)
        idle += 1
        if not _differs(p):
            continue
        p.work += _JUDGING * regions
        tried = _local_value(t, s, p, v)
        if tried - local + style.judging * (verdict.judge(p, v) - utility) / v.rate > 0.05:
            p.work += _PRICING * regions
            local, utility, idle = tried, verdict.price(t, s, p, v), 0
            _keep(p)
        else:
            _go_back(t, s, p)
    verdict.look(t, s, p, v)
    verdict.judge(p, v)
