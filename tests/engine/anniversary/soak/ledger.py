"""Entering a step's log in the books, and judging each entry on the way.

Money is worked out from prices and rules. The log's own CASH and AID entries are not used.
"""

from tests.engine.anniversary.soak.books import (
    Breach,
    Sight,
    allied,
    clear_turn,
    counted_as,
    flag,
)
from tests.engine.anniversary.soak.frontiers import (
    is_friendly,
    is_neutral_america,
    is_shut,
    may_attack,
    may_claim,
    may_enter_sea,
    washes,
)
from tests.engine.anniversary.soak.income import check_income, has_capital
from warboard.engine.anniversary.state import MAX_SCHEDULE, MAX_UNITS
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    ALLIES,
    AXIS,
    CARRIER_AIRCRAFT,
    FOOT,
    KINDS,
    LAND_UNITS,
    NONE,
    NOWHERE,
    OWNERS,
    SHIPS,
    Event,
    Kind,
    Phase,
    Power,
    Tech,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has


def _events(*events):
    return sum(1 << event for event in events)


_JOURNEYS = _events(Event.MOVED, Event.TOWED, Event.FERRIED, Event.RAIDING, Event.OFFLOADED)
_JOURNEYS |= _events(Event.ASSAULT, Event.SCRAMBLED, Event.DIVERTED)
_DEALINGS = _events(Event.TOKENS, Event.TECHNOLOGY, Event.BOUGHT, Event.MENDED, Event.LENT)
_DEALINGS |= _events(Event.INCOME, Event.RECRUITED)
_FATES = _events(Event.LOST, Event.DAMAGED, Event.REPAIRED, Event.SEIZED, Event.RAISED)
_FATES |= _events(Event.FORFEITED, Event.EXPENDED)
_STIRRING = _JOURNEYS | _FATES | _events(Event.PLACED, Event.LOADED, Event.RETREATED)
_CONQUESTS = _events(Event.CAPTURED, Event.CLAIMED, Event.RESTORED)


@rule
def _refuse(b, breach, entry):
    flag(b, breach, entry.power, entry.kind, entry.region)


@rule
def _territories_of(t, b, power):
    count = 0
    for region in range(t.region_count):
        count += b.owner[region] == power
    return count


@rule
def _buy(t, b, tally, entry):
    power, kind = entry.power, entry.kind
    discount = t.shipyard_discount[kind] * has(b.technologies[power], Tech.IMPROVED_SHIPYARDS)
    bill = entry.amount * (t.cost[kind] - discount)
    aid = 0 if has(FOOT, kind) else min(bill, b.aid[power])  # V-INC-5
    tally.sights[Sight.AID_SPENT] += aid > 0
    b.aid[power] -= aid
    b.cash[power] -= bill - aid
    b.unplaced[power, kind] += entry.amount
    if not has(t.for_sale[power], kind):
        _refuse(b, Breach.ILLEGAL_PURCHASE, entry)


@rule
def _recruit(t, s, b, entry):
    """B-CHN-4, V-CHN-1."""
    b.unplaced[entry.power, entry.kind] += entry.amount
    free = 0
    for territory in each(t.chinese_territories):
        free += has(ALLIES, b.owner[territory])
    if entry.region == NOWHERE:
        due = free // t.territories_per_infantry
        right = entry.amount == due or (entry.amount < due and s.unit_count >= MAX_UNITS - due)
    else:
        right = free % t.territories_per_infantry != 0 and t.cost[entry.kind] <= t.road_unit_cost
        for territory in each(t.burma_road):
            right = right and b.owner[territory] != Power.JAPAN
        at_war = has(b.wars[Power.JAPAN], Power.UNITED_KINGDOM)
        right = right and (at_war or b.japanese_island == NOWHERE)
    if not right:
        _refuse(b, Breach.WRONG_RECRUITS, entry)


