"""The questions of a move: from where, to where, what, on which mission, how many, by which way."""

from warboard.engine.anniversary import decks
from warboard.engine.anniversary.machinery.questions import (
    amount,
    candidate,
    nominate,
    offer,
    offer_amounts,
    offer_kinds,
    pick,
)
from warboard.engine.anniversary.movement import (
    air,
    execution,
    groups,
    land,
    landing,
    legality,
    transports,
)
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    NONE,
    NOWHERE,
    Phase,
    Revision,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, only, size


@rule
def begin(t: Tables, s: State) -> None:
    if s.phase == Phase.COMBAT_MOVE:
        s.attacks = s.assaults = s.assault_zones = s.raids = s.barrages = empty()
        s.rockets = s.launch_sites = s.fought_at_sea = s.blocked = empty()
        if not s.fought:  # B-CHN-2: a shared turn has two combat moves
            s.foreign = t.everywhere & ~s.land[t.order[s.turn]]
    s.sources = empty()
    s.stage = Stage.TERRAIN


@rule
def _ask_from(t: Tables, s: State) -> None:
    s.sources &= ~s.stale
    minors = s.dormant & s.land[s.power]  # V-NEU-3
    for region in each(s.stale & s.present[s.power] & ~minors):
        if legality.destinations_from(t, s, region, True):
            s.sources |= only(region)
    s.stale = empty()
    s.order.origin = s.order.destination = s.order.via = NOWHERE
    s.order.kind = NONE
    s.order.mission = Verb.MOVE
    s.places = s.sources
    # B-NCM-7: the noncombat move goes on while another move would save an aircraft.
    free = s.phase == Phase.COMBAT_MOVE or not s.sources
    if free or landing.all_landed(t, s):
        offer(s, Verb.DONE)


@rule
def _ask_what(t: Tables, s: State) -> None:
    legality.nominate_movers(t, s)
    offer_kinds(s)
    if size(s.choices) > 1:
        kinds = 0
        for index in range(s.candidate_count):
            kinds |= groups.joins_all(t, s, candidate(s, index)) << candidate(s, index).kind
        together = size(kinds) > 1 and bool(groups.shared_routes(t, s, True))
        if together and groups.may_go_together(t, s, s.candidate_count, True):
            offer(s, Verb.ALL)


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
        execution.finish(t, s)
        return
    s.candidate_count = 0
    for ship in units_in(s, s.order.destination):
        if transports.may_load(t, s, s.units[s.order.unit], ship):
            nominate(s, ship)
    s.stage, s.resume = Stage.WHICH, Stage.TRANSPORT_CHOSEN


@rule
def _ask_passenger(t: Tables, s: State) -> None:
    if not s.order.left:
        execution.finish(t, s)
        return
    s.candidate_count = 0
    for unit in units_in(s, s.order.origin):
        if air.may_ride(t, s, unit, s.order.plane, s.order.destination):
            nominate(s, unit)
    s.stage, s.resume = Stage.WHICH, Stage.PASSENGER_CHOSEN


@rule
def _ask_voyage(t: Tables, s: State) -> None:
    s.places = transports.next_steps(t, s, s.units[s.order.transport])
    if not s.places and t.revision < Revision.STALEMATE_RETREATS:
        # B-CBT-15: it came for a unit that a stalemate left on hostile land, and may stop here.
        s.order.transport, s.stage = NONE, Stage.FROM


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
            offer_amounts(s, groups.most(t, s))
        case Stage.ROUTE:
            routes = groups.shared_routes(t, s, False)
            s.places = routes if t.everywhere & ~routes else only(order.origin)
        case Stage.CARRY_OUT:
            execution.carry_out(t, s)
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
            execution.load(s, s.units[order.unit], candidate(s, 0))
        case Stage.VOYAGE:
            _ask_voyage(t, s)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    order = s.order
    match s.stage:
        case Stage.FROM:
            if choice != Verb.DONE:
                order.origin, s.stage, s.underway = choice, Stage.TO, 1
            elif s.phase == Phase.COMBAT_MOVE:
                land.lift_bar(s)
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
                if groups.joins_all(t, s, candidate(s, index)):
                    nominate(s, candidate(s, index))
        case Stage.MISSION:
            order.mission, s.stage = choice, Stage.MOVE_AMOUNT
        case Stage.MOVE_AMOUNT:
            s.candidate_count, s.stage = amount(s, choice), Stage.ROUTE
            if groups.is_loading(t, s, candidate(s, 0)):
                for index in range(s.candidate_count):
                    candidate(s, index).status |= Status.LOADED
                s.stage = Stage.TRANSPORT
        case Stage.ROUTE:
            order.via, s.stage = choice, Stage.CARRY_OUT
        case Stage.FOLLOWERS:
            if choice == Verb.DONE:
                execution.finish(t, s)
            else:
                pick(s, choice, Stage.FOLLOWER_AMOUNT)
        case Stage.FOLLOWER_AMOUNT:
            for index in range(amount(s, choice)):
                land.follow(t, s, candidate(s, index))
            s.stage = Stage.FOLLOWERS
        case Stage.VOYAGE:
            execution.continue_voyage(t, s, choice)
