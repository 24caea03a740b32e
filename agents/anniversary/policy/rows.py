"""The features of one action."""

from enum import IntEnum

from warboard.agents.anniversary.policy.atlas import ARMS, Arm, Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    NOBODY,
    Force,
    Table,
    all_hits,
    plus,
    price,
    read,
)
from warboard.agents.anniversary.policy.odds import THRIFT, risk, venture
from warboard.agents.anniversary.policy.prospects import MOVERS, PER_MOVER
from warboard.agents.anniversary.policy.scales import put, size
from warboard.agents.anniversary.policy.situation import (
    Mover,
    Odds,
    Situation,
    Way,
    at,
    can_march,
    troops,
    unit,
)
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    FIRST_KIND,
    KINDS,
    NONE,
    NUMBERS,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Bytes

_WAYS = int(Way.BEACH)
_ALL = Verb.ALL - FIRST_KIND


class Row(IntEnum):
    """The blocks of an action's row."""

    # Of a region.
    STATE = 0
    UNITS = STATE + 20
    FORCES = UNITS + 2 * ARMS + 7
    ODDS = FORCES + 14
    WAYS = ODDS + 8
    PROSPECTS = WAYS + _WAYS  # what its units could do
    # Against the order's origin.
    PROGRESS = PROSPECTS + MOVERS * PER_MOVER
    # What two forces that the action could send would change.
    FIRST_MOVE = PROGRESS + _WAYS + 3
    SECOND_MOVE = FIRST_MOVE + 10
    # Of a kind of unit, or a number.
    KIND = SECOND_MOVE + 10
    NUMBER = KIND + 11
    END = NUMBER + 9


@jit
def _write_units(a: Atlas, s: Situation, seen: Bytes, region: int, row: Table) -> None:
    decks = 0
    for kind in range(PIECES):
        own = at(seen, region, Column.OWN + kind)
        side = own + at(seen, region, Column.ALLIED + kind)
        decks += side * (a.decks[kind] - (CARRIER_AIRCRAFT >> kind & 1))
        if own:
            row[Row.UNITS + a.arm[kind]] += own
            row[Row.UNITS + ARMS + a.arm[kind]] += at(seen, region, Column.UNMOVED + kind)
    for place in range(Row.UNITS, Row.UNITS + 2 * ARMS):
        row[place] = size(real(row[place]))
    special = (
        size(1.0 * at(seen, region, Column.ABOARD)),
        size(1.0 * at(seen, region, Column.COMMITTED)),
        size(1.0 * at(seen, region, Column.FREE_HOLDS)),
        at(seen, region, Column.LEAST_FLIGHT_LEFT) / 2,
        size(1.0 * at(seen, region, Column.SAILING_LEFT)),
        size(1.0 * at(seen, region, Column.HELD_BACK)),
        size(1.0 * decks) * at(seen, region, Column.SEA),
    )
    put(row, Row.UNITS + 2 * ARMS, special)


@jit
def _look_ashore(a: Atlas, s: Situation, seen: Bytes, zone: int) -> tuple[float, float]:
    """The best landing from a zone, and the best after one more move."""
    here = further = 0.0
    for index in range(1, a.within[Travel.SEA, zone, 2]):
        shore, appeal = wide(a.nearest[Travel.SEA, zone, index]), 0.0
        if s.phase == Phase.COMBAT_MOVE and s.lifted[shore, 0]:
            begun = all_hits(read(s.sent, shore)) > 0
            appeal = size(real(s.odds[shore, Odds.LANDED if begun else Odds.BEST_STAKE]))
        elif s.phase > Phase.COMBAT and (s.claim[shore] or s.friendly[shore] > s.port[shore]):
            appeal = (160.0 - s.ways[Way.PULL, shore]) / 40 + s.claim[shore]
        further = max(further, appeal)
        here = max(here, appeal) if a.steps[Travel.SEA, zone, shore] == 1 else here
    return here, further


