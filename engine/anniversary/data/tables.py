"""From a config to the tables that compiled code reads, checking every name on the way."""

from warboard.configs.errors import InputError, within
from warboard.configs.names import fold
from warboard.engine.anniversary.data.board import Board
from warboard.engine.anniversary.data.config import Config, Goal, Politics
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.unit_tables import fill_units
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES, POWER_NAMES
from warboard.engine.anniversary.state import (
    MAX_OBJECTIVES,
    MAX_REGIONS,
    MAX_SCHEDULE,
    TABLES,
    Tables,
)
from warboard.engine.anniversary.terms import ALLIES, AXIS, DAMAGED, NOWHERE, Kind, Power
from warboard.engine.compile.sets import Regions, each, has, only, size
from warboard.engine.core.state import Records, allocate

_COPIED = (
    *("research", "escorts", "two_hit_units", "max_rounds", "token_cost"),
    *("rocket_range", "factory_min_ipc", "revision"),
)
_COPIED_FROM_COMBAT = (
    *("drop_range", "drop_attack", "paired_attack", "wolf_pack", "v1_range", "fortified_defence"),
    "air_cover",
)
_COPIED_FROM_POLITICS = (
    *("us_entry_round", "minors_join_round", "vichy_infantry", "fleet_defects_on"),
    "truce_ends_round",
)


def seat_names(config: Config) -> tuple[str, ...]:
    return ("axis", "allies") if config.seats == "sides" else tuple(config.order)


def left_out(config: Config, board: Board) -> Regions:
    """The territories of the powers that are not in the order of play."""
    land = {True: 0, False: 0}
    for name, power in config.powers.items():
        with within(f"powers.{name}"):
            land[name in config.order] |= board.territories(power.territories)
    return land[False] & ~land[True]


def make_tables(config: Config, board: Board) -> Records:
    """The tables, all but the starting position."""
    tables = allocate(TABLES, 1)
    t: Tables = fields(tables)
    t.variant = config.edition == "1939"
    if board.powers is not POWER_NAMES and (t.variant or config.lend_lease.from_round):
        raise InputError("powers that state a side play by the base edition, without Lend-Lease")
    t.choose_casualties = config.casualties == "choose"
    t.tiebreak = config.tiebreak != "none"
    for key in _COPIED:
        setattr(t, key, getattr(config, key))
    with within("order"):
        _fill_seats(t, config, board)
    fill_units(t, config, board.powers)
    _fill_board(t, config, board)
    _fill_powers(t, config, board)
    if config.goal:
        with within("goal"):
            _fill_goal(t, config.goal, board)
    with within("china"):
        _fill_china(t, config, board)
    with within("combat"):
        _fill_combat(t, config, board)
    with within("neutrals"):
        t.strict_neutrals = board.territories(config.neutrals.strict)
        t.pro_allied = board.territories(config.neutrals.pro_allied)
        t.neutral_attackers = board.powers.mask(config.neutrals.attackers)
        if both := t.strict_neutrals & t.pro_allied:
            raise InputError(f"{board.listed(both)[0]} is both strict and pro_allied")
    t.aid_limit[:] = _schedule(config.lend_lease.limits)
    for name, from_round in config.lend_lease.from_round.items():
        if has(AXIS | 1 << Power.UNITED_STATES | 1 << Power.CHINA, board.powers.find(name)):
            raise InputError(f"lend_lease.from_round: {name} cannot receive Lend-Lease")
        t.aid_from_round[board.powers.find(name)] = from_round
    if bool(config.politics) != bool(t.variant):
        raise InputError('politics: this table goes with edition = "1939", and only with it')
    if not t.variant and t.strict_neutrals | t.pro_allied:
        raise InputError('neutrals: only edition = "1939" has any that are not closed')
    if config.politics:
        with within("politics"):
            _fill_politics(t, config.politics, board)
    t.closed |= left_out(config, board)
    return tables


def _schedule(sums: list[int]) -> list[int]:
    return sums + sums[-1:] * (MAX_SCHEDULE - len(sums))