@rule
def _deal(t, s, b, tally, entry):
    event, power, amount = entry.event, entry.power, entry.amount
    if event == Event.RECRUITED:
        _recruit(t, s, b, entry)
        return
    if event == Event.TOKENS:
        b.cash[power] -= amount * t.token_cost
    elif event == Event.TECHNOLOGY:
        b.technologies[power] |= 1 << entry.kind
    elif event == Event.BOUGHT:
        _buy(t, b, tally, entry)
    elif event == Event.MENDED:  # B-BUY-2, B-TECH-8
        halved = has(b.technologies[power], Tech.INCREASED_FACTORY_PRODUCTION)
        b.cash[power] -= (amount + 1) // 2 if halved else amount
        b.damage[entry.region] -= amount
        if b.damage[entry.region] < 0 or b.owner[entry.region] != power:
            _refuse(b, Breach.ILLEGAL_DAMAGE, entry)
    elif event == Event.LENT:  # V-INC-4
        b.cash[power] -= amount
        b.aid[entry.kind] += amount
        b.lent += amount
        limit = t.aid_limit[min(b.round_number, MAX_SCHEDULE) - 1]
        if b.lent > limit or not 0 < t.aid_from_round[entry.kind] <= b.round_number:
            flag(b, Breach.ILLEGAL_AID, entry.kind, NONE, NOWHERE)
    else:
        b.cash[power] += amount
        b.collected += amount
    solvent = b.cash[power] >= 0 and (t.variant != 0 or has_capital(t, b, power))  # B-CAP-6
    if not solvent or power != b.mover:
        flag(b, Breach.ILLEGAL_PURCHASE, power, NONE, NOWHERE)


@rule
def _is_site(t, b, territory):
    return b.factory[territory] != 0 or (t.variant != 0 and has(t.cities, territory))


@rule
def _produce(t, b, entry, capacity):
    """B-MOB-1 to 5, V-PRO-1: a placement or a repair at the site `entry.origin`."""
    power, site = entry.power, entry.origin
    ready = b.owner[site] == power and not b.unready[site] and not b.dormant[site]
    if has(t.sea, entry.region):
        fitting = has(SHIPS | CARRIER_AIRCRAFT, entry.kind) and has(t.borders[site], entry.region)
    else:
        fitting = site == entry.region and not has(SHIPS, entry.kind)
    if not (ready and fitting and _is_site(t, b, site)):
        flag(b, Breach.ILLEGAL_PLACEMENT, power, entry.kind, site)
    improved = t.ipc[site] >= 3 and has(b.technologies[power], Tech.INCREASED_FACTORY_PRODUCTION)
    b.produced[site] += capacity
    if capacity and b.produced[site] > t.ipc[site] + 2 * improved - b.damage[site]:
        flag(b, Breach.OVER_CAPACITY, power, entry.kind, site)


@rule
def _place(t, b, entry):
    power, kind, region = entry.power, entry.kind, entry.region
    b.unplaced[power, kind] -= entry.amount
    right = b.unplaced[power, kind] >= 0
    if kind == Kind.FACTORY:  # B-MOB-6, V-PRO-2
        right = right and b.owner[region] == power and t.ipc[region] >= t.factory_min_ipc
        right = right and not (b.unready[region] or b.dormant[region] or _is_site(t, b, region))
        b.factory[region] = b.unready[region] = 1
    else:
        b.units[power, kind] += entry.amount
        if power == Power.CHINA:  # B-CHN-5
            right = right and b.owner[region] == power and has(t.chinese_territories, region)
        else:
            _produce(t, b, entry, entry.amount * t.cap[kind])
        right = right and (not has(t.sea, region) or may_enter_sea(t, b, power, kind, region))
    if not right:
        _refuse(b, Breach.ILLEGAL_PLACEMENT, entry)


@rule
def _befall(t, b, tally, entry):
    event, power, kind, amount = entry.event, entry.power, entry.kind, entry.amount
    if event == Event.FORFEITED:
        b.unplaced[power, kind] -= amount
    elif kind == Kind.FACTORY:  # V-CAP-2
        b.factory[entry.region] = 0
        b.damage[entry.region] *= has(t.cities, entry.region)
    elif event == Event.RAISED:
        b.units[power, kind] += amount
    elif event == Event.SEIZED:
        b.units[entry.origin, kind] -= amount
        b.units[power, kind] += amount
        tally.sights[Sight.FLEET_DEFECTED] += has(SHIPS, kind)
    else:
        b.units[power, counted_as(t, kind)] -= amount
        if event == Event.DAMAGED:
            b.units[power, counted_as(t, t.after_hit[kind])] += amount
        elif event == Event.REPAIRED:
            b.units[power, t.whole[kind]] += amount
        elif b.phase >= Phase.NONCOMBAT_MOVE:  # B-NCM-7: nothing else dies after the battles
            tally.sights[Sight.AIRCRAFT_LOST_FOR_WANT_OF_A_DECK] += amount
            b.excused[power] -= amount
            if b.excused[power] < 0 or not has(AIRCRAFT, kind) or not allied(power, b.mover):
                _refuse(b, Breach.AIRCRAFT_STRANDED, entry)


