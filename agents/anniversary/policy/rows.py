"""The features of one action."""

from warboard.agents.anniversary.policy.atlas import Arm, Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    HITS,
    NOBODY,
    Force,
    Table,
    all_hits,
    all_pips,
    plus,
    price,
    read,
)
from warboard.agents.anniversary.policy.odds import THRIFT, risk, venture
from warboard.agents.anniversary.policy.prospects import MOVERS, PER_MOVER
from warboard.agents.anniversary.policy.scales import size
from warboard.agents.anniversary.policy.situation import (
    Mover,
    Odds,
    Situation,
    Way,
    at,
    can_march,
    nonzero,
    troops,
    unit,
)
from warboard.agents.anniversary.policy.slots import (
    WAYS,
    Chances,
    Forces,
    Move,
    Number,
    Place,
    Progress,
    Row,
    Special,
    Unit,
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
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes

_ALL = Verb.ALL - FIRST_KIND


@rule
def _write_units(a: Atlas, s: Situation, seen: Bytes, region: int, row: Table) -> None:
    decks = 0
    kinds = nonzero(seen, region, Column.OWN, PIECES) | nonzero(seen, region, Column.ALLIED, PIECES)
    for kind in each(kinds):
        own = at(seen, region, Column.OWN + kind)
        side = own + at(seen, region, Column.ALLIED + kind)
        decks += side * (a.decks[kind] - (CARRIER_AIRCRAFT >> kind & 1))
        if own:
            row[Row.OWN + a.arm[kind]] += own
            row[Row.UNMOVED + a.arm[kind]] += at(seen, region, Column.UNMOVED + kind)
    for place in range(Row.OWN, Row.SPECIAL):
        row[place] = size(real(row[place]))
    x = row[wide(Row.SPECIAL) :]
    x[Special.ABOARD] = size(1.0 * at(seen, region, Column.ABOARD))
    x[Special.COMMITTED] = size(1.0 * at(seen, region, Column.COMMITTED))
    x[Special.FREE_HOLDS] = size(1.0 * at(seen, region, Column.FREE_HOLDS))
    x[Special.FLIGHT_LEFT] = at(seen, region, Column.LEAST_FLIGHT_LEFT) / 2
    x[Special.SAILING_LEFT] = size(1.0 * at(seen, region, Column.SAILING_LEFT))
    x[Special.HELD_BACK] = size(1.0 * at(seen, region, Column.HELD_BACK))
    x[Special.FREE_DECKS] = size(1.0 * decks) * at(seen, region, Column.SEA)


@rule
def _look_ashore(a: Atlas, s: Situation, seen: Bytes, zone: int) -> tuple[float, float]:
    """The best landing from a zone, and the best after one more move."""
    here = further = 0.0
    for index in range(1, a.within[Travel.SEA, zone, 2]):
        shore, appeal = wide(a.nearest[Travel.SEA, zone, index]), 0.0
        if s.phase == Phase.COMBAT_MOVE and s.lifted[shore, HITS]:
            begun = all_hits(read(s.sent, shore)) > 0
            appeal = size(real(s.odds[shore, Odds.LANDED if begun else Odds.BEST_STAKE]))
        elif s.phase > Phase.COMBAT and (s.claim[shore] or s.friendly[shore] > s.port[shore]):
            appeal = (160.0 - s.ways[Way.PULL, shore]) / 40 + s.claim[shore]
        further = max(further, appeal)
        here = max(here, appeal) if a.steps[Travel.SEA, zone, shore] == 1 else here
    return here, further


@rule
def write_place(
    a: Atlas, s: Situation, seen: Bytes, prospects: Table, region: int, row: Table
) -> None:
    # 1. What its units could do, and on land also the transports offshore.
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

    # 2. The region itself, and the units in it.
    ipc, damage = at(seen, region, Column.IPC), at(seen, region, Column.DAMAGE)
    factory, x = at(seen, region, Column.FACTORY), row[wide(Row.STATE) :]
    x[Place.OWN] = at(seen, region, Column.OWN_LAND)
    x[Place.ALLIED] = at(seen, region, Column.ALLIED_LAND)
    x[Place.HOSTILE], x[Place.CLAIM], x[Place.SEA] = s.hostile[region], s.claim[region], at_sea
    x[Place.IPC], x[Place.CITY] = size(1.0 * ipc), at(seen, region, Column.CITY)
    x[Place.FACTORY], x[Place.DAMAGE] = factory, size(1.0 * damage)
    x[Place.CAPACITY] = size(1.0 * factory * (ipc - damage - at(seen, region, Column.PRODUCED)))
    x[Place.FORTIFIED] = at(seen, region, Column.FORTIFICATION) + a.one_round[region]
    x[Place.TAKEN] = at(seen, region, Column.TAKEN) > 0
    x[Place.BATTLE] = at(seen, region, Column.BATTLE)
    x[Place.RAIDED] = at(seen, region, Column.STRIKES) > 0
    x[Place.ASSAULT_ZONE] = at(seen, region, Column.SEA_STATE) & 1
    x[Place.NEUTRAL] = at(seen, region, Column.UNALIGNED) == 1
    x[Place.GOAL], x[Place.PORT] = a.goal[region], s.port[region]
    x[Place.SHIPPING] = size(1.0 * shipping)
    x[Place.NUMBER] = 2 * region / a.regions  # a teacher may break its ties by the board's order
    _write_units(a, s, seen, region, row)

    # 3. The forces that are there or could come.
    held, foes, sent = read(s.held, region), read(s.foes, region), read(s.sent, region)
    ready, threat, x = read(s.ready, region), read(s.threat, region), row[wide(Row.FORCES) :]
    x[Forces.HELD_HITS], x[Forces.HELD_PIPS] = size(all_hits(held)), size(all_pips(held))
    x[Forces.FOE_HITS], x[Forces.FOE_PIPS] = size(all_hits(foes)), size(all_pips(foes))
    x[Forces.HELD_BAGGAGE], x[Forces.FOE_BAGGAGE] = size(held.baggage / 4), size(foes.baggage / 4)
    x[Forces.THREAT_HITS], x[Forces.THREAT_PIPS] = size(threat.hits), size(all_pips(threat))
    x[Forces.SENT_HITS], x[Forces.SENT_PIPS] = size(sent.hits), size(all_pips(sent))
    x[Forces.READY_HITS], x[Forces.READY_PIPS] = size(ready.hits), size(ready.pips)
    x[Forces.READY_AIR_PIPS] = size(ready.air_pips)
    x[Forces.LIFTED_HITS] = size(real(s.lifted[region, HITS]))

    # 4. The odds, and the distances.
    odds, x = s.odds[region], row[wide(Row.ODDS) :]
    stake, best_stake = real(odds[Odds.STAKE]), real(odds[Odds.BEST_STAKE])
    x[Chances.NOW], x[Chances.BEST] = 2.0 * odds[Odds.CHANCE], 2.0 * odds[Odds.BEST_CHANCE]
    x[Chances.STAKE], x[Chances.BEST_STAKE] = size(stake), size(best_stake)
    x[Chances.UNTAPPED], x[Chances.LANDED] = size(best_stake - stake), size(real(odds[Odds.LANDED]))
    if at_sea:
        x[Chances.LANDING], x[Chances.NEXT_LANDING] = _look_ashore(a, s, seen, region)
    for way in range(WAYS):
        toll = real(s.ways[way, region])
        row[Row.DISTANCES + way] = (160 - toll) / 48 if way <= Way.PRIZE else 2.5 - size(toll / 8)


@rule
def _write_progress(a: Atlas, s: Situation, origin: int, region: int, row: Table) -> None:
    for way in range(WAYS):
        row[Row.PROGRESS + way] = size((s.ways[way, origin] - real(s.ways[way, region])) / 2)
    marched, x = a.steps[Travel.LAND, origin, region], row[wide(Row.STEPS) :]
    x[Progress.FLIGHT] = a.steps[Travel.AIR, origin, region] / 2
    x[Progress.ONE_MARCH], x[Progress.TWO_MARCHES] = marched == 1, marched == 2


@hot_rule
def _movable(a: Atlas, s: Situation, seen: Bytes, origin: int, kind: int) -> int:
    flown = s.phase > Phase.COMBAT and at(seen, origin, Column.LEAST_FLIGHT_LEFT) > 0
    block = Column.OWN if flown and a.arm[kind] == Arm.AIR else Column.UNMOVED
    return at(seen, origin, block + kind)


@rule
def _gather(
    a: Atlas, s: Situation, seen: Bytes, origin: int, target: int, kinds: int, most: int
) -> tuple[Force, Force, int]:
    """The units of `kinds` that could go to `target`: in attack, in defence, and their number."""
    attack, defence, total = NOBODY, NOBODY, 0
    at_sea = at(seen, origin if target == NONE else target, Column.SEA) > 0
    for kind in each(kinds & nonzero(seen, origin, Column.OWN, PIECES)):
        count = min(_movable(a, s, seen, origin, kind), most)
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


@rule
def _write_move(
    a: Atlas, s: Situation, seen: Bytes, order: tuple[int, int], kinds: int, most: int, x: Table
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
    x[Move.UNITS], x[Move.PIPS] = size(1.0 * count), size(all_pips(attack))
    x[Move.CHANCE], x[Move.GAIN] = 2 * chance, size(change)
    x[Move.LAST_UNITS_GAIN], x[Move.SHORTFALL] = size(4 * margin), size(2 * shortfall)
    x[Move.ORIGINS_PERIL] = 2 * behind.chance
    x[Move.ORIGINS_LOSS] = size(behind.gain - s.odds[origin, Odds.STAKE])
    x[Move.HITS_LEFT], x[Move.EMPTIED] = size(left.hits), all_hits(left) < 0.5


@rule
def _write_kind(a: Atlas, s: Situation, seen: Bytes, kind: int, row: Table) -> None:
    attack, defence, arm = read(a.attack, kind), read(a.defence, kind), a.arm[kind]
    owned = s.owned[kind] if kind < PIECES else 0
    unplaced, x = real(seen[s.ledger + Ledger.UNPLACED + kind]), row[wide(Row.KIND) :]
    x[Unit.COST], x[Unit.MOVE], x[Unit.CAP] = a.cost[kind] / 8, a.move[kind] / 3, a.cap[kind] / 3
    x[Unit.ATTACK], x[Unit.DEFENCE] = all_pips(attack) / 2, all_pips(defence) / 2
    x[Unit.FOOT], x[Unit.AIRCRAFT], x[Unit.SHIP] = arm == Arm.FOOT, arm == Arm.AIR, arm > Arm.AIR
    x[Unit.TRANSPORT] = arm == Arm.TRANSPORT
    x[Unit.OWNED], x[Unit.UNPLACED] = size(owned + unplaced), size(unplaced)


@rule
def write_choice(
    a: Atlas, s: Situation, seen: Bytes, order: tuple[int, int], kind: int, choice: int, row: Table
) -> None:
    """`kind` is the one that the order has chosen so far."""
    number, most = choice - KINDS + 1, wide(seen[s.facts + Fact.MOST])
    count, kinds, x = 255, 0, row[wide(Row.NUMBER) :]
    if choice < KINDS:
        kind, kinds = choice, 1 << choice
    elif number <= NUMBERS and seen[s.facts + Fact.STAGE + Stage.WHICH]:
        option = s.facts + Fact.OPTIONS + (number - 1) * Option.END
        kind = min(seen[option + Option.KIND] - 1, KINDS - 1)
        x[Number.LIKE_UNITS] = size(real(seen[option + Option.COUNT]))
        x[Number.SPENT] = seen[option + Option.SPENT] / 2
        x[Number.OWN] = seen[option + Option.OWNER] == s.viewer + 1
        x[Number.ABOARD] = seen[option + Option.FIRST_KIND] > 0
        x[Number.ABOARD] += seen[option + Option.SECOND_KIND] > 0
        x[Number.BARRED] = seen[option + Option.STATUS] & Status.BARRED > 0
    elif kind != NONE and (number <= NUMBERS or choice == _ALL):
        count = most if choice == _ALL else number + NUMBERS * seen[s.facts + Fact.PAGE]
        kinds = 1 << kind
        x[Number.AMOUNT], x[Number.SHARE] = size(1.0 * count), count / max(most, 1)
        x[Number.REST], x[Number.IS_AMOUNT] = size(1.0 * most - count), 1.0
    elif choice == _ALL:
        kinds = -1
    else:
        return
    if kind != NONE:
        _write_kind(a, s, seen, kind, row)
    if kinds and s.moving and order[0] != NONE:
        _write_move(a, s, seen, order, kinds, count, row[wide(Row.FIRST_MOVE) :])
        _write_move(a, s, seen, order, kinds, wide(1), row[wide(Row.SECOND_MOVE) :])


@rule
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
