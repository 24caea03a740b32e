"""New arrays of what a batch holds, in few calls: what an environment returns at every step."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.engine.batch import Batch
from warboard.engine.compile.jit import bind, jit
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.play.rebinding import Rebinding
from warboard.engine.play.slots import Mark

Flags = NDArray[np.bool_]
_NONE = np.zeros(0, np.int64)


class Report(NamedTuple):
    """Of the last step."""

    seats: Indices  # by game: who is asked now
    done: Flags
    rewards: NDArray[np.float32]  # by game and seat, as are the rest
    terminated: Flags
    truncated: Flags


class Reader(Rebinding):
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._by_seat = batch.size, len(batch.ruleset.seats)

    def observations(self, as_graph: bool = False) -> Any:
        """A flat row or a graph for each game, from its mover's side."""
        batch = self._batch
        if as_graph:
            with batch._guard:  # copying the batch's own costs less than writing new ones
                return {key: array.copy() for key, array in batch._graphs().items()}
        if batch._behind:
            batch._catch_up_all()
        return batch._observations.copy()

    def masks(self) -> Flags:
        return self._masks.copy()

    def mask(self, game: int) -> NDArray[np.int8]:
        return self._masks[game].astype(np.int8)

    def report(self) -> tuple[Report, int]:
        """The second is the number of games that ended."""
        report = self._blank_report()
        return report, self._write_report(*report)

    def last_observations(self, games: Indices, seats: Indices) -> Bytes:
        """Flat rows from checked seats' sides: of each game, or of the one that it just ended."""
        out = np.empty((len(games), self._batch._width), np.uint8)
        with self._batch._guard:
            self._observe_last(games, seats, out)
        return out

    def _blank_report(self) -> Report:
        size, by_seat = self._batch.size, self._by_seat
        return Report(
            np.empty(size, np.int64),
            np.zeros(size, np.bool_),
            np.zeros(by_seat, np.float32),
            np.zeros(by_seat, np.bool_),
            np.zeros(by_seat, np.bool_),
        )

    @cached_property
    def _masks(self) -> Flags:
        return self._batch._masks.view(np.bool_)

    @cached_property
    def _write_report(self) -> Callable[..., int]:
        batch = self._batch
        fixed = batch._states["seat"], batch._final_states["paid"], batch._slots, batch._marks
        return bind(_write_report, fixed, self._blank_report())

    @cached_property
    def _observe_last(self) -> Callable[..., Any]:
        batch = self._batch
        fixed = batch.ruleset.tables, batch._states, batch._final_states, batch._slots
        example = _NONE, _NONE, batch._observations
        return bind(batch.ruleset.kernels.observing.observe_last, fixed, example)


@jit
def _write_report(
    movers: Bytes,
    paid_at_the_end: Bytes,
    slots: Records,
    marks: Bytes,
    seats: Indices,
    done: Flags,
    rewards: NDArray[np.float32],
    terminated: Flags,
    truncated: Flags,
) -> int:
    ended = 0
    for game in range(len(marks)):
        seats[game] = movers[game]
        if marks[game] & Mark.REPORTED:
            slot = slots[game]
            done[game], ended = slot.done, ended + (slot.done != 0)
            for seat in range(rewards.shape[1]):
                rewards[game, seat], terminated[game, seat] = (
                    slot.rewards[seat],
                    slot.terminated[seat],
                )
                truncated[game, seat] = done[game] and not paid_at_the_end[game] >> seat & 1
    return ended
