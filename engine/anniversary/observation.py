"""Writing the observation, whole or only where the last step changed it. See `layout`."""

from typing import Any

import numpy as np

from warboard.engine.anniversary import purchase
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.machinery.questions import candidate, likeness
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.relations import has_tech, income_of, side_of
from warboard.engine.anniversary.state import MAX_EVENTS, State, Tables, Unit
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    KINDS,
    NONE,
    NOWHERE,
    NUMBERS,
    POWERS,
    Event,
    Kind,
    Phase,
    Power,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import Regions, each, first, has, only, size
from warboard.engine.core.state import Bytes

_AIR_MISSIONS = Status.RAIDING | Status.INTERCEPTING | Status.SCRAMBLED | Status.DROPPED
_EVERYONE = (1 << POWERS) - 1
# The events that change their own power's ledger, and those that may change any.
_PRIVATE = (Event.TECHNOLOGY, Event.BOUGHT, Event.RECRUITED, Event.CASH, Event.AID, Event.PLACED)
_PUBLIC = (Event.CAPTURED, Event.CLAIMED, Event.DEAL_ACCEPTED, Event.FORFEITED)
_PRIVATE_EVENTS, _PUBLIC_EVENTS = (sum(1 << e for e in events) for events in (_PRIVATE, _PUBLIC))


def shape(ruleset: Any) -> tuple[int, ...]:
    return (len(ruleset.regions) * Column.END + Fact.END,)


def high(ruleset: Any) -> Bytes:
    return np.full(shape(ruleset), 255, np.uint8)


@rule
def _add(out: Bytes, place: int, count: int) -> None:
    out[np.uint64(place)] = min(wide(out[np.uint64(place)]) + count, 255)


@rule
def _clear(out: Bytes, start: int, count: int) -> None:
    for place in range(np.uint64(start), np.uint64(start + count)):
        out[place] = 0


@rule
def _write_special(t: Tables, s: State, unit: Unit, out: Bytes, row: int) -> None:
    status = unit.status
    _add(out, row + Column.ABOARD, unit.aboard != NONE)
    _add(out, row + Column.COMMITTED, unit.target != NOWHERE)
    _add(out, row + Column.REPAIRING, status & Status.REPAIRING != 0)
    _add(out, row + Column.HELD_BACK, status & (Status.FROZEN | Status.BARRED) != 0)
    _add(out, row + Column.AIR_MISSION, status & _AIR_MISSIONS != 0)
    _add(out, row + Column.DISPLACED, status & Status.DISPLACED != 0)
    _add(out, row + Column.NEW, status & Status.NEW != 0)
    if unit.owner == s.power and unit.spent and not status & Status.DONE:
        left = reach.range_of(t, s, unit)
        if unit.kind == Kind.TRANSPORT:
            _add(out, row + Column.SAILING_LEFT, left)
        else:
            _add(out, row + Column.FLIGHT_LEFT, left)
            least = wide(out[row + Column.LEAST_FLIGHT_LEFT])
            out[row + Column.LEAST_FLIGHT_LEFT] = min(least, left + 1) if least else left + 1


@hot_rule
def _write_unit(t: Tables, s: State, viewer: int, unit: Unit, out: Bytes) -> None:
    kind, owner, status, row = unit.kind, unit.owner, unit.status, unit.region * Column.END
    moved, moving = unit.spent != 0, owner == s.power
    special = (
        (status & ~Status.DONE != 0) | moved | (unit.aboard != NONE) | (unit.target != NOWHERE)
    )
    idle = not status & (Status.DONE | Status.FROZEN | Status.NEW)
    block = wide(owner != viewer) + (not has(side_of(viewer), owner))
    _add(out, row + Column.OWN + PIECES * block + kind, 1)
    _add(out, row + Column.WORTH + owner, t.cost[kind])
    _add(out, row + Column.UNMOVED + kind, moving & idle & (not moved))
    if kind == Kind.TRANSPORT and idle and has(side_of(s.power), owner):
        _add(out, row + Column.FREE_HOLDS, wide(unit.first == NONE) + (unit.second == NONE))
    if special:
        _write_special(t, s, unit, out, row)


@hot_rule
def _mark(out: Bytes, regions: Regions, column: int, value: int) -> None:
    if regions:  # most are empty, which this finds sooner than the loop
        for region in each(regions):
            out[np.uint64(region * Column.END + column)] += value


