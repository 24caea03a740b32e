"""Placing new units (B-MOB, B-CHN-5, V-PRO-1 and 2), and repairing damaged ones (V-PRO-4)."""

from warboard.engine.anniversary import decks
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    nominate,
    offer,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.movement import landing
from warboard.engine.anniversary.movement.terrain import home_land
from warboard.engine.anniversary.relations import facilities, has_economy, near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    CARRIER_AIRCRAFT,
    CARRIERS,
    DAMAGED,
    FIRST_KIND,
    KINDS,
    LASTING,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Kind,
    Power,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, empty, has, only


@rule
def begin(t: Tables, s: State) -> None:
    s.stage = Stage.PLACE
    if s.power != Power.CHINA:
        return
    for territory in each(s.land[Power.CHINA] & t.chinese_territories):  # B-CHN-5
        garrison = 0
        for unit in units_in(s, territory):
            garrison += unit.owner == Power.CHINA
        if garrison < t.china_crowded:
            s.sites |= only(territory)
    if s.road_unit != NONE:  # V-CHN-1
        if s.owner[t.road_end] == Power.CHINA:
            unit = pool.spawn(s, s.road_unit, Power.CHINA, t.road_end, Status.NEW)
            log.note_unit(s, Event.PLACED, unit, NOWHERE)
        else:
            log.record(s, Event.FORFEITED, Power.CHINA, s.road_unit, t.road_end, NOWHERE, 1)
            s.unit_count -= 1
        s.road_unit, s.underway = NONE, 1


@rule
def _sites_for(t: Tables, s: State, kind: int) -> Regions:
    """The sites with capacity left for one unit of a kind."""
    sites = empty()
    for site in each(s.sites):
        if landing.capacity(t, s, site) >= t.cap[kind]:
            sites |= only(site)
    return sites


@rule
def _deck_space(t: Tables, s: State, zone: int) -> int:
    """B-MOB-5: room on the mover's own carriers, if older aircraft make way onto allies'."""
    room = older = 0
    for unit in units_in(s, zone):
        if unit.owner == s.power and has(CARRIERS, unit.kind):
            room += landing.deck_room(t, unit)
        elif unit.owner == s.power and has(CARRIER_AIRCRAFT, unit.kind):
            room -= unit.status & Status.NEW != 0
            older += not unit.status & Status.NEW
    if room > 0:
        room -= max(older - landing.allied_places(t, s, zone, s.friends & ~(1 << s.power)), 0)
    return room


@rule
def _carrier_awaited(t: Tables, s: State) -> bool:
    """B-NCM-7: whether aircraft wait for a new carrier. It is then placed before anything else."""
    return landing.has_new_carrier(s) and landing.stranded(t, s, landing.AS_THEY_ARE) > s.stranded


@rule
def _rescuing_sites(t: Tables, s: State, kind: int, zone: int) -> Regions:
    """The sites from which a carrier placed in `zone` is part of a best plan for those waiting."""
    sites = empty()
    waiting = landing.stranded(t, s, landing.AS_THEY_ARE)
    carrier = pool.spawn(s, kind, s.power, zone, Status.NEW)
    s.unplaced[s.power, kind] -= 1
    if landing.stranded(t, s, landing.AS_THEY_ARE) < waiting:
        for site in each(t.borders[zone] & _sites_for(t, s, kind)):
            s.produced[site] += t.cap[kind]
            if landing.stranded(t, s, landing.ONLY_PLACE) <= s.stranded:
                sites |= only(site)
            s.produced[site] -= t.cap[kind]
    s.unplaced[s.power, kind] += 1
    pool.recall(s, carrier)
    return sites


@rule
def _spots(t: Tables, s: State, kind: int, rescuing: bool) -> Regions:
    """Where a unit of a kind may be placed."""
    found = empty()
    if rescuing:
        for zone in each(near(t, s.sites) & s.open_sea if has(CARRIERS, kind) else empty()):
            if _rescuing_sites(t, s, kind, zone):
                found |= only(zone)
        return found
    if s.power == Power.CHINA:
        return s.sites
    if kind == Kind.FACTORY:  # B-MOB-6, V-PRO-2
        for territory in each(home_land(s) & ~facilities(t, s)):
            if t.ipc[territory] >= t.factory_min_ipc and has_economy(t, s, s.power):
                found |= only(territory)
        return found
    sites = _sites_for(t, s, kind)
    if has(SHIPS, kind):  # B-MOB-4
        return near(t, sites) & s.open_sea
    if has(CARRIER_AIRCRAFT, kind):
        for zone in each(near(t, sites) & t.sea & s.open_sky & s.present[s.power]):
            if _deck_space(t, s, zone) > 0:
                found |= only(zone)
    return found | sites


@rule
def _offer_placeable(t: Tables, s: State, rescuing: bool) -> None:
    for kind in range(KINDS):
        if s.unplaced[s.power, kind] and _spots(t, s, kind, rescuing):
            offer(s, FIRST_KIND + kind)


