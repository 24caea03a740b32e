"""A user's torch module as a value. Its agent is `expert`, with the module as its evaluator."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field, StrictInt
from torch import Tensor, nn

from warboard.agents.networks import choosing
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.networks.own import TRIAL_GAMES, OwnModule
from warboard.agents.networks.policy import OwnClass
from warboard.agents.networks.value import (
    EvaluatedAgent,
    ValueAgent,
    ValueModel,
    expert_agent,
    expert_folder,
)
from warboard.configs.errors import InputError, within
from warboard.configs.schema import Schema
from warboard.engine.batch import Batch, wants_graph
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.engine.turns import Chances
from warboard.engine.view import View

_CPU = torch.device("cpu")


class OwnValueSettings(Schema):
    """configs/training/own-value.toml explains the keys."""

    kind: Literal["own-value"]
    options: dict[str, Any] = Field(default_factory=dict)
    candidates: StrictInt = Field(ge=1, le=choosing.MOST)
    dice: StrictInt = Field(ge=1, le=choosing.MOST)


class OwnValue(ValueModel):
    """The module maps observations to the log odds that the side which sees them wins.

    It gets them as floats, or as a dict of tensors if it has `observation = "graph"`.
    """

    Settings = OwnValueSettings
    settings: OwnValueSettings

    def __init__(self, ruleset: Ruleset, settings: OwnValueSettings, own: OwnClass) -> None:
        super().__init__(ruleset, settings)
        self.own, self._module = own, OwnModule(own, ruleset, settings.options)
        self._experts: dict[int | None, ValueAgent] = {}  # by budget
        with within(self._module.name):
            self._as_graph = wants_graph(getattr(self._module.module, "observation", "plain"))
        trial = Batch(ruleset, TRIAL_GAMES, threads=1).observations.copy()
        found = self._module.shapes_returned(_inputs(ruleset, trial, self._as_graph, _CPU))
        if found not in ([(TRIAL_GAMES,)], [(TRIAL_GAMES, 1)]):
            raise InputError(
                f"{self._module.name} must return a logit of winning for each observation, as "
                f"shape ({TRIAL_GAMES},) for {TRIAL_GAMES}, not {', '.join(map(str, found))}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the class as it was named."""
        return type(self), (self.ruleset, self.settings, self.own)

    def table(self) -> dict[str, Any]:
        return {"version": self.version, **self.settings.model_dump()}

    @classmethod
    def shipped(cls, ruleset: Ruleset) -> Path:
        return expert_folder(ruleset)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self._module.shapes

    def first_weights(self, seed: int) -> Tensors:
        return self._module.first_weights(seed)

    def expert(self, budget: int | None = None) -> ValueAgent:
        if budget not in self._experts:
            self._experts[budget] = expert_agent(self.ruleset, budget)
        return self._experts[budget]

    def judge(self, weights: Tensors) -> "OwnJudge":
        return OwnJudge(self._module.holding(weights), self._as_graph)

    def agent(self, weights: Tensors, budget: int | None = None) -> EvaluatedAgent:
        settings, judge = self.settings, self.judge(weights)
        return self.expert(budget).with_evaluator(judge, settings.candidates, settings.dice)

    def logits(self, parameters: Mapping[str, Tensor], observations: Tensor) -> Tensor:
        """With gradients, on the device of `observations`."""
        device = observations.device
        inputs = _inputs(self.ruleset, observations, self._as_graph, device)
        return self._module.call(parameters, inputs, device).reshape(-1)


class OwnJudge:
    """A module with its weights, as an evaluator on the CPU."""

    def __init__(self, module: nn.Module, as_graph: bool) -> None:
        self.module, self._as_graph = module, as_graph

    def win_chances(self, view: View) -> Chances:
        return self.chances(view.ruleset, *seen_by_sides(view))

    def chances(self, ruleset: Ruleset, observations: Bytes, sides: Indices) -> Chances:
        """By row and side, from what `seen_by_sides` gave."""
        flat = observations.reshape(-1, *ruleset.observation_shape)
        with torch.no_grad():
            logits = self.module(_inputs(ruleset, flat, self._as_graph, _CPU))
        if logits.isnan().any():
            raise InputError(f"{type(self.module).__name__} returned NaN for a position")
        own = logits.double().sigmoid().numpy().reshape(sides.shape)
        return own if sides.shape[1] > 1 else np.where(sides == [0, 1], own, 1 - own)


def seen_by_sides(view: View) -> tuple[Bytes, Indices]:
    """Observations by row and viewer, and each viewer's side.

    With two sides the one viewer is the mover. With more, each side has one.
    """
    ruleset, sides = view.ruleset, sides_of(view.ruleset)
    if len(sides) == 2:
        return view.observations[:, None], choosing.side_of_seat(ruleset)[view.seats, None]
    batch = Batch(ruleset, len(view), threads=1)
    batch.load(view.save())
    seen = [batch.observe(np.full(len(view), ruleset.sides.index(side))) for side in sides]
    return np.stack(seen, axis=1), np.tile(np.arange(len(sides)), (len(view), 1))


def _inputs(ruleset: Ruleset, seen: Bytes | Tensor, as_graph: bool, device: torch.device) -> Any:
    observations = torch.as_tensor(seen)
    if not as_graph:
        return observations.to(device).float()
    graph = ruleset.features.graph(observations.cpu().numpy())
    return {key: torch.from_numpy(array).to(device) for key, array in graph.items()}
