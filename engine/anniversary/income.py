"""Income and national objectives (B-INC, B-NO, V-INC-1 to 3)."""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.relations import (
    friends_of,
    has_economy,
    has_tech,
    income_of,
    land_of,
    side_of,
)
from warboard.engine.anniversary.state import MAX_SCHEDULE, Objective, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    LAND_UNITS,
    SURFACE_WARSHIPS,
    Event,
    Power,
    Tech,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, has, size


@rule
def _any_unit(s: State, regions: Regions, powers: int, kinds: int) -> bool:
    for power in each(powers):
        for region in each(regions & s.present[power]):
            for unit in units_in(s, region):
                if unit.owner == power and has(kinds, unit.kind):
                    return True
    return False


@rule
def is_met(s: State, objective: Objective) -> bool:
    """B-INC-2, V-POL-11."""
    power = objective.power
    holders = 1 << power if objective.unaided else friends_of(s, power)
    if not s.wars[power] or size(objective.territories & land_of(s, holders)) < objective.needed:
        return False
    allies = side_of(power) & ~(1 << power)
    if objective.unaided and _any_unit(s, s.land[power], allies, LAND_UNITS | AIRCRAFT):
        return False
    return not _any_unit(s, objective.clear_zones, s.wars[power], SURFACE_WARSHIPS)


@rule
def expected(t: Tables, s: State, power: int) -> int:
    """What `power` would collect now, before war bonds and any upper limit."""
    ends = t.peace_ends_round[power]
    if t.peace_income[power] and not s.wars[power] and not 0 < ends <= s.round_number:
        return t.peace_income[power]
    total = income_of(t, s.land[power])
    if s.round_number >= t.bonus_from_round[power]:
        total += t.income_bonus[power]
    if s.wars[power]:
        total += t.war_bonus[power, s.turns_at_war[power]]
    for index in range(t.objective_count):
        objective = t.objectives[index]
        if objective.power == power and is_met(s, objective):
            total += objective.bonus
    return total


@rule
def collect(t: Tables, s: State) -> None:
    power = s.power
    if power != Power.CHINA and has_economy(t, s, power):  # B-CHN-3, B-INC-1
        total = expected(t, s, power)
        if has_tech(s, power, Tech.WAR_BONDS):  # B-TECH-9
            total += log.roll(s, power, 0)
        if t.most_income[power]:
            total = min(total, t.most_income[power])
        log.credit(s, Event.INCOME, power, total)
    if s.wars[power]:
        s.turns_at_war[power] = min(s.turns_at_war[power] + 1, MAX_SCHEDULE - 1)
