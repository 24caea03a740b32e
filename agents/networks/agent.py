"""A policy's network with its weights, as a player."""

from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from warboard.agents.base import Agent
from warboard.agents.networks import acting, inference
from warboard.agents.networks.compiled import CompiledGraph
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.kernels import Floats
from warboard.agents.networks.policy import OWN, PolicyNetwork
from warboard.configs.errors import InputError
from warboard.engine.compile.templates import instantiate
from warboard.engine.core.state import Indices
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View
from warboard.envs.controls import Controls

if TYPE_CHECKING:
    import torch

_WEIGHTS_IN_A_MICROSECOND = 10_000


class NetworkAgent(Compiled, Agent):
    """Draws its actions as it did in training, or at `temperature` 0 plays the likeliest."""

    def __init__(self, network: PolicyNetwork, weights: Tensors, temperature: float = 1.0) -> None:
        if type(temperature) not in (int, float) or not (
            temperature == 0 or 1e-3 <= temperature <= 1e3
        ):
            raise InputError(f"temperature must be 0 or from 0.001 to 1000, not {temperature!r}")
        self.network, self.weights, self.temperature = network, weights, float(temperature)

    @property
    def deterministic(self) -> bool:
        return self.temperature == 0

    def set_weights(self, weights: Tensors, temperature: float) -> None:
        """In place, so that it plays on with them wherever it is seated."""
        self.weights, self.temperature = weights, temperature
        vars(self).pop("_with_critic", None)
        if "_policy" in vars(self):
            self._compiled.set_weights(weights)
            self._actor["temperature"] = temperature

    def __getstate__(self) -> dict[str, Any]:
        """What is compiled holds addresses, and is made again."""
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    def evaluate(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Floats, Floats]:
        """The logits, -inf for illegal actions, and the value of each position to its mover."""
        samples = inference.samples_of(self.network, observations, masks)
        logits = np.full((len(samples), self.network.ruleset.action_count), -np.inf, np.float32)
        values = np.empty(len(samples), np.float32)
        inference.evaluate_all(self._with_critic.program, samples, logits, values)
        return logits, values

    def module(self) -> "torch.nn.Module":
        """A new torch module that computes what `evaluate` does, with gradients."""
        module_class = resolve_name("warboard.agents.networks.torch_policy:NetworkModule")
        return module_class(self.network, self.weights)

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        self._check(ruleset)
        return self._policy

    def _check(self, ruleset: Ruleset) -> None:
        ours = self.network.ruleset
        if (ruleset.version, ruleset.observation_shape) != (ours.version, ours.observation_shape):
            mine, given = (f"{r.name}-v{r.version}" for r in (ours, ruleset))
            raise InputError(f"this agent plays {mine}, not {given}")

    @cached_property
    def _with_critic(self) -> CompiledGraph:
        return CompiledGraph(self.network.graph, self.weights)

    @cached_property
    def _compiled(self) -> CompiledGraph:
        return CompiledGraph(self.network.graph.only("logits"), self.weights)

    @cached_property
    def _policy(self) -> Policy:
        network, ruleset = self.network, self.network.ruleset
        self._actor = actor = inference.make_actor(network, self._compiled.program)
        actor["temperature"] = self.temperature
        game = instantiate(acting, rules=ruleset.rules, observer=ruleset.observers[ruleset.version])
        return Policy(
            game.choose, effort_of(self.weights), actor, np.dtype([acting.cache_field(network)])
        )


def effort_of(weights: Tensors) -> float:
    return 1 + sum(tensor.size for tensor in weights.values()) / _WEIGHTS_IN_A_MICROSECOND


class OwnAgent(NetworkAgent):
    """With a user's torch module, which is asked in Python for many games at once."""

    def evaluate(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Floats, Floats]:
        network: Any = self.network
        samples = inference.samples_of(network, observations, masks)
        logits, values = network.evaluate(self.weights, samples)
        return np.where(masks, logits, np.float32(-np.inf)), values

    def act(self, view: View) -> Indices:
        self._check(view.ruleset)
        actions = np.empty(len(view), np.int64)
        if len(view):
            logits = self.evaluate(view.observations, view.masks)[0]
            inference.draw_all(logits, self.temperature, view.seeds, actions)
        return actions


def network_agent(
    network: PolicyNetwork, weights: Tensors, temperature: float = 1.0
) -> NetworkAgent:
    kind = OwnAgent if network.settings.kind == OWN else NetworkAgent
    return kind(network, weights, temperature)


class Delegation(NamedTuple):
    """The questions that a network answers, and who answers the rest."""

    controls: Controls
    delegate: Agent


class DelegatingAgent(Agent):
    """A network that learned only some powers or phases, with its delegate."""

    def __init__(self, agent: NetworkAgent, delegation: Delegation) -> None:
        self.agent, self.delegation = agent, delegation
        self.evaluate, self.module = agent.evaluate, agent.module

    def act(self, view: View) -> Indices:
        controls, delegate = self.delegation
        actions, own = np.empty(len(view), np.int64), controls.cover(view)
        for rows, agent in ((own, self.agent), (~own, delegate)):
            if rows.any():
                actions[rows] = agent.act(view.select(rows))
        return actions
