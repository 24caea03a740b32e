"""A multi-layer perceptron, which fits any game."""

from typing import Annotated, Literal

from pydantic import Field

from warboard.agents.networks.network import RELU_GAIN, Array, Network, Ops, Weights, layer
from warboard.configs.schema import Schema


class DenseSettings(Schema):
    kind: Literal["dense"]
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = Field([128, 128], max_length=16)
    activation: Literal["relu", "tanh"] = "relu"
    inputs: Literal["root", "raw"] = "root"  # the square root tames counts of up to 255


class DenseNetwork(Network):
    Settings = DenseSettings
    settings: DenseSettings

    def layers(self) -> dict[str, tuple[int, int, float]]:
        layers, width = {}, self.input_size
        for depth, size in enumerate(self.settings.hidden):
            layers[f"hidden{depth}"] = (width, size, RELU_GAIN)
            width = size
        return {
            **layers,
            "actions": (width, self.ruleset.action_count, 0.01),
            "value": (width, 1, 0.1),
        }

    def trunk(self, ops: Ops, weights: Weights, inputs: Array) -> Array:
        x = ops.real(inputs)
        if self.settings.inputs == "root":
            x = ops.sqrt(x)
        activate = ops.relu if self.settings.activation == "relu" else ops.tanh
        for depth in range(len(self.settings.hidden)):
            x = activate(layer(ops, weights, f"hidden{depth}", x))
        return x

    def logits(self, ops: Ops, weights: Weights, trunk: Array, masks: Array) -> Array:
        return layer(ops, weights, "actions", trunk)

    def values(self, ops: Ops, weights: Weights, trunk: Array) -> Array:
        return layer(ops, weights, "value", trunk)
