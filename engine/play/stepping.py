"""A template: starting, stepping, copying and reading the games of a batch.

`starts` are the states from which games begin: the set-up, or some positions.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.templates import given
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Ending, Indices, Records
from warboard.engine.play.interface import Rules
from warboard.engine.play.slots import (
    Slot,
    decision_seed,
    next_seed,
    renew,
    report,
    set_seed,
    which_start,
)

rules: Rules = given(globals(), "rules")

KEEP_SEED = -1
_MOST_UNASKED_GAMES = 100


@hot_rule
def advance(t: Any, s: Any, action: int) -> None:
    rules.step(t, s, action)
    s.decisions += 1


@hot_rule
def try_step(t: Any, s: Any, action: int, mask: Bytes) -> bool:
    if not mask[action]:
        return False
    advance(t, s, action)
    rules.write_mask(t, s, mask)
    return True


@rule
def begin(t: Any, s: Any, starts: Records, seed: int) -> None:
    rules.copy(t, s, starts[which_start(seed, len(starts))])
    rules.draw_board(t, s, seed)
    rules.fit(t, s)
    rules.begin(t, s, seed)


@rule
def _deal(t: Any, s: Any, starts: Records, seed: int) -> int:
    """Begin a game, and return its seed: a later one if chance ends it before anyone is asked."""
    for _ in range(_MOST_UNASKED_GAMES):
        begin(t, s, starts, seed)
        if s.ending == Ending.NONE:
            return seed
        seed = next_seed(seed)
    raise InputError("the game is over before anyone is asked")


@separate
def settle(t: Any, s: Any, slot: Slot, paid_before: int, starts: Records, final: Any) -> None:
    """Report the results since `paid_before`, and restart a game that has ended."""
    report(slot, s, paid_before)
    if s.ending != Ending.NONE:
        rules.copy(t, final, s)
        slot.seed = _deal(t, s, starts, next_seed(slot.seed))
        renew(slot)


@rule
def start_afresh(t: Any, s: Any, slot: Slot, starts: Records, seed: int) -> None:
    set_seed(slot, _deal(t, s, starts, seed))
    renew(slot)


@hot_rule
def random_action(t: Any, s: Any, stream: rng.Stream) -> int:
    return rules.nth_legal(t, s, rng.below(stream, rules.count_legal(t, s)))


@jit
def begin_one(tables: Records, states: Records, starts: Records, seed: int) -> None:
    begin(rules.working_tables(tables), states[0], borrow(starts), seed)


@jit
def reseed_one(tables: Records, states: Records, seed: int) -> None:
    rules.reseed(tables[0], states[0], seed)


@jit
def step_one(tables: Records, states: Records, action: int, mask: Bytes) -> bool:
    """False, with nothing changed, if the mask forbids an action that is in range."""
    t = rules.working_tables(tables)
    rules.fit(t, states[0])
    return try_step(t, states[0], action, borrow(mask))


@jit
def mask_one(tables: Records, states: Records, mask: Bytes) -> None:
    rules.write_mask(tables[0], states[0], mask)


@jit
def key_one(tables: Records, states: Records) -> np.uint64:
    t = rules.working_tables(tables)
    rules.fit(t, states[0])
    return rules.key(t, states[0])


@jit
def reset(
    tables: Records,
    states: Records,
    slots: Records,
    starts: Records,
    games: Indices,
    seeds: Indices,
) -> None:
    t = rules.working_tables(tables)
    for k in range(len(games)):
        start_afresh(t, states[games[k]], slots[games[k]], borrow(starts), seeds[k])


@jit
def copy(
    tables: Records,
    from_states: Records,
    from_slots: Records,
    sources: Indices,
    states: Records,
    slots: Records,
    targets: Indices,
    seeds: Indices,
) -> None:
    """No target may be another's source. A seed of KEEP_SEED keeps the dice and cards."""
    t = tables[0]
    shared = from_states.ctypes.data == states.ctypes.data
    for k in range(len(targets)):
        s, slot, from_slot = states[targets[k]], slots[targets[k]], from_slots[sources[k]]
        if not shared or sources[k] != targets[k]:
            rules.copy(t, s, from_states[sources[k]])
        if seeds[k] != KEEP_SEED:
            rules.reseed(t, s, seeds[k])
            set_seed(slot, seeds[k])
        else:
            slot.seed, slot.sampler[0] = from_slot.seed, from_slot.sampler[0]
        renew(slot)


@jit
def write_masks(tables: Records, states: Records, games: Indices, masks: Bytes) -> None:
    rows = borrow(masks)
    for game in games:
        rules.write_mask(tables[0], states[game], rows[game])


@jit
def sample(tables: Records, states: Records, slots: Records, out: Indices) -> None:
    """One uniformly random legal action a game, from streams apart from the games' own."""
    for i in range(len(slots)):
        out[i] = random_action(tables[0], states[i], slots[i].sampler)


@jit
def decision_seeds(states: Records, slots: Records, games: Indices, out: Indices) -> None:
    for k in range(len(games)):
        out[k] = decision_seed(slots[games[k]], states[games[k]])


@jit
def keys(tables: Records, states: Records, out: NDArray[np.uint64]) -> None:
    t = rules.working_tables(tables)
    for i in range(len(states)):
        rules.fit(t, states[i])
        out[i] = rules.key(t, states[i])


@jit
def topics(tables: Records, states: Records, games: Indices, out: Indices) -> None:
    for k in range(len(games)):
        out[k] = rules.topic(tables[0], states[games[k]])


@jit
def potentials(
    tables: Records, states: Records, games: Indices, seats: Indices, out: NDArray[np.float32]
) -> None:
    t = rules.working_tables(tables)
    for k in range(len(games)):
        rules.fit(t, states[games[k]])
        out[k] = rules.potential(t, states[games[k]], seats[k])