@jit
def write_place(
    a: Atlas, s: Situation, seen: Bytes, prospects: Table, region: int, row: Table
) -> None:
    at_sea = at(seen, region, Column.SEA)
    for place in range(MOVERS * PER_MOVER):
        row[Row.PROSPECTS + place] = prospects[region, place]
    shipping = 0  # from land, the holds that wait offshore; from sea, the troops that wait ashore
    for index in range(1, a.within[Travel.SEA, region, 1]):
        other = wide(a.nearest[Travel.SEA, region, index])
        if at_sea:
            shipping += troops(seen, other, Column.UNMOVED) * s.port[other]
        elif at(seen, other, Column.FREE_HOLDS):
            shipping += at(seen, other, Column.FREE_HOLDS)
            for place in range(Mover.LIFT * PER_MOVER, MOVERS * PER_MOVER):
                row[Row.PROSPECTS + place] = max(
                    row[Row.PROSPECTS + place], prospects[other, place]
                )
    ipc, damage = at(seen, region, Column.IPC), at(seen, region, Column.DAMAGE)
    factory = at(seen, region, Column.FACTORY)
    state = (
        1.0 * at(seen, region, Column.OWN_LAND),
        1.0 * at(seen, region, Column.ALLIED_LAND),
        1.0 * s.hostile[region],
        1.0 * s.claim[region],
        1.0 * at_sea,
        size(1.0 * ipc),
        1.0 * at(seen, region, Column.CITY),
        1.0 * factory,
        size(1.0 * damage),
        size(1.0 * factory * (ipc - damage - at(seen, region, Column.PRODUCED))),
        1.0 * (at(seen, region, Column.FORTIFICATION) + a.one_round[region]),
        1.0 * (at(seen, region, Column.TAKEN) > 0),
        1.0 * at(seen, region, Column.BATTLE),
        1.0 * (at(seen, region, Column.STRIKES) > 0),
        1.0 * (at(seen, region, Column.SEA_STATE) & 1),
        1.0 * (at(seen, region, Column.UNALIGNED) == 1),
        1.0 * a.goal[region],
        1.0 * s.port[region],
        size(1.0 * shipping),
        2 * region / a.regions,  # a teacher may break its ties by the board's order
    )
    put(row, Row.STATE, state)
    _write_units(a, s, seen, region, row)
    held, foes, sent = read(s.held, region), read(s.foes, region), read(s.sent, region)
    ready, threat = read(s.ready, region), read(s.threat, region)
    sums = (
        *(size(all_hits(held)), size(held.pips + held.air_pips), size(held.baggage / 4)),
        *(size(all_hits(foes)), size(foes.pips + foes.air_pips), size(foes.baggage / 4)),
        *(size(threat.hits), size(threat.pips + threat.air_pips)),
        *(size(sent.hits), size(sent.pips + sent.air_pips)),
        *(size(ready.hits), size(ready.pips), size(ready.air_pips)),
        size(real(s.lifted[region, 0])),
    )
    put(row, Row.FORCES, sums)
    stake, best_stake = real(s.odds[region, Odds.STAKE]), real(s.odds[region, Odds.BEST_STAKE])
    here, further = _look_ashore(a, s, seen, region) if at_sea else (0.0, 0.0)
    odds = (
        *(2.0 * s.odds[region, Odds.CHANCE], 2.0 * s.odds[region, Odds.BEST_CHANCE]),
        *(size(stake), size(best_stake), size(best_stake - stake)),
        *(size(real(s.odds[region, Odds.LANDED])), here, further),
    )
    put(row, Row.ODDS, odds)
    for way in range(_WAYS):
        toll = real(s.ways[way, region])
        row[Row.WAYS + way] = (160 - toll) / 48 if way <= Way.PRIZE else 2.5 - size(toll / 8)


@jit
def _write_progress(a: Atlas, s: Situation, origin: int, region: int, row: Table) -> None:
    for way in range(_WAYS):
        row[Row.PROGRESS + way] = size((s.ways[way, origin] - real(s.ways[way, region])) / 2)
    marched = a.steps[Travel.LAND, origin, region]
    steps = a.steps[Travel.AIR, origin, region] / 2, 1.0 * (marched == 1), 1.0 * (marched == 2)
    put(row, Row.PROGRESS + _WAYS, steps)


@inlined
def _movable(a: Atlas, s: Situation, seen: Bytes, origin: int, kind: int) -> int:
    flown = s.phase > Phase.COMBAT and at(seen, origin, Column.LEAST_FLIGHT_LEFT) > 0
    block = Column.OWN if flown and a.arm[kind] == Arm.AIR else Column.UNMOVED
    return at(seen, origin, block + kind)


@jit
def _gather(
    a: Atlas, s: Situation, seen: Bytes, origin: int, target: int, kinds: int, most: int
) -> tuple[Force, Force, int]:
    """The units of `kinds` that could go to `target`: in attack, in defence, and their number."""
    attack, defence, total = NOBODY, NOBODY, 0
    for kind in range(PIECES):
        count = min(_movable(a, s, seen, origin, kind), most) if kinds >> kind & 1 else 0
        at_sea = at(seen, origin if target == NONE else target, Column.SEA) > 0
        if count and target != NONE:
            if a.arm[kind] == Arm.AIR:
                count *= a.steps[Travel.AIR, origin, target] <= a.move[kind] + 2
            elif a.arm[kind] > Arm.AIR:
                count *= at_sea
            elif not at_sea and not at(seen, origin, Column.SEA):
                count *= can_march(a, s, origin, target, a.move[kind])
        if count:
            attack = plus(attack, unit(a, kind, True, at_sea), 1.0 * count)
            defence = plus(defence, unit(a, kind, False, at_sea), 1.0 * count)
            total += count
    return attack, defence, total


