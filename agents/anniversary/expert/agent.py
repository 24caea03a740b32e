"""The value's model, and the player that searches with it."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictInt

from warboard.agents.anniversary.bots import check_game
from warboard.agents.anniversary.expert import style, turn
from warboard.agents.anniversary.expert.style import Style
from warboard.agents.anniversary.expert.value import board_network, network
from warboard.agents.anniversary.expert.value.features import Stake
from warboard.agents.anniversary.strategy import DEFAULT, Strategy, load_strategy
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.compiled import CompiledGraph
from warboard.agents.networks.gradients import with_transposes
from warboard.agents.networks.value import ValueAgent, ValueModel
from warboard.configs.errors import within
from warboard.configs.files import merge
from warboard.configs.schema import validate
from warboard.engine import checks
from warboard.engine.anniversary.terms import AXIS
from warboard.engine.core.state import allocate, duplicate
from warboard.engine.play.policies import Planner, Policy
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View

BUDGET, MOST_BUDGET = 1000, 1_000_000
_VARIETY = 3.0  # of the candidates for a user's evaluator
_Width = Annotated[StrictInt, Field(ge=1, le=network.MOST_WIDTH)]
_FIRST_LEADS = ("material", "income", "value", "cities", "victory")  # count before any learning


class Settings(Style):
    hidden: list[_Width] = Field([64, 32], min_length=1, max_length=len(network.HIDDEN_NAMES))
    width: int = Field(0, ge=0, le=1024)  # of the board's network; 0 for none
    layers: int = Field(0, ge=0, le=32)
    learned_style: bool = False  # whether it has factors for `Style`; only with a `width`
    axis: dict[str, Any]  # changes to the script's strategy
    allies: dict[str, Any]


class Model(ValueModel):
    Settings = Settings

    def __init__(self, ruleset: Ruleset, settings: Any) -> None:
        super().__init__(ruleset, settings)
        self.graph, self.strategies = network.region_graph(settings.hidden), []
        sizes = settings.width, settings.layers
        self.board = board_network.graphs(*sizes, settings.margin) if settings.width else None
        default = load_strategy(DEFAULT).model_dump()
        for side in ("axis", "allies"):
            with within(side):
                self.strategies.append(validate(Strategy, merge(default, getattr(settings, side))))

    @classmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        return Path(__file__).with_name("shipped")

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tensor.shape for name, tensor in self.first_weights(0).items()}

    def first_weights(self, seed: int) -> Tensors:
        """The last layer is zero but for one bias, which makes the value a rule of thumb."""
        layers = self.graph.first_weights(seed).items()
        weights = {name.removesuffix("_weight"): tensor.T.copy() for name, tensor in layers}
        weights["last_bias"][Stake.EXPOSURE] = -0.8
        if self.board and self.settings.learned_style:
            weights[style.TENSOR] = np.zeros(style.POWERS, np.float32)
        if self.board:
            return weights | board_network.first_weights(self.board.learning, seed)
        leads = [name in _FIRST_LEADS for name in network.SUMMARY.names or ()]
        return weights | {network.RESULT_TENSOR: np.array([0, *leads], np.float32)}

    def compiled(self, weights: Tensors) -> dict[str, CompiledGraph]:
        """By their fields in `Networks`."""
        local = {"region": self.graph} | ({} if self.board else {"result": network.RESULT_GRAPH})
        found = {
            name: CompiledGraph(graph, network.layer_tensors(graph, weights))
            for name, graph in local.items()
        }
        if self.board:
            found["judging"] = CompiledGraph(self.board.judging, weights)
            found["pricing"] = CompiledGraph(self.board.pricing, with_transposes(weights))
        return found

    def agent(self, weights: Tensors, budget: int | None = None) -> "ExpertAgent":
        return ExpertAgent(self, weights, BUDGET if budget is None else budget)


class SearchSettings:
    """`records` has one of `turn.SETTINGS` for each of `weights`, and points into this object."""

    def __init__(self, model: Model, weights: list[Tensors], budget: int) -> None:
        self.records, self._networks = allocate(turn.SETTINGS, len(weights)), []
        self.records["budget"], self.records["priced"] = budget, model.board is not None
        for record, tensors in zip(self.records, weights, strict=True):
            style.write(record, model.settings, tensors.get(style.TENSOR))
            for side, strategy in enumerate(model.strategies):
                strategy.write(record["script"]["sides"][side])
            self._networks.append(model.compiled(tensors))
            for name, compiled in self._networks[-1].items():
                record["net"][name] = compiled.program[0]


def axis_first(ruleset: Ruleset) -> bool:
    return bool(AXIS >> int(ruleset.tables["power_of"][0, 0]) & 1)


class ExpertAgent(ValueAgent):
    """`budget` is the hundreds of regions that a power of the usual size may judge in a turn."""

    def __init__(self, model: Model, weights: Tensors, budget: int) -> None:
        self.budget = checks.whole_number("budget", budget, 1, MOST_BUDGET)
        self._made_of = model, weights, self.budget
        self._settings = SearchSettings(model, [weights], self.budget)
        self._policy = Planner(turn.choose, 10.0 + self.budget, self._settings.records, turn.KEPT)
        self._varied = duplicate(self._settings.records)
        self._varied["variety"] = _VARIETY
        self._varied_policy = Planner(turn.choose, 10.0 + self.budget, self._varied, turn.KEPT)
        self._judge = Policy(turn.axis_chance, 300.0, self._settings.records)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its settings hold addresses, which mean nothing in another process."""
        return type(self), self._made_of, {"folder": self.folder, "measurements": self.measurements}

    def compiled_policy(self, ruleset: Ruleset) -> Planner:
        check_game(ruleset)
        return self._policy

    def varied_policy(self, ruleset: Ruleset) -> Planner:
        check_game(ruleset)
        return self._varied_policy

    def raw_chances(self, view: View) -> NDArray[np.float64]:
        check_game(view.ruleset)
        axis = self._judge.answer(view) / turn.CERTAIN
        return axis if axis_first(view.ruleset) else 1 - axis
