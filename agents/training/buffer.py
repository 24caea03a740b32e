"""A rollout's memory, and the learner as the agent that fills it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.agents.base import Agent
from warboard.agents.networks import acting
from warboard.agents.networks.agent import effort_of, network_agent
from warboard.agents.networks.compiled import CompiledGraph
from warboard.agents.networks.graph import Tensors
from warboard.agents.networks.inference import make_actor
from warboard.agents.networks.policy import OWN, PolicyNetwork
from warboard.agents.training import recording, trajectories
from warboard.agents.training.settings import Settings
from warboard.agents.training.trajectories import DECISION, NONE, TRAJECTORY, Sequel
from warboard.configs.errors import InputError
from warboard.engine.batch import Batch
from warboard.engine.compile.linking import start_of
from warboard.engine.compile.templates import instantiate
from warboard.engine.core.state import Indices, allocate
from warboard.engine.play.policies import Compiled, Policy
from warboard.engine.ruleset import Ruleset, sides_of
from warboard.engine.view import View

_MOST_BYTES = 8 * 2**30


def check_size(network: PolicyNetwork, settings: Settings) -> None:
    steps = settings.ppo.n_steps + len(sides_of(network.ruleset))
    each = steps * network.graph.sample.itemsize + acting.cache_field(network)[2][0]
    if settings.ppo.n_envs * each > _MOST_BYTES:
        raise InputError(f"ppo: a rollout would take over {_MOST_BYTES >> 30} GB")


class RolloutBuffer(Compiled, Agent):
    """`decisions` and `samples` are by game and step. Each game adds `n_steps` to a rollout."""

    def __init__(
        self, network: PolicyNetwork, weights: Tensors, batch: Batch, settings: Settings
    ) -> None:
        ruleset, games, sides = batch.ruleset, len(batch), sides_of(batch.ruleset)
        self._network, self._settings = network, settings
        steps = settings.ppo.n_steps + len(sides)
        self.decisions = allocate(DECISION, games * steps).reshape(games, steps)
        self.samples = np.zeros((games, steps, network.graph.sample.itemsize), np.uint8)
        self._outputs = np.zeros((games, ruleset.action_count + 1), np.float32)
        self.compiled = network.settings.kind != OWN
        self._graph = CompiledGraph(network.graph, weights) if self.compiled else None

        self._recorder = recorder = allocate(recording.RECORDER, 1)
        recorder["actor"] = make_actor(network, self._graph.program if self._graph else None)
        arrays = {"decisions": self.decisions, "samples": self.samples, "outputs": self._outputs}
        for name, array in arrays.items():
            recorder[0][name] = start_of(array)
        recorder["games"], recorder["steps"] = games, steps
        recorder["shaped"] = settings.shaping.scale > 0
        recorder["side_of"][0, : len(ruleset.seats)] = list(map(sides.index, ruleset.sides))
        recorder["first_seat"][0, : len(sides)] = list(map(ruleset.sides.index, sides))

        observer = ruleset.observers[ruleset.version]
        choose = instantiate(recording, rules=ruleset.rules, observer=observer).choose
        memory = np.dtype([acting.cache_field(network), ("trajectory", TRAJECTORY)], align=True)
        self._policy = Policy(choose, effort_of(weights), recorder, memory)
        self._trajectories = self._policy.memory(batch)["trajectory"]
        self._trajectories["game"], self._trajectories["latest"] = np.arange(games), NONE
        self.set_weights(weights, 1.0)

    def compiled_policy(self, ruleset: Ruleset) -> Policy:
        return self._policy

    def set_weights(self, weights: Tensors, temperature: float) -> None:
        self._weights, self._recorder["actor"]["temperature"] = weights, temperature
        if self._graph is not None:
            self._graph.set_weights(weights)

    def make_room(self) -> None:
        steps = self._settings.ppo.n_steps
        trajectories.carry_over(self._trajectories, self.decisions, self.samples, steps)

    def has_room(self, games: Indices) -> NDArray[np.bool_]:
        return self._trajectories["count"][games] < self._trajectories["limit"][games]

    def act_for(self, view: View, games: Indices) -> Indices:
        """`act` from Python, for `games` that have room."""
        if not self.compiled:
            agent = network_agent(self._network, self._weights)
            outputs = agent.evaluate(view.observations, view.masks)
            self._outputs[games, :-1], self._outputs[games, -1] = outputs
        return self.act(view)

    def label(self, games: Indices, labels: Indices) -> None:
        """Give the newest decision in each of `games` a teacher's answer."""
        self.decisions["label"][games, self._trajectories["count"][games] - 1] = labels

    def end_episodes(
        self, games: Indices, rewards: NDArray[Any], paid: NDArray[np.bool_]
    ) -> tuple[Indices, Indices]:
        """By game and side. Returns each game's step in the rollout, and its episode's length."""
        own = self._trajectories[games]
        rows, sides = np.nonzero(own["latest"] != NONE)
        last = games[rows], own["latest"][rows, sides]
        self.decisions["reward"][last] = rewards[rows, sides]
        self.decisions["sequel"][last] = np.where(
            paid[rows, sides], Sequel.RESULT, Sequel.TRUNCATED
        )
        self._trajectories["latest"][games], self._trajectories["length"][games] = NONE, 0
        steps = self._settings.ppo.n_steps - 1 - (own["limit"] - own["count"])
        return steps.clip(0), own["length"]

    def actions(self) -> Indices:
        """Those that the learner chose in this rollout, by step and game."""
        steps = self._trajectories["limit"] + np.arange(-self._settings.ppo.n_steps, 0)[:, None]
        return self.decisions["action"][self._trajectories["game"], steps].astype(np.int64)

    def finish(self) -> Indices:
        """Estimate the advantages. Returns the decisions to learn from, as flat indices."""
        settings, decisions = self._settings, self.decisions
        ppo, shaping, by_round = settings.ppo, settings.shaping, settings.discount == "round"
        trajectories.estimate_advantages(
            self._trajectories,
            decisions,
            ppo.gamma,
            ppo.gae_lambda,
            shaping.scale,
            shaping.gamma,
            by_round,
        )
        used = np.arange(decisions.shape[1]) < self._trajectories["count"][:, None]
        if not np.isfinite((decisions["value"] + decisions["log_probability"])[used]).all():
            raise InputError("training has diverged; lower the learning rate")
        return np.flatnonzero(used & np.isin(decisions["sequel"], (Sequel.DECISION, Sequel.RESULT)))
