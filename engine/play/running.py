"""`Batch.run`, and what it returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.play.places import OVER
from warboard.engine.play.players import Player
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import sides_of

if TYPE_CHECKING:
    from warboard.engine.batch import Batch

MAX_RECORD_BYTES = 16 * 2**30


@dataclass(frozen=True, eq=False)
class Played:
    """What a run did. The arrays, which need `record=True`, are by step and then by game."""

    decisions: int
    turns: int
    games: int  # that ended
    observations: Bytes | None = None
    masks: NDArray[np.bool_] | None = None
    seats: Bytes | None = None
    actions: Indices | None = None  # -1 once a game has stopped
    rewards: NDArray[np.float32] | None = None  # then by seat
    done: NDArray[np.bool_] | None = None


def run(
    batch: "Batch", by_side: list[Player], steps: int, games: Indices, record: bool, restart: bool
) -> Played:
    ruleset, turns = batch.ruleset, batch.turns
    agents = list({id(agent): agent for agent in by_side}.values())
    index = {id(agent): number for number, agent in enumerate(agents)}
    sides = dict(zip(sides_of(ruleset), by_side, strict=True))
    arrays = _trajectories(batch, steps, len(games)) if record else {}
    seating = Seating(batch, agents, restart, log=record)
    seating.seat(games, [index[id(sides[side])] for side in ruleset.sides])
    seating.clear_reports()
    if record:
        _record(seating, games, **arrays)
    else:
        seating.play(games, steps)
    return Played(seating.decisions, batch.turns - turns, seating.ended, **arrays)


def _trajectories(batch: "Batch", steps: int, games: int) -> dict[str, np.ndarray]:
    ruleset = batch.ruleset
    kinds: dict[str, tuple[tuple[int, ...], type]] = {
        "observations": (ruleset.observation_shape, np.uint8),
        "masks": ((ruleset.action_count,), np.bool_),
        "seats": ((), np.uint8),
        "actions": ((), np.int64),
        "rewards": ((len(ruleset.seats),), np.float32),
        "done": ((), np.bool_),
    }
    each = sum(math.prod(shape) * np.dtype(kind).itemsize for shape, kind in kinds.values())
    if steps * games * each > MAX_RECORD_BYTES:
        raise InputError(
            f"record: {steps:,} steps of {games:,} games are past the limit of "
            f"{MAX_RECORD_BYTES // each:,} decisions, or {MAX_RECORD_BYTES >> 30} GB"
        )
    return {name: np.zeros((steps, games, *shape), kind) for name, (shape, kind) in kinds.items()}


def _record(
    seating: Seating,
    games: Indices,
    observations: Bytes,
    masks: NDArray[np.bool_],
    seats: Bytes,
    actions: Indices,
    rewards: NDArray[np.float32],
    done: NDArray[np.bool_],
) -> None:
    """Play one decision at a time, as each one's observation is recorded."""
    batch, rows = seating.batch, np.arange(len(games))
    reports = batch._slots
    actions[:] = -1
    for step in range(len(actions)):
        live = games[rows]
        if not len(live):
            break
        observations[step, rows] = batch._observations_of(live)
        masks[step, rows], seats[step, rows] = batch.masks[live], batch.seats[live]
        # The batch's report covers the whole run. Set it aside to see what this step pays.
        paid, ended = reports["rewards"][live], reports["done"][live]
        reports["rewards"][live] = reports["done"][live] = 0
        seating.play(live, 1)
        actions[step, rows] = seating.take_last_actions(live)
        rewards[step, rows], done[step, rows] = batch.rewards[live], batch.done[live]
        reports["rewards"][live] += paid
        reports["done"][live] |= ended
        rows = rows[seating.status[live] != OVER]
