"""One game with every seat played by the caller: what both PettingZoo APIs share."""

import copy
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from warboard.configs.errors import InputError, unknown
from warboard.engine.game import SEAT, Game
from warboard.engine.play.episodes import next_episode_seed
from warboard.engine.positions import Positions
from warboard.engine.ruleset import GameSource, load_ruleset
from warboard.engine.watched import WatchedGame
from warboard.envs import common, rendering
from warboard.envs.replays import Replay

Observation = dict[str, Any]


class Table:
    """The spaces, seeding, observing and rendering of a PettingZoo environment."""

    _every_seat: bool  # whether each step's caller reads every agent's observation

    def __init__(
        self,
        game: GameSource,
        render_mode: str | None = None,
        lenient: bool = False,
        *,
        seed: int | None = None,
        position: Positions = None,
        observation: str = "plain",
        **options: Any,
    ) -> None:
        self.ruleset = ruleset = load_ruleset(game, **options)
        ruleset.start_from(position)  # which checks every one
        self._position = copy.deepcopy(position)
        self._features = features = common.features_for(ruleset, observation)
        self.metadata = {
            "name": f"{ruleset.name}-v{ruleset.version}",
            "render_modes": list(rendering.RENDER_MODES),
            "render_fps": rendering.RENDER_FPS,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.lenient = lenient
        self.possible_agents = common.agent_names(ruleset)
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {
            agent: common.masked_space(ruleset, features) for agent in self._seats
        }
        self.action_spaces = {agent: spaces.Discrete(ruleset.action_count) for agent in self._seats}
        self.state_space = common.shaped_space(ruleset, features)
        self._renderer = rendering.Renderer(render_mode)
        self._seed = common.checked_seed(seed)
        self._game: WatchedGame | None = None
        self._nothing = np.zeros(ruleset.action_count, np.int8)  # the mask of all but the mover

    @property
    def game(self) -> Game:
        """The game in play. Read, save or clone it, but play only through `step`."""
        if self._game is None:
            raise self._not_reset()
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        """The position from `agent`'s side. Only the mover's mask allows anything."""
        game, seat = self._game, self._seats.get(agent)
        if game is None:
            raise self._not_reset()
        if seat is None:
            raise InputError(unknown("agent", agent, self._seats))
        asked = seat == game.facts[SEAT]
        seen: Any
        if self._every_seat or asked:
            seen = game.observations[seat if self._every_seat else 0].copy()
        else:
            seen = game.observe(seat)
        if self._features is not None:
            seen = self._features.graph(seen)
        return {"observation": seen, "action_mask": (game.legal if asked else self._nothing).copy()}

    def state(self) -> Any:
        """The whole public position, always from the first seat's side."""
        return common.shown(self._features, self.game.observe(0))

    def render(self) -> rendering.Frame:
        return self._renderer.render(self.game)

    def save_replay(self, path: str | os.PathLike[str]) -> None:
        """Write the game so far to a file for `warboard replay`."""
        Replay.of(self.game).save(path)

    def close(self) -> None:
        self._renderer.close()

    def _repr_svg_(self) -> str | None:
        return None if self._game is None else rendering.svg(self._game)

    def _deal(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        if seed is None and self._game is not None:
            seed = next_episode_seed(self._game.seed)
        position = (options or {}).get("position", self._position)
        seed = common.first_seed(seed, default=self._seed)
        game = WatchedGame(self.ruleset, seed, position, self._every_seat)
        if game.done:
            raise InputError(f"{self.ruleset.name}: the game is over before anyone is asked")
        self._game = game
        self._paid = game.paid
        self.agents = [agent for agent, seat in self._seats.items() if not game.terminated[seat]]
        if self.render_mode == "human":
            self.render()

    def _play(self, game: Game, action: Any) -> dict[str, Any]:
        """Play the mover's action, and return the mover's info."""
        info = {}
        if self.lenient:
            legal = game.legal_actions()
            masked = _is_action(action, self.ruleset.action_count) and action not in legal
            info["illegal_action"] = masked
            action = legal[0] if masked else action
        game.step(action)
        if self.render_mode == "human":
            self.render()
        return info

    def _not_reset(self) -> InputError:
        return InputError(f"{self.ruleset.name}: call reset() first")

    def _not_in_play(self) -> InputError:
        return InputError(f"{self.ruleset.name}: no game is in play; call reset()")

    def _settle(self) -> dict[str, tuple[float, bool]]:
        """For each agent whose play has just ended, its reward and whether it was truncated."""
        game = self.game
        self._paid = game.paid
        results, terminated = game.results.tolist(), game.terminated
        return {
            agent: (results[seat], not terminated[seat])
            for agent, seat in self._seats.items()
            if agent in self.agents and (terminated[seat] or game.done)
        }


def _is_action(action: Any, count: int) -> bool:
    if isinstance(action, np.ndarray) and action.shape == ():
        action = action.item()
    whole = isinstance(action, int | np.integer) and not isinstance(action, bool)
    return whole and 0 <= action < count
