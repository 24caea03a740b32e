"""A game that keeps its observations up to date, for callers that read them after every step."""

import math
from typing import Any

from warboard.engine.compile.jit import bind
from warboard.engine.core.state import aligned_bytes
from warboard.engine.game import Game
from warboard.engine.positions import Positions
from warboard.engine.ruleset import Ruleset


class WatchedGame(Game):
    """`observations` are its own buffers: the mover's alone, or with `every_seat` one for each.

    The kernel that steps also rewrites them, and only where the step changed them. `legal` is its
    own mask, and `facts[SEAT]`, `[PAID]` and `[ENDING]` are quicker to read than the properties.
    """

    def __init__(self, ruleset: Ruleset, seed: int, position: Positions, every_seat: bool) -> None:
        super().__init__(ruleset, seed, position=position)
        self._watch(every_seat)

    def _watch(self, every_seat: bool) -> None:
        ruleset, self._every_seat = self._source, every_seat
        seats = range(len(ruleset.seats)) if every_seat else [self.seat]
        width = math.prod(ruleset.observation_shape)
        rows = aligned_bytes(len(seats) * width).reshape(len(seats), width)
        self.observations = [row.reshape(ruleset.observation_shape) for row in rows]
        for observation, seat in zip(self.observations, seats, strict=True):
            observation[:] = self.observe(seat)
        self.legal, self.facts = self._mask, self._bytes
        example = self._state, 0, self._mask
        self._play = bind(ruleset.kernels.observing.step_watched, (ruleset.tables, rows), example)

    def __getstate__(self) -> tuple[Any, ...]:
        return super().__getstate__(), self._every_seat

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        super().__setstate__(saved[0])
        self._watch(saved[1])
