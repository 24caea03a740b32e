"""One learner against opponents, as a Gymnasium environment."""

import copy
import os
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import LearnerGames
from warboard.envs.opponents import Opponents
from warboard.envs.replays import Replay
from warboard.envs.resets import starting_as

_ONLY_GAME = np.zeros(1, np.int64)


class _RecordedGame(LearnerGames):
    """One game, mirrored in a `Game`, which keeps the actions and the last position."""

    mirror: Game
    _logs = True

    def _begin(self, games: Indices, seeds: Indices, sides: Indices) -> None:
        super()._begin(games, seeds, sides)
        self.mirror = Game(self.ruleset, int(self.batch.seeds[0]), position=self._position)

    def _played(self) -> None:
        for action in self._seating.take_actions(0).tolist():
            self.mirror.step(action)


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
        self._games = _RecordedGame(game, 1, opponents, **settings)
        self.ruleset = self._games.ruleset
        self.render_mode, self.metadata = render_mode, copy.deepcopy(self.metadata)
        self.observation_space = common.flat_space(self.ruleset)
        self.action_space = gymnasium.spaces.Discrete(self.ruleset.action_count)

    @property
    def game(self) -> Game:
        """The game in play. Read, save or clone it, but play only through `step`."""
        if not self._games.seeded:
            raise InputError(f"{self.ruleset.name}: call reset() first")
        return self._games.mirror

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        with starting_as(options, self._games):
            if seed is None and self._games.seeded:
                self._games.restart(_ONLY_GAME)
            else:
                first = common.first_seed(seed)
                super().reset(seed=first)
                self._games.reset([first])
        self._over = False
        return self._games.observations()[0], self._info()

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        step = self._games.step([action])
        self._over = bool(step.episodes)
        reward, info = float(step.rewards[0]), self._info()
        if self._games.lenient:
            info["illegal_action"] = bool(step.replaced[0])
        if self._games.by_round:
            info["rounds"] = int(step.elapsed[0])
        if not step.episodes:
            return self._games.observations()[0], reward, False, False, info
        (episode,) = step.episodes
        info["result"] = episode.result
        return episode.observation, reward, not episode.truncated, episode.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that MaskablePPO looks for."""
        return self.game.mask().astype(np.bool_) & (not self._over)

    def render(self) -> Any:
        return self._renderer.render(self.game)

    def save_replay(self, path: str | os.PathLike[str]) -> None:
        """Write the game so far to a file for `warboard replay`."""
        Replay.of(self.game).save(path)

    def close(self) -> None:
        self._renderer.close()

    def _repr_svg_(self) -> str | None:
        return rendering.svg(self.game) if self._games.seeded else None

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self.action_masks().astype(np.int8), "side": self._games.side(0)}
