"""The plan in which nothing moves, from a game at the start of a move or of placing."""

from warboard.agents.anniversary.assessment.outlook import worth_claiming
from warboard.agents.anniversary.expert.plan import flights, jobs, outcome, pulls, shipping
from warboard.agents.anniversary.expert.plan.record import (
    MAX_GROUPS,
    MAX_NEW,
    MAX_PIECES,
    Group,
    Plan,
)
from warboard.agents.anniversary.expert.value import board, standing
from warboard.agents.anniversary.expert.value.features import EVALUATION, Evaluation
from warboard.agents.anniversary.expert.value.survey import survey
from warboard.agents.anniversary.weights import side_number
from warboard.engine.anniversary.movement import land, landing, legality, reach
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Phase,
    Power,
    Status,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, temporary, units_in
from warboard.engine.compile.sets import each, empty, has, only


@rule
def _clear_spots(t: Tables, s: State, p: Plan) -> None:
    b, others = p.board, board.powers_of(1 - p.side)
    for region in range(t.region_count):
        spot = p.spots[region]
        clear_record(spot)
        if has(t.sea, region):
            spot.enemy = board.garrison(b, region, s.wars[p.power], spot.defence)
            spot.decks = landing.allied_places(t, s, region, s.friends & ~(1 << p.power))
        elif has(b.held[p.side], region):
            spot.enemy = NONE
        else:
            board.garrison(b, region, others | 1 << Power.NEUTRAL, spot.defence)
            spot.enemy = s.owner[region]
            spot.flak = has(land.enemy_kinds(s, region), Kind.AA_GUN)
    for city in each(t.cities & s.hostile if t.variant and p.fighting else empty()):  # V-CBT-3
        fighters = 0
        for unit in units_in(s, city):
            fighters += has(CARRIER_AIRCRAFT, unit.kind) and has(s.wars[p.power], unit.owner)
        for zone in each(t.borders[city] & t.sea):
            p.spots[zone].scramblers += min(fighters, t.air_cover)
    for site in each(p.sites):
        p.spots[site].room = landing.capacity(t, s, site)


@rule
def _chart(t: Tables, s: State, p: Plan, group: Group, unit: Unit) -> None:
    """Work out where a group can attack, and where it can end the turn."""
    origin, steps = wide(unit.region), wide(group.steps)
    group.strikes, group.reach = empty(), only(origin)
    if unit.aboard != NONE:
        return
    if has(LAND_UNITS, unit.kind):
        if p.fighting and has(s.front, origin):
            group.strikes = land.destinations(t, s, unit) & s.hostile & ~s.taken
        ways = t.borders[origin] & t.everywhere if steps else empty()
        if steps > 1:
            ways |= near(t, ways & s.friendly & ~s.claimed)
        group.reach |= ways & p.havens & land.havens(s, unit)
    elif has(AIRCRAFT, unit.kind):
        airfields = flights.airfields(t, s, unit.kind)
        group.reach = flights.within(t, s, p, flights.HOMEWARD, origin, steps) & airfields
        goals = s.hostile & ~s.taken | s.enemy_ships & s.open_sky
        drops = unit.kind == Kind.TRANSPORT_PLANE and has(t.cities & s.friendly, origin)
        furthest = min(steps, t.drop_range) if drops else steps * (t.attack[unit.kind] > 0)
        for distance in range(1, furthest + 1 if p.fighting else 0):
            safe = s.near_land[steps - distance] & t.everywhere
            if has(CARRIER_AIRCRAFT, unit.kind):
                safe |= s.near_deck[steps - distance]
            group.strikes |= flights.within(t, s, p, flights.OUTWARD, origin, distance) & safe
        group.strikes &= goals & ~t.sea if drops else goals
    else:
        stops = s.hunted_sea & t.sea if unit.kind == Kind.SUBMARINE else s.hostile_sea & t.sea
        zones = reach.sail(t, s, origin, steps, stops) & s.may_stop | only(origin)
        group.strikes = zones if p.fighting else empty()
        slips_in = unit.kind == Kind.SUBMARINE and not p.fighting
        group.reach = zones if slips_in else zones & ~s.hostile_sea
        if not p.fighting:
            group.reach |= only(origin)


