"""A warm start: MaskablePPO's rollouts, learned from by copying a teacher's answers."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from warboard.agents.base import Agent
from warboard.agents.training.encoded import EncodedEnv
from warboard.agents.training.policy import NetworkPolicy
from warboard.agents.training.settings import Imitation
from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.core.state import Indices
from warboard.engine.view import follow_ups
from warboard.envs.learner import LearnerGames

_UNLABELLED = -1


class Lesson:
    """Asks the teacher in the learner's own positions, as DAgger does."""

    def __init__(
        self, settings: Imitation, teacher: Agent, games: LearnerGames, draws: np.random.Generator
    ) -> None:
        self.settings = settings
        self.own_moves = 0.0  # the share of decisions in which the learner's choice is played
        self.labels: list[Indices] = []
        self._teacher, self._games, self._draws = teacher, games, draws
        self._astray = np.zeros(games.size, np.bool_)  # in an order that is not the teacher's

    def guide(self, actions: Indices) -> Indices:
        """Note the teacher's answers, and return the actions to play."""
        self._astray &= follow_ups(self._games.view())
        taught = (~self._astray).nonzero()[0]
        labels = np.full(len(actions), _UNLABELLED)
        labels[taught] = self._ask(taught)
        self.labels.append(labels)
        own = self._astray | (self._draws.random(len(actions)) < self.own_moves)
        played = np.where(own, actions, labels)
        self._astray |= played != labels
        return played

    def spread_games(self) -> None:
        """Let the teacher play each game a different way in, so that a rollout has every stage."""
        size = self._games.size
        lengths = self._draws.permutation(size) * self.settings.head_start // size
        self._games.skip(lengths, self._ask)

    def _ask(self, games: Indices) -> Indices:
        view = self._games.view(games)
        answers = self._teacher.act(view) if len(games) else games
        name = "the teacher's actions"
        actions = checks.indices(name, answers, len(games), view.ruleset.action_count)
        if not view.masks[np.arange(len(games)), actions].all():
            raise checks.IllegalActionError(f"one of {name} is illegal")
        return actions


class WarmStartedPPO(MaskablePPO):
    """While it has a lesson it imitates: alone at first, and later perhaps by turns with PPO."""

    lesson: Lesson | None = None
    reinforcing = True

    def save(self, *arguments: Any, **options: Any) -> None:
        """For callbacks: SB3's zip of this model could not be loaded."""
        raise InputError("a run saves its own checkpoints, so a callback cannot save the model")

    def give_head_start(self, lesson: Lesson) -> None:
        assert isinstance(self.env, EncodedEnv)
        lesson.spread_games()
        self._last_obs = self.env.inputs()

    def train(self) -> None:
        assert isinstance(self.policy, NetworkPolicy)
        if self.reinforcing:
            super().train()
        if self.lesson is not None:
            cooled, self.policy.temperature = self.policy.temperature, 1.0
            self._imitate(self.policy, self.lesson)
            self.policy.temperature = cooled

    def _imitate(self, policy: NetworkPolicy, lesson: Lesson) -> None:
        """The critic meanwhile learns what the games are worth."""
        settings, optimizer, buffer = lesson.settings, policy.optimizer, self.rollout_buffer
        buffer.actions[..., 0] = lesson.labels[-self.n_steps :]
        lesson.labels.clear()
        self._update_learning_rate(optimizer)
        for _ in range(1 if self.reinforcing else settings.n_epochs):
            for samples in buffer.get(settings.batch_size):
                labels = samples.actions.long().reshape(-1, 1)
                known = labels != _UNLABELLED
                logs, values = policy.outputs(samples.observations, samples.action_masks)
                taught = torch.where(known, logs.gather(1, labels.clamp(min=0)), 0)
                surprise = -taught.sum() / known.sum().clamp(min=1)
                error = torch.nn.functional.mse_loss(values.reshape(-1), samples.returns)
                optimizer.zero_grad()
                (surprise + self.vf_coef * error).backward()
                torch.nn.utils.clip_grad_norm_(policy.parameters(), self.max_grad_norm)
                optimizer.step()
                agreed = (logs.argmax(dim=1, keepdim=True) == labels).sum() / known.sum().clamp(
                    min=1
                )
                self.logger.record_mean("imitation/loss", surprise.item())
                self.logger.record_mean("imitation/agreement", agreed.item())
                self.logger.record_mean("train/value_loss", error.item())
