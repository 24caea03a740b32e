"""Games whose board a generator draws.

The rules read a board from the tables, which all games share. So such a game keeps what is
particular to its board in its own state, where it goes along with every copy, and a kernel writes
that into tables of its own before it works on the game.
"""

from typing import Any

from warboard.engine.anniversary.state import MAX_DRAWN_REGIONS, TABLES, State, Tables
from warboard.engine.anniversary.terms import OWNERS
from warboard.engine.compile.jit import generic
from warboard.engine.compile.linking import call, element
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import copy_before, copy_first, temporary
from warboard.engine.core.state import Records


@generic
def working_tables(tables: Records) -> Any:
    t = tables[0]
    if t.generator:
        t = temporary(TABLES)
        _copy_shared(t, tables[0])
    return t


@rule
def _copy_shared(t: Tables, shared: Tables) -> None:
    """A drawn board has no canals and no objectives.

    So every border is a sea lane if it joins two sea zones, and ships are kept to those anyway.
    """
    copy_before(t, shared, "borders")
    copy_first(t.borders, shared.borders, shared.region_count)
    copy_first(t.sea_lanes, shared.borders, shared.region_count)
    copy_first(t.fortified_borders, shared.fortified_borders, shared.region_count)


@hot_rule
def fit(t: Tables, s: State) -> None:
    if t.generator and t.fitted != s.board.number:
        _write_board(t, s)


@rule
def _write_board(t: Tables, s: State) -> None:
    board = s.board
    t.fitted, t.closed, t.sea = board.number, board.closed, board.sea
    t.cities, t.goal = board.cities, board.goal
    copy_first(t.capital, board.capital, OWNERS)
    copy_first(t.ipc[:], board.ipc[:], MAX_DRAWN_REGIONS)


@hot_rule
def draw_board(t: Tables, s: State, seed: int) -> None:
    """The generator is called by its address, so that the other games need not compile it."""
    if t.generator and not s.drawn:
        call(t.generator, (s, element(t.generator_settings, 0, 0), seed))