@rule
def _is_piece(t: Tables, s: State, p: Plan, unit: Unit) -> bool:
    if s.phase == Phase.MOBILISE or has(s.dormant, unit.region) or unit.status & Status.REPAIRING:
        return False
    if unit.kind == Kind.TRANSPORT and unit.target != NOWHERE:
        return False
    return unit.aboard == NONE and legality.is_ready(t, s, unit)


@rule
def add_fixed(t: Tables, s: State, p: Plan, unit: Unit) -> None:
    """Count a unit that the plan cannot move."""
    region = wide(unit.region)
    if p.fighting and unit.aboard != NONE and unit.target != NOWHERE:
        jobs.count_sent(t, p, unit.target, unit.kind, 1)
        jobs.count_landing(t, p, region, unit.target, unit.kind, 1)
        p.targets |= only(unit.target)
    elif p.fighting and has(s.attacks | s.assault_zones, region) and unit.aboard == NONE:
        jobs.count_sent(t, p, region, unit.kind, 1)
        p.targets |= only(region)
    elif has(t.sea | p.board.held[p.side], region):
        jobs.count_ending(t, p, region, unit.kind, 1)


@rule
def _add_piece(t: Tables, s: State, p: Plan, unit: Unit, joins: bool) -> int:
    """To the last group if it `joins` that, and otherwise to a new one."""
    if not joins:
        group = p.groups[p.group_count]
        p.group_count += 1
        group.start, group.count = p.piece_count, 0
        group.kind, group.origin = unit.kind, unit.region
        group.spent, group.status = unit.spent, unit.status
        group.steps = max(reach.range_of(t, s, unit), 0)
        _chart(t, s, p, group, unit)
    p.groups[p.group_count - 1].count += 1
    index = wide(p.piece_count)
    p.piece_count += 1
    piece = p.pieces[index]
    clear_record(piece)
    piece.group, piece.unit, piece.origin = p.group_count - 1, unit.number, unit.region
    piece.aboard = unit.aboard != NONE
    job = piece.job
    job.kind, job.end, job.carrier, job.first, job.second = unit.kind, unit.region, NONE, NONE, NONE
    job.target = job.via = job.shore = NOWHERE
    if p.fighting and has(SHIPS, unit.kind) and has(s.hostile_sea, unit.region):  # B-MOVE-9
        job.target = unit.region
    jobs.count(t, s, p, piece, 1)
    return index


@rule
def _add_cargo(t: Tables, s: State, p: Plan, ship: int, transport: Unit) -> None:
    for number in (transport.first, transport.second):
        if number == NONE or s.units[number].owner != p.power:
            continue
        if not legality.is_ready(t, s, s.units[number]):
            add_fixed(t, s, p, s.units[number])
            continue
        cargo, job = _add_piece(t, s, p, s.units[number], False), p.pieces[ship].job
        p.pieces[cargo].job.carrier = ship
        job.first, job.second = cargo, job.first


@rule
def _add_region(t: Tables, s: State, p: Plan, region: int) -> None:
    spot, kinds = p.spots[region], 0
    spot.first_group = p.group_count
    for unit in units_in(s, region):
        if unit.owner != p.power:
            continue
        if has(CARRIERS, unit.kind):
            spot.decks += landing.deck_room(t, unit) - t.aircraft[unit.kind]
        holder = unit if unit.aboard == NONE else s.units[unit.aboard]
        sails = holder.kind == Kind.TRANSPORT and holder.owner == p.power
        if _is_piece(t, s, p, unit):
            kinds |= 1 << unit.kind
        elif unit.aboard == NONE or not (sails and _is_piece(t, s, p, holder)):
            add_fixed(t, s, p, unit)
    for kind in each(kinds):
        for unit in units_in(s, region):
            if unit.kind != kind or not _is_piece(t, s, p, unit):
                continue
            if p.piece_count + 3 > MAX_PIECES - MAX_NEW or p.group_count + 3 > MAX_GROUPS:
                add_fixed(t, s, p, unit)
                continue
            last = p.groups[max(p.group_count - 1, 0)]
            joins = p.group_count > spot.first_group and last.kind == kind != Kind.TRANSPORT
            joins = joins and last.spent == unit.spent and last.status == unit.status
            index = _add_piece(t, s, p, unit, joins)
            if kind == Kind.TRANSPORT:
                _add_cargo(t, s, p, index, unit)
    spot.last_group = p.group_count
    if kinds:
        p.origins |= only(region)


