"""One learner against opponents in many games, as a Stable-Baselines3 `VecEnv`.

Importing this module imports torch, so `warboard.envs` never does.
"""

import time
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from warboard.engine.core.state import Bytes
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import Episode, LearnerGames
from warboard.envs.opponents import Opponents

__all__ = ["SB3VecEnv"]


class SB3VecEnv(VecEnv):
    """`num_envs` games that MaskablePPO takes with no wrappers. The arguments are `GymEnv`'s."""

    def __init__(
        self,
        game: GameSource,
        num_envs: int = 1,
        opponents: Opponents = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._renderer = rendering.Renderer(render_mode)
        self._games = LearnerGames(game, num_envs, opponents, **settings)
        self.ruleset = self._games.ruleset
        self.render_mode = render_mode
        self._episodes: list[Episode] = []  # that the last step ended
        self._created = time.monotonic()
        super().__init__(
            self._games.size,
            common.flat_space(self.ruleset),
            gymnasium.spaces.Discrete(self.ruleset.action_count),
        )
        self.metadata = {"render_modes": list(rendering.RENDER_MODES)}
        self._returns = np.zeros(self.num_envs)

    def reset(self) -> Bytes:
        games = np.arange(self.num_envs)
        if self._seeds[0] is None and self._games.seeded:
            self._games.restart(games)
        else:
            self._games.reset(common.first_seed(self._seeds[0], self.num_envs) + games)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = 0
        return self._observations()

    def step_async(self, actions: ArrayLike) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self._games.step(self._actions, restart=True)
        self._episodes = step.episodes
        self._returns += step.rewards
        dones = np.zeros(self.num_envs, np.bool_)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for episode in step.episodes:
            dones[episode.index] = True
            infos[episode.index] = {
                "terminal_observation": episode.observation,
                "TimeLimit.truncated": episode.truncated,
                "episode": {
                    "r": float(self._returns[episode.index]),
                    "l": episode.length,
                    "t": time.monotonic() - self._created,
                },
                "is_success": episode.result > 0,
                "result": episode.result,
                "side": episode.side,
            }
        self._returns[dones] = 0
        if self._games.by_round:
            for info, rounds in zip(infos, step.elapsed.tolist(), strict=True):
                info["rounds"] = rounds
        for index in step.replaced.nonzero()[0]:
            infos[index]["illegal_action"] = True
        return self._observations(), step.rewards, dones, infos

    def _observations(self) -> Bytes:
        return self._games.observations()

    def action_masks(self) -> NDArray[np.bool_]:
        """(games, actions): which actions are legal."""
        return self._games.masks()

    def set_opponents(self, opponents: Opponents, weights: ArrayLike | None = None) -> None:
        """Whom new games draw from. Games in play keep their opponents."""
        self._games.set_opponents(opponents, weights)

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self._games.game(index)

    def get_images(self) -> list[Any]:
        painter = rendering.Renderer("rgb_array")
        return [painter.render(self.game(index)) for index in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """Every game tiled in one image; in the other modes, the first game."""
        if self.render_mode in ("ansi", "human") and mode in (None, self.render_mode):
            return self._renderer.render(self.game(0))
        return super().render(mode)

    def close(self) -> None:
        self._renderer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """The games share their attributes, so this sets it for them all."""
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """The games share their methods, so one call serves them all."""
        chosen = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks()[chosen])
        return [getattr(self, method_name)(*args, **kwargs)] * len(chosen)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        """True only of `Monitor`, whose episode statistics this environment reports itself."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
