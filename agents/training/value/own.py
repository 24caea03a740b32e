"""Training a user's torch module by TD(λ), on games in which it chooses among `expert`'s turns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from warboard.agents.networks.choosing import side_of_seat
from warboard.agents.networks.own_value import OwnValue, seen_by_sides
from warboard.agents.training.settings import Share
from warboard.agents.training.value.recipe import Experience, Job, Recipe
from warboard.configs.schema import Schema
from warboard.engine.batch import Batch
from warboard.engine.compile.interrupts import listen
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.play.players import Player
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import sides_of
from warboard.engine.turns import Chances, shares_of_win
from warboard.engine.view import View

_JUDGED_AT_ONCE = 256  # positions


class Practice(Schema):
    """configs/training/own-value.toml explains the keys."""

    budget_share: float = Field(gt=0, le=100)
    td_lambda: Share


class _Games(Seating):
    """Keeps the position at the start of each turn, which is what an evaluator is shown."""

    def __init__(self, batch: Batch, agents: Sequence[Player]) -> None:
        super().__init__(batch, agents)
        self.kept: list[tuple[Indices, Bytes, Indices]] = []  # games, and `seen_by_sides` of them
        self._turns = np.full(len(batch), -1)

    def ask(self, agent: int, games: Indices, view: View) -> bool:
        listen()
        turns = self.current("turns")[games]
        if (begun := turns != self._turns[games]).any():
            self.kept.append((games[begun], *seen_by_sides(view.select(begun))))
            self._turns[games] = turns
        return super().ask(agent, games, view)


def td_targets(games: Indices, values: Chances, results: Chances, td_lambda: float) -> Chances:
    """The λ-return of each position. They are in order of play, and `results` are by game."""
    targets, ahead = np.empty_like(values), results.copy()
    for row, game in reversed(list(enumerate(games.tolist()))):
        targets[row] = ahead[game]
        ahead[game] = td_lambda * targets[row] + (1 - td_lambda) * values[row]
    return targets


class OwnRecipe(Recipe):
    Practice = Practice
    model: OwnValue

    def __init__(self, model: OwnValue, practice: Any) -> None:
        super().__init__(model, practice)
        self._budget = math.ceil(practice.budget_share * model.expert().budget)
        model.expert(self._budget)  # which refuses one out of range

    def game_bytes(self) -> int:
        ruleset, sides = self.ruleset, len(sides_of(self.ruleset))
        turns = ruleset.config["max_rounds"] * len(ruleset.seats)
        viewers = 1 if sides == 2 else sides
        return 2 * turns * viewers * math.prod(ruleset.observation_shape)

    def play(self, job: Job) -> Experience:
        ruleset, model, count = self.ruleset, self.model, len(sides_of(self.ruleset))
        given = [job.weights] if job.opponent is None else [job.weights, job.opponent]
        batch = Batch(ruleset, job.games, job.seed, threads=1)
        seating = _Games(batch, [model.agent(weights, self._budget) for weights in given])
        every = np.arange(job.games)
        learners = (job.first_side + every) % count
        seating.seat(every, (side_of_seat(ruleset) != learners[:, None]) * (len(given) - 1))
        seating.play(every)

        games, seen, sides = map(np.concatenate, zip(*seating.kept, strict=True))
        judge, starts = model.judge(job.weights), range(0, len(games), _JUDGED_AT_ONCE)
        parts = (slice(start, start + _JUDGED_AT_ONCE) for start in starts)
        values = np.concatenate([judge.chances(ruleset, seen[part], sides[part]) for part in parts])
        results = shares_of_win(ruleset, seating.final("results"))
        targets = td_targets(games, values, results, self.practice.td_lambda)
        return Experience(
            samples={
                "observations": seen.reshape(-1, *ruleset.observation_shape),
                "targets": np.take_along_axis(targets, sides, 1).astype(np.float32).ravel(),
            },
            results=(count * results[every, learners] - 1) / (count - 1),
            steps=len(games),
            metrics={"turns": len(games) / job.games},
        )

    def loss(
        self, parameters: Mapping[str, Tensor], batch: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        logits = self.model.logits(parameters, batch["observations"])
        return {"result": functional.binary_cross_entropy_with_logits(logits, batch["targets"])}
