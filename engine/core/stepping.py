"""Running many games, whatever their rules. Each game's `kernels` module has the entry points."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile import bits, planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, generic, inlined, jit
from warboard.engine.core import rng
from warboard.engine.core.state import (
    MAX_SEATS,
    Bytes,
    Ending,
    GameState,
    Indices,
    Records,
    record_type,
)


class Rules(Protocol):
    """What a game's compiled rules module provides. `t` is its tables record, `s` its state."""

    def reset(self, t: Any, s: Any, seed: int) -> None:
        """Set up a new game, whatever `s` held, and play on to its first question."""

    def step(self, t: Any, s: Any, action: int) -> None:
        """Apply a legal action and play on to the next question with two answers or more."""

    def write_mask(self, t: Any, s: Any, mask: Bytes) -> None:
        """Write 1 for each legal action and 0 for the rest. An ended game has none."""

    def observe(self, t: Any, s: Any, seat: int, observation: Bytes) -> None:
        """Write every byte of the flattened observation from `seat`'s side."""

    def update_observation(self, t: Any, s: Any, observation: Bytes) -> None:
        """`observe` for the mover, over the view from before the last step and any reset."""

    def potential(self, t: Any, s: Any, seat: int) -> float:
        """How well `seat` stands, from -1 to 1, for reward shaping."""


class Slot(Protocol):
    """What a batch keeps beside each game: one cache line."""

    seed: Annotated[int, np.int64]
    sampler: Annotated[NDArray[np.uint64], np.uint64, (1,)]
    decisions: Annotated[int, np.uint32]  # in this game
    rewards: Annotated[NDArray[np.float32], np.float32, (MAX_SEATS,)]
    terminated: Annotated[Bytes, np.uint8, (MAX_SEATS,)]
    seat: Annotated[int, np.uint8]
    ending: Annotated[int, np.uint8]
    done: Annotated[int, np.uint8]


SLOT = record_type(Slot)
_NEXT_GAME, _SAMPLER, _AGENT = 0, 1, 2
_CHUNK_BYTES = 16_384  # of states: they stay in the first-level cache between the two loops


