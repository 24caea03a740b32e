"""A template: the work that writes a batch's observations, for one version of them."""

import numpy as np

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.play import stepping as template
from warboard.engine.play.interface import Observer, Rules
from warboard.engine.play.slots import Mark, clear_reports, first_illegal

rules: Rules = given(globals(), "rules")
observer: Observer = given(globals(), "observer")
stepping = instantiate(template, rules=rules)

_CHUNK_BYTES = 16_384  # of states: they stay in the first-level cache between the two loops
_OUT_OF_DATE = int(Mark.BEHIND | Mark.STALE)


@jit
def observe(tables: Records, states: Records, games: Indices, seats: Indices, out: Bytes) -> None:
    t, rows = rules.working_tables(tables), borrow(out)
    for k in range(len(games)):
        rules.fit(t, states[games[k]])
        observer.observe(t, states[games[k]], seats[k], rows[k])


@jit
def observe_one(tables: Records, states: Records, seat: int, out: Bytes) -> None:
    t = rules.working_tables(tables)
    rules.fit(t, states[0])
    observer.observe(t, states[0], seat, borrow(out))


@jit
def observe_last(
    tables: Records,
    states: Records,
    final_states: Records,
    slots: Records,
    games: Indices,
    seats: Indices,
    out: Bytes,
) -> None:
    """As `observe`, but where a game has just ended, of that one."""
    t, rows = rules.working_tables(tables), borrow(out)
    for k in range(len(games)):
        s = final_states[games[k]] if slots[games[k]].done else states[games[k]]
        rules.fit(t, s)
        observer.observe(t, s, seats[k], rows[k])


@jit
def step_watched(
    tables: Records, observations: Bytes, states: Records, action: int, mask: Bytes
) -> bool:
    """`stepping.step_one`, and then update the mover's observation, or a row for each seat."""
    t, s, rows = rules.working_tables(tables), states[0], borrow(observations)
    rules.fit(t, s)
    if not stepping.try_step(t, s, action, borrow(mask)):
        return False
    for row in range(len(rows)):
        observer.update_seat(t, s, wide(s.seat) if len(rows) == 1 else row, rows[row])
    return True


@jit
def catch_up(
    tables: Records, states: Records, marks: Bytes, observations: Bytes, games: Indices
) -> None:
    """Write those observations of `games` that are out of date."""
    t, rows = rules.working_tables(tables), borrow(observations)
    for game in games:
        if marks[game] & _OUT_OF_DATE:
            rules.fit(t, states[game])
            observer.update(t, states[game], marks[game] & Mark.STALE != 0, rows[game])
            marks[game] &= Mark.REPORTED


@jit
def step(
    tables: Records,
    states: Records,
    slots: Records,
    marks: Bytes,
    observations: Bytes,
    masks: Bytes,
    starts: Records,
    final_states: Records,
    games: Indices,
    actions: Indices,
    checked: bool,
) -> int:
    """Apply actions and restart the games that end.

    Returns the turns completed. Unless `checked`, it first clears every report, or else does
    nothing and returns -1 if an action is illegal.
    """
    if not checked:
        if first_illegal(masks, games, actions) >= 0:
            return -1
        clear_reports(slots, marks)
    t = rules.working_tables(tables)
    observation_rows, mask_rows = borrow(observations), borrow(masks)
    turns = 0
    # Rules branch unpredictably and observing does not, so each runs faster in a loop of its own.
    chunk = max(1, _CHUNK_BYTES // states.itemsize)
    for first in range(0, len(games), chunk):
        places = range(np.uint64(first), np.uint64(min(first + chunk, len(games))))
        rules.prefetch(states[games[min(first + chunk, len(games) - 1)]])
        for k in places:
            i = np.uint64(games[k])
            s = states[i]
            turns_before, paid_before = s.turns, s.paid
            rules.fit(t, s)
            stepping.advance(t, s, actions[k])
            turns += s.turns - turns_before
            if (s.paid ^ paid_before) | s.ending:
                stepping.settle(t, s, slots[i], wide(paid_before), borrow(starts), final_states[i])
                marks[i] |= Mark.REPORTED | Mark.STALE
        for k in places:
            i = np.uint64(games[k])
            stale = marks[i] & _OUT_OF_DATE != 0
            if stale:
                marks[i] &= Mark.REPORTED
            rules.fit(t, states[i])
            observer.update(t, states[i], stale, observation_rows[i])
            rules.write_mask(t, states[i], mask_rows[i])
    return wide(turns)
