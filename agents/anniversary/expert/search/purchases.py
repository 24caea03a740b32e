"""New units as pieces, and changes to what is bought and where it is placed."""

from warboard.agents.anniversary.expert.plan import flights, jobs, outcome
from warboard.agents.anniversary.expert.plan.record import (
    FLIERS,
    MAX_NEW,
    TROOPS,
    WARSHIPS,
    Plan,
    pull_row,
)
from warboard.agents.anniversary.expert.search import chance, factories, moves
from warboard.engine.anniversary import purchase
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import Numbers, State, Tables
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    CARRIERS,
    DAMAGED,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Kind,
    Power,
    Status,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only

# Only the board's network sees what these do, so without one the search adds none.
_SPECIAL = 1 << Kind.V1_ROCKET | 1 << Kind.AA_GUN | 1 << Kind.TRANSPORT_PLANE
_SPARE = 24  # blank pieces, for units that the script's purchase lacks


@rule
def _sites_for(t: Tables, p: Plan, kind: int) -> Regions:
    sites = empty()
    for site in each(p.sites):
        if p.spots[site].room >= t.cap[kind]:
            sites |= only(site)
    return sites


@rule
def _places_for(t: Tables, s: State, p: Plan, kind: int) -> Regions:
    sites = _sites_for(t, p, kind)
    if has(SHIPS, kind):
        return near(t, sites) & s.open_sea
    for zone in each(near(t, sites) & s.open_sea if has(CARRIER_AIRCRAFT, kind) else empty()):
        if flights.free_decks(t, p, zone) > max(p.spots[zone].decks, 0):  # B-MOB-5
            sites |= only(zone)
    return sites


@rule
def _withdraw(t: Tables, s: State, p: Plan, index: int) -> None:
    jobs.lift(t, s, p, index)
    p.pieces[index].job.end, p.pieces[index].job.bonus = NOWHERE, 0.0


@rule
def _place(t: Tables, s: State, p: Plan, index: int, kind: int, region: int) -> bool:
    """For a piece that is nowhere. False if there is no room, or no money."""
    piece, site = p.pieces[index], NOWHERE
    sites = _sites_for(t, p, kind) & (t.borders[region] if has(t.sea, region) else only(region))
    for other in each(sites):
        if site == NOWHERE or p.spots[other].room > p.spots[site].room:
            site = other
    price = 0 if piece.owned else purchase.price(t, s, kind)
    if site == NOWHERE or price > p.money or (has(FOOT, kind) and price > p.cash):
        return False
    jobs.remember(p, index)
    job, row = piece.job, pull_row(kind)
    job.kind, job.end, job.via = kind, region, site
    job.bonus = t.cost[kind] * p.style.spending * p.tastes[kind]
    job.bonus += t.cost[kind] * p.style.script_bonus * (kind == piece.proposed)
    job.bonus -= t.cost[kind] * p.style.air_buying * (row == FLIERS)
    job.bonus -= t.cost[kind] * p.style.fleet_buying * (row == WARSHIPS)
    job.bonus -= t.cost[kind] * p.style.special_buying * has(_SPECIAL, kind)
    if kind == Kind.TRANSPORT:
        job.bonus += max(p.pulls[row, region] - p.baseline[row], -t.cost[kind] / 2)
    else:
        job.bonus -= outcome.weight_in_pull(t, p, kind) * p.baseline[row]
    job.bonus += t.cost[kind] * piece.owned
    jobs.count(t, s, p, piece, 1)
    return True


@rule
def _add_blank(p: Plan, kind: int, owned: bool) -> int:
    index = wide(p.piece_count)
    p.piece_count += 1
    piece = p.pieces[index]
    clear_record(piece)
    piece.group, piece.origin, piece.owned, piece.proposed = NONE, NOWHERE, owned, kind
    job = piece.job
    job.kind, job.carrier, job.first, job.second = max(kind, 0), NONE, NONE, NONE
    job.target = job.end = job.via = job.shore = NOWHERE
    return index


@rule
def _repair_bill(t: Tables, s: State, p: Plan) -> int:
    """V-PRO-4: it is paid when units are placed."""
    bill = 0
    for region in each((p.sites | near(t, p.sites) & t.sea) & s.present[p.power]):
        for unit in units_in(s, region):
            if unit.owner == p.power and has(DAMAGED, unit.kind):
                bill += t.repair[unit.kind] * (not unit.status & Status.REPAIRING)
    return bill


@rule
def _add_factory(t: Tables, s: State, p: Plan) -> None:
    """If one would pay. The search may give it up for units, as it may any other purchase."""
    price = purchase.price(t, s, Kind.FACTORY)
    able = p.buying and has(t.for_sale[p.power], Kind.FACTORY) and price <= p.money
    if not able or s.unplaced[p.power, Kind.FACTORY]:
        return
    site, gain = factories.best_site(t, s, p)
    if gain > 0:
        piece = p.pieces[_add_blank(p, NONE, False)]
        piece.job.kind, piece.job.end, piece.job.via = Kind.FACTORY, site, site
        piece.job.bonus = gain + price * (
            p.style.spending * p.tastes[Kind.FACTORY] + 2 * p.style.script_bonus
        )
        jobs.count(t, s, p, piece, 1)