@jit
def _write_move(
    a: Atlas, s: Situation, seen: Bytes, order: tuple[int, int], kinds: int, most: int, out: Table
) -> None:
    """What it would change at each end, to send up to `most` of each of `kinds`."""
    origin, target = order
    attack, defence, count = _gather(a, s, seen, origin, target, kinds, most)
    if not count:
        return
    left = plus(read(s.held, origin), defence, -1.0)
    behind = risk(a, s, origin, left)
    chance = change = margin = shortfall = 0.0
    if target != NONE and s.hostile[target] and s.phase == Phase.COMBAT_MOVE:
        sent = plus(read(s.sent, target), attack, 1.0)
        after = venture(a, s, target, sent)
        chance, change = after.chance, after.gain - s.odds[target, Odds.STAKE]
        change -= THRIFT * price(attack)
        margin = after.gain - venture(a, s, target, plus(sent, attack, -1 / count)).gain
        margin -= THRIFT * price(attack) / count
        shortfall = all_hits(read(s.foes, target)) + 1 - sent.hits
    elif target != NONE:
        held = plus(read(s.held, target), defence, 1.0)
        after = risk(a, s, target, held)
        chance, change = after.chance, s.odds[target, Odds.STAKE] - after.gain
        margin = 20 * (risk(a, s, target, plus(held, defence, -1 / count)).chance - chance)
        shortfall = after.gain
    effects = (
        *(size(1.0 * count), size(attack.pips + attack.air_pips)),
        *(2 * chance, size(change), size(4 * margin), size(2 * shortfall)),
        *(2 * behind.chance, size(behind.gain - s.odds[origin, Odds.STAKE])),
        *(size(left.hits), 1.0 * (all_hits(left) < 0.5)),
    )
    put(out, 0, effects)


@jit
def _write_kind(a: Atlas, s: Situation, seen: Bytes, kind: int, row: Table) -> None:
    attack, defence, arm = read(a.attack, kind), read(a.defence, kind), a.arm[kind]
    owned = s.owned[kind] if kind < PIECES else 0
    unplaced = real(seen[s.ledger + Ledger.UNPLACED + kind])
    facts = (
        *(a.cost[kind] / 8, a.move[kind] / 3, a.cap[kind] / 3),
        *((attack.pips + attack.air_pips) / 2, (defence.pips + defence.air_pips) / 2),
        *(1.0 * (arm == Arm.FOOT), 1.0 * (arm == Arm.AIR), 1.0 * (arm > Arm.AIR)),
        *(1.0 * (arm == Arm.TRANSPORT), size(owned + unplaced), size(unplaced)),
    )
    put(row, Row.KIND, facts)


@jit
def write_choice(
    a: Atlas, s: Situation, seen: Bytes, order: tuple[int, int], kind: int, choice: int, row: Table
) -> None:
    """`kind` is the one that the order has chosen so far."""
    number, most = choice - KINDS + 1, wide(seen[s.facts + Fact.MOST])
    count, kinds = 255, 0
    if choice < KINDS:
        kind, kinds = choice, 1 << choice
    elif number <= NUMBERS and seen[s.facts + Fact.STAGE + Stage.WHICH]:
        option = s.facts + Fact.OPTIONS + (number - 1) * Option.END
        kind = min(seen[option + Option.KIND] - 1, KINDS - 1)
        own = seen[option + Option.OWNER] == s.viewer + 1
        held = wide(seen[option + Option.FIRST_KIND] > 0) + (seen[option + Option.SECOND_KIND] > 0)
        facts = (
            *(size(real(seen[option + Option.COUNT])), seen[option + Option.SPENT] / 2),
            *(1.0 * own, 1.0 * held, 1.0 * (seen[option + Option.STATUS] & Status.BARRED > 0)),
        )
        put(row, Row.NUMBER + 4, facts)
    elif kind != NONE and (number <= NUMBERS or choice == _ALL):
        count = most if choice == _ALL else number + NUMBERS * seen[s.facts + Fact.PAGE]
        kinds = 1 << kind
        amount = size(1.0 * count), count / max(most, 1), size(1.0 * most - count), 1.0
        put(row, Row.NUMBER, amount)
    elif choice == _ALL:
        kinds = -1
    else:
        return
    if kind != NONE:
        _write_kind(a, s, seen, kind, row)
    if kinds and s.moving and order[0] != NONE:
        _write_move(a, s, seen, order, kinds, count, row[wide(Row.FIRST_MOVE) :])
        _write_move(a, s, seen, order, kinds, wide(1), row[wide(Row.SECOND_MOVE) :])


@jit
def write_region(
    a: Atlas, s: Situation, seen: Bytes, prospects: Table, origin: int, region: int, row: Table
) -> None:
    write_place(a, s, seen, prospects, region, row)
    if origin != NONE:
        _write_progress(a, s, origin, region, row)
    if s.moving:
        order = (region, NONE) if origin == NONE else (origin, region)
        _write_move(a, s, seen, order, wide(~AIRCRAFT), wide(255), row[wide(Row.FIRST_MOVE) :])
        _write_move(a, s, seen, order, wide(AIRCRAFT), wide(255), row[wide(Row.SECOND_MOVE) :])
