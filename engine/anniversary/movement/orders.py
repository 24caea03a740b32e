"""The questions of a move: from where, to where, what, on which mission, how many, by which way."""

from warboard.engine.anniversary import decks
from warboard.engine.anniversary.machinery import log, pool
from warboard.engine.anniversary.machinery.compiler import rule
from warboard.engine.anniversary.machinery.intrinsics import units_in
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    nominate,
    offer,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.machinery.sets import Regions, each, empty, has, only, size
from warboard.engine.anniversary.movement import (
    air,
    duties,
    land,
    landing,
    legality,
    sea,
    transports,
)
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    FIRST_KIND,
    LAND_UNITS,
    NONE,
    NOWHERE,
    SHIPS,
    Event,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)


@rule
def begin(t: Tables, s: State) -> None:
    if s.phase == Phase.COMBAT_MOVE:
        s.attacks = s.assaults = s.assault_zones = s.raids = s.barrages = empty()
        s.rockets = s.launch_sites = s.fought_at_sea = s.blocked = empty()
    s.sources = empty()
    s.stage = Stage.SURVEY


@rule
def _ask_from(t: Tables, s: State) -> None:
    s.sources &= ~s.stale
    for region in each(s.stale & s.present[s.power] & ~s.dormant):
        if legality.destinations_from(t, s, region, True):
            s.sources |= only(region)
    s.stale = empty()
    s.order.origin = s.order.destination = s.order.via = NOWHERE
    s.order.kind = NONE
    s.order.mission = Verb.MOVE
    s.places = s.sources
    # B-NCM-7: the noncombat move goes on while another move would save an aircraft.
    free = s.phase == Phase.COMBAT_MOVE or not s.sources
    if free or landing.stranded(t, s, landing.ONLY_PLACE) <= s.stranded:
        offer(s, Verb.DONE)


@rule
def _is_loading(t: Tables, s: State, unit: Unit) -> bool:
    return has(LAND_UNITS, unit.kind) and has(t.sea, s.order.destination)


@rule
def _joins_all(t: Tables, s: State, unit: Unit) -> bool:
    """Whether a candidate goes when everything is ordered to: it must need no further choice."""
    destination = s.order.destination
    if _is_loading(t, s, unit):
        return False
    if s.phase == Phase.NONCOMBAT_MOVE or unit.aboard != NONE:
        return True
    if unit.kind == Kind.TRANSPORT:
        return transports.may_stop(t, s, unit, destination)
    if has(LAND_UNITS, unit.kind):
        return unit.kind < Kind.AA_GUN or has(land.destinations(t, s, unit), destination)
    return unit.kind != Kind.TRANSPORT_PLANE


@rule
def _routes(t: Tables, s: State, unit: Unit) -> Regions:
    """The ways in for a unit whose way in can matter, and otherwise everywhere."""
    if s.phase == Phase.COMBAT_MOVE and s.order.mission == Verb.MOVE and unit.aboard == NONE:
        if has(LAND_UNITS, unit.kind):
            return land.routes(t, s, unit, s.order.destination)
        if has(SHIPS, unit.kind) and sea.route_matters(t, s, s.order.destination):
            return sea.routes(t, s, unit, s.order.destination)
    return t.everywhere


@rule
def _shared_routes(t: Tables, s: State, all_only: bool) -> Regions:
    routes, seen = t.everywhere, 0
    for index in range(s.candidate_count):
        unit = candidate(s, index)
        kind = legality.is_plain(unit) << unit.kind
        if not seen & kind and (not all_only or _joins_all(t, s, unit)):
            routes &= _routes(t, s, unit)
        seen |= kind
    return routes


@rule
def _may_go_together(t: Tables, s: State, count: int, all_only: bool) -> bool:
    """Whether the first `count` candidates, each able to go alone, may all go."""
    destination = s.order.destination
    kinds, doubtful, battle = 0, False, False
    for index in range(count):
        unit = candidate(s, index)
        if not has(LAND_UNITS, unit.kind) and (not all_only or _joins_all(t, s, unit)):
            unit.status |= Status.ON_TRIAL
            kinds |= 1 << unit.kind
            doubtful = doubtful or has(duties.doubtful(t, s, unit), destination)
            battle = battle or duties.starts_battle(t, s, unit, destination)
    landed = s.phase == Phase.NONCOMBAT_MOVE and not has(t.sea, destination)
    permitted = True
    if doubtful or (kinds & CARRIER_AIRCRAFT and not landed):
        spaces = air.distance(t, s, Kind.FIGHTER) if kinds & AIRCRAFT else 0
        permitted = duties.permit(t, s, destination, spaces, battle)
    for index in range(count):
        candidate(s, index).status &= ~Status.ON_TRIAL
    return permitted


