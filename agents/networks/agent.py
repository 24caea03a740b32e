"""A network with its weights, as a player."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.agents.base import Agent
from warboard.agents.networks.network import Network, NumpyOps, Weights, checked_inputs
from warboard.configs.errors import InputError
from warboard.engine.compile.jit import jit
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.view import View
from warboard.envs.controls import Controls

if TYPE_CHECKING:
    import torch


class Delegation(NamedTuple):
    """The questions that a network answers, and who answers the rest."""

    controls: Controls
    delegate: Agent


class NetworkAgent(Agent):
    """Draws its actions as it did in training, or at `temperature` 0 plays the likeliest.

    Rounding varies with the size of a batch. In double precision it is too small to change a
    choice, so games replay exactly; `exact=False` gives that up for speed.
    """

    def __init__(
        self,
        network: Network,
        weights: Weights,
        temperature: float = 1.0,
        exact: bool = True,
        delegation: Delegation | None = None,
    ) -> None:
        if type(temperature) not in (int, float) or not (
            temperature == 0 or 1e-3 <= temperature <= 1e3
        ):
            raise InputError(f"temperature must be 0 or from 0.001 to 1000, not {temperature!r}")
        self.network = network
        self.delegation = delegation
        self.temperature = float(temperature)
        self._ops = NumpyOps(np.float64 if exact else np.float32)
        self.set_weights(weights)

    @property
    def deterministic(self) -> bool:
        return self.temperature == 0

    def set_weights(self, weights: Weights) -> None:
        self.weights = dict(weights)
        self._weights = {name: self._ops.real(array) for name, array in weights.items()}

    def logits(self, observations: Bytes, masks: NDArray[np.bool_]) -> NDArray[Any]:
        inputs = self.network.encode(observations.reshape(len(observations), -1), masks)
        trunk = self.network.trunk(self._ops, self._weights, inputs)
        return self.network.logits(self._ops, self._weights, trunk, masks)

    def evaluate(
        self, observations: ArrayLike, masks: ArrayLike
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The logits, -inf for illegal actions, and the value of each position to its mover."""
        network, ops, weights = self.network, self._ops, self._weights
        inputs, legal = checked_inputs(network, observations, masks)
        trunk = network.trunk(ops, weights, inputs)
        logits = np.where(legal, network.logits(ops, weights, trunk, legal), -np.inf)
        return logits, network.values(ops, weights, trunk)[:, 0]

    def module(self) -> "torch.nn.Module":
        """A new torch module that computes what `evaluate` does, with gradients."""
        from warboard.agents.networks.torch_ops import NetworkModule

        return NetworkModule(self.network, self.weights)

    def act(self, view: View) -> Indices:
        ours = self.network.ruleset
        seen, wanted = ((r.version, r.observation_shape) for r in (view.ruleset, ours))
        if seen != wanted:
            mine, given = (f"{r.name}-v{r.version}" for r in (ours, view.ruleset))
            raise InputError(f"this agent plays {mine}, not {given}")
        if self.delegation is None:
            return self._answer(view)
        controls, delegate = self.delegation
        actions, own = np.empty(len(view), np.int64), controls.cover(view)
        for rows, answer in ((own, self._answer), (~own, delegate.act)):
            if rows.any():
                actions[rows] = answer(view.select(rows))
        return actions

    def _answer(self, view: View) -> Indices:
        actions = np.empty(len(view), np.int64)
        if len(view):
            logits = self.logits(view.observations, view.masks).astype(np.float64)
            _choose(logits, view.masks.view(np.uint8), view.seeds, self.temperature, actions)
        return actions


class OwnAgent(NetworkAgent):
    """With a user's module. A tournament watches over it, as it does over all users' code."""


@jit
def _choose(
    logits: NDArray[np.float64], masks: Bytes, seeds: Indices, temperature: float, out: Indices
) -> None:
    """The legal action with the highest logit plus Gumbel noise: a draw from the softmax."""
    stream = np.zeros(1, np.uint64)
    noise = max(temperature, 1e-9)  # so that the seed, not rounding, decides between equals
    for k in range(len(seeds)):
        rng.start(stream, seeds[k])
        out[k], best = -1, 0.0
        for action in range(masks.shape[1]):
            if masks[k, action]:
                uniform = (float(rng.next_word(stream) >> np.uint64(12)) + 0.5) / 2.0**52
                merit = logits[k, action] - noise * np.log(-np.log(uniform))
                if out[k] < 0 or merit > best:
                    out[k], best = action, merit
