"""The part of a sample that no plan changes: the map, the clock, the goal and the others' units."""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.assessment import outlook
from warboard.agents.anniversary.expert.plan import holdings
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.value.board import powers_of
from warboard.agents.anniversary.expert.value.sample import IPCS, MAX_EDGES, Facts, Sample
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary import goals, relations, victory
from warboard.engine.anniversary.state import MAX_REGIONS, Numbers, State, Tables, record_dtype
from warboard.engine.anniversary.terms import KINDS, NOWHERE, Power
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary
from warboard.engine.compile.sets import Regions, each, has, size
from warboard.engine.compile.vectors import accumulate

_NEARNESS, _FURTHEST = 0.75, 10  # its fall with each step, and the last step that counts
_PER_BONUS: Any = np.float32(0.2)
_OWN_LAND, _ENEMY_LAND, _OWN_MARCH, _ENEMY_MARCH = range(4)
_OWN_DECISIVE, _ENEMY_DECISIVE, _OWN_FACILITY, _ENEMY_FACILITY = range(4, 8)


class _Fields(Protocol):
    nearness: Annotated[Numbers, np.float32, (8, MAX_REGIONS)]
    objectives: Annotated[Numbers, np.float32, (MAX_REGIONS,)]
    output: Annotated[Sequence[float], np.float32, (Power.NEUTRAL + 1,)]


_FIELDS = record_dtype(_Fields)


@rule
def wealth(p: Plan, side: int) -> float:
    """A side's units and money, and some turns of its income."""
    return p.board.material[side] + holdings.TURNS_OF_INCOME * p.board.income[side] + 10


@rule
def _soon(t: Tables, p: Plan, power: int) -> float:
    return 1 - p.board.wait[power] / max(t.turn_count - 1, 1)


@rule
def _describe_map(t: Tables, p: Plan, x: Sample) -> None:
    regions = t.everywhere & ~t.closed
    x.regions = x.lanes = x.coasts = 0
    for region in each(regions):
        p.rows[region] = x.regions
        clear_record(x.places[x.regions])
        x.regions += 1
    for region in each(regions):
        for other in each(p.board.ways[p.side * MAX_REGIONS + region] & regions):
            if x.lanes < MAX_EDGES:
                x.lane_sources[x.lanes], x.lane_targets[x.lanes] = p.rows[other], p.rows[region]
                x.lanes += 1
        for other in each(t.borders[region] & regions & (~t.sea if has(t.sea, region) else t.sea)):
            if x.coasts < MAX_EDGES:
                x.coast_sources[x.coasts], x.coast_targets[x.coasts] = p.rows[other], p.rows[region]
                x.coasts += 1
    x.per_region = 1 / max(x.regions, 1)


@rule
def _fill_nearness(t: Tables, field: Numbers, sources: Regions, over: Regions) -> None:
    found = frontier = sources & t.everywhere
    nearness = 1.0
    for _ in range(_FURTHEST + 1):
        for region in each(frontier):
            field[region] = nearness
        frontier = relations.near(t, frontier) & over & ~found
        found |= frontier
        nearness *= _NEARNESS


@rule
def _describe_places(t: Tables, s: State, p: Plan, x: Sample) -> None:
    b, fields = p.board, temporary(_FIELDS)
    clear_record(fields)
    facilities, decisive = relations.facilities(t, s), holdings.decisive(t) | t.goal_zones
    for enemy in range(2):
        land = relations.land_of(s, powers_of(p.side ^ enemy))
        _fill_nearness(t, fields.nearness[_OWN_LAND + enemy], land, ~t.closed)
        _fill_nearness(t, fields.nearness[_OWN_MARCH + enemy], land, ~t.closed & ~t.sea)
        prizes = decisive & (land | t.sea)
        _fill_nearness(t, fields.nearness[_OWN_DECISIVE + enemy], prizes, ~t.closed)
        _fill_nearness(t, fields.nearness[_OWN_FACILITY + enemy], land & facilities, ~t.closed)
    outlook.add_objectives(t, s, _PER_BONUS, fields.objectives)
    for site in each(facilities & ~t.closed):
        fields.output[s.owner[site]] += b.output[site]
    for region in each(t.everywhere & ~t.closed):
        place, near, owner = x.places[p.rows[region]], fields.nearness, wide(s.owner[region])
        place.sea, place.ipc = has(t.sea, region), t.ipc[region] / 5
        place.decisive, place.capital = has(decisive, region), has(b.capitals, region)
        place.facility, place.output = has(facilities, region), b.output[region] / 5
        place.objectives, place.one_round = fields.objectives[region], has(t.one_round, region)
        place.fortified = has(s.fortifications, region)
        place.own_land, place.enemy_land = near[_OWN_LAND, region], near[_ENEMY_LAND, region]
        place.own_march, place.enemy_march = near[_OWN_MARCH, region], near[_ENEMY_MARCH, region]
        place.own_decisive = near[_OWN_DECISIVE, region]
        place.enemy_decisive = near[_ENEMY_DECISIVE, region]
        place.own_facility = near[_OWN_FACILITY, region]
        place.enemy_facility = near[_ENEMY_FACILITY, region]
        place.neutral = not place.sea and (owner == Power.NEUTRAL or has(s.dormant, region))
        if not place.sea and owner != Power.NEUTRAL:
            place.owner = 1 if side_number(owner) == p.side else -1
            place.is_mover, place.soon = owner == p.power, _soon(t, p, owner)
            money = relations.income_of(t, s.land[owner]) if owner == p.power else s.cash[owner]
            place.funds = money * b.output[region] / max(fields.output[owner], 1.0) / IPCS
    for power in each(t.playing):
        if not relations.holds_capital(t, s, power) and not has(t.closed, t.capital[power]):
            x.places[p.rows[t.capital[power]]].lost_capital = 1


