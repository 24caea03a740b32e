"""The network for WWII 1/2: one small scorer, shared by every square and amount."""

from typing import Literal

from warboard.agents.half.policy import features
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import RELU_GAIN, dense, mlp, read, relu
from warboard.agents.networks.policy import (
    Depth,
    Encoder,
    PolicyNetwork,
    Width,
    legal_actions,
    numbered,
)
from warboard.configs.schema import Schema


class SquaresSettings(Schema):
    kind: Literal["squares"]
    action_width: Width = 48
    action_depth: Depth = 2
    summary_width: Width = 96
    summary_depth: Depth = 1
    critic_width: Width | None = None  # that of the summary
    critic_depth: Depth = 2


class SquaresNetwork(PolicyNetwork):
    """Scores each legal action from its own features and a summary of the position."""

    Settings = SquaresSettings
    settings: SquaresSettings

    def describe(self) -> Graph:
        sizes, scale = self.settings, 1 / features.ONE
        size, legal = features.summary_size(len(self.ruleset.seats)), legal_actions(self.ruleset)
        facts = read("summary", size, scale=scale)
        summary = mlp(numbered("summary", sizes.summary_depth), facts, sizes.summary_width)
        actions = read("features", features.FEATURES, legal.rows, scale)
        hidden = dense("action", actions, sizes.action_width, gain=RELU_GAIN)
        hidden = relu(hidden + dense("context", summary, sizes.action_width))
        hidden = mlp(numbered("mix", sizes.action_depth - 1), hidden, sizes.action_width)
        width = sizes.critic_width or sizes.summary_width
        critic = mlp(numbered("critic0", sizes.critic_depth), facts, width)
        return Graph(
            features.SAMPLE,
            logits=dense("score", hidden, 1, gain=0.1),
            value=dense("value", critic, 1, gain=0.1),
        )

    def make_encoder(self) -> Encoder:
        return Encoder(features.encode, self.ruleset.tables)
