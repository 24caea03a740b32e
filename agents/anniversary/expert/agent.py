"""The value's model, and the player that searches with it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from warboard.agents.anniversary.bots import check_game
from warboard.agents.anniversary.expert import judge, style, turn
from warboard.agents.anniversary.expert.value.features import EXPOSURE
from warboard.agents.anniversary.expert.value.network import NETWORK
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.value import ValueAgent, ValueModel
from warboard.engine import checks
from warboard.engine.anniversary.terms import AXIS
from warboard.engine.core.state import Records, allocate
from warboard.engine.play.policies import Planner, Policy
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View

BUDGET = 1000
MOST_BUDGET = 1_000_000


def search_settings(sides: list[Tensors], numbers: style.Settings, budget: int) -> Records:
    records = allocate(turn.SETTINGS, len(sides))
    for record, weights in zip(records, sides, strict=True):
        numbers.write(record["style"], record["script"]["sides"])
        for name, tensor in weights.items():
            record["net"][name] = tensor
    records["budget"] = budget
    return records


def axis_first(ruleset: Ruleset) -> bool:
    return bool(AXIS >> int(ruleset.tables["power_of"][0, 0]) & 1)


class ExpertAgent(ValueAgent):
    """`budget` is the hundreds of regions that a power of the usual size may judge in a turn."""

    def __init__(self, weights: Tensors, numbers: style.Settings, budget: int) -> None:
        self.budget = checks.whole_number("budget", budget, 1, MOST_BUDGET)
        self._settings = search_settings([weights], numbers, self.budget)
        self._policy = Planner(turn.choose, 10.0 + self.budget, self._settings, turn.KEPT)
        self._judge = Policy(judge.axis_chance, 300.0, self._settings)

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        check_game(ruleset)
        return self._policy

    def raw_chances(self, view: View) -> NDArray[np.float64]:
        check_game(view.ruleset)
        axis = self._judge.answer(view) / judge.CERTAIN
        return axis if axis_first(view.ruleset) else 1 - axis


class Model(ValueModel):
    Settings = style.Settings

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
