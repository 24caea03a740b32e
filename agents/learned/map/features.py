"""The map network's input: a row for each legal action, a summary, and what each region signals.

Each feature is a signed byte in units of `1 / ONE`. Changing one spoils all trained weights.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.learned.map.atlas import ARMS, ROOM, Arm, Atlas, Travel
from warboard.agents.learned.map.forces import NOBODY, Force, Table, all_hits, plus, price, read
from warboard.agents.learned.map.scales import put, quantise, size
from warboard.agents.learned.map.summary import Summary, summarise
from warboard.agents.learned.map.survey import (
    SURVEY,
    THRIFT,
    Mover,
    Odds,
    Survey,
    Way,
    at,
    can_march,
    risk,
    survey,
    troops,
    unit,
    venture,
)
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    CARRIER_AIRCRAFT,
    FIRST_KIND,
    KINDS,
    NONE,
    NUMBERS,
    Kind,
    Phase,
    Stage,
    Status,
    Verb,
)
from warboard.engine.core.bits import wide
from warboard.engine.core.jit import borrow, inlined, jit
from warboard.engine.core.state import Bytes, Records, record_type

SLOTS = 64  # for legal actions
SIGNALS = 16
_PROSPECTS = 5
_WAYS = int(Way.BEACH)
_ALL = Verb.ALL - FIRST_KIND
_MOVERS = len(Mover)
_BEARABLE = 6.0  # IPCs that a place may risk and still count as safe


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
    PROGRESS = PROSPECTS + _MOVERS * _PROSPECTS
    # What two forces that the action could send would change.
    FIRST_MOVE = PROGRESS + _WAYS + 3
    SECOND_MOVE = FIRST_MOVE + 10
    # Of a kind of unit, or a number.
    KIND = SECOND_MOVE + 10
    NUMBER = KIND + 11
    END = NUMBER + 9


WIDTH = int(Row.END)
_PLACE = int(Row.PROGRESS)


class Input(IntEnum):
    """Each block begins at a multiple of `WIDTH`, as that is of `SIGNALS`."""

    ROWS = 0
    ACTIONS = SLOTS * WIDTH  # each slot's plus 1: the low bytes, and then the high
    SUMMARY = ACTIONS + WIDTH
    ORIGIN = SUMMARY + Summary.END
    DESTINATION = ORIGIN + _PLACE
    CONTEXT_END = DESTINATION + _PLACE
    SIGNALS = -(-CONTEXT_END // WIDTH) * WIDTH


class Scratch(Protocol):
    survey: Annotated[Survey, SURVEY]
    prospects: Annotated[Table, np.float32, (ROOM, _MOVERS * _PROSPECTS)]
    numbers: Annotated[Table, np.float32, (Input.CONTEXT_END - Input.SUMMARY,)]
    heard: Annotated[Table, np.uint8, (ROOM,)]  # borders a legal region


SCRATCH = record_type(Scratch)


def input_size(regions: int) -> int:
    return Input.SIGNALS + -(-regions * SIGNALS // WIDTH) * WIDTH


@inlined
def _raise_to(prospects: Table, origin: int, place: int, value: float) -> None:
    prospects[origin, place] = max(prospects[origin, place], value)


@jit
def _find_prospects(a: Atlas, s: Survey, seen: Bytes, prospects: Table) -> None:
    """For each region and each sort of mover there, the best of what it could do."""
    prospects.reshape(-1)[: a.regions * _MOVERS * _PROSPECTS] = 0
    for index in range(s.move_count):
        mover, origin, target = s.moves[index, 0] + 0, s.moves[index, 1] + 0, s.moves[index, 2] + 0
        first = mover * _PROSPECTS
        chance, stake = s.odds[target, Odds.CHANCE] + 0.0, s.odds[target, Odds.STAKE] + 0.0
        best_chance = s.odds[target, Odds.BEST_CHANCE] + 0.0
        best_stake = s.odds[target, Odds.BEST_STAKE] + 0.0
        if s.phase == Phase.COMBAT_MOVE:
            if all_hits(read(s.sent, target)):
                _raise_to(prospects, origin, first, size(best_stake - stake))
                _raise_to(prospects, origin, first + 1, 2 * (best_chance - chance))
            elif best_stake > 0:
                _raise_to(prospects, origin, first + 2, size(best_stake) * (best_chance > 0.7))
                _raise_to(prospects, origin, first + 3, best_chance)
                needed = s.odds[target, Odds.LANDED] if mover == Mover.LIFT else best_stake
                _raise_to(prospects, origin, first + 4, size(needed + 0.0))
            continue
        pull = s.ways[Way.PULL, target] + 0.0
        gain = (s.ways[Way.PULL, origin] - pull) / 8 + (2 if mover == Mover.LIFT else 0)
        if mover == Mover.SHIPS:
            guarded = at(seen, target, Column.OWN + Kind.TRANSPORT) > 0
            _raise_to(prospects, origin, first, size(stake - best_stake) * guarded)
            lure = (s.ways[Way.TROOPS, origin] - (s.ways[Way.TROOPS, target] + 0.0)) / 5
            _raise_to(prospects, origin, first + 1, lure)
        else:
            prized = at(seen, target, Column.CITY) > 0 or a.goal[target] > 0
            _raise_to(prospects, origin, first, 2 * (chance - best_chance) * prized)
            _raise_to(prospects, origin, first + 1, 1.0 * s.claim[target])
        if gain > 0:
            _raise_to(prospects, origin, first + 2, size(4 * gain))
            if best_stake <= _BEARABLE:
                _raise_to(prospects, origin, first + 3, size(4 * gain))
                _raise_to(prospects, origin, first + 4, (160 - pull) / 40)


@jit
def _write_units(a: Atlas, s: Survey, seen: Bytes, region: int, row: Table) -> None:
    decks = 0
    for kind in range(PIECES):
        own = at(seen, region, Column.OWN + kind)
        side = own + at(seen, region, Column.ALLIED + kind)
        decks += side * (a.decks[kind] - (CARRIER_AIRCRAFT >> kind & 1))
        if own:
            row[Row.UNITS + a.arm[kind]] += own
            row[Row.UNITS + ARMS + a.arm[kind]] += at(seen, region, Column.UNMOVED + kind)
    for place in range(Row.UNITS, Row.UNITS + 2 * ARMS):
        row[place] = size(row[place] + 0.0)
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
def _look_ashore(a: Atlas, s: Survey, seen: Bytes, zone: int) -> tuple[float, float]:
    """The best landing from a zone, and the best after one more move."""
    here = further = 0.0
    for index in range(1, a.within[Travel.SEA, zone, 2]):
        shore, appeal = wide(a.nearest[Travel.SEA, zone, index]), 0.0
        if s.phase == Phase.COMBAT_MOVE and s.lifted[shore, 0]:
            begun = all_hits(read(s.sent, shore)) > 0
            appeal = size(s.odds[shore, Odds.LANDED + 0 if begun else Odds.BEST_STAKE + 0] + 0.0)
        elif s.phase > Phase.COMBAT and (s.claim[shore] or s.friendly[shore] > s.port[shore]):
            appeal = (160.0 - s.ways[Way.PULL, shore]) / 40 + s.claim[shore]
        further = max(further, appeal)
        here = max(here, appeal) if a.steps[Travel.SEA, zone, shore] == 1 else here
    return here, further


@jit
def _write_place(
    a: Atlas, s: Survey, seen: Bytes, prospects: Table, region: int, row: Table
) -> None:
    at_sea = at(seen, region, Column.SEA)
    for place in range(_MOVERS * _PROSPECTS):
        row[Row.PROSPECTS + place] = prospects[region, place]
    shipping = 0  # from land, the holds that wait offshore; from sea, the troops that wait ashore
    for index in range(1, a.within[Travel.SEA, region, 1]):
        other = wide(a.nearest[Travel.SEA, region, index])
        if at_sea:
            shipping += troops(seen, other, Column.UNMOVED + 0) * s.port[other]
        elif at(seen, other, Column.FREE_HOLDS):
            shipping += at(seen, other, Column.FREE_HOLDS)
            for place in range(Mover.LIFT * _PROSPECTS, _MOVERS * _PROSPECTS):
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
    put(row, Row.STATE + 0, state)
    _write_units(a, s, seen, region, row)
    held, foes, sent = read(s.held, region), read(s.foes, region), read(s.sent, region)
    ready, threat = read(s.ready, region), read(s.threat, region)
    sums = (
        *(size(all_hits(held)), size(held.pips + held.air_pips), size(held.baggage / 4)),
        *(size(all_hits(foes)), size(foes.pips + foes.air_pips), size(foes.baggage / 4)),
        *(size(threat.hits), size(threat.pips + threat.air_pips)),
        *(size(sent.hits), size(sent.pips + sent.air_pips)),
        *(size(ready.hits), size(ready.pips), size(ready.air_pips)),
        size(s.lifted[region, 0] + 0.0),
    )
    put(row, Row.FORCES + 0, sums)
    stake, best_stake = s.odds[region, Odds.STAKE] + 0.0, s.odds[region, Odds.BEST_STAKE] + 0.0
    here, further = _look_ashore(a, s, seen, region) if at_sea else (0.0, 0.0)
    odds = (
        *(2.0 * s.odds[region, Odds.CHANCE], 2.0 * s.odds[region, Odds.BEST_CHANCE]),
        *(size(stake), size(best_stake), size(best_stake - stake)),
        *(size(s.odds[region, Odds.LANDED] + 0.0), here, further),
    )
    put(row, Row.ODDS + 0, odds)
    for way in range(_WAYS):
        toll = s.ways[way, region] + 0.0
        row[Row.WAYS + way] = (160 - toll) / 48 if way <= Way.PRIZE else 2.5 - size(toll / 8)


@jit
def _write_progress(a: Atlas, s: Survey, origin: int, region: int, row: Table) -> None:
    for way in range(_WAYS):
        row[Row.PROGRESS + way] = size((s.ways[way, origin] - (s.ways[way, region] + 0.0)) / 2)
    marched = a.steps[Travel.LAND, origin, region]
    steps = a.steps[Travel.AIR, origin, region] / 2, 1.0 * (marched == 1), 1.0 * (marched == 2)
    put(row, Row.PROGRESS + _WAYS, steps)


@inlined
def _movable(a: Atlas, s: Survey, seen: Bytes, origin: int, kind: int) -> int:
    flown = s.phase > Phase.COMBAT and at(seen, origin, Column.LEAST_FLIGHT_LEFT) > 0
    block = Column.OWN + 0 if flown and a.arm[kind] == Arm.AIR else Column.UNMOVED + 0
    return at(seen, origin, block + kind)


@jit
def _gather(
    a: Atlas, s: Survey, seen: Bytes, origin: int, target: int, kinds: int, most: int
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
    a: Atlas, s: Survey, seen: Bytes, order: tuple[int, int], kinds: int, most: int, out: Table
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
    put(out, wide(0), effects)


@jit
def _write_kind(a: Atlas, s: Survey, seen: Bytes, kind: int, row: Table) -> None:
    attack, defence, arm = read(a.attack, kind), read(a.defence, kind), a.arm[kind]
    owned = s.owned[kind] if kind < PIECES else 0
    unplaced = seen[s.ledger + Ledger.UNPLACED + kind] + 0.0
    facts = (
        *(a.cost[kind] / 8, a.move[kind] / 3, a.cap[kind] / 3),
        *((attack.pips + attack.air_pips) / 2, (defence.pips + defence.air_pips) / 2),
        *(1.0 * (arm == Arm.FOOT), 1.0 * (arm == Arm.AIR), 1.0 * (arm > Arm.AIR)),
        *(1.0 * (arm == Arm.TRANSPORT), size(owned + unplaced), size(unplaced)),
    )
    put(row, Row.KIND + 0, facts)


@jit
def _write_choice(
    a: Atlas, s: Survey, seen: Bytes, order: tuple[int, int], kind: int, choice: int, row: Table
) -> None:
    """`kind` is the one that the order has chosen so far."""
    number, most = choice - KINDS + 1, seen[s.facts + Fact.MOST] + 0
    count, kinds = wide(255), 0
    if choice < KINDS:
        kind, kinds = choice, 1 << choice
    elif number <= NUMBERS and seen[s.facts + Fact.STAGE + Stage.WHICH]:
        option = s.facts + Fact.OPTIONS + (number - 1) * Option.END
        kind = min(seen[option + Option.KIND] - 1, KINDS - 1)
        own = seen[option + Option.OWNER] == s.viewer + 1
        held = (seen[option + Option.FIRST_KIND] > 0) + (seen[option + Option.SECOND_KIND] > 0)
        facts = (
            *(size(seen[option + Option.COUNT] + 0.0), seen[option + Option.SPENT] / 2),
            *(1.0 * own, 1.0 * held, 1.0 * (seen[option + Option.STATUS] & Status.BARRED > 0)),
        )
        put(row, Row.NUMBER + 4, facts)
    elif kind != NONE and (number <= NUMBERS or choice == _ALL):
        count = most if choice == _ALL else number + NUMBERS * seen[s.facts + Fact.PAGE]
        kinds = 1 << kind
        amount = size(1.0 * count), count / max(most, 1), size(1.0 * most - count), 1.0
        put(row, Row.NUMBER + 0, amount)
    elif choice == _ALL:
        kinds = -1
    else:
        return
    if kind != NONE:
        _write_kind(a, s, seen, kind, row)
    if kinds and s.moving and order[0] != NONE:
        _write_move(a, s, seen, order, kinds, count, row[Row.FIRST_MOVE + 0 :])
        _write_move(a, s, seen, order, kinds, wide(1), row[Row.SECOND_MOVE + 0 :])


@jit
def _write_region(
    a: Atlas, s: Survey, seen: Bytes, prospects: Table, origin: int, region: int, row: Table
) -> None:
    _write_place(a, s, seen, prospects, region, row)
    if origin != NONE:
        _write_progress(a, s, origin, region, row)
    if s.moving:
        order = (region, wide(NONE)) if origin == NONE else (origin, region)
        _write_move(a, s, seen, order, wide(~AIRCRAFT), wide(255), row[Row.FIRST_MOVE + 0 :])
        _write_move(a, s, seen, order, wide(AIRCRAFT), wide(255), row[Row.SECOND_MOVE + 0 :])


@jit
def _write_signals(a: Atlas, s: Survey, seen: Bytes, region: int, row: Table) -> None:
    held, foes = read(s.held, region), read(s.foes, region)
    signals = (
        *(1.0 * s.hostile[region], 1.0 * s.friendly[region], 1.0 * at(seen, region, Column.SEA)),
        *(1.0 * at(seen, region, Column.CITY), 1.0 * at(seen, region, Column.FACTORY)),
        *(size(s.worth[region] / 2), 1.0 * at(seen, region, Column.BATTLE), 1.0 * s.port[region]),
        *(size(all_hits(held)), size(held.baggage / 4), size(all_hits(foes))),
        *(2.0 * s.odds[region, Odds.CHANCE], size(s.odds[region, Odds.BEST_STAKE] + 0.0)),
        size(1.0 * at(seen, region, Column.FREE_HOLDS)),
        (160.0 - s.ways[Way.PULL, region]) / 48,
        1.0 * (at(seen, region, Column.FOCUS) & 1),
    )
    put(row, wide(0), signals)


@jit
def _read_order(a: Atlas, s: Survey, seen: Bytes) -> tuple[int, int, int]:
    """The origin, the destination and the kind that have been chosen so far."""
    origin = target = kind = NONE
    for region in range(a.regions):
        focus = at(seen, region, Column.FOCUS)
        origin = region if focus & 1 else origin
        target = region if focus & 2 or at(seen, region, Column.BATTLE) == 3 else target
    if seen[s.facts + Fact.STAGE + Stage.VOYAGE]:
        origin, target = min(seen[s.facts + Fact.VOYAGE + Option.REGION], a.regions - 1), NONE
    for other in range(KINDS):
        kind = other if seen[s.facts + Fact.ORDER_KIND + other] else kind
    return origin, target, kind


@jit
def encode(
    atlas: Records, scratch: Records, observations: Bytes, masks: Bytes, inputs: Bytes
) -> None:
    """Fill zeroed `inputs`. Slots go from the last action down, so only regions can lack one."""
    a, s = atlas[0], scratch[0].survey
    prospects, numbers, heard = scratch[0].prospects, scratch[0].numbers, scratch[0].heard
    row = numbers[:WIDTH]
    for index in range(len(observations)):
        seen, mask = borrow(observations)[index], borrow(masks)[index]
        out = borrow(inputs)[index]
        survey(a, s, seen)
        _find_prospects(a, s, seen, prospects)
        origin, target, kind = _read_order(a, s, seen)
        numbers[:] = 0
        summarise(a, s, seen, numbers)
        for region, start in ((origin, Input.ORIGIN + 0), (target, Input.DESTINATION + 0)):
            if region != NONE:
                _write_place(a, s, seen, prospects, region, numbers[start - Input.SUMMARY :])
        quantise(numbers, out[Input.SUMMARY + 0 :])

        heard[:] = slot = 0
        for action in range(len(mask) - 1, -1, -1):
            if not mask[action] or slot == SLOTS:
                continue
            row[:] = 0
            if action < a.regions:
                _write_region(a, s, seen, prospects, origin, action, row)
                for near in range(1, a.within[Travel.AIR, action, 1]):
                    heard[a.nearest[Travel.AIR, action, near]] = 1
            else:
                _write_choice(a, s, seen, (origin, target), kind, action - a.regions, row)
            quantise(row, out[slot * WIDTH :])
            out[Input.ACTIONS + slot] = (action + 1) & 255
            out[Input.ACTIONS + SLOTS + slot] = (action + 1) >> 8
            slot += 1
        for region in range(a.regions):
            if heard[region]:
                _write_signals(a, s, seen, region, row)
                quantise(row[:SIGNALS], out[Input.SIGNALS + region * SIGNALS :])
