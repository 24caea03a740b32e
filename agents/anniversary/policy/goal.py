"""The features of what wins: the goal's terms, how near it is, and where it will be decided."""

from enum import IntEnum

from warboard.agents.anniversary.policy.atlas import Atlas, Travel
from warboard.agents.anniversary.policy.forces import Table
from warboard.agents.anniversary.policy.scales import size
from warboard.agents.anniversary.policy.situation import Situation, at
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger
from warboard.engine.anniversary.terms import AXIS, KINDS, POWERS, SURFACE_WARSHIPS, Kind
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.core.state import Bytes

_HORIZON = 6  # steps, from which on nothing is near


class GoalFact(IntEnum):
    """The claimant is the side that must reach the goal. In a full game it is the viewer's."""

    ROLE = 0  # 1 if the viewer must reach the goal, -1 if it must prevent that, 0 in a full game
    AT_LIMIT = 1
    NEEDED = 2  # territories and zones, or victory cities
    MISSING = 3  # how many of those the claimant lacks
    RIVAL_MISSING = 4  # in a full game
    TO_DESTROY = 5
    SPARE = 6  # the fewest units that it has of a kind, beyond those that it must preserve
    COUNTS_MATERIAL = 7
    LEAD = 8  # beyond the one that is needed
    DESTROY = 9  # by kind, as is the next
    PRESERVE = DESTROY + PIECES
    END = PRESERVE + PIECES


class GoalMark(IntEnum):
    """Of a region. A kind of unit has the two counts, as 1 if it is such a kind."""

    ZONE = 0
    HELD = 1  # by the claimant
    DESTROY = 2  # the units here that count
    PRESERVE = 3
    NEAR_PLACE = 4  # to a territory or zone of the goal
    NEAR_DESTROY = 5
    NEAR_PRESERVE = 6
    END = 7


@rule
def _count(seen: Bytes, region: int, kind: int, viewers_side: bool) -> int:
    if viewers_side:
        return at(seen, region, Column.OWN + kind) + at(seen, region, Column.ALLIED + kind)
    neutral = 0 < at(seen, region, Column.UNALIGNED) < 3
    return 0 if neutral else at(seen, region, Column.OTHER + kind)


@rule
def _holds(a: Atlas, seen: Bytes, region: int, powers: int, viewers_side: bool) -> bool:
    """S-GOAL-2, S-GOAL-3."""
    if not a.sea[region]:
        return bool(2 * powers >> at(seen, region, Column.OWNER) & 1)
    own = other = 0
    for kind in range(PIECES):
        if SURFACE_WARSHIPS >> kind & 1:
            own += _count(seen, region, kind, viewers_side)
            other += _count(seen, region, kind, not viewers_side)
    return own > 0 and other == 0


@rule
def _lead(a: Atlas, s: Situation, seen: Bytes, claimants: int) -> int:
    """S-GOAL-6."""
    lead = 0
    for power in range(POWERS):
        ledger, worth = seen[s.facts + Fact.LEDGERS + power * Ledger.END :], 0
        for money in (Ledger.CASH + 0, Ledger.AID + 0):
            worth += ledger[money] + 128 * ledger[money + 1]
        for kind in range(KINDS):
            worth += ledger[Ledger.UNPLACED + kind] * a.cost[kind]
        for region in range(a.regions):
            worth += at(seen, region, Column.WORTH + power)
            if at(seen, region, Column.OWNER) == power + 1:
                worth += at(seen, region, Column.FACTORY) * a.cost[Kind.FACTORY]
        lead += worth if claimants >> power & 1 else -worth
    return lead


@rule
def _draw_near(a: Atlas, marks: Table, source: int, mark: int) -> None:
    for index in range(a.within[Travel.AIR, source, _HORIZON]):
        region = wide(a.nearest[Travel.AIR, source, index])
        nearness = 2 - 2 * a.steps[Travel.AIR, source, region] / _HORIZON
        marks[region, mark] = max(marks[region, mark], nearness)


@rule
def _mark_units(a: Atlas, seen: Bytes, kind: int, side: bool, marks: Table, mark: int) -> int:
    """Returns how many units of a kind a side has, damaged or not."""
    total = 0
    for piece in range(PIECES):
        if a.terms.whole[piece] == kind:
            marks[a.regions + piece, mark] = 1
            for region in range(a.regions):
                count = _count(seen, region, piece, side)
                marks[region, mark] += count
                total += count
    return total


@rule
def _survey_units(a: Atlas, seen: Bytes, claims: bool, facts: Table, marks: Table) -> None:
    """S-GOAL-4, S-GOAL-5."""
    goal, left, spare = a.terms, 0, 255
    for kind in range(PIECES):
        if goal.destroy >> kind & 1:
            facts[GoalFact.DESTROY + kind] = 1
            left += _mark_units(a, seen, kind, not claims, marks, wide(GoalMark.DESTROY))
        if goal.preserve[kind]:
            facts[GoalFact.PRESERVE + kind] = size(1.0 * goal.preserve[kind])
            count = _mark_units(a, seen, kind, claims, marks, wide(GoalMark.PRESERVE))
            spare = min(spare, count - goal.preserve[kind])
            facts[GoalFact.SPARE] = size(1.0 + spare)
    facts[GoalFact.TO_DESTROY] = size(1.0 * left)
    for region in range(a.regions):
        for mark in range(GoalMark.DESTROY, GoalMark.NEAR_PLACE):
            if marks[region, mark]:
                marks[region, mark] = size(1.0 * marks[region, mark])
                _draw_near(a, marks, region, mark - GoalMark.DESTROY + GoalMark.NEAR_DESTROY)


@rule
def survey_goal(a: Atlas, s: Situation, seen: Bytes, facts: Table, marks: Table) -> None:
    """`marks` has a row for each action."""
    goal, own = a.terms, AXIS if AXIS >> s.viewer & 1 else (1 << POWERS) - 1 - AXIS
    claimants = goal.side if goal.side else own
    claims, held, rival_held = claimants == own, 0, 0
    facts[:] = 0
    marks.reshape(-1)[: (a.regions + KINDS) * GoalMark.END] = 0
    for region in range(a.regions):
        in_goal = a.goal[region] != 0 or a.goal_zone[region] != 0
        if in_goal or (not goal.side and at(seen, region, Column.CITY)):
            holds = _holds(a, seen, region, claimants, claims)
            marks[region, GoalMark.ZONE] = a.goal_zone[region]
            marks[region, GoalMark.HELD] = holds
            held, rival_held = held + holds, rival_held + at(seen, region, Column.ENEMY_LAND)
            _draw_near(a, marks, region, wide(GoalMark.NEAR_PLACE))
    facts[GoalFact.NEEDED] = size(1.0 * goal.needed)
    facts[GoalFact.MISSING] = size(1.0 * (goal.needed - held))
    if goal.side:
        facts[GoalFact.ROLE], facts[GoalFact.AT_LIMIT] = 1 if claims else -1, goal.at_limit
    else:
        facts[GoalFact.RIVAL_MISSING] = size(1.0 * (goal.needed - rival_held))
    if goal.destroy or goal.preserve.any():
        _survey_units(a, seen, claims, facts, marks)
    if goal.counts_material:
        facts[GoalFact.COUNTS_MATERIAL] = 1
        facts[GoalFact.LEAD] = size((_lead(a, s, seen, claimants) - goal.lead + 0.5) / 2)
