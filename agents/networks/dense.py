"""A multi-layer perceptron on the flat observation, which fits any game."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from warboard.agents.networks import layers
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import Node, dense
from warboard.agents.networks.policy import LEGAL, Encoder, PolicyNetwork, Width, legal_actions
from warboard.configs.schema import Schema
from warboard.engine.compile.addresses import array_at
from warboard.engine.compile.linking import Address, separate
from warboard.engine.compile.records import copy_first

_START = LEGAL.itemsize


class DenseSettings(Schema):
    kind: Literal["dense"]
    hidden: list[Width] = Field([128, 128], max_length=16)
    activation: Literal["relu", "tanh"] = "relu"
    inputs: Literal["root", "raw"] = "root"  # the square root tames counts of up to 255


class FlatNetwork(PolicyNetwork):
    """One whose sample is the observation itself."""

    def observation(self) -> tuple[np.dtype[np.void], Node]:
        """The sample's type, and the node that reads it."""
        size = math.prod(self.ruleset.observation_shape)
        sample = np.dtype([*LEGAL.descr, ("observation", np.uint8, (size,))], align=True)
        return sample, layers.read("observation", size)

    def make_encoder(self) -> Encoder:
        return Encoder(_copy, np.array([math.prod(self.ruleset.observation_shape)], np.int64))


class DenseNetwork(FlatNetwork):
    Settings = DenseSettings
    settings: DenseSettings

    def describe(self) -> Graph:
        sample, x = self.observation()
        if self.settings.inputs == "root":
            x = layers.sqrt(x)
        for depth, width in enumerate(self.settings.hidden):
            x = dense(f"hidden{depth}", x, width, self.settings.activation)
        scores = dense("actions", x, self.ruleset.action_count, gain=0.01)
        logits = layers.pick(scores, legal_actions(self.ruleset))
        return Graph(sample, logits=logits, value=dense("value", x, 1, gain=0.1))


@separate
def _copy(constants: Address, scratch: Address, observation: Address, sample: Address) -> int:
    size = array_at(constants, np.int64, 1)[0]
    target = array_at(sample, np.uint8, _START + size)[_START:]
    copy_first(target, array_at(observation, np.uint8, size), size)
    return 0
