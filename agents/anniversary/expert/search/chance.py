"""The search's random choices."""

from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, size
from warboard.engine.core import rng


@rule
def below(p: Plan, bound: int) -> int:
    return rng.below(p.stream, bound)


@rule
def likely(p: Plan, percent: int) -> bool:
    return rng.below(p.stream, 100) < percent


@rule
def normal(p: Plan) -> float:
    """Nearly normal, with a deviation of 1."""
    return (below(p, 1001) + below(p, 1001) + below(p, 1001)) / 500 - 3


@rule
def any_of(p: Plan, regions: Regions) -> int:
    """One of a set of regions or of kinds, or NOWHERE if it is empty."""
    place = rng.below(p.stream, size(regions))
    for region in each(regions):
        if not place:
            return region
        place -= 1
    return NOWHERE


@rule
def better_of_two(p: Plan, regions: Regions, row: int) -> int:
    """Of two regions drawn at random, the one with more pull."""
    one, other = any_of(p, regions), any_of(p, regions)
    return other if one != NOWHERE and p.pulls[row, other] > p.pulls[row, one] else one
