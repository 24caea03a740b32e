"""Showing a view to an agent in another process."""

from typing import NamedTuple

import numpy as np

from warboard.engine.batch import Batch
from warboard.engine.play.slots import SLOT, Mark
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View


class Packed(NamedTuple):
    games: list[int]
    states: bytes
    slots: bytes


def pack(view: View) -> Packed:
    batch, games = view._batch, view._games
    return Packed(games.tolist(), batch._states[games].tobytes(), batch._slots[games].tobytes())


class Mirror:
    """A copy of another process's batch of `size` games. Its views have the same ids and seeds."""

    def __init__(self, ruleset: Ruleset, size: int, threads: int) -> None:
        self._batch = Batch(ruleset, size, threads=threads)

    def view(self, packed: Packed) -> View:
        batch, games = self._batch, np.array(packed.games, np.int64)
        batch._states[games] = np.frombuffer(packed.states, batch.ruleset.state_type)
        batch._slots[games] = np.frombuffer(packed.slots, SLOT)
        batch._marks[games] |= int(Mark.STALE)
        batch._behind = True
        batch._write_masks(games)
        return View(batch, games)