@rule
def _ask_what(t: Tables, s: State) -> None:
    legality.nominate_movers(t, s)
    offer_kinds(s)
    if size(s.choices) > 1:
        kinds = 0
        for index in range(s.candidate_count):
            kinds |= _joins_all(t, s, candidate(s, index)) << candidate(s, index).kind
        together = size(kinds) > 1 and bool(_shared_routes(t, s, True))
        if together and _may_go_together(t, s, s.candidate_count, True):
            offer(s, Verb.ALL)


@rule
def _most(t: Tables, s: State) -> int:
    """How many of the candidates, who are all alike, the order may take."""
    order, unit, most = s.order, candidate(s, 0), s.candidate_count + 0
    if _is_loading(t, s, unit):
        return min(most, transports.room_for(t, s, unit, order.destination))
    if unit.kind == Kind.TRANSPORT and s.phase == Phase.COMBAT_MOVE:
        return most if transports.may_stop(t, s, unit, order.destination) else 1
    if order.mission == Verb.RAID and unit.kind == Kind.AA_GUN:  # B-TECH-6
        return 1
    if order.mission == Verb.RAID and has(CARRIER_AIRCRAFT, unit.kind):
        most = min(most, air.escorts_wanted(t, s, order.destination))
    elif order.mission == Verb.CARRY:
        passengers = 0
        for other in units_in(s, order.origin):
            passengers += air.may_ride(t, s, other, unit.kind, order.destination)
        most = min(most, passengers)
    if not has(LAND_UNITS, unit.kind):
        for count in range(2, most + 1):
            if not _may_go_together(t, s, count, False):
                return count - 1
    return most


@rule
def _ask_followers(t: Tables, s: State) -> None:
    s.candidate_count = 0
    for unit in units_in(s, s.order.origin):
        if legality.is_ready(t, s, unit) and land.may_follow(t, s, unit):
            nominate(s, unit)
    offer_kinds(s)
    offer(s, Verb.DONE)


@rule
def _waiting_to_load(s: State) -> int:
    for unit in units_in(s, s.order.origin):
        if unit.status & Status.LOADED:
            return unit.number
    return NONE


@rule
def _ask_transport(t: Tables, s: State) -> None:
    """Each unit of a loading order chooses among the transports that can take it."""
    s.order.unit = _waiting_to_load(s)
    if s.order.unit == NONE:
        _finish(t, s)
        return
    s.candidate_count = 0
    for ship in units_in(s, s.order.destination):
        if transports.may_load(t, s, s.units[s.order.unit], ship):
            nominate(s, ship)
    s.stage, s.resume = Stage.WHICH, Stage.TRANSPORT_CHOSEN


@rule
def _load(s: State, unit: Unit, transport: Unit) -> None:
    pool.board(s, unit, transport)
    log.note_unit(s, Event.LOADED, unit, s.order.origin)
    if s.phase == Phase.COMBAT_MOVE:
        s.order.transport = transport.number
    s.stage = Stage.TRANSPORT


@rule
def _ask_passenger(t: Tables, s: State) -> None:
    if not s.order.left:
        _finish(t, s)
        return
    s.candidate_count = 0
    for unit in units_in(s, s.order.origin):
        if air.may_ride(t, s, unit, s.order.plane, s.order.destination):
            nominate(s, unit)
    s.stage, s.resume = Stage.WHICH, Stage.PASSENGER_CHOSEN


@rule
def _carry_out(t: Tables, s: State) -> None:
    """Move the candidates."""
    order = s.order
    order.riders = order.blitzers = order.guns = order.left = spaces = 0
    for index in range(s.candidate_count):
        unit = candidate(s, index)
        if has(AIRCRAFT, unit.kind):
            spaces = spaces or air.distance(t, s, unit.kind)
            air.fly(t, s, unit, spaces)
            if order.mission == Verb.CARRY:
                unit.status |= Status.LOADED
                order.plane, order.left = unit.kind, order.left + 1
        elif has(SHIPS, unit.kind):
            sea.sail(t, s, unit)
            if unit.kind == Kind.TRANSPORT and s.phase == Phase.COMBAT_MOVE:
                order.transport = unit.number
        elif order.mission != Verb.MOVE:
            air.fire(s, unit)
        elif unit.aboard != NONE:
            transports.offload(t, s, unit)
        else:
            land.march(t, s, unit, Event.MOVED)
            land.lead(t, s, unit)
    if order.left:
        s.stage = Stage.PASSENGER
    elif order.riders or order.blitzers or order.guns:
        s.stage = Stage.FOLLOWERS
    else:
        _finish(t, s)