@rule
def _write_territories(t: Tables, s: State, viewer: int, land: Regions, out: Bytes) -> None:
    side, enemies = side_of(viewer), s.wars[viewer]
    for region in each(land):
        row = region * Column.END
        owner, original = s.owner[region], s.original_owner[region]
        out[row + Column.OWNER] = owner + 1
        out[row + Column.OWN_LAND] = owner == viewer
        out[row + Column.ALLIED_LAND] = (owner != viewer) & has(side, owner)
        out[row + Column.ENEMY_LAND] = has(enemies, owner)
        out[row + Column.ORIGINAL_OWNER] = original + 1
        out[row + Column.IPC] = t.ipc[region]
        out[row + Column.DAMAGE] = s.damage[region]
        out[row + Column.PRODUCED] = s.produced[region]
    for city in each(land & t.cities):
        original = s.original_owner[city]
        out[city * Column.END + Column.CITY] = 1 + (
            original != NONE and t.capital[original] == city
        )
    neutral = land & s.land[Power.NEUTRAL]
    _mark(out, land & t.closed, Column.CLOSED, 1)
    _mark(out, land & s.factories, Column.FACTORY, 1)
    _mark(out, land & s.fortifications, Column.FORTIFICATION, 1)
    _mark(out, neutral & t.strict_neutrals, Column.UNALIGNED, 1)
    _mark(out, neutral & t.pro_allied, Column.UNALIGNED, 2)
    _mark(out, land & s.dormant, Column.UNALIGNED, 3)


@rule
def _write_focus(s: State, regions: Regions, out: Bytes) -> None:
    order, fight = s.order, s.battle
    for region in each(regions):
        focus = (region == order.origin) + 2 * (region in (order.destination, fight.assault))
        focus += 4 * (region == order.via) + 8 * has(fight.retreats, region)
        out[np.uint64(region * Column.END + Column.FOCUS)] = focus


@rule
def _write_turn(t: Tables, s: State, regions: Regions, out: Bytes) -> None:
    """What has happened or is planned in this turn."""
    under_way = only(s.battle.region)
    _mark(out, regions & s.attacks & ~under_way, Column.BATTLE, 1)
    _mark(out, regions & s.assaults & ~under_way, Column.BATTLE, 1)
    _mark(out, regions & under_way, Column.BATTLE, 3)
    _mark(out, regions & s.taken, Column.TAKEN, 1)
    _mark(out, regions & s.claimed, Column.TAKEN, 1)
    if s.phase >= Phase.COMBAT_MOVE:
        _mark(out, regions & s.foreign & s.land[t.order[s.turn]] & ~s.taken, Column.TAKEN, 3)
    _mark(out, regions & s.raids, Column.STRIKES, 1)
    _mark(out, regions & s.rockets, Column.STRIKES, 2)
    _mark(out, regions & s.barrages, Column.STRIKES, 4)
    _mark(out, regions & s.launch_sites, Column.STRIKES, 8)
    _mark(out, regions & s.assault_zones, Column.SEA_STATE, 1)
    _mark(out, regions & s.fought_at_sea, Column.SEA_STATE, 2)
    _mark(out, regions & s.blocked, Column.SEA_STATE, 4)


@rule
def _write_rows(
    t: Tables, s: State, viewer: int, regions: Regions, every: bool, out: Bytes
) -> None:
    """With `every`, no unit stands outside `regions`."""
    if not every:
        for region in each(regions):
            _clear(out, region * Column.END, Column.END)
            for unit in units_in(s, region):
                _write_unit(t, s, viewer, unit, out)
    else:  # going through the units in memory order is faster than following every list
        for region in each(regions):
            _clear(out, region * Column.END, Column.END)
        for number in range(s.unit_top):
            if s.units[number].region != NOWHERE:
                _write_unit(t, s, viewer, s.units[number], out)
    _mark(out, regions & t.sea, Column.SEA, 1)
    _write_territories(t, s, viewer, regions & ~t.sea, out)
    focus = only(s.order.origin) | only(s.order.destination) | only(s.order.via)
    _write_focus(s, regions & (focus | only(s.battle.assault) | s.battle.retreats), out)
    _write_turn(t, s, regions, out)


