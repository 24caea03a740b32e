"""Victory (B-WIN, V-WIN), and how the sides stand before it."""

from warboard.engine.anniversary import goals
from warboard.engine.anniversary.relations import belligerents, income_of, land_of, side_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import ALLIES, AXIS
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import has, size
from warboard.engine.core.state import Ending


@rule
def cities_of(t: Tables, s: State, powers: int) -> int:
    """V-WIN-2: only those of powers at war count."""
    return size(t.cities & land_of(s, powers & belligerents(s)))


@rule
def _finish(t: Tables, s: State, ending: int, axis_lead: int) -> None:
    s.ending = ending
    s.paid = (1 << t.seat_count) - 1
    for seat in range(t.seat_count):
        lead = axis_lead if has(AXIS, t.power_of[seat]) else -axis_lead
        s.results[seat] = max(-1, min(lead, 1))


@rule
def _end_scenario_round(t: Tables, s: State) -> None:
    """S-GOAL-1, S-GOAL-5, S-GOAL-7."""
    last = s.round_number >= t.max_rounds
    reached = (last or not t.goal_at_limit) and goals.progress(t, s) == 1
    if reached or last or goals.share_preserved(t, s) < 1:
        _finish(t, s, Ending.RULES, 1 if reached == (t.goal_side == AXIS) else -1)
    else:
        s.round_number += 1


@rule
def end_round(t: Tables, s: State) -> None:
    axis, allies = cities_of(t, s, AXIS), cities_of(t, s, ALLIES)
    if t.goal_side:
        _end_scenario_round(t, s)
    elif max(axis, allies) >= t.victory_cities:
        _finish(t, s, Ending.RULES, axis - allies)
    elif s.round_number < t.max_rounds:
        s.round_number += 1
    elif t.tiebreak:  # V-WIN-3
        income_lead = income_of(t, land_of(s, AXIS)) - income_of(t, land_of(s, ALLIES))
        _finish(t, s, Ending.TIEBREAK, axis - allies if axis != allies else income_lead)
    else:
        s.ending = Ending.TRUNCATED


@rule
def _lead(own: int, other: int) -> float:
    return (own - other) / max(own + other, 1)


@rule
def standing(t: Tables, s: State, power: int) -> float:
    """The mean of the side's leads in cities, territory income and material, each from -1 to 1.

    In a scenario the progress towards the goal stands for the cities.
    """
    own = side_of(power)
    other = (AXIS | ALLIES) & ~own
    own_land, other_land = land_of(s, own), land_of(s, other)
    cities = _lead(size(t.cities & own_land), size(t.cities & other_land))
    if t.goal_side:
        cities = (2 * goals.progress(t, s) - 1) * (1 if own == t.goal_side else -1)
    income = _lead(income_of(t, own_land), income_of(t, other_land))
    return (cities + income + _lead(goals.material(t, s, own), goals.material(t, s, other))) / 3