@rule
def _most_to_place(t: Tables, s: State) -> int:
    order = s.order
    most = wide(s.unplaced[s.power, order.kind])
    if order.rescuing or order.kind == Kind.FACTORY:
        return 1
    if s.power == Power.CHINA:
        return most
    if has(CARRIER_AIRCRAFT, order.kind) and has(t.sea, order.destination):
        most = min(most, _deck_space(t, s, order.destination))
    return min(most, landing.capacity(t, s, order.via) // t.cap[order.kind])


@rule
def _place(t: Tables, s: State, count: int) -> None:
    order = s.order
    s.unplaced[s.power, order.kind] -= count
    log.record(s, Event.PLACED, s.power, order.kind, order.destination, order.via, count)
    if order.kind == Kind.FACTORY:
        s.factories |= only(order.destination)
        s.unit_count -= 1
        return
    if s.power != Power.CHINA:
        s.produced[order.via] += count * t.cap[order.kind]
    for _ in range(count):
        pool.spawn(s, order.kind, s.power, order.destination, Status.NEW)


@rule
def _repair_sites(t: Tables, s: State, kind: int, region: int) -> Regions:
    """A ship's repair uses capacity at a site next to it; a tank's uses none."""
    if has(SHIPS, kind):
        return t.borders[region] & _sites_for(t, s, kind)
    return only(region) & s.sites


@rule
def _nominate_damaged(t: Tables, s: State, region: int) -> None:
    s.candidate_count = 0
    for unit in units_in(s, region):
        if unit.owner != s.power or not has(DAMAGED, unit.kind) or unit.status & Status.REPAIRING:
            continue
        if t.repair[unit.kind] <= s.cash[s.power] and _repair_sites(t, s, unit.kind, region):
            nominate(s, unit)


@rule
def _repair_spots(t: Tables, s: State) -> Regions:
    found = empty()
    if t.two_hit_units and s.power != Power.CHINA:
        for region in each((s.sites | near(t, s.sites) & t.sea) & s.present[s.power]):
            _nominate_damaged(t, s, region)
            if s.candidate_count:
                found |= only(region)
    return found


@rule
def _most_to_repair(t: Tables, s: State) -> int:
    kind = s.order.kind
    most = min(s.candidate_count, s.cash[s.power] // t.repair[kind])
    return (
        min(most, landing.capacity(t, s, s.order.via) // t.cap[kind]) if has(SHIPS, kind) else most
    )


@rule
def _repair(t: Tables, s: State, count: int) -> None:
    kind = s.order.kind
    for index in range(count):
        candidate(s, index).status |= Status.REPAIRING
        log.note_unit(s, Event.REPAIRING, candidate(s, index), s.order.via)
    log.credit(s, Event.CASH, s.power, -count * t.repair[kind])
    if has(SHIPS, kind):
        s.produced[s.order.via] += count * t.cap[kind]


@rule
def _ask_place(t: Tables, s: State) -> None:
    order = s.order
    order.destination = order.via = NOWHERE
    order.kind = NONE
    if _carrier_awaited(t, s):
        _offer_placeable(t, s, True)
    order.rescuing = s.choices != 0
    if not order.rescuing:
        _offer_placeable(t, s, False)
        offer(s, Verb.DONE)
        if _repair_spots(t, s):
            offer(s, Verb.REPAIR)


@rule
def ask(t: Tables, s: State) -> None:
    order = s.order
    match s.stage:
        case Stage.PLACE:
            _ask_place(t, s)
        case Stage.PLACE_WHERE:
            s.places = _spots(t, s, order.kind, order.rescuing != 0)
        case Stage.PLACE_SITE:
            if order.rescuing:
                s.places = _rescuing_sites(t, s, order.kind, order.destination)
            else:
                s.places = t.borders[order.destination] & _sites_for(t, s, order.kind)
        case Stage.PLACE_AMOUNT:
            offer_amounts(s, _most_to_place(t, s))
        case Stage.REPAIR_WHERE:
            s.places = _repair_spots(t, s)
        case Stage.REPAIR_WHAT:
            _nominate_damaged(t, s, order.destination)
            for index in range(s.candidate_count):  # so that nobody is asked which of two to repair
                candidate(s, index).status &= LASTING
                candidate(s, index).target = NOWHERE
            offer_kinds(s)
        case Stage.REPAIR_SITE:
            s.places = _repair_sites(t, s, order.kind, order.destination)
        case Stage.REPAIR_AMOUNT:
            offer_amounts(s, _most_to_repair(t, s))


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    order = s.order
    s.underway = 1
    match s.stage:
        case Stage.PLACE:
            if choice == Verb.DONE:
                decks.end_mobilisation(t, s)
            elif choice == Verb.REPAIR:
                s.stage = Stage.REPAIR_WHERE
            else:
                order.kind, s.stage = choice - FIRST_KIND, Stage.PLACE_WHERE
        case Stage.PLACE_WHERE:
            order.destination, s.stage = choice, Stage.PLACE_SITE
            if not has(t.sea, choice):
                order.via, s.stage = choice, Stage.PLACE_AMOUNT
        case Stage.PLACE_SITE:
            order.via, s.stage = choice, Stage.PLACE_AMOUNT
        case Stage.PLACE_AMOUNT:
            _place(t, s, amount(s, choice))
            s.stage = Stage.PLACE
        case Stage.REPAIR_WHERE:
            order.destination, s.stage = choice, Stage.REPAIR_WHAT
        case Stage.REPAIR_WHAT:
            pick(s, choice, Stage.REPAIR_SITE)
        case Stage.REPAIR_SITE:
            order.via, s.stage = choice, Stage.REPAIR_AMOUNT
        case Stage.REPAIR_AMOUNT:
            _repair(t, s, amount(s, choice))
            s.stage = Stage.PLACE
