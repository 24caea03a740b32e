"""The network for the Anniversary games: regions share a scorer and hear their neighbours."""

from typing import Literal

import numpy as np
from pydantic import Field

from warboard.agents.anniversary.policy import features
from warboard.agents.anniversary.policy.atlas import Travel, make_atlas
from warboard.agents.anniversary.policy.features import SIGNALS, SLOTS, WIDTH, Input
from warboard.agents.anniversary.policy.scales import ONE
from warboard.agents.networks.network import RELU_GAIN, Array, Masks, Network, Ops, Weights, layer
from warboard.configs.errors import InputError
from warboard.configs.schema import Schema
from warboard.engine.anniversary.ruleset import AnniversaryRuleset
from warboard.engine.core.state import Bytes, allocate
from warboard.engine.ruleset import Ruleset

_CONTEXT = Input.CONTEXT_END - Input.SUMMARY
_SUMMARY = Input.ORIGIN - Input.SUMMARY
_HEAD_START = 20.0  # of the logits of the actions that have a slot


class MapSettings(Schema):
    kind: Literal["map"]
    action_width: int = Field(96, ge=1, le=1024)
    message_width: int = Field(16, ge=1, le=1024)
    summary_width: int = Field(128, ge=1, le=4096)
    critic_width: int = Field(64, ge=1, le=4096)


class MapNetwork(Network):
    """Scores each legal action from its row, its neighbours' messages and the summary.

    About seven actions are legal at a time, so scoring only those is the main saving.
    """

    Settings = MapSettings
    settings: MapSettings
    temperature = 0.05  # a game has thousands of decisions in which to blunder

    def __init__(self, settings: MapSettings, ruleset: Ruleset) -> None:
        if not isinstance(ruleset, AnniversaryRuleset):
            raise InputError(f"the kind 'map' cannot play {ruleset.name}")
        super().__init__(settings, ruleset)
        self._regions = len(ruleset.regions)
        self._atlas = make_atlas(ruleset)
        borders = self._atlas["steps"][0, Travel.AIR, : self._regions] == 1
        self._neighbours = np.full((ruleset.action_count, max(borders.sum(axis=1).max(), 1)), -1)
        for region, flags in enumerate(borders):
            self._neighbours[region, : flags.sum()] = flags.nonzero()[0]
        self.input_size = features.input_size(self._regions)

    def encode(self, observations: Bytes, masks: Masks = None) -> Bytes:
        flat = np.ascontiguousarray(observations, np.uint8).reshape(-1, self._observation_size)
        shape = len(flat), self.ruleset.action_count
        flags = np.zeros(shape, np.bool_) if masks is None else np.asarray(masks, np.bool_)
        legal = np.ascontiguousarray(flags).reshape(shape).view(np.uint8)
        flat.flags.writeable = legal.flags.writeable = False  # or each would be compiled for twice
        inputs = np.zeros((len(flat), self.input_size), np.uint8)
        features.encode(self._atlas, allocate(features.SCRATCH, 1), flat, legal, inputs)
        return inputs

    def layers(self) -> dict[str, tuple[int, int, float]]:
        narrow, wide = self.settings.action_width, self.settings.summary_width
        message, critic = self.settings.message_width, self.settings.critic_width
        return {
            "summary0": (_CONTEXT, wide, RELU_GAIN),
            "summary1": (wide, wide, RELU_GAIN),
            "choices": (wide, self.ruleset.action_count - self._regions, 0.1),
            "context": (wide, 2 * narrow, 0.5),
            "message": (SIGNALS, message, 0.5),
            "action": (WIDTH + message, narrow, RELU_GAIN),
            "mix": (narrow, narrow, RELU_GAIN),
            "score": (narrow, 1, 0.1),
            "critic0": (_SUMMARY, critic, RELU_GAIN),
            "critic1": (critic, critic, RELU_GAIN),
            "value": (critic, 1, 0.1),
        }

    def trunk(self, ops: Ops, weights: Weights, inputs: Array) -> tuple[Array, Array]:
        return inputs, _numbers(ops, inputs[:, Input.SUMMARY : Input.CONTEXT_END])

    def logits(self, ops: Ops, weights: Weights, trunk: tuple[Array, Array], masks: Array) -> Array:
        inputs, summary = trunk
        summary = ops.relu(layer(ops, weights, "summary0", summary))
        summary = ops.relu(layer(ops, weights, "summary1", summary))

        labels = ops.whole(inputs[:, Input.ACTIONS : Input.ACTIONS + 2 * SLOTS])
        labels = (labels[:, :SLOTS] + 256 * labels[:, SLOTS:]).reshape(-1)
        used = ops.places(labels > 0)
        games, actions = used // SLOTS, ops.rows(labels, used) - 1
        rows = games * (self.input_size // WIDTH) + used % SLOTS
        own = _numbers(ops, ops.rows(inputs.reshape(-1, WIDTH), rows))
        heard = self._messages(ops, weights, inputs, games, actions)
        hidden = layer(ops, weights, "action", ops.join([own, heard]))

        # The question both shifts what is seen in an action and weighs what comes of it.
        narrow, context = self.settings.action_width, layer(ops, weights, "context", summary)
        hidden = ops.relu(hidden + ops.rows(context[:, :narrow], games))
        hidden = ops.relu(layer(ops, weights, "mix", hidden))
        hidden = hidden * ops.rows(1 + context[:, narrow:], games)
        scores = layer(ops, weights, "score", hidden).reshape(-1) + _HEAD_START
        count = self.ruleset.action_count
        logits = ops.spread(scores, games * count + actions, len(inputs) * count).reshape(-1, count)
        choices = logits[:, self._regions :] + layer(ops, weights, "choices", summary)
        return ops.join([logits[:, : self._regions], choices])

    def _messages(
        self, ops: Ops, weights: Weights, inputs: Array, games: Array, actions: Array
    ) -> Array:
        """For each of `actions` that is a region, the sum of what its neighbours say."""
        neighbours = ops.rows(ops.beside(self._neighbours, actions), actions)
        borders = ops.places(neighbours >= 0)
        hearers = borders // self._neighbours.shape[1]
        first = (ops.rows(games, hearers) * self.input_size + Input.SIGNALS) // SIGNALS
        speakers = first + ops.rows(neighbours.reshape(-1), borders)
        signals = _numbers(ops, ops.rows(inputs.reshape(-1, SIGNALS), speakers))
        return ops.sums(ops.relu(layer(ops, weights, "message", signals)), hearers, len(actions))

    def values(self, ops: Ops, weights: Weights, trunk: tuple[Array, Array]) -> Array:
        hidden = ops.relu(layer(ops, weights, "critic0", trunk[1][:, :_SUMMARY]))
        return layer(ops, weights, "value", ops.relu(layer(ops, weights, "critic1", hidden)))


def _numbers(ops: Ops, stored: Array) -> Array:
    numbers = ops.real(ops.signed(stored))
    numbers *= 1 / ONE
    return numbers
