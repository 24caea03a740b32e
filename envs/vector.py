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
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common, rendering
from warboard.envs.learner import LearnerGames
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
        self.single_observation_space = common.flat_space(self.ruleset)
        self.single_action_space = spaces.Discrete(self.ruleset.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._over = np.zeros(self.num_envs, np.bool_)  # ended, and not yet restarted
        self._last_observations = self._games.observations()
        self._sides = np.full(self.num_envs, None, object)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Bytes, dict[str, Any]]:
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
                first = common.first_seed(seed, self.num_envs)
                super().reset(seed=first)
                self._games.reset(first + games, games)
        self._over[games] = False
        self._note_sides(games)
        return self._observations(), self._infos()

    def _reset_each(self, seeds: list[int | None], games: Indices) -> None:
        """A game whose seed is None goes on to its next episode, as after `reset()`."""
        filled = [common.first_seed(None) if seed is None else seed for seed in seeds]
        numbers = checks.integers("seed", filled, self.num_envs)
        going_on = np.array([seed is None and self._games.seeded for seed in seeds])[games]
        if not going_on.all():
            self._games.reset(numbers[games[~going_on]], games[~going_on])
        if going_on.any():
            self._games.restart(games[going_on])

    def step(
        self, actions: ArrayLike
    ) -> tuple[Bytes, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        same_step = self._mode == AutoresetMode.SAME_STEP
        if self._mode == AutoresetMode.NEXT_STEP and self._over.any():
            step = self._games.step(actions, (~self._over).nonzero()[0])
            self._games.restart(self._over.nonzero()[0])
            self._note_sides(self._over.nonzero()[0])
        else:
            step = self._games.step(actions, restart=same_step)

        terminated, truncated = np.zeros((2, self.num_envs), np.bool_)
        results = np.zeros(self.num_envs)
        for episode in step.episodes:
            (truncated if episode.truncated else terminated)[episode.index] = True
            results[episode.index] = episode.result
            self._last_observations[episode.index] = episode.observation
        ended = terminated | truncated
        self._over = ended & (not same_step)
        if step.episodes and same_step:
            self._note_sides(ended.nonzero()[0])

        infos = self._infos()
        if self._games.lenient:
            infos.update(illegal_action=step.replaced, _illegal_action=np.ones_like(ended))
        if self._games.by_round:
            infos.update(rounds=step.elapsed, _rounds=np.ones_like(ended))
        if step.episodes and same_step:
            final, sides = np.full((2, self.num_envs), None, object)
            for episode in step.episodes:
                final[episode.index], sides[episode.index] = episode.observation, episode.side
            infos.update(final_obs=final, _final_obs=ended.copy(), _final_info=ended.copy())
            infos["final_info"] = {"result": results, "_result": ended}
            infos["final_info"].update(side=sides, _side=ended.copy())
        elif step.episodes:
            infos.update(result=results, _result=ended)
        return self._observations(), step.rewards, terminated, truncated, infos

    def action_masks(self) -> Flags:
        """(games, actions). A game whose action the next step will ignore allows them all."""
        return self._games.masks() | self._over[:, np.newaxis]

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

    def _note_sides(self, begun: Indices) -> None:
        self._sides[begun] = [self._games.side(index) for index in begun.tolist()]

    def _observations(self) -> Bytes:
        observations = self._games.observations()
        observations[self._over] = self._last_observations[self._over]
        return observations

    def _infos(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "action_mask": self.action_masks().view(np.int8),
            "_action_mask": np.ones(self.num_envs, np.bool_),
            "side": self._sides.copy(),
            "_side": np.ones(self.num_envs, np.bool_),
        }
