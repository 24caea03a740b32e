"""The network for WWII 1/2: one small scorer, shared by every square and amount."""

from typing import Literal

import numpy as np
from pydantic import Field

from warboard.agents.half.policy import features
from warboard.agents.networks.network import RELU_GAIN, Array, Masks, Network, Ops, Weights, layer
from warboard.configs.errors import InputError
from warboard.configs.schema import Schema
from warboard.engine.core.state import Bytes
from warboard.engine.half.state import ACTIONS
from warboard.engine.ruleset import Ruleset


class SquaresSettings(Schema):
    kind: Literal["squares"]
    action_width: int = Field(48, ge=1, le=1024)
    summary_width: int = Field(96, ge=1, le=4096)


class SquaresNetwork(Network):
    """Scores each legal action from its own features and a summary of the position.

    About a quarter of the actions are legal, so scoring only those is the main saving.
    """

    Settings = SquaresSettings
    settings: SquaresSettings

    def __init__(self, settings: SquaresSettings, ruleset: Ruleset) -> None:
        if ruleset.family != "wwii-half":
            raise InputError(f"the kind 'squares' cannot play {ruleset.name}")
        super().__init__(settings, ruleset)
        self._chart = np.array(ruleset.tables["chart"][0])
        self._summary_size = features.summary_size(len(ruleset.seats))
        self.input_size = features.ACTION_BYTES + self._summary_size

    def encode(self, observations: Bytes, masks: Masks = None) -> Bytes:
        flat = np.require(observations, np.uint8, ["C", "W"]).reshape(-1, self._observation_size)
        inputs = np.zeros((len(flat), self.input_size), np.uint8)
        features.encode(flat, len(self.ruleset.seats), self._chart, inputs)
        return inputs

    def layers(self) -> dict[str, tuple[int, int, float]]:
        narrow, wide = self.settings.action_width, self.settings.summary_width
        return {
            "summary": (self._summary_size, wide, RELU_GAIN),
            "context": (wide, narrow, 1.0),
            "action": (features.FEATURES, narrow, RELU_GAIN),
            "mix": (narrow, narrow, RELU_GAIN),
            "score": (narrow, 1, 0.1),
            "critic0": (self._summary_size, wide, RELU_GAIN),
            "critic1": (wide, wide, RELU_GAIN),
            "value": (wide, 1, 0.1),
        }

    def trunk(self, ops: Ops, weights: Weights, inputs: Array) -> tuple[Array, Array]:
        return inputs, ops.real(inputs[:, features.ACTION_BYTES :]) / features.ONE

    def logits(self, ops: Ops, weights: Weights, trunk: tuple[Array, Array], masks: Array) -> Array:
        inputs, summary = trunk
        context = layer(ops, weights, "context", ops.relu(layer(ops, weights, "summary", summary)))
        legal = ops.places(masks)
        games = legal // ACTIONS
        # The summary is a whole number of rows, so the input is all rows.
        row_numbers = legal + games * (self._summary_size // features.FEATURES)
        rows = ops.real(ops.rows(inputs.reshape(-1, features.FEATURES), row_numbers))
        hidden = ops.linear(rows, weights["action_weight"] / features.ONE, weights["action_bias"])
        hidden += ops.rows(context, games)
        hidden = ops.relu(layer(ops, weights, "mix", ops.relu(hidden)))
        scores = layer(ops, weights, "score", hidden).reshape(-1)
        return ops.spread(scores, legal, len(inputs) * ACTIONS).reshape(-1, ACTIONS)

    def values(self, ops: Ops, weights: Weights, trunk: tuple[Array, Array]) -> Array:
        hidden = ops.relu(layer(ops, weights, "critic0", trunk[1]))
        return layer(ops, weights, "value", ops.relu(layer(ops, weights, "critic1", hidden)))
