"""PettingZoo's parallel API, for libraries that know no other."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from warboard.configs.errors import InputError
from warboard.engine.checks import IllegalActionError
from warboard.engine.ruleset import GameSource
from warboard.envs.table import Observation, Table

Infos = dict[str, dict[str, Any]]
Rewards = dict[str, float]
Flags = dict[str, bool]


class TurnParallelEnv(Table, ParallelEnv):
    """Each step plays the action of `info["active_agent"]` and ignores the others."""

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], Rewards, Flags, Flags, Infos]:
        if not self.agents:
            raise InputError(f"{self.ruleset.name}: no game is in play; call reset()")
        game = self.game
        mover = self.possible_agents[game.seat]
        if not isinstance(actions, Mapping) or mover not in actions:
            raise IllegalActionError(f"{self.ruleset.name}: no action is given for {mover}")
        info = self._play(actions[mover])
        observations, infos = self._observations(), self._infos()
        infos[mover].update(info)
        return observations, *self._finish(), infos

    def _finish(self) -> tuple[Rewards, Flags, Flags]:
        """What the last action paid and whose play it ended. Those leave `agents`."""
        game = self.game
        rewards = dict.fromkeys(self.agents, 0.0)
        terminations = dict.fromkeys(self.agents, False)
        truncations = dict.fromkeys(self.agents, False)
        if game.paid != self._paid or game.done:
            finished = self._settle()
            for agent, (reward, truncated) in finished.items():
                rewards[agent] = reward
                terminations[agent], truncations[agent] = not truncated, truncated
            self.agents = [agent for agent in self.agents if agent not in finished]
        return rewards, terminations, truncations

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.agents}

    def _infos(self) -> Infos:
        mover = self.possible_agents[self.game.seat]
        return {agent: {"active_agent": mover} for agent in self.agents}


class PaddedParallelEnv(TurnParallelEnv):
    """For libraries that stack the agents into arrays, such as TorchRL and SuperSuit.

    Every agent stays to the end, always has a legal action, and has the same numbers in its info.
    """

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        super()._deal(seed, options)
        self.agents = list(self.possible_agents)

    def _finish(self) -> tuple[Rewards, Flags, Flags]:
        """An eliminated agent is paid at once, but ends with the rest."""
        game = self.game
        results, paid, new = game.results.tolist(), game.terminated, game.paid & ~self._paid
        self._paid = game.paid
        if game.done:
            self.agents = []
        seats = self._seats.items()
        return (
            {agent: results[seat] if new >> seat & 1 else 0.0 for agent, seat in seats},
            {agent: game.done and paid[seat] for agent, seat in seats},
            {agent: game.done and not paid[seat] for agent, seat in seats},
        )

    def observe(self, agent: str) -> Observation:
        """An agent that is not asked may play only action 0, which is ignored."""
        observation = super().observe(agent)
        observation["action_mask"][0] |= not observation["action_mask"].any()
        return observation

    def _infos(self) -> Infos:
        game = self.game
        forgiven = {"illegal_action": False} if self.lenient else {}
        return {
            agent: {"active": seat == game.seat and not game.done, **forgiven}
            for agent, seat in self._seats.items()
        }


def make_parallel(
    game: GameSource,
    render_mode: str | None = None,
    lenient: bool = False,
    *,
    padded: bool = False,
    **options: Any,
) -> TurnParallelEnv:
    """A turn-based PettingZoo `ParallelEnv`, with the arguments of `make`.

    `padded` gives every agent the same data at every step, as TorchRL and SuperSuit need.
    """
    kind = PaddedParallelEnv if padded else TurnParallelEnv
    return kind(game, render_mode, lenient, **options)
