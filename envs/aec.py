"""PettingZoo's agent-environment cycle."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import AECEnv

from warboard.configs.errors import InputError
from warboard.engine.checks import IllegalActionError
from warboard.engine.ruleset import GameSource
from warboard.envs.table import Table


class TurnEnv(Table, AECEnv):
    """Each step answers one question, so an agent often moves several times in a row."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self.game.seat]
        self._skip_agent_selection = None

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
        if not self.agents:
            raise self._not_in_play()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalActionError(f"{self.ruleset.name}: {agent} has finished; step(None)")
            self._was_dead_step(None)
            return
        self.infos[agent] = self._play(action)
        game = self.game
        self.agent_selection = self.possible_agents[game.seat]
        # An agent is paid once, as it finishes, so other steps have no rewards to clear or add.
        if game.paid != self._paid or game.done:
            for finished, (reward, truncated) in self._settle().items():
                self.rewards[finished] = self._cumulative_rewards[finished] = reward
                self.terminations[finished], self.truncations[finished] = not truncated, truncated
            self._deads_step_first()

    def _not_in_play(self) -> InputError:
        return InputError(f"{self.ruleset.name}: no game is in play; call reset()")


def make(
    game: GameSource, render_mode: str | None = None, lenient: bool = False, **options: Any
) -> TurnEnv:
    """A PettingZoo `AECEnv`. `options` override keys of the game's config.

    An illegal action raises, or if `lenient` is replaced by the first legal one.
    """
    return TurnEnv(game, render_mode, lenient, **options)
