"""Spending: research, purchases, repairs, Lend-Lease, and where new units go."""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import docks, groups, threats
from warboard.agents.anniversary.assessment.groups import BEARABLE, WARSHIPS
from warboard.agents.anniversary.forces import FORCE, Force, Real
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.movement.ferries import TROOPS
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary import purchase
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import facilities, near, open_sea
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Money,
    Numbers,
    State,
    Tables,
    record_dtype,
)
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
    Status,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary, units_in
from warboard.engine.compile.sets import Regions, each, has

_NAVAL_SHARE = 0.6  # the most of a turn's money that goes on warships


class Basket(Protocol):
    """A purchase being put together, on the stack."""

    cash: Money
    aid: Money
    room: Money  # the sum of `rooms`
    spent: Money
    on_warships: Money
    transports: Money
    berths: Money  # free places on transports; those far from home count for less
    decks: Money  # places on carriers, less the aircraft that could use them
    waiting: Real  # troops that want shipping
    billets: Money  # how many more troops could be shipped, or are needed where they would stand
    dock: Money  # where new ships would be launched
    navy: Annotated[Force, FORCE]
    squadron: Annotated[Force, FORCE]  # that could end the turn in `dock`
    bought: Annotated[Numbers, np.int32, (KINDS,)]
    owned: Annotated[Numbers, np.int32, (KINDS,)]  # with those bought
    rooms: Annotated[Numbers, np.int32, (MAX_REGIONS,)]


_BASKET = record_dtype(Basket)


@rule
def _sites(t: Tables, s: State, power: int) -> Regions:
    return facilities(t, s) & s.land[power] & ~s.dormant


@rule
def capacity(t: Tables, s: State, power: int) -> int:
    total = 0
    for site in each(_sites(t, s, power)):
        total += max(t.ipc[site] - s.damage[site], 0)
    return total


@rule
def surplus(t: Tables, s: State, power: int) -> int:
    """The money that a power has beyond what fills its factories with infantry."""
    return s.cash[power] + s.aid[power] - capacity(t, s, power) * t.cost[Kind.INFANTRY]


@rule
def _site_with_room(t: Tables, s: State, basket: Basket, kind: int) -> int:
    best = NOWHERE
    for site in each(_sites(t, s, s.power)):
        fits = basket.rooms[site] >= t.cap[kind]
        roomier = best == NOWHERE or basket.rooms[site] > basket.rooms[best]
        if fits and roomier and (not has(SHIPS, kind) or t.borders[site] & t.sea):
            best = site
    return best


@rule
def _can_buy(t: Tables, s: State, basket: Basket, kind: int) -> bool:
    money = basket.cash + (0 if has(FOOT, kind) else basket.aid)
    if not has(t.for_sale[s.power], kind) or purchase.price(t, s, kind) > money:
        return False
    return kind == Kind.FACTORY or _site_with_room(t, s, basket, kind) != NOWHERE


@rule
def _count_in(t: Tables, m: Memory, basket: Basket, kind: int) -> None:
    basket.owned[t.whole[kind]] += 1
    basket.decks += t.aircraft[kind]
    if kind == Kind.TRANSPORT:
        basket.transports += 1
        basket.berths += 2
    elif has(WARSHIPS, kind):
        docks.launch(t, m, basket.navy, kind, 1)


@rule
def _put(t: Tables, s: State, m: Memory, basket: Basket, kind: int) -> None:
    _count_in(t, m, basket, kind)
    basket.spent += t.cost[kind]
    basket.decks -= has(CARRIER_AIRCRAFT, kind)
    basket.billets += 2 * (kind == Kind.TRANSPORT) - has(LAND_UNITS, kind)
    if has(SHIPS, kind):
        docks.launch(t, m, basket.squadron, kind, 1)
    basket.on_warships += t.cost[kind] * has(WARSHIPS, kind)
    site = _site_with_room(t, s, basket, kind)
    if kind != Kind.FACTORY and site != NOWHERE:
        basket.rooms[site] -= t.cap[kind]
        basket.room -= t.cap[kind]
        basket.waiting += 0.5 * (has(TROOPS, kind) and has(m.ports, site))