@rule
def _finish(t: Tables, s: State) -> None:
    """End an order, and note whose moves it may have changed."""
    order = s.order
    if has(s.claimed & ~s.friendly, order.destination):
        s.stage = Stage.SURVEY
        return
    ends = only(order.origin) | only(order.destination)
    if s.phase == Phase.NONCOMBAT_MOVE:
        s.stale |= t.everywhere if order.sweeping else ends | near(t, ends & t.sea)
    elif order.sweeping or ends & t.sea or order.mission != Verb.MOVE or has(s.taken, order.via):
        s.stale = t.everywhere
    else:
        s.stale |= ends | t.sea  # a transport may have lost what it could fetch
    order.sweeping = 0
    if s.stranded:
        s.stranded = landing.stranded(t, s, landing.FREE)
    if order.transport != NONE:
        transport = s.units[order.transport]
        if transports.may_stop(t, s, transport, transport.region):
            order.transport = NONE
    s.stage = Stage.FROM if order.transport == NONE else Stage.VOYAGE


@rule
def _continue_voyage(t: Tables, s: State, place: int) -> None:
    order, transport = s.order, s.units[s.order.transport]
    zone = transport.region
    order.origin, order.destination, order.via = zone, place, zone
    s.stage = Stage.WHAT
    if has(t.sea, place):
        sea.sail(t, s, transport)
        _finish(t, s)
    elif not has(s.hostile, place):
        order.origin, order.destination = place, zone
    else:
        transports.offload_new_cargo(t, s, transport)
        if transport.target != NOWHERE:
            _finish(t, s)


@rule
def ask(t: Tables, s: State) -> None:
    order = s.order
    match s.stage:
        case Stage.FROM:
            _ask_from(t, s)
        case Stage.TO:
            s.places = legality.destinations_from(t, s, order.origin, False)
        case Stage.WHAT:
            _ask_what(t, s)
        case Stage.MISSION:
            missions = legality.missions_to(t, s, candidate(s, 0), order.destination)
            s.choices = missions << (Verb.MOVE - FIRST_KIND)
        case Stage.MOVE_AMOUNT:
            offer_amounts(s, _most(t, s))
        case Stage.ROUTE:
            routes = _shared_routes(t, s, False)
            s.places = routes if t.everywhere & ~routes else only(order.origin)
        case Stage.CARRY_OUT:
            _carry_out(t, s)
        case Stage.FOLLOWERS:
            _ask_followers(t, s)
        case Stage.FOLLOWER_AMOUNT:
            offer_amounts(s, min(s.candidate_count, land.room_behind(s, order.kind)))
        case Stage.PASSENGER:
            _ask_passenger(t, s)
        case Stage.PASSENGER_CHOSEN:
            air.take_along(s, candidate(s, 0))
            order.left -= 1
            s.stage = Stage.PASSENGER
        case Stage.TRANSPORT:
            _ask_transport(t, s)
        case Stage.TRANSPORT_CHOSEN:
            _load(s, s.units[order.unit], candidate(s, 0))
        case Stage.VOYAGE:
            s.places = transports.next_steps(t, s, s.units[order.transport])


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    order = s.order
    match s.stage:
        case Stage.FROM:
            if choice != Verb.DONE:
                order.origin, s.stage, s.underway = choice, Stage.TO, 1
            elif s.phase == Phase.COMBAT_MOVE:
                s.stage = Stage.COMMIT
            else:
                decks.end_noncombat_move(t, s)
        case Stage.TO:
            order.destination, s.stage = choice, Stage.WHAT
        case Stage.WHAT:
            if choice != Verb.ALL:
                pick(s, choice, Stage.MISSION)
                return
            count, s.candidate_count, s.stage = s.candidate_count, 0, Stage.ROUTE
            for index in range(count):
                if _joins_all(t, s, candidate(s, index)):
                    nominate(s, candidate(s, index))
        case Stage.MISSION:
            order.mission, s.stage = choice, Stage.MOVE_AMOUNT
        case Stage.MOVE_AMOUNT:
            s.candidate_count, s.stage = amount(s, choice), Stage.ROUTE
            if _is_loading(t, s, candidate(s, 0)):
                for index in range(s.candidate_count):
                    candidate(s, index).status |= Status.LOADED
                s.stage = Stage.TRANSPORT
        case Stage.ROUTE:
            order.via, s.stage = choice, Stage.CARRY_OUT
        case Stage.FOLLOWERS:
            if choice == Verb.DONE:
                _finish(t, s)
            else:
                pick(s, choice, Stage.FOLLOWER_AMOUNT)
        case Stage.FOLLOWER_AMOUNT:
            for index in range(amount(s, choice)):
                land.follow(t, s, candidate(s, index))
            s.stage = Stage.FOLLOWERS
        case Stage.VOYAGE:
            _continue_voyage(t, s, choice)