@rule
def _may_end_in(t, b, entry):
    power, kind, region = entry.power, entry.kind, entry.region
    if is_neutral_america(t, b, power):  # V-POL-9
        at_home = washes(t, b, region, power) if has(t.sea, region) else b.owner[region] == power
        return at_home and not has(LAND_UNITS, kind)
    if has(t.sea, region):
        if has(SHIPS, kind) and (is_shut(t, region) or is_shut(t, entry.origin)):
            return False  # B-MAP-6
        return may_enter_sea(t, b, power, kind, region)
    peaceful = b.phase == Phase.NONCOMBAT_MOVE or entry.event == Event.DIVERTED
    if is_friendly(t, b, power, region):  # B-NCM-6
        return not (peaceful and has(AIRCRAFT, kind) and b.conquered[region])
    if has(LAND_UNITS, kind) and may_claim(t, b, power, region):
        return True
    blitzed = b.conquered[region] != 0 and has(LAND_UNITS, kind)
    return not peaceful and (blitzed or may_attack(t, b, power, region))


@rule
def _range_of(t, b, entry):
    kind = entry.kind
    if entry.event == Event.FERRIED:  # the plane's own entry is checked
        return NOWHERE
    if entry.event == Event.TOWED:
        return 2
    if entry.event != Event.MOVED and entry.event != Event.RAIDING:
        return 1
    improved = has(b.technologies[entry.power], Tech.LONG_RANGE_AIRCRAFT)
    return t.move[kind] + t.extra_range[kind] * improved


@rule
def _rightful_heir(t, b, territory, conqueror):
    """B-CAP-3, B-CAP-4, B-CHN-6."""
    original = b.original_owner[territory]
    if original == NONE or not allied(original, conqueror):
        return conqueror
    if has_capital(t, b, original) or t.capital[original] == territory:
        return original + 0
    return original + 0 if conqueror == Power.CHINA else conqueror


@rule
def _change_hands(t, b, tally, entry):
    heir, territory, loser = entry.power, entry.region, b.owner[entry.region] + 0
    if entry.event == Event.RESTORED:  # B-CAP-7, V-FRA-1
        right = heir == b.original_owner[territory] or loser == Power.FRANCE
    elif entry.event == Event.CLAIMED:
        right = may_claim(t, b, heir, territory)
    elif loser == Power.FRANCE and b.france_fallen:
        right = territory == t.vichy and heir == Power.GERMANY
    else:
        right = may_attack(t, b, b.mover, territory)
        shared = not t.variant and b.mover == Power.UNITED_STATES  # B-CHN-1
        by_china = shared and heir == _rightful_heir(t, b, territory, Power.CHINA)
        right = right and (heir == _rightful_heir(t, b, territory, b.mover) or by_china)
        tally.sights[Sight.LIBERATION] += heir != b.mover
    if not right:
        _refuse(b, Breach.WRONG_CONQUEROR, entry)
    b.owner[territory], b.dormant[territory], b.unready[territory] = heir, 0, 1
    b.conquered[territory] |= entry.event != Event.RESTORED
    if t.capital[loser] == territory:  # B-CAP-5, V-CAP-1
        tally.sights[Sight.CAPITAL_LOST] += 1
        if t.variant and _territories_of(t, b, loser):
            b.cash[loser] = max(b.cash[loser] - t.ipc[territory], 0)
        else:
            b.cash[b.mover] += b.cash[loser]
            b.cash[loser] = 0


@rule
def _go_to_war(t, b, entry):
    """V-POL-1, V-POL-3, V-POL-7, V-POL-8."""
    one, other, now = entry.power, entry.kind, b.round_number
    due = 0 < t.declare_from_round[one, other] <= now or 0 < t.declare_from_round[other, one] <= now
    pair = 1 << one | 1 << other
    due = due or (one == Power.UNITED_STATES and now >= t.us_entry_round)
    truce = b.japanese_island != NOWHERE and now < t.truce_ends_round
    if truce and pair == 1 << Power.JAPAN | 1 << Power.UNITED_KINGDOM:
        due = False
    if not due or allied(one, other) or has(b.wars[one], other):
        flag(b, Breach.ILLEGAL_WAR, one, NONE, NOWHERE)
    b.wars[one] |= 1 << other
    b.wars[other] |= 1 << one
    b.upset |= b.phase >= Phase.COMBAT_MOVE
    if b.phase >= Phase.COMBAT_MOVE:  # a zone may have turned hostile
        b.excused[b.mover] += b.units[b.mover, Kind.FIGHTER]
        b.excused[b.mover] += b.units[b.mover, Kind.TACTICAL_BOMBER]


