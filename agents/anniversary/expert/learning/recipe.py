"""The Anniversary games for `warboard train --method value`."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from warboard.agents.anniversary.bots import check_game
from warboard.agents.anniversary.expert import turn
from warboard.agents.anniversary.expert.agent import MOST_BUDGET, Model, SearchSettings, axis_first
from warboard.agents.anniversary.expert.learning import games, targets
from warboard.agents.anniversary.expert.learning.loss import losses
from warboard.agents.training.value.recipe import Experience, Job, Recipe, Samples
from warboard.configs.schema import Schema
from warboard.engine.anniversary.terms import POWERS
from warboard.engine.core.state import Ending, allocate, duplicate
from warboard.engine.game import Game
from warboard.engine.ruleset import load_ruleset

_MOST_ROUNDS = 60  # of a training game
_ROWS_A_TURN = 80
_Budget = Annotated[int, Field(ge=1, le=MOST_BUDGET)]


class Practice(Schema):
    """`configs/training/anniversary-value.toml` says what each means."""

    budget: tuple[_Budget, _Budget]
    discount: float = Field(gt=0, lt=1)
    td_lambda: float = Field(ge=0, le=1)
    other_games: list[str]


class AnniversaryRecipe(Recipe):
    Practice = Practice
    model: Model

    def game_bytes(self) -> int:
        return _MOST_ROUNDS * POWERS * _ROWS_A_TURN * games.ROW.itemsize

    def play(self, job: Job) -> Experience:
        played = [self._play_game(job, game) for game in range(job.games)]
        parts, results, turns, rounds = zip(*played, strict=True)
        samples = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        return Experience(
            samples, np.array(results), sum(turns), metrics={"rounds": np.mean(rounds)}
        )

    def _play_game(self, job: Job, game: int) -> tuple[Samples, float, int, int]:
        practice, seed = self.practice, job.seed + game
        choices = [self.ruleset, *practice.other_games]
        ruleset = load_ruleset(choices[np.random.default_rng(seed).integers(len(choices))])
        check_game(ruleset)
        if ruleset.generated:
            ruleset = Game(ruleset, seed).ruleset
        learner = (job.first_side + game + (not axis_first(ruleset))) % 2
        sides = [
            job.weights if side == learner else job.opponent or job.weights for side in range(2)
        ]
        budget = round(np.interp(job.progress, (0, 1), practice.budget))
        state = duplicate(ruleset.start)
        most = (
            min(ruleset.config["max_rounds"], _MOST_ROUNDS) * ruleset.tables["turn_count"][0].item()
        )
        turns, rows = allocate(games.TURN, most), allocate(games.ROW, most * _ROWS_A_TURN)
        settings, kept = SearchSettings(self.model, sides, budget), allocate(turn.KEPT, 2)
        count, noted = games.play_game(
            ruleset.tables, state, settings.records, kept, learner, seed, turns, rows
        )
        result = float(state["results"][0, 0]) * (1 if axis_first(ruleset) else -1)
        decided = state["ending"][0] in (Ending.RULES, Ending.TIEBREAK)
        samples = targets.samples(
            turns[:count],
            rows[:noted],
            result if decided else np.nan,
            practice.discount,
            practice.td_lambda,
        )
        return samples, result * (1 - 2 * learner), count, int(state["round_number"][0])

    def loss(self, parameters: Any, batch: Any) -> dict[str, Any]:
        return losses(self.model.graph, parameters, batch)
