"""PettingZoo's agent-environment cycle."""

import sys
from collections.abc import Mapping
from itertools import repeat
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from warboard.engine.checks import IllegalActionError
from warboard.engine.game import ENDING, PAID, SEAT
from warboard.engine.ruleset import GameSource
from warboard.envs.table import Table


class TurnEnv(Table, AECEnv):
    """Each step answers one question, so an agent often moves several times in a row."""

    _every_seat = False

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self.game.seat]
        self._skip_agent_selection = None

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable:
        return _Turns(self, max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise self._not_in_play()
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        game = self._game
        if game is None or not self.agents:
            raise self._not_in_play()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalActionError(f"{self.ruleset.name}: {agent} has finished; step(None)")
            self._was_dead_step(None)
            return
        if self.lenient or self.render_mode:
            self.infos[agent] = self._play(game, action)
        else:  # the same, without a call
            game.step(action)
            self.infos[agent] = {}
        facts = game.facts
        self.agent_selection = self.possible_agents[facts[SEAT]]
        # An agent is paid once, as it finishes, so other steps have no rewards to clear or add.
        if facts[PAID] != self._paid or facts[ENDING]:
            for finished, (reward, truncated) in self._settle().items():
                self.rewards[finished] = self._cumulative_rewards[finished] = reward
                self.terminations[finished], self.truncations[finished] = not truncated, truncated
            self._deads_step_first()


class _Turns(AECIterable):
    """PettingZoo's own, as a generator, which is quicker."""

    def __iter__(self) -> Any:
        env = self.env
        for _ in repeat(None, int(min(self.max_iter, sys.maxsize))):
            if not env.agents:
                return
            yield env.agent_selection


def make(
    game: GameSource, render_mode: str | None = None, lenient: bool = False, **options: Any
) -> TurnEnv:
    """A PettingZoo `AECEnv`. `options` override keys of the game's config.

    An illegal action raises, or if `lenient` is replaced by the first legal one.
    """
    return TurnEnv(game, render_mode, lenient, **options)
