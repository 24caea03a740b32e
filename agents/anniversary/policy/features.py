"""The map network's input: a row for each legal action, a summary, and what each region signals.

Each feature is a signed byte in units of `1 / ONE`. Changing one spoils all trained weights.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.policy.atlas import ATLAS, ROOM, Atlas, Travel
from warboard.agents.anniversary.policy.forces import Table, all_hits, read
from warboard.agents.anniversary.policy.from_observation import fill_situation
from warboard.agents.anniversary.policy.prospects import MOVERS, PER_MOVER, find_prospects
from warboard.agents.anniversary.policy.rows import Row, write_choice, write_place, write_region
from warboard.agents.anniversary.policy.scales import put, quantise, size
from warboard.agents.anniversary.policy.situation import (
    SITUATION,
    Odds,
    Situation,
    Way,
    at,
)
from warboard.agents.anniversary.policy.summary import Summary, summarise
from warboard.agents.networks.policy import Legal
from warboard.engine.anniversary.layout import Column, Fact, Option
from warboard.engine.anniversary.terms import (
    KINDS,
    NONE,
    Stage,
)
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.linking import Address, separate
from warboard.engine.compile.records import copy_first
from warboard.engine.core.state import Bytes, record_type

SLOTS = 64  # for legal actions. They go from the last action down, so only regions can lack one
MOST_BORDERS = 2048  # of the regions that have a slot
SIGNALS = 16
WIDTH = int(Row.END)
_PLACE = int(Row.PROGRESS)
_MOST_WORDS = (ROOM * Column.END + Fact.END) // 8  # of an observation
_Count = Annotated[int, np.int16]


class Context(IntEnum):
    """The summary, and then the places that the order has chosen so far."""

    ORIGIN = Summary.END
    DESTINATION = ORIGIN + _PLACE
    END = DESTINATION + _PLACE


class Sample(Legal, Protocol):
    slot_count: _Count
    neighbour_count: _Count  # the regions that border one with a slot
    border_count: _Count
    legal_rows: Annotated[Table, np.int16, (SLOTS,)]  # each slot's place among the legal actions
    context: Annotated[Table, np.int8, (Context.END,)]
    features: Annotated[Table, np.int8, (SLOTS, WIDTH)]
    signals: Annotated[Table, np.int8, (ROOM, SIGNALS)]  # of the neighbours
    border_slots: Annotated[Table, np.int16, (MOST_BORDERS,)]
    border_neighbours: Annotated[Table, np.int16, (MOST_BORDERS,)]


class Scratch(Protocol):
    board: Annotated[Table, np.uint64, (_MOST_WORDS,)]  # the observation that `situation` is of
    situation: Annotated[Situation, SITUATION]
    prospects: Annotated[Table, np.float32, (ROOM, MOVERS * PER_MOVER)]
    numbers: Annotated[Table, np.float32, (Context.END,)]
    neighbours: Annotated[Table, np.int16, (ROOM,)]  # each region's row of signals, or NONE


SAMPLE, SCRATCH = record_type(Sample), record_type(Scratch)


@jit
def _write_signals(a: Atlas, s: Situation, seen: Bytes, region: int, row: Table) -> None:
    held, foes = read(s.held, region), read(s.foes, region)
    signals = (
        *(1.0 * s.hostile[region], 1.0 * s.friendly[region], 1.0 * at(seen, region, Column.SEA)),
        *(1.0 * at(seen, region, Column.CITY), 1.0 * at(seen, region, Column.FACTORY)),
        *(size(s.worth[region] / 2), 1.0 * at(seen, region, Column.BATTLE), 1.0 * s.port[region]),
        *(size(all_hits(held)), size(held.baggage / 4), size(all_hits(foes))),
        *(2.0 * s.odds[region, Odds.CHANCE], size(real(s.odds[region, Odds.BEST_STAKE]))),
        size(1.0 * at(seen, region, Column.FREE_HOLDS)),
        (160.0 - s.ways[Way.PULL, region]) / 48,
        1.0 * (at(seen, region, Column.FOCUS) & 1),
    )
    put(row, 0, signals)


@jit
def _read_order(a: Atlas, s: Situation, seen: Bytes) -> tuple[int, int, int]:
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
def _board_changed(a: Atlas, seen: Bytes, board: Table) -> bool:
    """Whether anything that the situation reads differs from `board`, which then becomes `seen`.

    Most steps only narrow an order down, which changes nothing but the focus and the question.
    """
    facts, kept = a.regions * Column.END, array_at(address(board), np.uint8, len(seen))
    for place in range(np.uint64(Column.FOCUS), np.uint64(facts), np.uint64(Column.END)):
        kept[place] = seen[place]
    words, difference = array_at(address(seen), np.uint64, facts // 8), np.uint64(0)
    for word in range(len(words)):
        difference |= board[word] ^ words[word]
    if difference:
        copy_first(kept, seen, facts)
    for start, stop in ((Fact.PHASE + 0, Fact.ASKED + 0), (Fact.LEDGERS + 0, Fact.END + 0)):
        for place in range(np.uint64(facts + start), np.uint64(facts + stop)):
            difference |= np.uint64(kept[place] ^ seen[place])
            kept[place] = seen[place]
    return bool(difference)


@jit
def _link_neighbours(a: Atlas, scratch: Scratch, seen: Bytes, region: int, out: Sample) -> None:
    """Add the borders of the newest slot's region, and the signals from across them."""
    for near in range(1, a.within[Travel.AIR, region, 1]):
        other, signals = wide(a.nearest[Travel.AIR, region, near]), scratch.numbers[:SIGNALS]
        if scratch.neighbours[other] == NONE:
            scratch.neighbours[other] = out.neighbour_count
            _write_signals(a, scratch.situation, seen, other, signals)
            quantise(signals, out.signals[out.neighbour_count])
            out.neighbour_count += 1
        out.border_slots[out.border_count] = out.slot_count
        out.border_neighbours[out.border_count] = scratch.neighbours[other]
        out.border_count += 1


