"""Where a new factory would pay, by the steps to the front that it saves its troops."""

from warboard.agents.anniversary.expert.plan.record import TROOPS, Plan
from warboard.engine.anniversary import relations
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import NOWHERE, Kind
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each

_FILLING = 1.4  # infantry's prices that a point of capacity takes up
_SHORTAGE = 4.0  # steps that are as bad as having no room to build
_MOST_STEPS = 7.0


@rule
def _last_needed(t: Tables, s: State, p: Plan) -> float:
    """The pull at the worst site that the power's income needs."""
    pulls, income = p.pulls[TROOPS], relations.income_of(t, s.land[p.power])
    needed, worst = -1e9, 0.0
    for site in each(p.sites):
        room = 0.0
        for other in each(p.sites):
            room += p.board.output[other] * (pulls[other] >= pulls[site])
        if room * _FILLING * t.cost[Kind.INFANTRY] >= income:
            needed = max(needed, real(pulls[site]))
        worst = min(worst, real(pulls[site]))
    return max(needed, worst - _SHORTAGE * p.style.troops)


@rule
def best_site(t: Tables, s: State, p: Plan) -> tuple[int, float]:
    """A territory or NOWHERE, and what a factory there would gain beyond its price."""
    turns = min(real(p.style.building), real(t.max_rounds - s.round_number - 2))
    best, most, level = NOWHERE, -1e9, _last_needed(t, s, p)
    for site in each(s.land[p.power] & ~relations.facilities(t, s) & ~s.foreign & ~s.dormant):
        saved = min(p.pulls[TROOPS, site] - level, _MOST_STEPS * p.style.troops)
        safety = ((1 + p.spots[site].ownership) / 2) ** 2
        gain = turns * t.ipc[site] * _FILLING * t.cost[Kind.INFANTRY] * saved * safety
        gain -= t.cost[Kind.FACTORY] * (2 - safety)
        if t.ipc[site] >= t.factory_min_ipc and gain > most:
            best, most = site, gain
    return best, most