@rule
def _count_units(t: Tables, s: State, p: Plan, x: Sample, planned: bool) -> None:
    """A plan counts the mover's own."""
    for kind in range(KINDS):
        holdings.describe_kind(t, p.arms[kind], kind)
    for index in range(2 * t.region_count):
        clear_record(p.others[index])
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region == NOWHERE or has(t.closed, unit.region):
            continue
        if planned and unit.owner == p.power:
            continue
        own, arms = has(powers_of(p.side), unit.owner), p.arms[unit.kind]
        accumulate(p.others[2 * unit.region + (not own)], arms, 1.0)
        if unit.owner != Power.NEUTRAL and unit.owner != p.power:
            place, soon = x.places[p.rows[unit.region]], _soon(t, p, unit.owner) * arms.worth
            place.own_soon += soon * own
            place.enemy_soon += soon * (not own)
            place.at_peace += arms.worth * (not s.wars[unit.owner]) * (1 if own else -1)


@rule
def _count_money(t: Tables, s: State, p: Plan, x: Sample, planned: bool) -> None:
    """Each power has the part of its next income that the order of play has brought it."""
    own = enemy = technologies = 0.0
    for power in each(t.playing):
        income = relations.income_of(t, s.land[power]) * relations.has_economy(t, s, power)
        money = income * (1 - p.board.wait[power] / t.turn_count)
        if power == p.power:
            money += income
            x.savings = 0.0 if planned else (s.cash[power] + s.aid[power] - income) / IPCS
        else:
            money += s.cash[power] + s.aid[power]
        for kind in range(0 if planned and power == p.power else KINDS):
            money += s.unplaced[power, kind] * t.cost[kind]
        ours = side_number(power) == p.side
        own, enemy = own + money * ours, enemy + money * (not ours)
        technologies += size(s.technologies[power]) * (1 if ours else -1)
    total = wealth(p, 0) + wealth(p, 1)
    x.per_wealth, x.funds, x.facts.wealth = IPCS / total, (own - enemy) / IPCS, total / 2000
    x.facts.own_funds, x.facts.enemy_funds = 5 * own / total, 5 * enemy / total
    x.facts.technologies = technologies / 5


@rule
def _describe_clock(t: Tables, s: State, p: Plan, x: Sample, turn: int) -> None:
    facts, own = x.facts, powers_of(p.side)
    turns = (t.max_rounds + 1 - s.round_number) * t.turn_count - turn
    rounds = turns / t.turn_count
    facts.last_turn, facts.last_round = 0.5 ** real(turns), 0.5**rounds
    facts.last_rounds, facts.early = 0.85**rounds, 0.75 ** (t.max_rounds - rounds)
    p.late = 0
    for place in range(turn, t.turn_count):
        p.late |= 1 << t.order[place]
        facts.own_turns += 2 * has(own, t.order[place]) / t.turn_count
        facts.enemy_turns += 2 * (not has(own, t.order[place])) / t.turn_count
    facts.enemy_next = not has(own, t.order[turn % t.turn_count])
    if has(p.late, Power.UNITED_STATES) and not t.variant:  # B-CHN-1
        p.late |= 1 << Power.CHINA
    x.sure = turn == t.turn_count


@rule
def _describe_goal(t: Tables, s: State, p: Plan, facts: Facts) -> None:
    if t.goal_side:
        sign = 1 if t.goal_side == powers_of(p.side) else -1
        facts.goal, facts.progress = sign, sign * goals.progress(t, s)
        facts.goal_at_limit = sign * t.goal_at_limit
        facts.goal_of_material = sign * t.goal_counts_material
        facts.goal_lead = 5 * sign * t.goal_lead / (wealth(p, 0) + wealth(p, 1))
        return
    own = victory.cities_of(t, s, powers_of(p.side))
    enemy = victory.cities_of(t, s, powers_of(1 - p.side))
    facts.own_cities = 0.6 ** real(max(t.victory_cities - own, -1))
    facts.enemy_cities = 0.6 ** real(max(t.victory_cities - enemy, -1))
    facts.city_lead = max(min(own - enemy, 6), -6) / 3


@rule
def describe(t: Tables, s: State, p: Plan, x: Sample, turn: int, planned: bool) -> None:
    """After the survey for `turn`. Unless `planned`, the position is as `p.power` left it."""
    facts = x.facts
    clear_record(facts)
    _describe_map(t, p, x)
    _describe_places(t, s, p, x)
    _count_units(t, s, p, x, planned)
    _count_money(t, s, p, x, planned)
    _describe_clock(t, s, p, x, turn)
    _describe_goal(t, s, p, facts)
    facts.house_rules, facts.board_size = t.variant, x.regions / 150
    facts.powers, facts.planned = t.turn_count / 6, planned
    facts.fighting, facts.buying = p.fighting, p.buying