@rule
def _billets(t: Tables, s: State, m: Memory, site: int) -> int:
    """How many more troops a site has a use for. In a port, they would otherwise pile up."""
    if not has(m.ports, site):
        return 2 * t.ipc[site]
    wanted = 1.0 + t.ipc[site] / 2
    wanted += m.threat[site].hits * has(m.threatened, site) + t.ipc[site] / 2 * has(
        m.sideshows, site
    )
    for zone in each(m.convoys & reach.fly(t, site, 2, t.sea)):
        for unit in units_in(s, zone):
            wanted += 2 * (unit.owner == s.power and unit.kind == Kind.TRANSPORT)
    return max(int(wanted - m.own[site].hits * has(m.occupied, site)), 0)


@rule
def _take_stock(t: Tables, s: State, w: Weights, m: Memory, basket: Basket) -> None:
    power, sites = s.power, _sites(t, s, s.power)
    basket.cash, basket.aid, basket.room = s.cash[power], s.aid[power], capacity(t, s, power)
    basket.spent = basket.on_warships = basket.transports = basket.berths = basket.decks = 0
    basket.waiting, basket.billets = 0.0, 0
    clear_record(basket.navy)
    for kind in range(KINDS):
        basket.bought[kind] = basket.owned[kind] = 0
    for site in each(sites):
        basket.rooms[site] = t.ipc[site] - s.damage[site]
        basket.billets += min(_billets(t, s, m, site), max(basket.rooms[site], 0))
    basket.dock = docks.best(t, s, w, m, docks.shipyards(t, sites) & open_sea(t, s, power), True)
    clear_record(basket.squadron)
    in_range = t.sea & t.everywhere  # of a new carrier
    if basket.dock != NOWHERE:
        docks.squadron(t, s, m, basket.dock, basket.squadron)
        in_range |= reach.fly(t, basket.dock, t.move[Kind.FIGHTER], ~t.closed)
    workshops = sites | near(t, sites) & t.sea
    for region in each(m.occupied):
        for unit in units_in(s, region):
            if unit.owner != power:
                continue
            _count_in(t, m, basket, unit.kind)
            basket.decks -= has(CARRIER_AIRCRAFT, unit.kind) and has(in_range, region)
            if has(t.sea, region):
                basket.berths -= has(LAND_UNITS, unit.kind)
                basket.berths -= unit.kind == Kind.TRANSPORT and not has(workshops, region)
            elif has(TROOPS, unit.kind) and has(m.ports & sites, region):
                basket.waiting += 1
            broken = has(DAMAGED, unit.kind) and not unit.status & Status.REPAIRING
            if broken and has(workshops, region):  # V-PRO-4: it is paid for later
                basket.cash -= min(t.repair[unit.kind], basket.cash)
    for index in range(m.group_count):
        if has(m.ports & sites, m.groups[index].region):
            basket.waiting -= m.groups[index].kept
    for kind in range(KINDS - 1, -1, -1):
        for _ in range(s.unplaced[power, kind]):
            _put(t, s, m, basket, kind)


@rule
def _most_wanted(t: Tables, s: State, w: Weights, basket: Basket, kinds: int) -> int:
    """The one of `kinds` that is furthest below its share of the power's forces."""
    best, least = NONE, 1e9
    for kind in each(kinds):
        if w.army[kind] > 0 and _can_buy(t, s, basket, kind):
            filled = (basket.owned[kind] + 0.5) * t.cost[kind] / w.army[kind]
            if filled < least:
                best, least = kind, filled
    return best


