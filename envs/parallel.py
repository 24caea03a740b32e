"""PettingZoo's parallel API, for libraries that know no other."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from warboard.engine.checks import IllegalActionError
from warboard.engine.game import ENDING, PAID, SEAT
from warboard.engine.ruleset import GameSource
from warboard.envs.table import Observation, Table

Infos = dict[str, dict[str, Any]]
Rewards = dict[str, float]
Flags = dict[str, bool]


class TurnParallelEnv(Table, ParallelEnv):
    """Each step plays the action of `info["active_agent"]` and ignores the others."""

    _every_seat = True

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._deal(seed, options)
        self._note_agents()
        return self._look(self._game)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], Rewards, Flags, Flags, Infos]:
        game = self._game
        if game is None or not self.agents:
            raise self._not_in_play()
        facts = game.facts
        mover = self.possible_agents[facts[SEAT]]
        if not isinstance(actions, (dict, Mapping)) or mover not in actions:
            raise IllegalActionError(f"{self.ruleset.name}: no action is given for {mover}")
        info = self._play(game, actions[mover])
        observations, infos = self._look(game)
        if info:
            infos[mover].update(info)
        if facts[PAID] == self._paid and not facts[ENDING]:
            return observations, self._zeros.copy(), self._no.copy(), self._no.copy(), infos
        outcome = self._finish()
        self._note_agents()
        return observations, *outcome, infos

    def _note_agents(self) -> None:
        """What a step returns when nobody finishes."""
        self._zeros, self._no = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, False)

    def _finish(self) -> tuple[Rewards, Flags, Flags]:
        """What the last action paid and whose play it ended. Those leave `agents`."""
        rewards, terminations, truncations = self._zeros.copy(), self._no.copy(), self._no.copy()
        finished = self._settle()
        for agent, (reward, truncated) in finished.items():
            rewards[agent] = reward
            terminations[agent], truncations[agent] = not truncated, truncated
        self.agents = [agent for agent in self.agents if agent not in finished]
        return rewards, terminations, truncations

    def _look(self, game: Any) -> tuple[dict[str, Observation], Infos]:
        observations, infos, mover = {}, {}, self.possible_agents[game.facts[SEAT]]
        for agent in self.agents:
            observations[agent], infos[agent] = self.observe(agent), {"active_agent": mover}
        return observations, infos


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
        observation, game = super().observe(agent), self.game
        if game.done or self._seats[agent] != game.seat:
            observation["action_mask"][0] = 1
        return observation

    def _look(self, game: Any) -> tuple[dict[str, Observation], Infos]:
        forgiven = {"illegal_action": False} if self.lenient else {}
        mover = None if game.done else game.seat
        return (
            {agent: self.observe(agent) for agent in self.agents},
            {agent: {"active": seat == mover, **forgiven} for agent, seat in self._seats.items()},
        )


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
