"""One learner against opponents, as a Gymnasium environment."""

import copy
import os
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.checks import PLAIN_INTEGERS
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import Episode, LearnerGames
from warboard.envs.opponents import Opponents
from warboard.envs.replays import Replay
from warboard.envs.resets import starting_as


class _OneGame(LearnerGames):
    """One game. A `Game` that shows it is made only on request, by replaying its actions."""

    _logs = True
    _shown: Game | None = None

    @cached_property
    def observation(self) -> Bytes:
        """The batch's own row, as is `legal`. Both are up to date whenever the learner is asked."""
        return self.batch.observations.reshape(-1)

    @cached_property
    def legal(self) -> NDArray[np.int8]:
        return self.batch.masks[0].view(np.int8)

    def answer(self, action: Any) -> Episode | None:
        """`step`, without its arrays."""
        try:
            if type(action) not in PLAIN_INTEGERS or not 0 <= action < len(self.legal):
                return next(iter(self.step([action])), None)
            self._seating.actions[0] = action
            over = self._seating.answer(self.all)
            return self._episodes(over)[0] if len(over) else None
        finally:
            if self._shown is not None:  # the caller may have kept it
                self.shown()

    def shown(self) -> Game:
        if self._shown is None:
            seed, position = self._origin
            self._shown = Game(self.ruleset, seed, position=position)
        for action in self._seating.take_actions(0).tolist():
            self._shown.step(action)
        return self._shown

    def _begin(self, games: Indices, seeds: Indices | None = None) -> None:
        super()._begin(games, seeds)
        self._seating.take_actions(0)
        self._shown, self._origin = None, (int(self.batch.seeds[0]), self._position)


class GymEnv(gymnasium.Env[Any, Any]):
    """The learner plays one side, and a step lasts until it is asked again.

    `settings` are the keywords of `LearnerGames` and keys of the game's config.
    """

    metadata = {  # noqa: RUF012
        "render_modes": rendering.RENDER_MODES,
        "render_fps": rendering.RENDER_FPS,
    }

    def __init__(
        self,
        game: GameSource,
        opponents: Opponents = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._renderer = rendering.Renderer(render_mode)
        self._games = _OneGame(game, 1, opponents, **settings)
        self.ruleset, self._over = self._games.ruleset, True
        self.render_mode, self.metadata = render_mode, copy.deepcopy(self.metadata)
        self.observation_space = common.flat_space(self.ruleset, self._games.features)
        self.action_space = gymnasium.spaces.Discrete(self.ruleset.action_count)

    @property
    def game(self) -> Game:
        """The game in play. Read, save or clone it, but play only through `step`."""
        self._require_reset()
        return self._games.shown()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        with starting_as(options, self._games):
            if seed is None and self._games.seeded:
                self._games.restart(self._games.all)
            else:
                first = self._games.first_seed(seed)
                super().reset(seed=first)
                self._games.reset([first])
        self._over, self._side = False, self._games.side(0)
        return common.shown(self._games.features, self._games.observation.copy()), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        games = self._games
        episode = games.answer(action)
        self._over = episode is not None
        reward, info = games.rewards.item(), self._info()
        if games.lenient:
            info["illegal_action"] = games.replaced.item()
        if games.by_round:
            info["rounds"] = games.elapsed.item()
        if episode is None:
            seen = games.observation
            shown = seen.copy() if games.features is None else games.features.graph(seen)
            return shown, reward, False, False, info
        info["result"] = episode.result
        return episode.observation, reward, not episode.truncated, games.cut_off(episode), info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that MaskablePPO looks for."""
        self._require_reset()
        return self._mask().view(np.bool_)

    def render(self) -> Any:
        return self._renderer.render(self.game)

    def save_replay(self, path: str | os.PathLike[str]) -> None:
        """Write the game so far to a file for `warboard replay`."""
        Replay.of(self.game).save(path)

    def close(self) -> None:
        self._renderer.close()

    def _repr_svg_(self) -> str | None:
        return rendering.svg(self.game) if self._games.seeded else None

    def _require_reset(self) -> None:
        if not self._games.seeded:
            raise InputError(f"{self.ruleset.name}: call reset() first")

    def _mask(self) -> NDArray[np.int8]:
        return np.zeros_like(self._games.legal) if self._over else self._games.legal.copy()

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self._mask(), "side": self._side}
