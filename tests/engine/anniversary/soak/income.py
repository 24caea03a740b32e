"""What a power should collect (B-INC, B-NO, V-INC-1 to 3)."""

from tests.engine.anniversary.soak.books import Breach, Sight, allied, flag
from tests.engine.anniversary.soak.frontiers import shares
from warboard.engine.anniversary.state import MAX_SCHEDULE
from warboard.engine.anniversary.terms import NONE, NOWHERE, SURFACE_WARSHIPS, Power, Tech
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has


@rule
def has_capital(t, b, power):
    return t.capital[power] == NOWHERE or b.owner[t.capital[power]] == power


@rule
def _holds_enough(b, objective):
    held = 0
    for territory in each(objective.territories):
        owner = b.owner[territory]
        held += owner == objective.power if objective.unaided else shares(b, objective.power, owner)
    return held >= objective.needed


@rule
def _is_spoiled(s, b, objective):
    """B-NO-7, B-NO-10."""
    power = objective.power
    if not objective.unaided and not objective.clear_zones:
        return False
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region == NOWHERE or unit.owner == power:
            continue
        if objective.unaided and b.owner[unit.region] == power and allied(power, unit.owner):
            return True
        enemy_warship = has(b.wars[power], unit.owner) and has(SURFACE_WARSHIPS, unit.kind)
        if enemy_warship and has(objective.clear_zones, unit.region):
            return True
    return False


@rule
def _is_flat(t, b, power):
    """V-INC-2, V-INC-3."""
    over = 0 < t.peace_ends_round[power] <= b.round_number
    return t.peace_income[power] > 0 and b.wars[power] == 0 and not over


@rule
def check_income(t, s, b, tally, outdated):
    """As the mover's turn ends. `outdated` says that units have moved or died since."""
    power, due, doubt = b.mover, 0, 0
    if _is_flat(t, b, power):
        due += t.peace_income[power]
    else:
        for region in range(t.region_count):
            due += t.ipc[region] * (b.owner[region] == power)
        due += t.income_bonus[power] * (b.round_number >= t.bonus_from_round[power])
    if b.wars[power]:
        due += t.war_bonus[power, min(b.turns_at_war[power], MAX_SCHEDULE - 1)]
        b.turns_at_war[power] += 1
        for index in range(t.objective_count):
            objective = t.objectives[index]
            if objective.power != power or not _holds_enough(b, objective):
                continue
            if outdated:
                doubt += objective.bonus
            elif not _is_spoiled(s, b, objective):
                due += objective.bonus
                tally.sights[Sight.OBJECTIVE_PAID] += 1
    if has(b.technologies[power], Tech.WAR_BONDS):  # B-TECH-9; a long log leaves out dice
        due += max(b.last_die, 1)
        doubt += 0 if b.last_die else 5
    if t.most_income[power]:
        due, doubt = min(due, t.most_income[power]), min(doubt, max(t.most_income[power] - due, 0))
    if power == Power.CHINA or not (t.variant or has_capital(t, b, power)):  # B-CHN-3, B-INC-1
        due = doubt = 0
    if not due <= b.collected <= due + doubt:
        flag(b, Breach.WRONG_INCOME, power, NONE, NOWHERE)