@rule
def _land_aircraft(t: Tables, s: State, p: Plan) -> None:
    """Those that may not stay where they are."""
    for index in range(p.piece_count):
        piece = p.pieces[index]
        group, origin = p.groups[piece.group], wide(piece.origin)
        if has(AIRCRAFT, group.kind):
            crowded = has(t.sea, origin) and flights.free_decks(t, p, origin) < 0
            if crowded or not has(group.reach, origin):
                end = flights.likely_landing(t, p, group.reach & ~only(origin), NOWHERE)
                jobs.send(t, s, p, index, NOWHERE, origin if end == NOWHERE else end)


@rule
def _find_targets(t: Tables, s: State, p: Plan) -> None:
    for index in range(p.group_count if p.fighting else 0):
        group = p.groups[index]
        if group.kind == Kind.TRANSPORT:
            p.targets |= near(t, group.strikes & t.sea) & s.hostile & ~s.taken
        elif has(AIRCRAFT, group.kind) and group.kind != Kind.TRANSPORT_PLANE:
            p.targets |= group.strikes & s.enemy_ships
        else:
            p.targets |= group.strikes & (s.hostile | s.enemy_ships)


@rule
def _find_calm(t: Tables, p: Plan) -> None:
    b, enemy = p.board, 1 - p.side
    first = board.onward(b, enemy, b.fast[enemy] & t.everywhere)
    p.calm = ~board.onward(b, enemy, first | b.armed[enemy])
    for region in range(t.region_count):
        if b.distant[region] & board.powers_of(enemy):
            p.calm &= ~only(region)


@rule
def idle(t: Tables, s: State, p: Plan, turn: int) -> None:
    """A plan that only judges: the position before `turn`, a place in the order of play."""
    p.power = t.order[(turn + t.turn_count - 1) % t.turn_count]
    p.side, p.fighting, p.buying, p.work = side_number(p.power), False, False, 0
    p.sites = p.targets = empty()
    p.ruin = 0.0
    survey(t, s, p.board, p.style, turn)
    _clear_spots(t, s, p)


@rule
def look_around(t: Tables, s: State, p: Plan) -> None:
    """The board as the next power will find it, and how safe each territory is."""
    p.power, p.side = s.power, side_number(s.power)
    p.fighting = s.phase == Phase.COMBAT_MOVE
    p.work = p.trial = p.group_count = p.piece_count = 0
    p.charted[0] = p.charted[1] = p.origins = p.targets = empty()
    p.claims = worth_claiming(t, s, s.claimable & t.everywhere)
    p.sites = empty() if s.power == Power.CHINA else s.sites & t.everywhere
    p.havens, p.theatre = s.friendly | p.claims, t.everywhere & ~t.closed
    p.savings_price = p.ruin = 0.0
    outcome.begin_trial(p)
    survey(t, s, p.board, p.style, s.turn + 1)
    _clear_spots(t, s, p)
    found: Evaluation = temporary(EVALUATION)
    for territory in each(p.board.held[0] | p.board.held[1]):
        side = wide(has(p.board.held[1], territory))
        standing.value_to(t, p.board, p.net, territory, side, found)
        p.spots[territory].peril, p.spots[territory].ownership = (found.peril, found.ownership)


@rule
def begin(t: Tables, s: State, p: Plan) -> None:
    """New units come after this, and then `appraise`."""
    look_around(t, s, p)
    _find_calm(t, p)

    # 1. The mover's units as pieces, and what they could attack.
    for region in each(s.present[s.power]):
        _add_region(t, s, p, region)
    p.first_new = p.piece_count
    _find_targets(t, s, p)

    # 2. Where they are wanted, and a landing for each aircraft that needs one.
    pulls.find(t, s, p)
    shipping.find_roads(t, s, p)
    _land_aircraft(t, s, p)


@rule
def appraise(t: Tables, s: State, p: Plan) -> None:
    """After `outcome.settle_all`."""
    found: Evaluation = temporary(EVALUATION)
    for region in each(t.everywhere & ~t.closed):
        p.spots[region].value = outcome.appraise(t, p, region, found)
    p.queue = shipping.queue_cost(p)
    outcome.begin_trial(p)
