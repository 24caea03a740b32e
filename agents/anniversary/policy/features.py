"""The map network's input: a row for each legal action, a summary, and what each region signals.

Each feature is a signed byte in units of `1 / ONE`. Changing one spoils all trained weights.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.policy.atlas import ATLAS, DRAWN_ATLAS, ROOM, Atlas, Travel, follow
from warboard.agents.anniversary.policy.forces import Table, all_hits, read
from warboard.agents.anniversary.policy.from_observation import fill_situation
from warboard.agents.anniversary.policy.goal import GoalFact, GoalMark, survey_goal
from warboard.agents.anniversary.policy.prospects import MOVERS, PER_MOVER, find_prospects
from warboard.agents.anniversary.policy.rows import write_choice, write_place, write_region
from warboard.agents.anniversary.policy.scales import quantise, size
from warboard.agents.anniversary.policy.situation import (
    SITUATION,
    Odds,
    Situation,
    Way,
    at,
)
from warboard.agents.anniversary.policy.slots import Row, Signal, Summary
from warboard.agents.anniversary.policy.summary import summarise_board, summarise_question
from warboard.agents.networks.policy import Legal
from warboard.engine.anniversary.layout import Column, Fact, Option
from warboard.engine.anniversary.terms import (
    CHOICES,
    KINDS,
    NONE,
    Stage,
)
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.linking import Address, separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_first, copy_record
from warboard.engine.core.state import Bytes, record_type

SLOTS = 64  # for legal actions. They go from the last action down, so only regions can lack one
MOST_BORDERS = 2048  # of the regions that have a slot
SIGNALS = len(Signal)
WIDTH = int(Row.END)
_PLACE = int(Row.PROGRESS)
_MOST_WORDS = (ROOM * Column.END + Fact.END) // 8  # of an observation
_ROW_WORDS = Column.END // 8
_Count = Annotated[int, np.int16]


def _mask(*columns: int) -> Table:
    """The words of a region's row, with every bit of those columns set."""
    return (255 * np.isin(np.arange(Column.END), columns)).astype(np.uint8).view(np.uint64)


_READ = ~_mask(Column.FOCUS)
_WORLD = _mask(*range(Column.OTHER, Column.UNMOVED), *range(Column.OWNER, Column.BATTLE))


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
    # Written only for a network that sees the goal.
    goal_facts: Annotated[Table, np.int8, (GoalFact.END,)]
    goal_marks: Annotated[Table, np.int8, (SLOTS, GoalMark.END)]


class Scratch(Protocol):
    board: Annotated[Table, np.uint64, (_MOST_WORDS,)]  # the observation that `situation` is of
    differences: Annotated[Table, np.uint64, (_ROW_WORDS,)]
    summary: Annotated[Table, np.float32, (Context.END,)]  # its part that is of the board
    situation: Annotated[Situation, SITUATION]
    prospects: Annotated[Table, np.float32, (ROOM, MOVERS * PER_MOVER)]
    numbers: Annotated[Table, np.float32, (Context.END,)]
    neighbours: Annotated[Table, np.int16, (ROOM,)]  # each region's row of signals, or NONE
    goal_facts: Annotated[Table, np.float32, (GoalFact.END,)]
    goal_marks: Annotated[Table, np.float32, (ROOM + CHOICES, GoalMark.END)]  # by action


class DrawnScratch(Scratch, Protocol):
    atlas: Annotated[Atlas, DRAWN_ATLAS]


SAMPLE, SCRATCH, DRAWN_SCRATCH = map(record_type, (Sample, Scratch, DrawnScratch))


