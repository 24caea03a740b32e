"""Purchase and repair (B-BUY), Lend-Lease (V-INC-4, 5) and China's recruits."""

from warboard.engine.anniversary.machinery import log
from warboard.engine.anniversary.machinery.questions import (
    amount,
    offer,
    offer_amounts,
    offer_powers,
)
from warboard.engine.anniversary.relations import facilities, has_economy, has_tech, land_of
from warboard.engine.anniversary.state import MAX_SCHEDULE, MAX_UNITS, State, Tables
from warboard.engine.anniversary.terms import (
    AXIS,
    FIRST_KIND,
    FIRST_POWER,
    FOOT,
    LAND_UNITS,
    NONE,
    NOWHERE,
    Event,
    Kind,
    Power,
    Stage,
    Tech,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only, size

MAX_AID = 30_000


@rule
def begin(t: Tables, s: State) -> None:
    if s.power == Power.CHINA:
        s.stage = Stage.RECRUIT
    elif has_economy(t, s, s.power):
        s.stage = Stage.BUY
    else:
        _finish(t, s)


@rule
def price(t: Tables, s: State, kind: int) -> int:
    shipyards = has_tech(s, s.power, Tech.IMPROVED_SHIPYARDS)  # B-TECH-13
    return t.cost[kind] - shipyards * t.shipyard_discount[kind]


@rule
def _aid_for(s: State, kind: int) -> int:
    return 0 if has(FOOT, kind) else s.aid[s.power]  # V-INC-5


@rule
def affordable(t: Tables, s: State, kind: int) -> int:
    return min((s.cash[s.power] + _aid_for(s, kind)) // price(t, s, kind), MAX_UNITS - s.unit_count)


@rule
def _points_per_ipc(s: State) -> int:
    return 2 if has_tech(s, s.power, Tech.INCREASED_FACTORY_PRODUCTION) else 1  # B-TECH-8


@rule
def _damaged_sites(t: Tables, s: State) -> Regions:
    sites = empty()
    for site in each(facilities(t, s) & s.land[s.power]):
        if s.damage[site] and s.cash[s.power]:
            sites |= only(site)
    return sites


@rule
def _lendable(t: Tables, s: State) -> int:
    if s.power != Power.UNITED_STATES:
        return 0
    return min(t.aid_limit[min(s.round_number, MAX_SCHEDULE) - 1] - s.lent, s.cash[s.power])


@rule
def _borrowers(t: Tables, s: State) -> int:
    powers = 0
    for power in each(t.playing):
        room = s.aid[power] + _lendable(t, s) <= MAX_AID
        if 0 < t.aid_from_round[power] <= s.round_number and room:
            powers |= 1 << power
    return powers


@rule
def road_is_open(t: Tables, s: State) -> bool:
    """V-CHN-1, V-POL-8."""
    at_war = has(s.wars[Power.JAPAN], Power.UNITED_KINGDOM)
    closed_by_deal = s.japanese_island != NOWHERE and not at_war
    return t.variant != 0 and not closed_by_deal and not t.burma_road & s.land[Power.JAPAN]


@rule
def ask(t: Tables, s: State) -> None:
    match s.stage:
        case Stage.BUY:
            offer(s, Verb.DONE)
            for kind in each(t.for_sale[s.power]):
                if affordable(t, s, kind):
                    offer(s, FIRST_KIND + kind)
            if _damaged_sites(t, s):
                offer(s, Verb.REPAIR)
            if _lendable(t, s) > 0 and _borrowers(t, s):
                offer(s, Verb.LEND_LEASE)
        case Stage.BUY_AMOUNT:
            offer_amounts(s, affordable(t, s, s.order.kind))
        case Stage.MEND_SITE:
            s.places = _damaged_sites(t, s)
        case Stage.MEND_AMOUNT:
            bill = (s.damage[s.order.destination] - 1) // _points_per_ipc(s) + 1
            offer_amounts(s, min(bill, s.cash[s.power]))
        case Stage.LEND_TO:
            offer_powers(s, _borrowers(t, s))
        case Stage.LEND_AMOUNT:
            offer_amounts(s, _lendable(t, s))
        case Stage.RECRUIT:
            spare = size(s.land[Power.CHINA]) % t.territories_per_infantry
            if spare and road_is_open(t, s) and s.unit_count < MAX_UNITS:
                for kind in each(t.for_sale[Power.CHINA] & LAND_UNITS):
                    if t.cost[kind] <= t.road_unit_cost:
                        offer(s, FIRST_KIND + kind)
            if not s.choices:
                _finish(t, s)


@rule
def answer(t: Tables, s: State, choice: int) -> None:
    order, stage = s.order, s.stage
    s.stage = Stage.BUY
    match stage:
        case Stage.BUY:
            if choice == Verb.DONE:
                _finish(t, s)
            elif choice == Verb.REPAIR:
                s.stage = Stage.MEND_SITE
            elif choice == Verb.LEND_LEASE:
                s.stage = Stage.LEND_TO
            else:
                order.kind, s.stage = choice - FIRST_KIND, Stage.BUY_AMOUNT
        case Stage.BUY_AMOUNT:
            _buy(t, s, order.kind, amount(s, choice))
        case Stage.MEND_SITE:
            order.destination, s.stage = choice, Stage.MEND_AMOUNT
        case Stage.MEND_AMOUNT:
            _mend(s, order.destination, amount(s, choice))
        case Stage.LEND_TO:
            order.power, s.stage = choice - FIRST_POWER, Stage.LEND_AMOUNT
        case Stage.LEND_AMOUNT:
            _lend(s, order.power, amount(s, choice))
        case Stage.RECRUIT:
            s.road_unit = choice - FIRST_KIND
            s.unit_count += 1
            log.record(s, Event.RECRUITED, Power.CHINA, s.road_unit, t.road_end, NOWHERE, 1)
            _finish(t, s)


@rule
def _add_aid(s: State, power: int, ipcs: int) -> None:
    if ipcs:
        s.aid[power] += ipcs
        log.record(s, Event.AID, power, NONE, NOWHERE, NOWHERE, ipcs)


@rule
def _buy(t: Tables, s: State, kind: int, count: int) -> None:
    # Aid goes first, since cash can buy anything that aid can.
    bill = count * price(t, s, kind)
    aid = min(bill, _aid_for(s, kind))
    log.record(s, Event.BOUGHT, s.power, kind, NOWHERE, NOWHERE, count)
    _add_aid(s, s.power, -aid)
    log.credit(s, Event.CASH, s.power, aid - bill)
    s.unplaced[s.power, kind] += count
    s.unit_count += count


@rule
def _mend(s: State, site: int, ipcs: int) -> None:
    points = min(ipcs * _points_per_ipc(s), s.damage[site])
    s.damage[site] -= points
    log.record(s, Event.MENDED, s.power, NONE, site, NOWHERE, points)
    log.credit(s, Event.CASH, s.power, -ipcs)


@rule
def _lend(s: State, borrower: int, ipcs: int) -> None:
    log.record(s, Event.LENT, s.power, borrower, NOWHERE, NOWHERE, ipcs)
    log.credit(s, Event.CASH, s.power, -ipcs)
    _add_aid(s, borrower, ipcs)
    s.lent += ipcs


@rule
def _finish(t: Tables, s: State) -> None:
    """End the phase, with China's infantry if it is theirs (B-CHN-4, V-CHN-1)."""
    s.stage = Stage.NEXT_PHASE
    if t.variant and s.power == Power.CHINA:
        territories = size(s.land[Power.CHINA])
    elif not t.variant and s.power == Power.UNITED_STATES and has(t.playing, Power.CHINA):
        territories = size(t.chinese_territories & ~land_of(s, AXIS))
    else:
        return
    count = min(territories // t.territories_per_infantry, MAX_UNITS - s.unit_count)
    if count:
        s.unplaced[Power.CHINA, Kind.INFANTRY] += count
        s.unit_count += count
        log.record(s, Event.RECRUITED, Power.CHINA, Kind.INFANTRY, NOWHERE, NOWHERE, count)
