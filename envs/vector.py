"""One learner against opponents in many games, as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, unknown
from warboard.engine import checks
from warboard.engine.core.state import Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import Episode, LearnerGames
from warboard.envs.opponents import Opponents
from warboard.envs.resets import starting_as

Flags = NDArray[np.bool_]


class GymVectorEnv(VectorEnv):
    """`num_envs` games that play as so many `GymEnv`s would, with opponents moving in batches."""

    _renderer = rendering.Renderer(None)  # an older Gymnasium closes even a half-made environment

    def __init__(
        self,
        game: GameSource,
        num_envs: int = 1,
        opponents: Opponents = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise InputError(unknown("autoreset_mode", autoreset_mode, modes)) from None
        self._renderer = rendering.Renderer(render_mode)
        self._games = LearnerGames(game, num_envs, opponents, **settings)
        self.ruleset = self._games.ruleset
        self.num_envs = self._games.size
        self.render_mode = render_mode
        self.metadata = {
            "autoreset_mode": self._mode,
            "render_modes": list(rendering.RENDER_MODES),
            "render_fps": rendering.RENDER_FPS,
        }
        self.single_observation_space = common.flat_space(self.ruleset, self._games.features)
        self.single_action_space = spaces.Discrete(self.ruleset.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._over = np.zeros(self.num_envs, np.bool_)  # ended, and not yet restarted
        self._last_observations: dict[int, Any] = {}  # of those games
        self._every = np.ones(self.num_envs, np.bool_)
        self._sides = np.full(self.num_envs, None, object)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        games = np.arange(self.num_envs)
        if options and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != np.bool_ or mask.shape != games.shape:
                raise InputError(f"reset_mask must be {self.num_envs} booleans")
            if not (self._games.seeded or mask.all()):
                raise InputError("the first reset must start every game")
            games = games[mask]
        with starting_as(options, self._games):
            if seed is None and self._games.seeded:
                self._games.restart(games)
            elif isinstance(seed, Sequence) or np.ndim(seed) > 0:  # type: ignore[arg-type]
                self._reset_each(list(seed), games)  # type: ignore[arg-type]
            else:
                first = self._games.first_seed(seed)
                super().reset(seed=first)
                self._games.reset(first + games, games)
        self._note_beginnings(games)
        return self._observations(), self._infos()

    def _reset_each(self, seeds: list[int | None], games: Indices) -> None:
        """A game whose seed is None goes on to its next episode, as after `reset()`."""
        first = self._games.first_seed(None)
        filled = [first + index if seed is None else seed for index, seed in enumerate(seeds)]
        numbers = checks.integers("seed", filled, self.num_envs)
        going_on = np.array([seed is None and self._games.seeded for seed in seeds])[games]
        if not going_on.all():
            self._games.reset(numbers[games[~going_on]], games[~going_on])
        if going_on.any():
            self._games.restart(games[going_on])

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        games, same_step = self._games, self._mode == AutoresetMode.SAME_STEP
        if self._mode == AutoresetMode.NEXT_STEP and self._last_observations:
            over = self._over.nonzero()[0]
            episodes = games.step(actions, (~self._over).nonzero()[0])
            games.restart(over)
            self._note_beginnings(over)
        else:
            episodes = games.step(actions, restart=same_step)

        terminated, truncated = np.zeros(self.num_envs, np.bool_), np.zeros(self.num_envs, np.bool_)
        for episode in episodes:
            terminated[episode.game] = not episode.truncated
            truncated[episode.game] = games.cut_off(episode)
            if same_step:
                self._sides[episode.game] = games.side(episode.game)
            else:
                self._over[episode.game] = True
                self._last_observations[episode.game] = episode.observation

        infos = self._infos()
        if games.lenient:
            infos.update(illegal_action=games.replaced.copy(), _illegal_action=self._every.copy())
        if games.by_round:
            infos.update(rounds=games.elapsed.astype(np.int64), _rounds=self._every.copy())
        if episodes:
            infos.update(self._endings(episodes, terminated | truncated, same_step))
        return self._observations(), games.rewards.copy(), terminated, truncated, infos

    def _endings(self, episodes: list[Episode], ended: Flags, same_step: bool) -> dict[str, Any]:
        results = np.zeros(self.num_envs)
        for episode in episodes:
            results[episode.game] = episode.result
        if not same_step:
            return {"result": results, "_result": ended}
        final, sides = np.empty((2, self.num_envs), object)
        for episode in episodes:
            final[episode.game], sides[episode.game] = episode.observation, episode.side
        return {
            "final_obs": final,
            "_final_obs": ended.copy(),
            "final_info": {
                "result": results,
                "_result": ended,
                "side": sides,
                "_side": ended.copy(),
            },
            "_final_info": ended.copy(),
        }

    def action_masks(self) -> Flags:
        """(games, actions). A game whose action the next step will ignore allows them all."""
        masks = self._games.masks()
        for index in self._last_observations:
            masks[index] = True
        return masks

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self._games.game(index)

    def render(self) -> Any:
        """A frame for each game. The human mode shows the first game."""
        if self.render_mode in (None, "human"):
            return self._renderer.render(self.game(0))
        return tuple(self._renderer.render(self.game(index)) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _note_beginnings(self, begun: Indices) -> None:
        self._over[begun] = False
        for index in begun.tolist():
            self._sides[index] = self._games.side(index)
            self._last_observations.pop(index, None)

    def _observations(self) -> Any:
        observations = self._games.observations()
        for index, last in self._last_observations.items():
            if self._games.features is None:
                observations[index] = last
            else:
                for key, array in last.items():
                    observations[key][index] = array
        return observations

    def _infos(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "action_mask": self.action_masks().view(np.int8),
            "_action_mask": self._every.copy(),
            "side": self._sides.copy(),
            "_side": self._every.copy(),
        }
