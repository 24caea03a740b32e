"""The network for the Anniversary games: regions share a scorer, and hear from their neighbours."""

from typing import Literal

from warboard.agents.anniversary.policy import features
from warboard.agents.anniversary.policy.atlas import ROOM, make_atlas
from warboard.agents.anniversary.policy.features import MOST_BORDERS, SIGNALS, SLOTS, WIDTH, Context
from warboard.agents.anniversary.policy.goal import GoalFact, GoalMark
from warboard.agents.anniversary.policy.scales import ONE
from warboard.agents.networks import layers
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import RELU_GAIN, Index, Rows, dense, mlp, read
from warboard.agents.networks.policy import (
    Depth,
    Encoder,
    PolicyNetwork,
    Width,
    legal_actions,
    numbered,
)
from warboard.configs.errors import InputError
from warboard.configs.schema import Schema
from warboard.engine.anniversary.ruleset import AnniversaryRuleset

_SLOTS, _NEIGHBOURS = Rows("slot_count", SLOTS), Rows("neighbour_count", ROOM)
_BORDERS = Rows("border_count", MOST_BORDERS)
_HEAD_START = 20.0  # of the logits of the actions that have a slot


class MapSettings(Schema):
    kind: Literal["map"]
    action_width: Width = 96
    action_depth: Depth = 2
    message_width: Width = 16
    summary_width: Width = 128
    summary_depth: Depth = 2
    critic_width: Width = 64
    critic_depth: Depth = 2
    sees_goal: bool = False  # all of it. Without this, it sees only which territories are in it


class MapNetwork(PolicyNetwork):
    """Scores each legal action from its row, its neighbours' messages and the summary."""

    Settings = MapSettings
    settings: MapSettings
    ruleset: AnniversaryRuleset
    fits_any_board = True
    temperature = 0.05  # a game has thousands of decisions in which to blunder

    def describe(self) -> Graph:
        sizes, legal, regions = (
            self.settings,
            legal_actions(self.ruleset),
            len(self.ruleset.regions),
        )
        if sum(sorted(self.ruleset.adjacency.sum(axis=1))[-SLOTS:]) > MOST_BORDERS:
            raise InputError(f"no {SLOTS} regions may have over {MOST_BORDERS:,} borders in all")

        # 1. The position as a whole.
        facts = read("context", int(Context.END), scale=1 / ONE)
        critic = facts[: Context.ORIGIN]
        if sizes.sees_goal:
            goal = read("goal_facts", int(GoalFact.END), scale=1 / ONE)
            facts, critic = layers.join(facts, goal), layers.join(critic, goal)
        summary = mlp(numbered("summary0", sizes.summary_depth), facts, sizes.summary_width)
        critic = mlp(numbered("critic0", sizes.critic_depth), critic, sizes.critic_width)

        # 2. Each action, and for a region the sum of its neighbours' messages.
        signals = read("signals", SIGNALS, _NEIGHBOURS, 1 / ONE)
        messages = layers.neighbour_sum(
            dense("message", signals, sizes.message_width, "relu", gain=0.5),
            sources=Index("border_neighbours", _BORDERS, _NEIGHBOURS),
            targets=Index("border_slots", _BORDERS, _SLOTS),
        )
        actions = layers.join(read("features", WIDTH, _SLOTS, 1 / ONE), messages)
        if sizes.sees_goal:
            actions = layers.join(actions, read("goal_marks", int(GoalMark.END), _SLOTS, 1 / ONE))

        # 3. The question both shifts what is seen in an action and weighs what comes of it.
        width = sizes.action_width
        context = dense("context", summary, 2 * width, gain=0.5)
        hidden = layers.relu(dense("action", actions, width, gain=RELU_GAIN) + context[:width])
        hidden = mlp(numbered("mix", sizes.action_depth - 1), hidden, width)
        scores = dense("score", hidden * (context[width:] + 1), 1, gain=0.1) + _HEAD_START

        # 4. An answer that is no region also has a score of its own.
        choices = dense("choices", summary, self.ruleset.action_count - regions, gain=0.1)
        logits = layers.scatter(scores, Index("legal_rows", _SLOTS, legal.rows))
        return Graph(
            features.SAMPLE,
            logits=logits + layers.pick(choices, legal, regions),
            value=dense("value", critic, 1, gain=0.1),
        )

    def make_encoder(self) -> Encoder:
        atlas = make_atlas(self.ruleset, self.settings.sees_goal)
        if self.ruleset.generated:
            return Encoder(features.encode_drawn, atlas, features.DRAWN_SCRATCH.itemsize)
        return Encoder(features.encode, atlas, features.SCRATCH.itemsize)