@rule
def add_new_units(t: Tables, s: State, p: Plan, basket: Numbers) -> None:
    """Place the unplaced, and a proposed purchase, anywhere that they fit."""
    p.cash = max(s.cash[p.power] - _repair_bill(t, s, p), 0)
    p.money = p.cash + s.aid[p.power]
    _add_factory(t, s, p)
    for kind in range(Kind.FACTORY - 1, -1, -1 if p.power != Power.CHINA else KINDS):
        for number in range(s.unplaced[p.power, kind] + basket[kind]):
            if p.piece_count - p.first_new < MAX_NEW - _SPARE:
                index = _add_blank(p, kind, number < s.unplaced[p.power, kind])
                best, row = NOWHERE, pull_row(kind)
                for region in each(_places_for(t, s, p, kind)):
                    if best == NOWHERE or p.pulls[row, region] > p.pulls[row, best]:
                        best = region
                if best != NOWHERE:
                    _place(t, s, p, index, kind, best)
    for _ in range(_SPARE if p.buying else 0):
        _add_blank(p, NONE, False)


@rule
def _any_new(p: Plan) -> int:
    """A placed piece, or failing that any."""
    count = p.piece_count - p.first_new
    offset = chance.below(p, count)
    for place in range(count):
        index = p.first_new + (place + offset) % count
        if p.pieces[index].job.end != NOWHERE or p.pieces[index].owned:
            return index
    return wide(p.first_new)


@rule
def _refill(t: Tables, s: State, p: Plan) -> None:
    """Find room for what is owned or proposed and has none."""
    for index in range(p.first_new, p.piece_count):
        piece = p.pieces[index]
        if piece.job.end == NOWHERE and piece.proposed != NONE:
            region = chance.better_of_two(
                p, _places_for(t, s, p, piece.proposed), pull_row(piece.proposed)
            )
            if region != NOWHERE:
                _place(t, s, p, index, piece.proposed, region)


@rule
def place_elsewhere(t: Tables, s: State, p: Plan) -> None:
    """Move one new unit, or all of its sort that share its place. It may push others out."""
    model = _any_new(p)
    kind, source = wide(p.pieces[model].job.kind), wide(p.pieces[model].job.end)
    sort = SHIPS if has(SHIPS, kind) else LAND_UNITS if has(LAND_UNITS, kind) else AIRCRAFT
    places = (
        near(t, p.sites) & s.open_sea if sort == SHIPS else p.sites | _places_for(t, s, p, kind)
    )
    region, everyone = chance.any_of(p, places & ~only(source)), chance.likely(p, 50)
    if region == NOWHERE or kind == Kind.FACTORY:
        return
    for index in range(p.first_new, p.piece_count if chance.likely(p, 30) else 0):
        job = p.pieces[index].job
        if job.end == region and job.kind == p.pieces[index].proposed and chance.likely(p, 50):
            _withdraw(t, s, p, index)
    for index in range(p.first_new, p.piece_count):
        job = p.pieces[index].job
        alike = everyone and source != NOWHERE and job.end == source and has(sort, job.kind)
        if index == model or alike:
            _withdraw(t, s, p, index)
            if not _place(t, s, p, index, job.kind, region) and source != NOWHERE:
                _place(t, s, p, index, job.kind, source)
    _refill(t, s, p)


@rule
def _buy(t: Tables, s: State, p: Plan, kind: int, region: int) -> bool:
    """With a piece that the script proposed as this kind, if one is free."""
    chosen = NONE
    for index in range(p.first_new, p.piece_count):
        piece = p.pieces[index]
        if piece.job.end == NOWHERE and not piece.owned:
            if piece.proposed == kind:
                return _place(t, s, p, index, kind, region)
            chosen = index
    return chosen != NONE and _place(t, s, p, chosen, kind, region)


@rule
def _make_room_for(t: Tables, s: State, p: Plan, kind: int, count: int, region: int) -> None:
    """Buy them, giving up other units that were in the purchase before this change."""
    for _ in range(3 * count + 4):
        if not count:
            break
        if _buy(t, s, p, kind, region):
            count -= 1
            continue
        index = _any_new(p)
        piece = p.pieces[index]
        if not piece.owned and piece.job.kind != kind and piece.trial != p.trial:
            _withdraw(t, s, p, index)


@rule
def buy_otherwise(t: Tables, s: State, p: Plan) -> None:
    """Buy some of one kind in place of others, and infantry with the change."""
    kinds = t.for_sale[p.power] & ~(1 << Kind.FACTORY | _SPECIAL * (not p.priced))
    if not kinds:
        return
    likeliest = kinds & (1 << Kind.INFANTRY | (1 << Kind.TRANSPORT if p.ports else 0))
    kind = chance.any_of(p, likeliest if likeliest and chance.likely(p, 25) else kinds)
    region = chance.any_of(
        p, near(t, p.sites) & s.open_sea if has(SHIPS, kind) else p.sites & t.everywhere
    )
    if region == NOWHERE:
        return
    if has(CARRIER_AIRCRAFT, kind) and _places_for(t, s, p, kind) & t.sea:
        region = chance.any_of(p, _places_for(t, s, p, kind) & t.sea)
    _make_room_for(t, s, p, kind, 1 if chance.likely(p, 50) else 2 + chance.below(p, 5), region)
    if has(SHIPS, kind):  # a new ship is seldom safe alone
        escort = chance.any_of(p, kinds & SHIPS & ~(1 << Kind.TRANSPORT))
        if escort != NOWHERE and chance.likely(p, 40):
            _make_room_for(t, s, p, escort, 1 + chance.below(p, 2), region)
        if chance.likely(p, 35):
            moves.gather(t, s, p, region)
        elif p.spots[region].ending_kinds & CARRIERS:
            moves.call_aircraft(t, s, p, region, NOWHERE, 100)
    while has(kinds, Kind.INFANTRY):
        site = chance.better_of_two(p, _sites_for(t, p, Kind.INFANTRY), TROOPS)
        if site == NOWHERE or not _buy(t, s, p, Kind.INFANTRY, site):
            break
