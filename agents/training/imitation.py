"""A warm start: asking a teacher in the learner's own positions, as DAgger does."""

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.training.buffer import RolloutBuffer
from warboard.agents.training.trajectories import NONE
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices
from warboard.engine.play.seating import Seating
from warboard.engine.view import View, follow_ups


class Lesson:
    def __init__(
        self, teacher: Agent, batch: Batch, buffer: RolloutBuffer, generator: np.random.Generator
    ) -> None:
        self.own_moves = 0.0  # the share of decisions in which the learner's choice is played
        self._teacher, self._batch, self._buffer = teacher, batch, buffer
        self._generator = generator
        self._astray = np.zeros(len(batch), np.bool_)  # in an order that is not the teacher's

    def guide(self, view: View, games: Indices, actions: Indices) -> Indices:
        """Label the learner's decisions with the teacher's answers, and return those to play."""
        astray = self._astray[games] & follow_ups(view)
        answers = np.full(len(games), NONE)
        if not astray.all():
            answers[~astray] = self._ask(view.select(~astray))
        below = view.masks & (np.arange(view.ruleset.action_count) < answers[:, None])
        self._buffer.label(games, np.where(astray, NONE, below.sum(axis=1)))
        own = astray | (self._generator.random(len(games)) < self.own_moves)
        played = np.where(own, actions, answers)
        self._astray[games] = played != answers
        return played

    def give_head_start(self, most: int) -> None:
        """Let the teacher play each game a different way in, so that a rollout has every stage."""
        games = np.arange(len(self._batch))
        seating = Seating(self._batch, [self._teacher], restart=True)
        seating.seat(games, [0] * len(self._batch.ruleset.seats))
        seating.play(games, self._generator.permutation(games) * most // len(games))

    def _ask(self, view: View) -> Indices:
        name, answers = "the teacher's actions", self._teacher.act(view)
        actions = checks.indices(name, answers, len(view), view.ruleset.action_count)
        if not view.masks[np.arange(len(view)), actions].all():
            raise checks.IllegalActionError(f"one of {name} is illegal")
        return actions
