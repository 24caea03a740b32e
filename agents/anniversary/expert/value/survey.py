"""Filling a board from a game."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import outlook
from warboard.agents.anniversary.expert.style import Style
from warboard.agents.anniversary.expert.value import surroundings
from warboard.agents.anniversary.expert.value.board import (
    Board,
    add_units,
    enrol,
    note_presence,
    powers_of,
    roster_of,
    stack_of,
)
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary import relations, victory
from warboard.engine.anniversary.state import MAX_REGIONS, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    AXIS,
    KINDS,
    LAND_UNITS,
    NOWHERE,
    OWNERS,
    SHIPS,
    Kind,
    Power,
)
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record
from warboard.engine.compile.sets import each, empty, has, only

_GOAL = 6.0  # the factor on the worth of a territory or a unit that a scenario's goal names
_AT_THE_LIMIT = 16.0  # added to the factor on a city's worth in the last round
_NEAR_VICTORY = 3  # the cities short of victory from which that factor rises
_RUIN = 3.0  # the factor on a capital's worth where its loss ends an economy (B-CAP-6)


@rule
def _note_timing(t: Tables, s: State, b: Board, turn: int) -> None:
    for power in range(OWNERS):
        b.wait[power], b.foes[power], b.friends[power] = 0, 0, relations.friends_of(s, power)
    for place in range(t.turn_count):
        b.wait[t.order[place]] = (place - turn) % t.turn_count
        if t.order[place] == Power.UNITED_STATES and not t.variant:  # B-CHN-1
            b.wait[Power.CHINA] = b.wait[Power.UNITED_STATES]
    for power in each(t.playing):
        next_round = s.round_number + (turn + b.wait[power] >= t.turn_count)
        for other in each(t.playing & ~relations.side_of(power)):
            free = has(s.wars[power], other) or outlook.may_declare(t, power, other, next_round)
            if free and next_round <= t.max_rounds:
                b.foes[other] |= 1 << power


@rule
def _find_ways(t: Tables, s: State, b: Board, side: int) -> None:
    b.held[side] = relations.land_of(s, powers_of(side))
    b.armed[side] = b.fast[side] = empty()
    b.blocked[side] = s.land[Power.NEUTRAL]
    for region in range(t.region_count):
        b.left[side, region] = 1.0
        overland = t.borders[region] & ~t.sea & ~t.closed
        b.ways[side * MAX_REGIONS + region] = (
            t.sea_lanes[region] & t.sea if has(t.sea, region) else overland
        )
    for index in range(t.canal_count):  # B-MAP-5
        ends = t.canals[index].ends
        if not t.canals[index].needs & ~b.held[side]:
            b.ways[side * MAX_REGIONS + ends[0]] |= only(ends[1])
            b.ways[side * MAX_REGIONS + ends[1]] |= only(ends[0])


@rule
def worth_factor(style: Style, kind: int) -> float:
    """What a unit is worth, as a multiple of its price."""
    if kind == Kind.TRANSPORT:
        return real(style.lift_worth)
    if has(AIRCRAFT, kind):
        return real(style.air_worth)
    return real(style.ship_worth) if has(SHIPS, kind) else 1.0


@rule
def _describe_kinds(t: Tables, b: Board, style: Style) -> None:
    for index in range(2 * KINDS):
        profile, times = b.profiles[index], worth_factor(style, index % KINDS)
        whole = t.whole[index % KINDS]
        if t.goal_preserve[whole] or has(t.goal_destroy, whole):  # S-GOAL-4, S-GOAL-5
            times *= _GOAL
        forces.describe(t, profile, index % KINDS, index // KINDS)
        profile.worth *= times
        profile.air_worth *= times
        profile.baggage *= times
    b.profiles[Kind.DESTROYER].support = b.profiles[KINDS + Kind.SUBMARINE].supported = 1.0


@rule
def _count_units(t: Tables, s: State, b: Board) -> None:
    b.material[:] = 0
    for region in range(t.region_count):
        b.powers[region], b.distant[region], b.owner[region] = 0, 0, s.owner[region]
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region == NOWHERE:
            continue
        stack = stack_of(b, unit.region, unit.owner)
        enrol(roster_of(b, unit.region, unit.owner), unit.kind, 1)
        if has(LAND_UNITS, unit.kind) and has(t.sea, unit.region):
            stack.guard.baggage += t.cost[unit.kind]
        else:
            add_units(t, b, stack, unit.kind, 1.0)
        b.material[side_number(unit.owner)] += t.cost[unit.kind] * (unit.owner != Power.NEUTRAL)
    for power in each(t.playing):
        earned = relations.income_of(t, s.land[power]) * (1 - b.wait[power] / t.turn_count)
        b.material[side_number(power)] += s.cash[power] + s.aid[power] + earned
        for kind in range(KINDS):
            b.material[side_number(power)] += s.unplaced[power, kind] * t.cost[kind]
    for minor in each(s.dormant if s.round_number + 1 < t.minors_join_round else empty()):
        stack = stack_of(b, minor, s.owner[minor])  # V-NEU-3
        clear_record(stack.attack)
        clear_record(stack.fast)
    for region in range(t.region_count):
        for side in range(2 if b.powers[region] else 0):
            note_presence(t, b, region, side)


@rule
def _appraise(t: Tables, s: State, b: Board, style: Style) -> None:
    most = max(victory.cities_of(t, s, AXIS), victory.cities_of(t, s, ALLIES))
    closing = 1.0 + max(most + 1 + _NEAR_VICTORY - t.victory_cities, 0) * (not t.goal) / 2
    closing += _AT_THE_LIMIT * 0.5 ** real(t.max_rounds - s.round_number)
    city = style.city * closing * (_GOAL if t.goal else 1.0)
    decisive = t.goal if t.goal else t.cities & t.everywhere
    facilities = relations.facilities(t, s)
    for region in range(t.region_count):
        b.output[region] = max(t.ipc[region] - s.damage[region], 0) * has(facilities, region)
        worth = style.income * (t.ipc[region] + 0.1) + city * has(decisive, region)
        worth += style.factory * t.ipc[region] * has(facilities, region)
        b.worth[region], b.plunder[region] = 0.0 if has(t.sea, region) else worth, 0.0
    b.capitals = empty()
    for power in each(t.playing):
        capital = t.capital[power]
        if capital != NOWHERE:
            b.capitals |= only(capital)
            b.worth[capital] += style.capital * (1.0 if t.variant else _RUIN)
        if has(s.land[power], capital):  # V-CAP-1, B-CAP-5
            treasury = 2 * relations.income_of(t, s.land[power])
            b.plunder[capital] = t.ipc[capital] if t.variant else treasury
    outlook.add_objectives(t, s, style.objectives * style.income, b.worth)
    for side in range(2):
        b.income[side] = relations.income_of(t, b.held[side])


@rule
def survey(t: Tables, s: State, b: Board, style: Style, turn: int) -> None:
    """The position as it would stand before `turn`, a place in the order of play."""
    _note_timing(t, s, b, turn)
    for side in range(2):
        _find_ways(t, s, b, side)
    _describe_kinds(t, b, style)
    _count_units(t, s, b)
    _appraise(t, s, b, style)
    surroundings.find_distant_threats(t, s, b)
    surroundings.find_contexts(t, s, b)
