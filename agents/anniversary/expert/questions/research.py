"""How many research tokens to buy, and on which chart to roll (B-TECH-1 to 4)."""

from warboard.agents.anniversary.expert.plan import start
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.value.board import garrison, powers_of
from warboard.agents.anniversary.expert.value.features import peril
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.agents.anniversary.script.amounts import amount
from warboard.engine.anniversary import relations
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import FIRST_NUMBER, LAND_UNITS, NOWHERE
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import each, has

_DISCOUNT = 0.85  # for each round
_MISS = 5 / 6  # of one token's die


@rule
def _rounds_of_use(tokens: int, rounds: int) -> float:
    """The discounted rounds, of so many, in which the tokens will have had their breakthrough."""
    total, weight, missed = 0.0, 1.0, 1.0
    for _ in range(min(rounds, 30)):
        missed *= _MISS**tokens
        total += weight * (1 - missed)
        weight *= _DISCOUNT
    return total


@rule
def _safety(t: Tables, s: State, p: Plan) -> float:
    """The chance of keeping the capital, if nothing came to its help."""
    start.idle(t, s, p, s.turn + 1)
    guard: Force = temporary(FORCE)
    least = 1.0
    for capital in each(p.board.capitals & s.land[s.power]):
        garrison(p.board, capital, powers_of(p.side), guard)
        least = min(least, 1 - peril(t, p.board, capital, s.power, guard, wide(t.playing)))
    return least


@rule
def tokens(t: Tables, s: State, p: Plan) -> int:
    """A token is kept until a breakthrough, so the first is cheap and each other gains less."""
    held, rounds, bought = wide(s.tokens[s.power]), t.max_rounds - s.round_number, 0
    gain = p.style.research * relations.income_of(t, s.land[s.power])
    while bought < s.cash[s.power] // max(t.token_cost, 1):
        sooner = _rounds_of_use(held + bought + 1, rounds) - _rounds_of_use(held + bought, rounds)
        if not bought and gain * sooner > t.token_cost:
            gain *= _safety(t, s, p)
        if gain * sooner <= t.token_cost:
            break
        bought += 1
    return amount(s, bought)


@rule
def chart(t: Tables, s: State, p: Plan) -> int:
    """The first is for armies and factories, and the second for aircraft and ships."""
    lead = 0.0
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.owner == s.power and unit.region != NOWHERE and has(t.combatants, unit.kind):
            weight = -1.0 if has(LAND_UNITS, unit.kind) else p.style.second_chart
            lead += weight * t.cost[unit.kind]
    return FIRST_NUMBER + (lead > 0)