@rule
def _write_signals(a: Atlas, s: Situation, seen: Bytes, region: int, x: Table) -> None:
    held, foes = read(s.held, region), read(s.foes, region)
    x[Signal.HOSTILE], x[Signal.FRIENDLY] = s.hostile[region], s.friendly[region]
    x[Signal.SEA], x[Signal.CITY] = at(seen, region, Column.SEA), at(seen, region, Column.CITY)
    x[Signal.FACTORY], x[Signal.PORT] = at(seen, region, Column.FACTORY), s.port[region]
    x[Signal.WORTH], x[Signal.BATTLE] = size(s.worth[region] / 2), at(seen, region, Column.BATTLE)
    x[Signal.HELD_HITS], x[Signal.HELD_BAGGAGE] = size(all_hits(held)), size(held.baggage / 4)
    x[Signal.FOE_HITS], x[Signal.CHANCE] = size(all_hits(foes)), 2.0 * s.odds[region, Odds.CHANCE]
    x[Signal.BEST_STAKE] = size(real(s.odds[region, Odds.BEST_STAKE]))
    x[Signal.FREE_HOLDS] = size(1.0 * at(seen, region, Column.FREE_HOLDS))
    x[Signal.PULL] = (160.0 - s.ways[Way.PULL, region]) / 48
    x[Signal.ORIGIN] = at(seen, region, Column.FOCUS) & 1


@rule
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


@rule
def _changes(a: Atlas, seen: Bytes, scratch: Scratch) -> tuple[bool, bool]:
    """Whether anything that the situation reads is new, and whether more than the side's units is.

    Most steps only narrow an order down, which changes nothing but the focus and the question.
    """
    facts, board, differences = a.regions * Column.END, scratch.board, scratch.differences
    kept = array_at(address(board), np.uint8, len(seen))
    words = array_at(address(seen), np.uint64, facts // 8)
    differences[:] = 0
    for region in range(a.regions):
        for word in range(_ROW_WORDS):
            index = np.uint64(region * _ROW_WORDS + word)
            differences[word] |= board[index] ^ words[index]
    any_change = world = np.uint64(0)
    for word in range(_ROW_WORDS):
        any_change |= differences[word] & _READ[word]
        world |= differences[word] & _WORLD[word]
    if any_change:
        copy_first(kept, seen, facts)
    for start, stop in ((Fact.PHASE + 0, Fact.ASKED + 0), (Fact.LEDGERS + 0, Fact.END + 0)):
        for place in range(np.uint64(facts + start), np.uint64(facts + stop)):
            world |= np.uint64(kept[place] ^ seen[place])
            kept[place] = seen[place]
    return bool(any_change | world), bool(world)


@rule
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
    _encode(array_at(atlas, ATLAS, 1)[0], array_at(kept, SCRATCH, 1)[0], observation, sample)
    return 0


@separate
def encode_drawn(atlas: Address, kept: Address, observation: Address, sample: Address) -> int:
    """`encode` for a generated task, with an atlas in the scratch that follows the board."""
    scratch = array_at(kept, DRAWN_SCRATCH, 1)[0]
    if not scratch.atlas.regions:
        copy_record(scratch.atlas, array_at(atlas, DRAWN_ATLAS, 1)[0])
    _encode(scratch.atlas, scratch, observation, sample)
    return 0


@hot_rule
def _encode(a: Atlas, scratch: Scratch, observation: Address, sample: Address) -> None:
    seen = array_at(observation, np.uint8, a.regions * Column.END + Fact.END)
    out = array_at(sample, SAMPLE, 1)[0]
    s, prospects, numbers = scratch.situation, scratch.prospects, scratch.numbers

    # 1. The whole board.
    changed, world_changed = _changes(a, seen, scratch)
    if changed:
        if a.drawn and world_changed:
            follow(a, seen)
        fill_situation(a, s, seen, world_changed)
        find_prospects(a, s, seen, prospects)
        if a.terms.seen:
            survey_goal(a, s, seen, scratch.goal_facts, scratch.goal_marks)
        summarise_board(a, s, seen, scratch.summary)
    origin, target, kind = _read_order(a, s, seen)
    copy_first(numbers[:], scratch.summary[:], len(numbers))
    summarise_question(a, s, seen, numbers)
    for region, start in ((origin, Context.ORIGIN), (target, Context.DESTINATION)):
        if region != NONE:
            write_place(a, s, seen, prospects, region, numbers[wide(start) :])
    quantise(numbers, out.context)
    if a.terms.seen:
        quantise(scratch.goal_facts, out.goal_facts)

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
        if a.terms.seen:
            quantise(scratch.goal_marks[action], out.goal_marks[out.slot_count])
        if action < a.regions:
            _link_neighbours(a, scratch, seen, action, out)
        out.legal_rows[out.slot_count] = place
        out.slot_count += 1