def _fill_seats(t: Tables, config: Config, board: Board) -> None:
    order = [board.powers.find(name) for name in config.order]
    t.playing = board.powers.mask(config.order)
    if size(t.playing) < len(order):
        raise InputError("names a power twice")
    if not (t.playing & AXIS and t.playing & ALLIES):
        raise InputError("needs a power of each side")
    if not t.variant and Power.CHINA in order and Power.UNITED_STATES not in order:
        raise InputError("in the base game china plays within the turn of united_states")
    if not t.variant and Power.FRANCE in order:
        raise InputError('france plays only with edition = "1939"')
    turns = [power for power in order if t.variant or power != Power.CHINA]  # B-CHN-1
    t.turn_count = len(turns)
    t.order[: len(turns)] = turns
    seats = seat_names(config)
    t.seat_count = len(seats)
    for name in reversed(config.order):
        seat = seats.index(board.powers.side(name) if config.seats == "sides" else name)
        t.seat_of[board.powers.find(name)], t.power_of[seat] = seat, board.powers.find(name)


def _fill_board(t: Tables, config: Config, board: Board) -> None:
    t.region_count = len(board.regions)
    t.everywhere = (1 << t.region_count) - 1
    t.sea, t.closed = board.sea, board.closed
    lanes = [borders & board.sea for borders in board.borders]
    for index, region in enumerate(board.regions):
        t.ipc[index], t.borders[index] = region.ipc, board.borders[index]
        t.cities |= bool(region.city) << index
        t.overflight |= region.overflight << index
    if not (config.victory_cities or config.goal):
        raise InputError("a game needs a way to win: a number of victory_cities, or a [goal]")
    t.victory_cities = config.victory_cities or MAX_REGIONS  # out of reach
    if (config.victory_cities or 0) > size(t.cities):
        raise InputError(f"victory_cities: the board has only {size(t.cities)}")
    shut = 0
    if config.closed_dardanelles:  # B-MAP-6
        with within("dardanelles"):
            if not config.dardanelles:
                raise InputError("must name the sea zone that closed_dardanelles closes")
            shut = only(board.zone(config.dardanelles))
    for name, canal in config.canals.items():
        with within(f"canals.{name}"):
            one, other = map(board.zone, canal.between)
            if not has(lanes[one], other):
                raise InputError("its two sea zones must border each other")
            lanes[one] &= ~only(other)
            lanes[other] &= ~only(one)
            if not shut & (only(one) | only(other)):
                t.canals[t.canal_count].ends[:] = one, other
                t.canals[t.canal_count].needs = board.territories(canal.needs)
                t.canal_count += 1
                t.canal_ends |= only(one) | only(other)
    for zone in each(board.sea & ~shut):
        t.sea_lanes[zone] = lanes[zone] & ~shut


def _fill_powers(t: Tables, config: Config, board: Board) -> None:
    t.capital[:] = NOWHERE
    for name in config.order:
        if name not in config.powers:
            raise InputError(f"powers: {name} is in the order of play, but has no table")
        index, power = board.powers.find(name), config.powers[name]
        if index == Power.CHINA and (power.capital or power.objectives):  # B-CHN-1
            raise InputError("powers.china: China has no capital and no objectives")
        with within(f"powers.{name}"):
            homeland = board.territories((*power.territories, *power.occupied))
        if power.capital:
            with within(f"powers.{name}.capital"):
                capital = board.territory(power.capital)
                if not has(homeland, capital) or capital in t.capital:
                    raise InputError(f"{power.capital} must be one of its own territories")
                t.capital[index] = capital
        income = power.income
        t.income_bonus[index], t.bonus_from_round[index] = income.bonus, income.bonus_from_round
        t.peace_income[index] = income.in_peace
        t.peace_ends_round[index] = income.peace_ends_round or 0
        t.war_bonus[index], t.most_income[index] = _schedule(income.by_turns_at_war), income.most
        for title, goal in power.objectives.items() if config.objectives else ():
            with within(f"powers.{name}.objectives.{title}"):
                if t.objective_count == MAX_OBJECTIVES:
                    raise InputError(f"a game can have at most {MAX_OBJECTIVES} objectives")
                objective = t.objectives[t.objective_count]
                t.objective_count += 1
                objective.power, objective.bonus = index, goal.bonus
                objective.unaided = goal.unaided
                objective.territories = board.territories(goal.territories)
                objective.needed = goal.needed or size(objective.territories)
                if objective.needed > size(objective.territories):
                    raise InputError("needs more territories than it lists")
                objective.clear_zones = board.zones(goal.clear_zones)


