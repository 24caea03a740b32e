"""What an agent sees when it is asked to act."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.engine.batch import Batch
from warboard.engine.core import stepping
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.game import Game


class View:
    """The open questions of some games in a batch, a row each. Valid until the batch steps.

    Nothing public here shows future dice or cards.
    """

    def __init__(self, batch: Batch, games: ArrayLike | None = None) -> None:
        self.ruleset = batch.ruleset
        self.threads = batch.threads
        self._batch = batch
        self._games = batch._select(games)

    @classmethod
    def of(cls, game: Game) -> "View":
        """The view of one live game."""
        return cls(Batch._holding(game))

    def __len__(self) -> int:
        return len(self._games)

    @cached_property
    def observations(self) -> Bytes:
        return self._batch.observations[self._games]

    @cached_property
    def masks(self) -> NDArray[np.bool_]:
        return self._batch.masks[self._games]

    @cached_property
    def seats(self) -> Bytes:
        return self._batch.seats[self._games]

    @cached_property
    def seeds(self) -> Indices:
        """A seed for each decision. An agent that draws only on these plays reproducibly."""
        seeds = np.empty(len(self), np.int64)
        stepping.decision_seeds(self._batch._slots, self._games, seeds)
        return seeds

    def game(self, row: int) -> Game:
        """A copy of one game to plan on, with dice and cards of its own."""
        return self._batch.game(self._games[row]).clone(seed=int(self.seeds[row]))

    @property
    def _states(self) -> Records:
        """For compiled bots, which index it by `_games` and reseed any copy that they step."""
        return self._batch._states
