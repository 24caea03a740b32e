"""The Anniversary games as a family whose value can be learned."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from warboard.agents.anniversary.bots import check_game
from warboard.agents.anniversary.expert import judge, style, turn
from warboard.agents.anniversary.expert.learning import games, targets
from warboard.agents.anniversary.expert.value.features import EXPOSURE
from warboard.agents.anniversary.expert.value.network import NETWORK
from warboard.agents.value.family import Family, Harvest, Job, Samples, Tensors, ValueAgent
from warboard.configs.schema import Schema
from warboard.engine import checks
from warboard.engine.anniversary.terms import AXIS
from warboard.engine.core.state import Ending, Records, allocate, duplicate
from warboard.engine.play.policies import Planner, Policy
from warboard.engine.ruleset import Ruleset, load_ruleset
from warboard.engine.view import View

BUDGET = 1000
MOST_BUDGET = 1_000_000
_MOST_ROUNDS = 60  # of a training game
_ROWS_A_TURN = 80
_Budget = Annotated[int, Field(ge=1, le=MOST_BUDGET)]


class Practice(Schema):
    """`configs/training/anniversary-value.toml` says what each means."""

    budget: tuple[_Budget, _Budget]
    discount: float = Field(gt=0, lt=1)
    trust: float = Field(ge=0, le=1)
    other_games: list[str]


def _settings(sides: list[Tensors], numbers: style.Settings, budget: int) -> Records:
    records = allocate(turn.SETTINGS, len(sides))
    for record, weights in zip(records, sides, strict=True):
        numbers.write(record["style"], record["script"]["sides"])
        for name, tensor in weights.items():
            record["net"][name] = tensor
    records["budget"] = budget
    return records


def _axis_first(ruleset: Ruleset) -> bool:
    return bool(AXIS >> int(ruleset.tables["power_of"][0, 0]) & 1)


class ExpertAgent(ValueAgent):
    """`budget` is the hundreds of regions that a power of the usual size may judge in a turn."""

    def __init__(self, weights: Tensors, numbers: style.Settings, budget: int) -> None:
        self.budget = checks.whole_number("budget", budget, 1, MOST_BUDGET)
        self._settings = _settings([weights], numbers, self.budget)
        self._policy = Planner(turn.choose, 10.0 + self.budget, self._settings, turn.KEPT)
        self._judge = Policy(judge.axis_chance, 300.0, self._settings)

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        check_game(ruleset)
        return self._policy

    def win_chances(self, view: View) -> NDArray[np.float64]:
        check_game(view.ruleset)
        axis = self._judge.answer(view) / judge.CERTAIN
        return axis if _axis_first(view.ruleset) else 1 - axis


class ValueFamily(Family):
    Settings = style.Settings
    Practice = Practice

    @classmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        return Path(__file__).with_name("shipped")

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: NETWORK[name].shape for name in NETWORK.names or ()}

    def first_weights(self, seed: int) -> Tensors:
        """With a last layer of zeros, the value is the hand-set one."""
        generator = np.random.default_rng(seed)
        weights = {name: np.zeros(shape, np.float32) for name, shape in self.shapes().items()}
        for name in ("first", "second"):
            shape = weights[name].shape
            weights[name][:] = generator.normal(0, (2 / shape[0]) ** 0.5, shape)
        weights["last_bias"][EXPOSURE] = -0.8
        weights["signs"][1:6] = 1.0
        return weights

    def agent(self, weights: Tensors, budget: int | None = None) -> ExpertAgent:
        return ExpertAgent(weights, self.settings, BUDGET if budget is None else budget)

    def play(self, job: Job) -> Harvest:
        played = [self._play_game(job, game) for game in range(job.games)]
        parts, results, turns, rounds = zip(*played, strict=True)
        samples = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        return Harvest(samples, np.array(results), sum(turns), notes={"rounds": np.mean(rounds)})

    def _play_game(self, job: Job, game: int) -> tuple[Samples, float, int, int]:
        practice, seed = self.practice, job.seed + game
        choices = [self.ruleset, *practice.other_games]
        ruleset = load_ruleset(choices[np.random.default_rng(seed).integers(len(choices))])
        check_game(ruleset)
        learner = (job.first_side + game + (not _axis_first(ruleset))) % 2
        sides = [job.weights if side == learner else job.rival or job.weights for side in range(2)]
        budget = round(np.interp(job.progress, (0, 1), practice.budget))
        state = duplicate(ruleset.start)
        most = (
            min(ruleset.config["max_rounds"], _MOST_ROUNDS) * ruleset.tables["turn_count"][0].item()
        )
        turns, rows = allocate(games.TURN, most), allocate(games.ROW, most * _ROWS_A_TURN)
        settings, kept = _settings(sides, self.settings, budget), allocate(turn.KEPT, 2)
        count, noted = games.play_game(
            ruleset.tables, state, settings, kept, learner, seed, turns, rows
        )
        result = float(state["results"][0, 0]) * (1 if _axis_first(ruleset) else -1)
        decided = state["ending"][0] in (Ending.RULES, Ending.TIEBREAK)
        samples = targets.samples(
            turns[:count],
            rows[:noted],
            result if decided else np.nan,
            practice.discount,
            practice.trust,
        )
        return samples, result * (1 - 2 * learner), count, int(state["round_number"][0])

    def loss(self, parameters: Any, batch: Any) -> dict[str, Any]:
        from warboard.agents.anniversary.expert.learning.loss import loss  # it imports torch

        return loss(parameters, batch)