@generic
def step_games(
    rules: Rules,
    tables: Records,
    states: Records,
    slots: Records,
    observations: Bytes,
    masks: Bytes,
    final_states: Records,
    games: Indices,
    actions: Indices,
) -> int:
    """Apply checked actions, restart the games that end, and return the turns completed."""
    t = tables[0]
    observation_rows, mask_rows = borrow(observations), borrow(masks)
    turns = 0
    # Rules branch unpredictably and observing does not, so each runs faster in a loop of its own.
    chunk = max(1, _CHUNK_BYTES // states.itemsize)
    for first in range(0, len(games), chunk):
        places = range(np.uint64(first), np.uint64(min(first + chunk, len(games))))
        for k in places:
            i = np.uint64(games[k])
            s, slot = states[i], slots[i]
            turns_before, paid_before = s.turns, s.paid
            rules.step(t, s, actions[k])
            turns += s.turns - turns_before
            slot.decisions += 1
            _clear_report(slot)
            if s.paid != paid_before:
                _report_results(slot, s, paid_before)
            if s.ending != Ending.NONE:
                slot.ending, slot.done = s.ending, 1
                final_states[i] = s
                slot.seed = rng.derive(slot.seed, wide(_NEXT_GAME))
                slot.decisions = 0
                rules.reset(t, s, slot.seed)
            slot.seat = s.seat
        for k in places:
            i = np.uint64(games[k])
            rules.update_observation(t, states[i], observation_rows[i])
            rules.write_mask(t, states[i], mask_rows[i])
    return wide(turns)


@jit
def _report_results(slot: Slot, s: GameState, paid_before: int) -> None:
    for seat in range(MAX_SEATS):
        if (s.paid ^ paid_before) >> seat & 1:
            slot.rewards[seat] = s.results[seat]
            slot.terminated[seat] = 1


@generic
def observe_games(
    rules: Rules, tables: Records, states: Records, games: Indices, seats: Indices, out: Bytes
) -> None:
    rows = borrow(out)
    for k in range(len(games)):
        rules.observe(tables[0], states[games[k]], seats[k], rows[k])


@generic
def potentials(
    rules: Rules,
    tables: Records,
    states: Records,
    games: Indices,
    seats: Indices,
    out: NDArray[np.float32],
) -> None:
    for k in range(len(games)):
        out[k] = rules.potential(tables[0], states[games[k]], seats[k])


@jit
def first_illegal(masks: Bytes, games: Indices, actions: Indices) -> int:
    """The place in `actions` of the first one that its mask forbids, or -1."""
    for k in range(len(games)):
        action = np.uint64(actions[k])  # a negative one becomes too large
        if action >= np.uint64(masks.shape[1]) or not masks[np.uint64(games[k]), action]:
            return k
    return -1


@jit
def all_up_to(numbers: Indices, most: int) -> bool:
    inside = True
    for k in range(len(numbers)):
        inside &= 0 <= numbers[k] <= most
    return inside


@jit
def distinct(games: Indices, size: int) -> bool:
    seen = np.zeros(size, np.uint8)
    for k in range(len(games)):
        if seen[games[k]]:
            return False
        seen[games[k]] = 1
    return True


@inlined
def _clear_report(slot: Slot) -> None:
    for seat in range(MAX_SEATS):
        slot.rewards[seat] = 0
        slot.terminated[seat] = 0
    slot.ending = slot.done = 0


@jit
def clear_reports(slots: Records) -> None:
    for i in range(len(slots)):
        _clear_report(slots[i])


@jit
def seed_slot(slots: Records, game: int, seed: int) -> None:
    slot = slots[game]
    slot.seed = seed
    slot.decisions = 0
    rng.start(slot.sampler, rng.derive(seed, wide(_SAMPLER)))


@inlined
def _legal_word(mask: Bytes, start: int) -> np.uint64:
    """A bit for each of the 64 actions from `start`."""
    if len(mask) >= 64:
        first = min(start, len(mask) - 64)
        return planes.between(mask[first : first + 64], 1, 1) >> np.uint64(start - first)
    word = np.uint64(0)
    for action in range(len(mask)):
        word |= np.uint64(mask[action]) << np.uint64(action)
    return word


@inlined
def _random_legal(mask: Bytes, stream: rng.Stream) -> int:
    legal = 0
    for start in range(0, len(mask), 64):
        legal += bits.count(_legal_word(mask, start))
    skip = rng.below(stream, legal)
    for start in range(0, len(mask), 64):
        word = _legal_word(mask, start)
        if skip < bits.count(word):
            for _ in range(skip):
                word &= word - np.uint64(1)
            return start + bits.lowest(word)
        skip -= bits.count(word)
    return -1


@jit
def sample(slots: Records, masks: Bytes, out: Indices) -> None:
    """One uniformly random legal action a game, from streams apart from the games' own."""
    rows = borrow(masks)
    for i in range(len(slots)):
        out[i] = _random_legal(rows[i], slots[i].sampler)


@jit
def sample_seeded(masks: Bytes, seeds: Indices, out: Indices) -> None:
    """One uniformly random legal action a row, which depends only on that row's seed."""
    rows, stream = borrow(masks), np.zeros(1, np.uint64)
    for k in range(len(seeds)):
        rng.start(stream, seeds[k])
        out[k] = _random_legal(rows[k], stream)


@jit
def decision_seed(seed: int, decisions: int) -> int:
    """An agent's seed for one decision of one game. It says nothing of the dice or cards."""
    return rng.derive(rng.derive(seed, wide(_AGENT)), decisions)


@jit
def decision_seeds(slots: Records, games: Indices, out: Indices) -> None:
    for k in range(len(games)):
        out[k] = decision_seed(slots[games[k]].seed, wide(slots[games[k]].decisions))
