"""The chances that this round ends the game, from those of holding each decisive territory.

The territories are taken as independent, so the number held has a Poisson binomial distribution.
"""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.expert.plan import holdings
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.value.board import powers_of
from warboard.engine.anniversary import relations
from warboard.engine.anniversary.state import MAX_REGIONS, Numbers, State, Tables, record_dtype
from warboard.engine.anniversary.terms import NOWHERE
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import Regions, each, has, size

_NEVER = MAX_REGIONS + 1
_HOPE = 0.15  # the least chance of a target, when pricing another: it may take two to matter


class _Counts(Protocol):
    chances: Annotated[Numbers, np.float64, (MAX_REGIONS + 1,)]


_COUNTS = record_dtype(_Counts)


@rule
def counted(t: Tables, s: State) -> Regions:
    """V-WIN-2: the cities of a power at peace count for neither side."""
    places = holdings.decisive(t)
    return places if t.goal_side else places & relations.land_of(s, relations.belligerents(s))


@rule
def _needs(t: Tables, s: State, p: Plan, total: int) -> tuple[int, int]:
    """How many of the places the mover's side must hold to win, and how many the enemy."""
    last = s.round_number >= t.max_rounds
    if not t.goal_side:
        most = total // 2 + 1  # B-WIN-1, V-WIN-3
        needed = most if last and t.tiebreak else max(wide(t.victory_cities), most)
        return needed, needed
    more = t.goal_destroy != 0 or t.goal_counts_material != 0 or t.goal_preserve.any()
    reachable = t.goal_needed > 0 and not more and (last or not t.goal_at_limit)
    reach = wide(t.goal_needed) if reachable else _NEVER
    prevent = total + size(t.goal_zones) - t.goal_needed + 1 if last else _NEVER
    return (reach, prevent) if t.goal_side == powers_of(p.side) else (prevent, reach)


@rule
def chances(t: Tables, s: State, p: Plan, given: int, held: bool) -> tuple[float, float]:
    """To win and to lose. Unless `given` is NOWHERE, whether that territory is `held` is known."""
    places, counts = counted(t, s), temporary(_COUNTS).chances
    counts[0], total = 1.0, 0
    for place in each(places):
        chance = real(held) if place == given else real(p.spots[place].kept)
        if given != NOWHERE and place != given and has(p.targets, place):
            chance = max(chance, _HOPE)
        total += 1
        counts[total] = 0.0
        for count in range(total, 0, -1):
            counts[count] += chance * (counts[count - 1] - counts[count])
        counts[0] *= 1 - chance
    own, enemy = _needs(t, s, p, total)
    wins = loses = 0.0
    for count in range(total + 1):
        wins += counts[count] * (count >= own)
        loses += counts[count] * (total - count >= enemy)
    return wins, loses