@rule
def _write_option(s: State, unit: Unit, count: int, out: Bytes, at: int) -> None:
    holder = unit if unit.aboard == NONE else s.units[unit.aboard]
    out[at + Option.KIND] = unit.kind + 1
    out[at + Option.OWNER] = unit.owner + 1
    out[at + Option.REGION] = unit.region
    out[at + Option.COUNT] = min(count, 255)
    out[at + Option.SPENT] = holder.spent
    out[at + Option.STATUS] = unit.status & 255
    out[at + Option.STATUS + 1] = unit.status >> 8
    out[at + Option.HOLDER_OWNER] = 0 if unit.aboard == NONE else holder.owner + 1
    for place, number in ((Option.FIRST_KIND, holder.first), (Option.SECOND_KIND, holder.second)):
        if number != NONE:
            out[at + place] = s.units[number].kind + 1
            out[at + place + 1] = s.units[number].owner + 1


@rule
def _write_options(s: State, out: Bytes, at: int) -> None:
    for number in each(s.choices >> (FIRST_NUMBER - FIRST_KIND) & (1 << NUMBERS) - 1):
        unit, count = s.units[s.options[number]], 0
        for index in range(s.candidate_count):
            count += likeness(s, candidate(s, index)) == likeness(s, unit)
        _write_option(s, unit, count, out, at + Fact.OPTIONS + number * Option.END)


@rule
def _write_battle(s: State, out: Bytes, at: int) -> None:
    fight = s.battle
    out[at + Fact.BATTLE_ROUND] = fight.number
    out[at + Fact.FORTIFIED] = fight.fortified
    out[at + Fact.FLAK] = fight.flak
    _add(out, at + Fact.BOMBARDERS, fight.bombarders)
    for side in range(2):
        out[at + Fact.STRIKING + side] = fight.striking[side]
        _add(out, at + Fact.HITS + side, fight.hits[side])
        _add(out, at + Fact.HITS + 2 + side, fight.submarine_hits[side])
        _add(out, at + Fact.HITS + 4 + side, fight.aircraft_hits[side])
        _add(out, at + Fact.HITS + 6 + side, fight.kills[side])
        for kind in each(fight.alive[side] | fight.armed[side]):
            _add(out, at + Fact.FORCE + PIECES * side + kind, fight.force[side, kind])
            _add(out, at + Fact.FIRING + PIECES * side + kind, fight.firing[side, kind])


