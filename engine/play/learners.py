"""A seating in which the caller is one learner, with an episode in each game."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.batch import Batch
from warboard.engine.checks import IllegalActionError
from warboard.engine.compile.jit import bind
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.play import episodes
from warboard.engine.play.places import CALLER, OVER
from warboard.engine.play.players import Player
from warboard.engine.play.seating import Kernel, Seating

_NONE = np.zeros(0, np.int64)


class LearnerSeating(Seating):
    """`terms` is one record of `episodes.Terms`, and `learners` has a `Learner` for each game."""

    def __init__(self, batch: Batch, terms: Records, log: bool = False) -> None:
        self.terms, self.learners = terms, allocate(episodes.LEARNER, len(batch))
        self.learners["players"] = CALLER
        self.actions = np.zeros(len(batch), np.int64)  # by game: what `answer` plays
        super().__init__(batch, [], log=log)

    def draw_from(self, candidates: Sequence[int], shares: NDArray[np.float64]) -> None:
        """The agents that new episodes draw, and where each one's part of 0 to 1 ends."""
        self._draw = shares, np.array(candidates, np.int64)

    def set_agents(self, agents: Sequence[Player]) -> None:
        vars(self).pop("_play", None)
        super().set_agents(agents)

    def begin(self, games: Indices, seeds: Indices | None = None) -> None:
        """Deal new episodes, from `seeds` or else each game's next. `play_on` must follow."""
        with self.batch._guard:
            self.batch._behind = True
            self._begin(*self._draw, games, _NONE if seeds is None else seeds)

    def answer(self, games: Indices) -> Indices:
        """Give `actions` to all of `games`, or raise and give none. Then as `play_on`."""
        if self.batch.threads == 1:
            return self.play_on(games, answering=True)
        own = self._places, self.terms, self.learners, self.actions
        if not episodes.give(self.batch._masks, *own, games):
            raise self._refusal(games)
        return self.play_on(games)

    def play_on(self, games: Indices, answering: bool = False) -> Indices:
        """Play each game until the learner is asked. Returns those whose episode is over first."""
        asked, over = games, _NONE
        try:
            stopped = self._run(self._play, games, answering)
            while stopped > 0:
                games = games[self._status[games] != CALLER]
                ended = self._status[games] == OVER
                if ended.all():
                    return np.sort(np.concatenate([over, games])) if len(over) else games
                over, games = np.concatenate([over, games[ended]]), self._attend(games[~ended])
                stopped = self._run(self._play, games, False)
        except BaseException:  # an opponent has raised, and some games have not had their answer
            self.learners["live"][asked] = 0
            raise
        if stopped == episodes.REFUSED:
            raise self._refusal(games)
        if len(games) == self.batch.size:
            self.batch._behind = False  # the kernel has written every observation
        return np.sort(over) if len(over) else over

    def _refusal(self, games: Indices) -> InputError:
        batch, name = self.batch, self.batch.ruleset.name
        if not self.learners["live"][games].all():
            return InputError(f"{name}: no game is in play; call reset()")
        game = episodes.first_refused(batch._masks, self.terms, self.learners, self.actions, games)
        reason = batch.game(game)._refusal(int(self.actions[game]))
        return IllegalActionError(f"{name}, game {game}: {reason}")

    @cached_property
    def _status(self) -> NDArray[np.int16]:
        return self.status

    @cached_property
    def _begin(self) -> Callable[..., Any]:
        batch = self.batch
        games = batch.ruleset.tables, batch._states, batch._slots, batch._marks, batch._masks
        own = batch._start, self._places, self.terms, self.learners
        return bind(batch.ruleset.kernels.learning.begin, games + own, (*self._draw, _NONE, _NONE))

    @cached_property
    def _play(self) -> Kernel:
        batch = self.batch
        own = batch._observations, self.terms, self.learners, self.actions
        fixed = self._loop_arguments(self._seated) + own
        return bind(batch.ruleset.kernels.learning.play, fixed, (_NONE, False))
