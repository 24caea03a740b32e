"""What a batch keeps beside each game, and the seeds that follow from a game's own."""

import itertools
from enum import IntEnum
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, inlined, jit
from warboard.engine.compile.records import copy_first
from warboard.engine.core import rng
from warboard.engine.core.state import MAX_SEATS, Bytes, GameState, Indices, Records, record_type


class Slot(Protocol):
    """A game's seeds and its report. A step writes to it only when a seat gets its result."""

    seed: Annotated[int, np.int64]
    sampler: Annotated[NDArray[np.uint64], np.uint64, (1,)]
    identity: Annotated[int, np.int64]  # changes whenever another game takes the slot
    salt: Annotated[int, np.int64]  # makes agents' random choices differ in games of one seed
    # The report: what has been paid since it was last cleared.
    rewards: Annotated[NDArray[np.float32], np.float32, (MAX_SEATS,)]
    terminated: Annotated[Bytes, np.uint8, (MAX_SEATS,)]
    ending: Annotated[int, np.uint8]
    done: Annotated[int, np.uint8]


class Mark(IntEnum):
    """The bits of a byte that a batch keeps for each game."""

    BEHIND = 1  # the observation is of the position before the last step
    STALE = 2  # or of some other
    REPORTED = 4  # the slot's report is not empty


SLOT = record_type(Slot)
_NEXT_GAME, _SAMPLER, _AGENT, _START = 0, 1, 2, 3
_IDENTITIES = itertools.count(1)


def new_identity() -> int:
    """The first of 2**32 numbers that no other game has, and that tell nothing of any seed."""
    return next(_IDENTITIES) << 32


@jit
def next_seed(seed: int) -> int:
    return rng.derive(seed, wide(_NEXT_GAME))


@jit
def which_start(seed: int, count: int) -> int:
    return rng.derive(seed, wide(_START)) % count


@inlined
def decision_seed(slot: Slot, s: GameState) -> int:
    """An agent's seed for one decision of one game. It says nothing of the dice or cards."""
    return rng.derive(rng.derive(slot.seed, wide(_AGENT)), wide(s.decisions)) ^ slot.salt


@jit
def renew(slot: Slot) -> None:
    """Give the slot a new identity, as another game has taken it."""
    slot.identity = rng.derive(slot.identity, wide(_NEXT_GAME))


@jit
def set_seed(slot: Slot, seed: int) -> None:
    slot.seed = seed
    rng.start(slot.sampler, rng.derive(seed, wide(_SAMPLER)))


@jit
def seed_slots(slots: Records, seeds: Indices) -> None:
    for k in range(len(slots)):
        set_seed(slots[k], seeds[k])


@jit
def report(slot: Slot, s: GameState, paid_before: int) -> None:
    """Add what a game has paid to the report, and its ending."""
    for seat in range(MAX_SEATS):
        if (s.paid ^ paid_before) >> seat & 1:
            slot.rewards[seat] += s.results[seat]
            slot.terminated[seat] = 1
    if s.ending:
        slot.ending, slot.done = s.ending, 1


@jit
def clear_report(slot: Slot) -> None:
    for seat in range(MAX_SEATS):
        slot.rewards[seat] = slot.terminated[seat] = 0
    slot.ending = slot.done = 0


@jit
def clear_reports(slots: Records, marks: Bytes) -> None:
    found = 0
    for game in range(len(marks)):  # this loop is vectorised, and mostly the next is not needed
        found |= marks[game]
    for game in range(len(marks) if found & Mark.REPORTED else 0):
        if marks[game] & Mark.REPORTED:
            marks[game] &= Mark.BEHIND | Mark.STALE
            clear_report(slots[game])


@jit
def copy_observations(
    observations: Bytes, marks: Bytes, sources: Indices, targets: Indices
) -> None:
    """Copying one costs less than writing it again."""
    rows = borrow(observations)
    for k in range(len(targets)):
        source, target = sources[k], targets[k]
        state = marks[source] & (Mark.BEHIND | Mark.STALE)
        marks[target] = marks[target] & Mark.REPORTED | state
        if source != target and not state & Mark.STALE:
            copy_first(rows[target], rows[source], rows.shape[1])


@jit
def distinct(games: Indices, size: int) -> bool:
    seen = np.zeros(size, np.uint8)
    for game in games:
        if seen[game]:
            return False
        seen[game] = 1
    return True


@jit
def overwrites(sources: Indices, targets: Indices, size: int) -> bool:
    """Whether a copy would change a game that another copy reads."""
    read = np.zeros(size, np.uint8)
    for k in range(len(sources)):
        read[sources[k]] |= sources[k] != targets[k]
    overwritten = False
    for target in targets:
        overwritten |= read[target] != 0
    return overwritten


@jit
def first_illegal(masks: Bytes, games: Indices, actions: Indices) -> int:
    """The place in `actions` of the first one that its mask forbids, or -1."""
    for k in range(len(games)):
        action = np.uint64(actions[k])  # a negative one becomes too large
        if action >= np.uint64(masks.shape[1]) or not masks[np.uint64(games[k]), action]:
            return k
    return -1
