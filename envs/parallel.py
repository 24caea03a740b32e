"""PettingZoo's parallel API, for libraries that know no other."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from warboard.configs.errors import InputError
from warboard.engine.checks import IllegalActionError
from warboard.engine.ruleset import GameSource
from warboard.envs.table import Observation, Table

Infos = dict[str, dict[str, Any]]


class TurnParallelEnv(Table, ParallelEnv):
    """Each step plays the action of `info["active_agent"]` and ignores the others."""

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise InputError(f"{self.ruleset.name}: no game is in play; call reset()")
        game = self.game
        mover = self.possible_agents[game.seat]
        if not isinstance(actions, Mapping) or mover not in actions:
            raise IllegalActionError(f"{self.ruleset.name}: no action is given for {mover}")
        info = self._play(actions[mover])
        observations, infos = self._observations(), self._infos()
        infos[mover].update(info)
        rewards = dict.fromkeys(self.agents, 0.0)
        terminations = dict.fromkeys(self.agents, False)
        truncations = dict.fromkeys(self.agents, False)
        if game.paid != self._paid or game.done:
            finished = self._settle()
            for agent, (reward, truncated) in finished.items():
                rewards[agent] = reward
                terminations[agent], truncations[agent] = not truncated, truncated
            self.agents = [agent for agent in self.agents if agent not in finished]
        return observations, rewards, terminations, truncations, infos

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.agents}

    def _infos(self) -> Infos:
        mover = self.possible_agents[self.game.seat]
        return {agent: {"active_agent": mover} for agent in self.agents}


def make_parallel(
    game: GameSource, render_mode: str | None = None, lenient: bool = False, **options: Any
) -> TurnParallelEnv:
    """A turn-based PettingZoo `ParallelEnv`, with the arguments of `make`."""
    return TurnParallelEnv(game, render_mode, lenient, **options)
