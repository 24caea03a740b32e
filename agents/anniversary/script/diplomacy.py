"""Declarations of war, the Burma Road deal and Lend-Lease."""

from warboard.agents.anniversary.script import economy
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import FIRST_KIND, FIRST_POWER, NONE, Stage, Verb
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, first, has

_PATIENCE = 2  # rounds for which a war is put off while the enemy is stronger on the border


@rule
def _worth_in(t: Tables, s: State, regions: Regions, power: int) -> int:
    total = 0
    for region in each(regions & s.present[power]):
        for unit in units_in(s, region):
            total += t.cost[unit.kind] * (unit.owner == power)
    return total


@rule
def answer(t: Tables, s: State, w: Weights) -> int:
    if s.stage == Stage.OFFER_DEAL:
        return first(s.places) if w.deal else wide(Verb.DONE)
    if s.stage == Stage.ANSWER_DEAL:
        return wide(Verb.YES) if w.deal else wide(Verb.NO)
    for target in each(t.playing):
        overdue = s.round_number - w.declare[target]
        if has(t.goal_side, s.power) and t.goal & s.land[target]:
            overdue = _PATIENCE
        if overdue < 0 or not has(s.choices, FIRST_POWER - FIRST_KIND + target):
            continue
        own = _worth_in(t, s, near(t, s.land[target]), s.power)
        if overdue >= _PATIENCE or own > _worth_in(t, s, near(t, s.land[s.power]), target):
            return FIRST_POWER + target
    return wide(Verb.DONE)


@rule
def loan(t: Tables, s: State, w: Weights) -> tuple[int, int]:
    """The ally at war whose factories stand most idle for want of money, and the sum to lend."""
    best, most = NONE, 0
    for power in each(t.playing):
        if 0 < t.aid_from_round[power] <= s.round_number and s.wars[power]:
            # Aid buys no infantry, and other units take more capacity for their price.
            want = -economy.surplus(t, s, power) * 2 // 3
            if want > most:
                best, most = power, want
    ipcs = min(most, int(w.lend_lease * s.cash[s.power]))
    return best, ipcs if ipcs >= 4 else 0
