"""The value's model, and the player that searches with it."""

from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictInt

from warboard.agents.half.expert import network, turn
from warboard.agents.half.expert.turn import MOST_BUDGET
from warboard.agents.half.expert.weights import Size, first_weights, shapes
from warboard.agents.half.worth import seats_of
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.value import ValueAgent, ValueModel
from warboard.configs.errors import InputError
from warboard.configs.schema import Schema
from warboard.engine import View, checks
from warboard.engine.core.state import allocate
from warboard.engine.play.policies import Planner, Policy
from warboard.engine.ruleset import Ruleset

BUDGET = 200
_Units = Annotated[StrictInt, Field(ge=4, le=1024, multiple_of=4)]  # as many for each seat


class ExpertAgent(ValueAgent):
    """`budget` is roughly the number of positions that it opens in a turn."""

    def __init__(self, size: Size, weights: Tensors, budget: int | None = None) -> None:
        given = BUDGET if budget is None else budget
        self.budget = checks.whole_number("budget", given, 1, MOST_BUDGET)
        self._seats = size.seats
        settings = allocate(network.sized(turn.Settings, size), 1)
        network.write(size, weights, settings["net"])
        settings["budget"] = self.budget
        self._policy = Planner(turn.choose, 10.0 + self.budget, settings, turn.MEMORY)
        judging = min(self.budget, turn.JUDGING_BUDGET)
        self._judge = Policy(turn.first_seats_chance, 10.0 + 4 * judging, settings)
        varied = allocate(settings.dtype, 1)
        varied[:], varied["varied"] = settings, True
        self._varied = Planner(turn.choose, self._policy.effort, varied, turn.MEMORY)

    def compiled_policy(self, ruleset: Ruleset) -> Planner:
        if seats_of(ruleset) != self._seats:
            raise InputError(f"these weights are for {self._seats} players, not {ruleset.name}")
        return self._policy

    def varied_policy(self, ruleset: Ruleset) -> Planner:
        self.compiled_policy(ruleset)
        return self._varied

    def raw_chances(self, view: View) -> NDArray[np.float64]:
        self.compiled_policy(view.ruleset)
        return self._judge.answer(view) / turn.CERTAIN


class Settings(Schema):
    """configs/training/wwii-half-value.toml explains the keys."""

    width: StrictInt = Field(128, ge=32, le=2048, multiple_of=32)
    hidden: list[_Units] = Field([32], min_length=1, max_length=6)
    patterns: StrictInt = Field(0, ge=0, le=512, multiple_of=32)


class Model(ValueModel):
    Settings = Settings

    @property
    def size(self) -> Size:
        given = self.settings
        return Size(len(self.ruleset.seats), given.width, tuple(given.hidden), given.patterns)

    @classmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        name = "wwii-half" if len(ruleset.seats) == 2 else "wwii-half-4p"
        return Path(__file__).parent / "shipped" / name

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return shapes(self.size)

    def first_weights(self, seed: int) -> Tensors:
        return first_weights(self.size, seed)

    def agent(self, weights: Tensors, budget: int | None = None) -> ExpertAgent:
        return ExpertAgent(self.size, weights, budget)
