"""From a seed to a board's number, from that to its layout, and from that to a game.

Tournaments store only seeds, so what these draw must never change within a generator's revision.
"""

from typing import Annotated, Protocol

import numpy as np

from warboard.configs.errors import InputError
from warboard.engine.anniversary.generator import forces, geography
from warboard.engine.anniversary.generator.records import LAYOUT, SIDES, Layout, Settings
from warboard.engine.anniversary.machinery import pool
from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import NONE, NOWHERE, OWNERS, Kind, Power
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import each, has, only
from warboard.engine.core import rng
from warboard.engine.core.state import Records, record_type

_MOST_TRIES = 10_000
_FIRST_TRY = 1000  # the salts of a game's seed from here up are the generator's
_NUMBERS = 2**48


class _Chance(Protocol):
    stream: Annotated[rng.Stream, np.uint64, (1,)]


_CHANCE = record_type(_Chance)


@separate
def _lay_out(g: Settings, layout: Layout, number: int, any_split: bool) -> int:
    """0 if the number's map is not one that the settings ask for."""
    chance: _Chance = temporary(_CHANCE)
    clear_record(layout)
    rng.start(chance.stream, number)
    if not geography.draw_map(g, chance.stream, layout):
        return 0
    if not any_split and geography.is_for_testing(g, layout) != (g.test != 0):
        return 0
    layout.board.number = number
    for owner in range(OWNERS):
        layout.board.capital[owner] = NOWHERE
    for side in range(SIDES):
        forces.settle_side(g, chance.stream, layout, side, number)
    if g.cities_are_goal:
        layout.board.goal = layout.board.cities
    return 1


@rule
def _find(g: Settings, layout: Layout, seed: int) -> None:
    for attempt in range(_MOST_TRIES):
        if _lay_out(g, layout, 1 + rng.derive(seed, _FIRST_TRY + attempt) % _NUMBERS, False):
            return
    raise InputError("generator: its settings allow too few maps, or none, of this split")


@rule
def _own(s: State, territory: int, owner: int, original: int) -> None:
    s.owner[territory], s.original_owner[territory] = owner, original
    s.land[owner] |= only(territory)


@separate
def deal(s: State, g: Settings, seed: int) -> int:
    """Set a board up in a state that has none. Units get the numbers that `deploy` would give."""
    layout: Layout = temporary(LAYOUT)
    _find(g, layout, seed)
    copy_record(s.board, layout.board)
    s.drawn = 1
    for region in each(g.everywhere):
        if has(layout.board.closed, region):
            _own(s, region, Power.NEUTRAL, NONE)
        power = wide(g.sides[wide(has(layout.land[1] | layout.waters[1], region))].power)
        if has(layout.land[0] | layout.land[1], region):
            _own(s, region, power, power)
        if layout.units[region, Kind.FACTORY]:
            s.factories |= only(region)
        for kind in range(Kind.FACTORY):
            for _ in range(layout.units[region, kind]):
                s.unit_count += 1
                pool.spawn(s, kind, power, region, 0)
    return 0


@jit
def find(settings: Records, layouts: Records, seed: int) -> None:
    _find(settings[0], layouts[0], seed)


@jit
def lay_out(settings: Records, layouts: Records, number: int) -> bool:
    return _lay_out(settings[0], layouts[0], number, True) != 0
