"""The value of each region of a surveyed board, and the summary of them all."""

from warboard.agents.anniversary.expert.value.board import Board, garrison, powers_of
from warboard.agents.anniversary.expert.value.features import Evaluation
from warboard.agents.anniversary.expert.value.network import Networks, Summary, value_of_holding
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.engine.anniversary import victory
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import ALLIES, AXIS, NONE
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import has, size
from warboard.engine.compile.vectors import scaled

UNJUDGED = -1.0  # as `Evaluation.prior_odds`: the network had nothing to judge


@rule
def value_to(
    t: Tables, b: Board, net: Networks, region: int, side: int, found: Evaluation
) -> float:
    """What a side will get from a region by holding it, or by having ships there."""
    found.prior_odds = UNJUDGED
    found.peril = found.defeat = found.battles = found.ownership = 0.0
    at_sea = has(t.sea, region)
    if not (b.powers[region] & powers_of(side) != 0 if at_sea else has(b.held[side], region)):
        return 0.0
    if not at_sea and not has(b.contested, region):
        found.ownership = 1.0
        return real(b.worth[region])
    guard: Force = temporary(FORCE)
    chief = garrison(b, region, powers_of(side), guard)
    holder = chief if at_sea else wide(b.owner[region])
    if holder == NONE:
        return 0.0
    scaled(guard, guard, b.left[side, region])
    return value_of_holding(t, b, net, region, holder, guard, at_sea, found)


@rule
def summarise(t: Tables, s: State, b: Board, value: float, x: Summary) -> None:
    """`value` is the sum of `value_to` the Axis, less that to the Allies."""
    material, income = b.material[0] + b.material[1] + 1, b.income[0] + b.income[1] + 1
    axis, allies = victory.cities_of(t, s, AXIS), victory.cities_of(t, s, ALLIES)
    cities = (size(t.cities & b.held[0]) - size(t.cities & b.held[1])) / max(size(t.cities), 1)
    if t.goal:
        share = min(size(t.goal & b.held[wide(t.goal_side != AXIS)]) / t.goal_needed, 1.0)
        cities = (2 * share - 1) * (1 if t.goal_side == AXIS else -1)
    worth = 1.0
    for region in range(t.region_count):
        worth += b.worth[region]
    x.material = 4 * (b.material[0] - b.material[1]) / material
    x.income, x.value = 4 * (b.income[0] - b.income[1]) / income, 4 * value / worth
    x.cities = 2 * cities
    nearness = 0.5 ** real(t.victory_cities - axis) - 0.5 ** real(t.victory_cities - allies)
    x.victory = 0.0 if t.goal else max(min(nearness, 2.0), -2.0)
    x.late, x.early = 0.75 ** real(t.max_rounds - s.round_number), 0.75 ** real(s.round_number - 1)
    x.late_material, x.late_income = x.late * x.material, x.late * x.income
    x.late_value, x.late_cities = x.late * x.value, x.late * x.cities
    x.early_material, x.early_value = x.early * x.material, x.early * x.value
