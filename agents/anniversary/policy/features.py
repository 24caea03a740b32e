"""The map network's input: a row for each legal action, a summary, and what each region signals.

Each feature is a signed byte in units of `1 / ONE`. Changing one spoils all trained weights.
"""

from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.policy.atlas import ROOM, Atlas, Travel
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
from warboard.engine.anniversary.layout import Column, Fact, Option
from warboard.engine.anniversary.terms import (
    KINDS,
    NONE,
    Stage,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.core.state import Bytes, Records, record_type

SLOTS = 64  # for legal actions
SIGNALS = 16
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
    situation: Annotated[Situation, SITUATION]
    prospects: Annotated[Table, np.float32, (ROOM, MOVERS * PER_MOVER)]
    numbers: Annotated[Table, np.float32, (Input.CONTEXT_END - Input.SUMMARY,)]
    heard: Annotated[Table, np.uint8, (ROOM,)]  # borders a legal region


SCRATCH = record_type(Scratch)


def input_size(regions: int) -> int:
    return Input.SIGNALS + -(-regions * SIGNALS // WIDTH) * WIDTH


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
def encode(
    atlas: Records, scratch: Records, observations: Bytes, masks: Bytes, inputs: Bytes
) -> None:
    """Fill zeroed `inputs`. Slots go from the last action down, so only regions can lack one."""
    a, s = atlas[0], scratch[0].situation
    prospects, numbers, heard = scratch[0].prospects, scratch[0].numbers, scratch[0].heard
    row = numbers[:WIDTH]
    for index in range(len(observations)):
        seen, mask = borrow(observations)[index], borrow(masks)[index]
        out = borrow(inputs)[index]
        fill_situation(a, s, seen)
        find_prospects(a, s, seen, prospects)
        origin, target, kind = _read_order(a, s, seen)
        numbers[:] = 0
        summarise(a, s, seen, numbers)
        for region, start in ((origin, Input.ORIGIN), (target, Input.DESTINATION)):
            if region != NONE:
                write_place(a, s, seen, prospects, region, numbers[start - Input.SUMMARY :])
        quantise(numbers, out[wide(Input.SUMMARY) :])

        heard[:] = slot = 0
        for action in range(len(mask) - 1, -1, -1):
            if not mask[action] or slot == SLOTS:
                continue
            row[:] = 0
            if action < a.regions:
                write_region(a, s, seen, prospects, origin, action, row)
                for near in range(1, a.within[Travel.AIR, action, 1]):
                    heard[a.nearest[Travel.AIR, action, near]] = 1
            else:
                write_choice(a, s, seen, (origin, target), kind, action - a.regions, row)
            quantise(row, out[slot * WIDTH :])
            out[Input.ACTIONS + slot] = (action + 1) & 255
            out[Input.ACTIONS + SLOTS + slot] = (action + 1) >> 8
            slot += 1
        for region in range(a.regions):
            if heard[region]:
                _write_signals(a, s, seen, region, row)
                quantise(row[:SIGNALS], out[Input.SIGNALS + region * SIGNALS :])