@rule
def _france_falls(t, b):
    """V-FRA-3, V-CAP-3."""
    b.france_fallen = b.upset = 1
    b.cash[Power.FRANCE] = b.technologies[Power.FRANCE] = 0
    for region in range(t.region_count):
        if b.original_owner[region] == Power.FRANCE:
            heirless = region == t.vichy or region == t.capital[Power.FRANCE]
            b.original_owner[region] = NONE if heirless else Power.UNITED_KINGDOM + 0


@rule
def _begin_turn(t, s, b, tally, index):
    entry = s.events[index]
    if b.mover != NONE:
        outdated = False
        for later in range(index, s.event_count):
            event = s.events[later].event
            outdated = outdated or (has(_STIRRING, event) and event != Event.REPAIRED)
        check_income(t, s, b, tally, outdated)
    clear_turn(b)
    b.mover, b.round_number, b.stirred, b.straits_open = entry.power, entry.amount, 1, 0
    for territory in each(t.danish_straits):  # V-MAP-6
        b.straits_open |= has(ALLIES, b.owner[territory])


@rule
def _is_legible(t, entry):
    if not 0 <= entry.power < OWNERS or not NONE <= entry.kind < KINDS:
        return False
    on_board = entry.region < t.region_count
    if has(_JOURNEYS, entry.event):
        return on_board and entry.origin < t.region_count and entry.kind != NONE
    return on_board or entry.region == NOWHERE


@rule
def enter_log(t, s, b, tally, distances):
    for index in range(s.event_count):
        entry = s.events[index]
        event = entry.event
        if not _is_legible(t, entry):
            flag(b, Breach.INDEX_OUT_OF_RANGE, NONE, NONE, NOWHERE)
            return
        tally.events[event, entry.kind + 1] += 1
        b.sampled |= not has(tally.events_seen, event)
        tally.events_seen |= 1 << event
        b.stirred |= has(_STIRRING, event)
        if has(_JOURNEYS, event):
            if not _may_end_in(t, b, entry):
                _refuse(b, Breach.ILLEGAL_ENTRY, entry)
            if distances[entry.origin, entry.region] > _range_of(t, b, entry):
                _refuse(b, Breach.MOVED_TOO_FAR, entry)
        elif has(_FATES, event):
            _befall(t, b, tally, entry)
        elif has(_DEALINGS, event):
            if event == Event.INCOME and index and s.events[index - 1].event == Event.DICE:
                b.last_die = s.events[index - 1].amount % 8
            _deal(t, s, b, tally, entry)
        elif has(_CONQUESTS, event):
            _change_hands(t, b, tally, entry)
        elif event == Event.PLACED:
            _place(t, b, entry)
        elif event == Event.REPAIRING:  # V-PRO-4
            b.cash[entry.power] -= entry.amount * t.repair[entry.kind]
            _produce(t, b, entry, entry.amount * t.cap[entry.kind] * has(SHIPS, entry.kind))
        elif event == Event.BOMBED:  # B-SBR-3, V-NEU-4
            region = entry.region
            b.damage[region] += entry.amount
            exposed = _is_site(t, b, region) and has(b.wars[entry.power], b.owner[region])
            if b.damage[region] > 2 * t.ipc[region] or not exposed or b.dormant[region]:
                _refuse(b, Breach.ILLEGAL_DAMAGE, entry)
        elif event == Event.ATTACKERS:
            if not index or s.events[index - 1].event != event:
                tally.sights[Sight.SEA_BATTLE] += has(t.sea, entry.region)
                tally.sights[Sight.ONE_ROUND_BATTLE] += has(t.one_round, entry.region)
            b.upset |= has(t.sea, entry.region)
        elif event == Event.TURN:
            _begin_turn(t, s, b, tally, index)
        elif event == Event.WAR:
            _go_to_war(t, b, entry)
        elif event == Event.DEAL_ACCEPTED:
            b.japanese_island = entry.region
        elif event == Event.FRANCE_FELL:
            _france_falls(t, b)
        elif event == Event.MINORS_JOINED:
            if b.round_number != t.minors_join_round or not has(AXIS, b.mover):
                flag(b, Breach.CALENDAR_MISSED, b.mover, NONE, NOWHERE)
            for region in range(t.region_count):
                b.dormant[region] = 0