@rule
def _factory_site(t: Tables, s: State, m: Memory, territories: Regions) -> int:
    force: Force = temporary(FORCE)
    best, goal = -1e9, NOWHERE
    for territory in each(territories & ~facilities(t, s) & ~s.dormant):
        groups.standing(m, territory, force)
        score = t.ipc[territory] + m.pull[territory] / 2 - 2 * has(m.ports, territory)
        safe = threats.peril(t, m, territory, force) < 0.2
        least = max(t.factory_min_ipc, 3 if has(m.ports, territory) else 2)
        if safe and t.ipc[territory] >= least and score > best:
            best, goal = score, territory
    return goal


@rule
def _enemy_at_sea(t: Tables, s: State, m: Memory) -> float:
    """The strength of the worst threat to the waters that the power's transports need."""
    zones = near(t, _sites(t, s, s.power) & m.ports) & t.sea
    for zone in each(m.convoys):
        zones |= reach.fly(t, zone, 2, t.sea) & t.sea
    worst = 0.0
    for zone in each(zones):
        force = m.threat[zone] if has(m.threatened, zone) else m.foes[zone]
        worst = max(worst, forces.strength(force))
    return worst


@rule
def _is_safe(t: Tables, m: Memory, basket: Basket, destroyers: int) -> bool:
    """Whether one more transport would be safe in the dock, with so many more destroyers."""
    force: Force = temporary(FORCE)
    copy_record(force, basket.squadron)
    forces.add(force, m.profiles[KINDS + Kind.DESTROYER], 1.0 * destroyers)
    force.baggage += t.cost[Kind.TRANSPORT]
    return threats.exposure(t, m, basket.dock, force) <= BEARABLE


