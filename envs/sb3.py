"""One learner against opponents in many games, as a Stable-Baselines3 `VecEnv`.

Importing this module imports torch, so `warboard.envs` never does.
"""

import time
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.core.state import Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import LearnerGames
from warboard.envs.opponents import Opponents
from warboard.envs.resets import Options, starting_as

__all__ = ["SB3VecEnv"]

# The methods that change every game, and so cannot be called for only some.
_FOR_ALL = {"close", "seed", "set_opponents", "set_options", "step", "step_async", "step_wait"}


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
        self._created = time.monotonic()
        self._added: dict[str, dict[int, Any]] = {}  # by `set_attr`, with single games' values
        super().__init__(
            self._games.size,
            common.flat_space(self.ruleset, self._games.features),
            gymnasium.spaces.Discrete(self.ruleset.action_count),
        )
        self.metadata = {"render_modes": list(rendering.RENDER_MODES)}

    def reset(self) -> Any:
        options, games = self._options, np.arange(self.num_envs)
        self._reset_options()
        seeds = None
        if self._seeds[0] is not None or not self._games.seeded:
            seeds = self._games.first_seed(self._seeds[0]) + games
        if all(own is options[0] or not (own or options[0]) for own in options):
            self._begin(games, seeds, options[0])
        else:
            for own in options:  # so that a bad position changes no game
                self.ruleset.start_from((own or {}).get("position"))
            for index, own in enumerate(options):
                self._begin(games[[index]], None if seeds is None else seeds[[index]], own)
        self._reset_seeds()
        return self._games.observations()

    def _begin(self, games: Indices, seeds: Indices | None, options: Options) -> None:
        with starting_as(options, self._games):
            if seeds is None:
                self._games.restart(games)
            else:
                self._games.reset(seeds, games)
        for index in games.tolist():
            self._note_beginning(index)

    def _note_beginning(self, index: int) -> None:
        self.reset_infos[index] = {
            "action_mask": self._games.mask(index),
            "side": self._games.side(index),
        }

    def step_async(self, actions: ArrayLike) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self._games
        episodes = games.step(self._actions, restart=True)
        dones = np.zeros(self.num_envs, np.bool_)
        infos: list[dict[str, Any]] = [{} for _ in repeat(None, self.num_envs)]
        for episode in episodes:
            dones[episode.game] = True
            infos[episode.game] = {
                "terminal_observation": episode.observation,
                "TimeLimit.truncated": episode.truncated,
                "episode": {
                    "r": episode.total,
                    "l": episode.length,
                    "t": time.monotonic() - self._created,
                },
                "is_success": episode.result > 0,
                "result": episode.result,
                "side": episode.side,
            }
            self._note_beginning(episode.game)
        if games.by_round:
            for info, rounds in zip(infos, games.elapsed.tolist(), strict=True):
                info["rounds"] = rounds
        for index in games.replaced.nonzero()[0] if games.lenient else ():
            infos[index]["illegal_action"] = True
        return self._games.observations(), games.rewards.copy(), dones, infos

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
        own = self._added.get(attr_name, {})
        return [own[i] if i in own else getattr(self, attr_name) for i in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """A new attribute may differ from game to game. The games share this class's own."""
        chosen = self._chosen(indices)
        if not chosen:
            return
        if hasattr(self, attr_name) and attr_name not in self._added:
            self._require_all(chosen, attr_name)
        elif len(set(chosen)) < self.num_envs:
            self._added.setdefault(attr_name, {}).update(dict.fromkeys(chosen, value))
            return
        else:
            self._added[attr_name] = {}
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """`action_masks`, `game`, `render` and `reset` are each game's. Others are called once."""
        chosen = self._chosen(indices)
        if not chosen:
            return []
        if method_name == "action_masks":
            return list(self.action_masks() if indices is None else self.action_masks()[chosen])
        if method_name == "reset":
            return self._reset_each(chosen, *args, **kwargs)
        if method_name == "game" and not (args or kwargs):
            return [self.game(index) for index in chosen]
        if method_name == "render" and not (args or kwargs):
            return [self._renderer.render(self.game(index)) for index in chosen]
        if method_name in _FOR_ALL:
            self._require_all(chosen, method_name)
        return [getattr(self, method_name)(*args, **kwargs)] * len(chosen)

    def _reset_each(
        self, chosen: list[int], seed: int | None = None, options: Options = None
    ) -> list[tuple[Any, dict[str, Any]]]:
        games = np.unique(chosen)
        if not self._games.seeded and len(games) < self.num_envs:
            raise InputError("the first reset must start every game")
        seeds = None if seed is None else np.full_like(games, common.first_seed(seed))
        if seeds is None and not self._games.seeded:
            seeds = self._games.first_seed(None) + games
        self._begin(games, seeds, options)
        seen = self._games.observations()
        if self._games.features is not None:
            seen = {index: {key: rows[index] for key, rows in seen.items()} for index in chosen}
        return [(seen[index], self.reset_infos[index]) for index in chosen]

    def _chosen(self, indices: VecEnvIndices) -> list[int]:
        """As in SB3's own classes, a negative index counts from the end."""
        size = self.num_envs
        if indices is None:
            return list(range(size))
        given = indices if isinstance(indices, Iterable) else [indices]
        return [checks.whole_number("indices", index, -size, size - 1) % size for index in given]

    def _require_all(self, chosen: list[int], name: str) -> None:
        if len(set(chosen)) < self.num_envs:
            raise InputError(f"{name} is shared by all {self.num_envs} games; leave out `indices`")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        """True only of `Monitor`, whose episode statistics this environment reports itself."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._chosen(indices)]
