"""What an agent sees when it is asked to act."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.engine import checks, saved
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game

if TYPE_CHECKING:
    from warboard.engine.batch import Batch


class View:
    """The open questions of some games in a batch, a row each. Valid until the batch steps.

    Nothing public here shows future dice or cards.
    """

    def __init__(self, batch: "Batch", games: ArrayLike | None = None) -> None:
        self._look_at(batch, batch._select(games))

    def _look_at(self, batch: "Batch", games: Indices) -> None:
        self.ruleset = batch.ruleset
        self.threads = batch.threads
        self._batch = batch
        self._games = games

    @classmethod
    def _of_checked(cls, batch: "Batch", games: Indices) -> "View":
        view = cls.__new__(cls)
        view._look_at(batch, games)
        return view

    @classmethod
    def of(cls, game: Game | Sequence[Game]) -> "View":
        """The view of one live game, or of several that have the same rules."""
        from warboard.engine.batch import Batch  # which makes views for its agents

        return cls(Batch._holding(game))

    def __len__(self) -> int:
        return len(self._games)

    def select(self, rows: ArrayLike) -> "View":
        """The view of some rows, to hand to another agent."""
        return self._of_checked(self._batch, self._games[self._rows(rows)])

    @cached_property
    def observations(self) -> Bytes:
        return self._batch._observations_of(self._games)

    @cached_property
    def graph(self) -> dict[str, NDArray[Any]]:
        """`observations`, as an environment with `observation="graph"` gives them."""
        return self.ruleset.features.graph(self.observations)

    @cached_property
    def masks(self) -> NDArray[np.bool_]:
        return self._batch.masks[self._games]

    @cached_property
    def seats(self) -> Bytes:
        return self._batch.seats[self._games]

    @cached_property
    def ids(self) -> Indices:
        """A number for each game that lasts as long as it does. It differs from run to run."""
        return np.asarray(self._batch._slots["identity"][self._games])

    @cached_property
    def seeds(self) -> Indices:
        """A seed for each decision. An agent that draws only on these plays reproducibly."""
        batch, seeds = self._batch, np.empty(len(self), np.int64)
        self.ruleset.kernels.stepping.decision_seeds(
            batch._states, batch._slots, self._games, seeds
        )
        return seeds

    def game(self, row: int) -> Game:
        """A copy of one game to plan on, with dice and cards of its own."""
        return self._batch.game(self._games[row]).clone(seed=int(self.seeds[row]))

    def save(self) -> saved.Saved:
        """As `game`, for every row at once, to `load` into a batch of the agent's own."""
        batch = self._batch
        with batch._guard:
            return saved.save(
                self.ruleset, batch._states, batch._slots, self._games, self.seeds.copy()
            )

    def _rows(self, rows: ArrayLike) -> Indices:
        if getattr(rows, "dtype", None) == np.bool_ and np.shape(rows) == (len(self),):
            return np.flatnonzero(rows)
        return checks.indices("rows", rows, None, len(self))


def topics_of(view: View) -> Indices:
    """The sort of each question, as an index into `ruleset.topics`."""
    ruleset, topics = view.ruleset, np.empty(len(view), np.int64)
    ruleset.kernels.stepping.topics(ruleset.tables, view._batch._states, view._games, topics)
    return topics


def follow_ups(view: View) -> NDArray[np.bool_]:
    """`Ruleset.follows_up` for each row."""
    return view.ruleset.follows_up(view._batch._states, view._games)