@separate
def encode(atlas: Address, kept: Address, observation: Address, sample: Address) -> int:
    a, scratch = array_at(atlas, ATLAS, 1)[0], array_at(kept, SCRATCH, 1)[0]
    seen = array_at(observation, np.uint8, a.regions * Column.END + Fact.END)
    out = array_at(sample, SAMPLE, 1)[0]
    s, prospects, numbers = scratch.situation, scratch.prospects, scratch.numbers

    # 1. The whole board.
    if _board_changed(a, seen, scratch.board):
        fill_situation(a, s, seen)
        find_prospects(a, s, seen, prospects)
    origin, target, kind = _read_order(a, s, seen)
    numbers[:] = 0
    summarise(a, s, seen, numbers)
    for region, start in ((origin, Context.ORIGIN), (target, Context.DESTINATION)):
        if region != NONE:
            write_place(a, s, seen, prospects, region, numbers[wide(start) :])
    quantise(numbers, out.context)

    # 2. Each legal action that gets a slot.
    row = numbers[:WIDTH]
    scratch.neighbours[:] = NONE
    out.slot_count = out.neighbour_count = out.border_count = 0
    for place in range(out.legal_count - 1, max(out.legal_count - SLOTS, 0) - 1, -1):
        action = wide(out.legal[place])
        row[:] = 0
        if action < a.regions:
            write_region(a, s, seen, prospects, origin, action, row)
        else:
            write_choice(a, s, seen, (origin, target), kind, action - a.regions, row)
        quantise(row, out.features[out.slot_count])
        if action < a.regions:
            _link_neighbours(a, scratch, seen, action, out)
        out.legal_rows[out.slot_count] = place
        out.slot_count += 1
    return 0
