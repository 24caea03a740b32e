"""A scenario's goal (S-GOAL): one side must reach it, and the other must prevent that."""

from warboard.engine.anniversary.relations import land_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import ALLIES, AXIS, KINDS, NOWHERE, SURFACE_WARSHIPS, Kind
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, has, size


@rule
def opponents(t: Tables) -> int:
    return (AXIS | ALLIES) & ~t.goal_side


@rule
def places_held(t: Tables, s: State) -> int:
    """S-GOAL-2, S-GOAL-3: how many of the goal's territories and sea zones its side holds."""
    held = size(t.goal & land_of(s, t.goal_side))
    for zone in each(t.goal_zones):
        navies = 0
        for unit in units_in(s, zone):
            navies |= has(SURFACE_WARSHIPS, unit.kind) << unit.owner
        held += navies != 0 and not navies & opponents(t)
    return held


@rule
def on_board(t: Tables, s: State, powers: int, kinds: int) -> int:
    """How many units of these kinds the powers have, damaged or not."""
    count = 0
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE and has(powers, unit.owner):
            count += has(kinds, t.whole[unit.kind])
    return count


@rule
def material(t: Tables, s: State, powers: int) -> int:
    """S-GOAL-6: the worth in IPCs of the powers' units, factories and money."""
    total = size(s.factories & land_of(s, powers)) * t.cost[Kind.FACTORY]
    for power in each(powers):
        total += s.cash[power] + s.aid[power]
        for kind in range(KINDS):
            total += s.unplaced[power, kind] * t.cost[kind]
    for number in range(s.unit_top):
        unit = s.units[number]
        total += t.cost[unit.kind] * (unit.region != NOWHERE and has(powers, unit.owner))
    return total


@rule
def share_preserved(t: Tables, s: State) -> float:
    """S-GOAL-5: 1 while the side has the whole force that it must keep."""
    share = 1.0
    for kind in range(KINDS):
        if t.goal_preserve[kind]:
            share *= min(on_board(t, s, t.goal_side, 1 << kind) / t.goal_preserve[kind], 1.0)
    return share


@rule
def progress(t: Tables, s: State) -> float:
    """From 0 to 1, and exactly 1 only while every part of the goal is met."""
    share = share_preserved(t, s)
    if t.goal_needed:
        share *= min(places_held(t, s) / t.goal_needed, 1.0)
    if t.goal_destroy:  # S-GOAL-4
        share /= 1 + on_board(t, s, opponents(t), t.goal_destroy)
    if t.goal_counts_material:
        own, other = material(t, s, t.goal_side), material(t, s, opponents(t))
        shortfall = max(t.goal_lead - (own - other), 0)
        share *= max(1 - shortfall / (own + other + 1), 0.0)
    return share