@rule
def _write_question(t: Tables, s: State, viewer: int, out: Bytes, at: int) -> None:
    order, stage = s.order, s.stage
    _clear(out, at, Fact.LENT)
    out[at + Fact.STAGE + stage] = out[at + Fact.PHASE + s.phase] = 1
    out[at + Fact.VIEWER + viewer] = out[at + Fact.MOVER + s.power] = 1
    out[at + Fact.ASKED + s.asked] = 1
    out[at + Fact.ROUND] = min(s.round_number, 255)
    out[at + Fact.ROUNDS_LEFT] = min(t.max_rounds - s.round_number, 255)
    out[at + Fact.PAGE] = min(s.skipped // NUMBERS, 255)
    if order.kind != NONE:
        out[at + Fact.ORDER_KIND + order.kind] = 1
    if has(s.choices, Verb.ALL - FIRST_KIND) and stage != Stage.WHAT and stage != Stage.BOMBARD:
        out[at + Fact.MOST] = min(s.most, 255)
    if stage == Stage.LEND_AMOUNT:
        out[at + Fact.ORDER_POWER] = order.power + 1
    elif stage == Stage.ROUTE:
        out[at + Fact.CANDIDATES] = min(s.candidate_count, 255)
    elif stage == Stage.WHICH:
        out[at + Fact.STAGE + s.resume] = 1
        _write_options(s, out, at)
    step = s.resume if stage == Stage.WHICH else stage
    if Stage.FROM < step < Stage.COMMIT:
        out[at + Fact.MISSION + order.mission - Verb.MOVE] = 1
    if step == Stage.FOLLOWERS or step == Stage.FOLLOWER_AMOUNT:
        for place, count in enumerate((order.riders, order.blitzers, order.guns)):
            out[at + Fact.FOLLOWERS + place] = min(count, 255)
    elif (
        step in (Stage.PASSENGER_CHOSEN, Stage.OVERFLOW)
        or Stage.SCRAMBLE <= step < Stage.NEXT_BATTLE
    ):
        out[at + Fact.LEFT] = min(order.left, 255)
    elif Stage.BARRAGE <= step < Stage.OVERFLOW:
        _write_battle(s, out, at)
    if order.transport != NONE:
        _write_option(s, s.units[order.transport], 1, out, at + Fact.VOYAGE)


@rule
def _write_money(out: Bytes, at: int, ipcs: int) -> None:
    out[at] = min(ipcs, 255)
    out[at + 1] = (max(ipcs - 255, 0) + 127) // 128


@rule
def _write_ledgers(t: Tables, s: State, powers: int, out: Bytes, at: int) -> None:
    island = s.japanese_island
    out[at + Fact.LENT] = min(s.lent, 255)
    out[at + Fact.JAPANESE_ISLAND] = (
        0 if island == NOWHERE else 1 + (island != first(t.deal_islands))
    )
    out[at + Fact.ROAD_OPEN] = purchase.road_is_open(t, s)
    out[at + Fact.ROAD_UNIT] = s.road_unit + 1
    out[at + Fact.OPEN_CANALS] = s.open_canals & 255
    out[at + Fact.OPEN_CANALS + 1] = s.open_canals >> 8
    out[at + Fact.STRAITS_OPEN] = s.straits_open
    out[at + Fact.SECOND_TO_FIGHT] = s.fought != 0
    for power in each(powers):
        start = at + Fact.LEDGERS + power * Ledger.END
        _write_money(out, start + Ledger.CASH, s.cash[power])
        _write_money(out, start + Ledger.AID, s.aid[power])
        out[start + Ledger.INCOME] = min(income_of(t, s.land[power]), 255)
        out[start + Ledger.CITIES] = size(t.cities & s.land[power])
        out[start + Ledger.TOKENS] = min(s.tokens[power], 255)
        out[start + Ledger.TURNS_AT_WAR] = s.turns_at_war[power]
        fallen = power == Power.FRANCE and s.france_fallen != 0
        out[start + Ledger.IN_GAME] = has(t.playing, power) and not fallen
        for other in range(POWERS):
            out[start + Ledger.WARS + other] = has(s.wars[power], other)
        for technology in range(Ledger.UNPLACED - Ledger.TECHNOLOGIES):
            out[start + Ledger.TECHNOLOGIES + technology] = has_tech(s, power, technology)
        for kind in range(KINDS):
            out[start + Ledger.UNPLACED + kind] = min(s.unplaced[power, kind], 255)


@rule
def _only_chose(s: State, before: Bytes, facts: int) -> bool:
    """Whether the last step only narrowed a move down, so that no unit has changed."""
    step = s.resume if s.stage == Stage.WHICH else s.stage
    choosing = step in (Stage.TO, Stage.WHAT, Stage.MISSION, Stage.MOVE_AMOUNT)
    return choosing and not s.event_count and before[facts + Fact.PHASE + s.phase] != 0


@separate
def _write(t: Tables, s: State, viewer: int, whole: bool, observation: Bytes) -> None:
    """One entry point for two uses, as each would compile all of this module."""
    facts = t.region_count * Column.END
    regions = t.everywhere & (t.everywhere if whole else s.changed)
    every = not t.everywhere & ~regions
    powers = _EVERYONE if every else _changed_ledgers(s)
    if t.generator and not whole:  # closed regions and absent powers stay as they were drawn
        regions, powers = regions & ~t.closed, powers & t.playing
    if not every and _only_chose(s, observation, facts):
        _write_focus(s, regions, observation)
    else:
        _write_rows(t, s, viewer, regions, every, observation)
    _write_question(t, s, viewer, observation, facts)
    if powers:
        _write_ledgers(t, s, powers, observation, facts)


@rule
def _changed_ledgers(s: State) -> int:
    powers = (s.phase <= Phase.PURCHASE) << s.power  # research tokens may have been used up
    for index in range(s.event_count):
        entry = s.events[index]
        if has(_PUBLIC_EVENTS, entry.event):
            powers = _EVERYONE
        elif has(_PRIVATE_EVENTS, entry.event):
            powers |= 1 << entry.power
    return _EVERYONE if s.event_count == MAX_EVENTS else powers


@hot_rule
def _viewer(t: Tables, s: State, seat: int) -> int:
    """A seat that holds a whole side sees as the power being asked, or else as its first."""
    return s.asked if t.seat_of[s.asked] == seat else t.power_of[seat]


@hot_rule
def observe(t: Tables, s: State, seat: int, observation: Bytes) -> None:
    _write(t, s, _viewer(t, s, seat), True, observation)


@hot_rule
def update_seat(t: Tables, s: State, seat: int, observation: Bytes) -> None:
    _write(t, s, _viewer(t, s, seat), False, observation)


@hot_rule
def update(t: Tables, s: State, stale: bool, observation: Bytes) -> None:
    _write(t, s, s.asked, stale, observation)