@rule
def _next_ship(t: Tables, s: State, w: Weights, m: Memory, basket: Basket, at_sea: float) -> int:
    """Transports for the troops that wait, and warships to cover them; none only to be sunk."""
    money = basket.cash + basket.aid
    shipping = basket.waiting > basket.berths + 1 and basket.transports < w.transports
    if basket.dock == NOWHERE or not (shipping or basket.transports > 1):
        return NONE
    safe = _is_safe(t, m, basket, 0)
    overseas = has(_sites(t, s, s.power) & m.ports, t.capital[s.power])
    budget = (_NAVAL_SHARE if overseas else _NAVAL_SHARE / 4) * (basket.spent + money)
    budget -= basket.on_warships
    if overseas and (not safe or basket.billets <= 0):
        budget = 1.0 * money
    if not _is_safe(t, m, basket, int(budget) // t.cost[Kind.DESTROYER]):
        return NONE
    strength = forces.strength(basket.navy)
    if (
        shipping
        and safe
        and strength >= w.navy * at_sea / 2
        and _can_buy(t, s, basket, Kind.TRANSPORT)
    ):
        return wide(Kind.TRANSPORT)
    if budget > 4 and (not safe or strength < w.navy * at_sea):
        return _most_wanted(t, s, w, basket, WARSHIPS - CARRIERS if basket.decks > -2 else WARSHIPS)
    return (
        wide(Kind.TRANSPORT)
        if shipping and safe and _can_buy(t, s, basket, Kind.TRANSPORT)
        else NONE
    )


@rule
def _next_kind(t: Tables, s: State, w: Weights, m: Memory, basket: Basket, at_sea: float) -> int:
    kind = _next_ship(t, s, w, m, basket, at_sea)
    if kind != NONE:
        return kind
    infantry = t.cost[Kind.INFANTRY]
    excess = basket.cash + basket.aid - basket.room * infantry
    building = s.unplaced[s.power, Kind.FACTORY] + basket.bought[Kind.FACTORY]
    if (excess >= 12 or basket.billets <= 0) and not building:
        site = _factory_site(t, s, m, s.land[s.power] & ~m.ports)
        if site == NOWHERE and excess >= 20 and basket.transports > 1:
            site = _factory_site(t, s, m, s.land[s.power] & near(t, near(t, m.convoys) & t.sea))
        if site != NOWHERE and _can_buy(t, s, basket, Kind.FACTORY):
            return wide(Kind.FACTORY)
    if basket.billets <= 0:
        return _most_wanted(t, s, w, basket, AIRCRAFT)
    kinds = LAND_UNITS | AIRCRAFT
    if excess < infantry and m.threatened & _sites(t, s, s.power) & ~m.ports:
        kinds = LAND_UNITS
    if basket.aid >= t.cost[Kind.ARTILLERY]:  # V-INC-5
        kinds &= ~FOOT
    for kind in each(kinds):  # with money to spare, buy only what makes good use of capacity
        if excess > 2 * infantry and t.cost[kind] < infantry * t.cap[kind] and not basket.aid:
            kinds &= ~(1 << kind)
    if basket.decks > 0 and _can_buy(t, s, basket, Kind.FIGHTER):
        return wide(Kind.FIGHTER)
    if excess >= t.cost[Kind.FIGHTER]:
        kind = _most_wanted(t, s, w, basket, kinds & ~FOOT)
        if kind != NONE:
            return kind
    kind = _most_wanted(t, s, w, basket, kinds)
    return wide(Kind.INFANTRY) if kind == NONE and _can_buy(t, s, basket, Kind.INFANTRY) else kind


@rule
def shopping_list(t: Tables, s: State, w: Weights, m: Memory) -> tuple[int, int]:
    """The next kind to buy, or NONE, and how many of it the whole purchase has."""
    basket: Basket = temporary(_BASKET)
    force: Force = temporary(FORCE)
    _take_stock(t, s, w, m, basket)
    at_sea = _enemy_at_sea(t, s, m)
    capital, leader = wide(t.capital[s.power]), NONE
    besieged = has(m.threatened & _sites(t, s, s.power), capital)
    if besieged:
        groups.garrison(t, s, m, capital, force)
    while True:
        recruits = basket.bought[Kind.INFANTRY] + s.unplaced[s.power, Kind.INFANTRY]
        urgent = besieged and recruits < t.ipc[capital] and _can_buy(t, s, basket, Kind.INFANTRY)
        if urgent and threats.peril(t, m, capital, force) > w.guard / 3:
            kind = wide(Kind.INFANTRY)
            forces.add(force, m.profiles[KINDS + kind], 1.0)
        else:
            kind = _next_kind(t, s, w, m, basket, at_sea)
        if kind == NONE:
            return leader, 0 if leader == NONE else wide(basket.bought[leader])
        leader = kind if leader == NONE else leader
        aid = 0 if has(FOOT, kind) else min(basket.aid, purchase.price(t, s, kind))
        basket.aid -= aid
        basket.cash -= purchase.price(t, s, kind) - aid
        basket.bought[kind] += 1
        _put(t, s, m, basket, kind)


@rule
def place_for(t: Tables, s: State, w: Weights, m: Memory, kind: int) -> int:
    """The best of the places offered for a new unit."""
    if kind == Kind.FACTORY:
        return _factory_site(t, s, m, s.places)
    if has(SHIPS, kind):
        return docks.best(t, s, w, m, s.places, kind == Kind.TRANSPORT)
    force: Force = temporary(FORCE)
    best, goal = -1e9, NOWHERE
    for region in each(s.places):
        if has(t.sea, region):
            score = 1e3  # a free deck
        else:
            score = m.pull[region] + 0.05 * t.ipc[region]
            if has(m.ports, region) and has(LAND_UNITS, kind):
                score += min(_billets(t, s, m, region), 6) / 4 - 0.8
            groups.standing(m, region, force)
            peril = threats.peril(t, m, region, force)
            if groups.is_capital(t, s, region):
                score += 20 * peril if has(FOOT, kind) else -20 * min(peril, 0.2)
            else:
                forces.add(force, m.profiles[KINDS + Kind.INFANTRY], 1.0 * t.ipc[region])
                score += 3 * peril - 5 * threats.peril(t, m, region, force)
        if score > best:
            best, goal = score, region
    return goal