def _fill_goal(t: Tables, goal: Goal, board: Board) -> None:
    t.goal_side = AXIS if goal.side == "axis" else ALLIES
    t.goal, t.goal_zones = board.territories(goal.territories), board.zones(goal.zones)
    t.goal_needed = goal.needed or size(t.goal | t.goal_zones)
    if t.goal_needed > size(t.goal | t.goal_zones):
        raise InputError("needs more territories than it lists, counting its zones")
    with within("destroy"):
        for name in goal.destroy:
            t.goal_destroy |= t.in_use if fold(name) == "all" else 1 << _goal_kind(t, name)
    with within("preserve"):
        for name, count in goal.preserve.items():
            t.goal_preserve[_goal_kind(t, name)] = count
    t.goal_lead, t.goal_counts_material = goal.lead or 0, goal.lead is not None
    t.goal_at_limit = t.goal_counts_material or not (t.goal_needed or t.goal_destroy)  # S-GOAL-7
    if t.goal_at_limit and not (t.goal_counts_material or goal.preserve):
        raise InputError("needs at least one of territories, zones, destroy, preserve and lead")


def _goal_kind(t: Tables, name: str) -> int:
    kind = KIND_NAMES.find(name)
    if kind == Kind.FACTORY:
        raise InputError("a factory goes with its territory, so list that in `territories`")
    if has(DAMAGED, kind):
        raise InputError(f"damaged units count as whole ones, so name no {KIND_NAMES[kind]}")
    if not has(t.in_use, kind):
        raise InputError(f"this game has no {KIND_NAMES[kind]}")
    return kind


def _fill_china(t: Tables, config: Config, board: Board) -> None:
    china = config.china
    t.chinese_territories = board.territories(china.territories)
    t.china_may_enter = board.territories(china.may_enter)
    t.territories_per_infantry, t.china_crowded = china.territories_per_infantry, china.crowded
    t.burma_road, t.road_unit_cost = board.territories(china.burma_road), china.road_unit_cost
    if china.road_unit_cost:
        if not china.road_end:
            raise InputError("road_unit_cost needs a road_end")
        t.road_end = board.territory(china.road_end)
        if not has(t.chinese_territories, t.road_end):
            raise InputError("road_end must be one of China's territories")


def _fill_combat(t: Tables, config: Config, board: Board) -> None:
    for key in _COPIED_FROM_COMBAT:
        setattr(t, key, getattr(config.combat, key))
    t.one_round = board.territories(config.combat.one_round)
    for name, facing in config.combat.fortifications.items():
        territory = board.territory(name)
        t.fortified_borders[territory] = board.any_of(facing)
        if not facing or t.fortified_borders[territory] & ~board.borders[territory]:
            raise InputError(f"the fortification of {name} must face regions that it borders")


def _fill_politics(t: Tables, politics: Politics, board: Board) -> None:
    for key in _COPIED_FROM_POLITICS:
        setattr(t, key, getattr(politics, key))
    t.barred = board.territories([politics.barred_territory])
    t.vichy = board.territory(politics.vichy)
    t.baltic = only(board.zone(politics.baltic))
    t.danish_straits = board.territories(politics.danish_straits)
    t.deal_islands = board.territories(politics.deal_islands)
    if size(t.deal_islands) < 2:
        raise InputError("deal_islands: names one island twice")
    successors = board.powers.mask(("germany", "united_kingdom"))
    if has(t.playing, Power.FRANCE) and successors & ~t.playing:
        raise InputError("france can only play if germany and united_kingdom do")
    for declaration in politics.declarations:
        for by in declaration.by:
            for on in (*declaration.on, *declaration.also):
                if board.powers.side(by) == board.powers.side(on):
                    raise InputError(f"declarations: {by} and {on} are on the same side")
            for on in declaration.on:
                pair = board.powers.find(by), board.powers.find(on)
                t.declare_from_round[pair] = declaration.from_round
                t.declare_also[pair] = board.powers.mask(declaration.also)
                t.declare_only_if_at_war[pair] = declaration.only_if_at_war
