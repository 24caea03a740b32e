"""Many games in which the learner plays every seat, and the returns of each seat's decisions."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.game import Game
from warboard.engine.play.episodes import next_episode_seed
from warboard.engine.play.reading import Reader
from warboard.engine.positions import Positions
from warboard.engine.ruleset import GameSource, load_ruleset
from warboard.envs import common

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]


class SelfPlayEnv:
    """`num_envs` games. A step answers one question in each, for whichever seat is asked.

    Rewards and endings are by game and seat. A game that ends restarts in the same step. Every
    array returned is new.
    """

    def __init__(
        self,
        game: GameSource,
        num_envs: int = 1,
        threads: int = 1,
        *,
        seed: int | None = None,
        position: Positions = None,
        observation: str = "plain",
        **options: Any,
    ) -> None:
        self._batch = Batch(load_ruleset(game, **options), num_envs, 0, threads, position=position)
        self.ruleset, self.num_envs = self._batch.ruleset, self._batch.size
        self.num_seats = len(self.ruleset.seats)
        self._features = common.features_for(self.ruleset, observation)
        self._as_graph, self._width = (
            bool(self._features),
            math.prod(self.ruleset.observation_shape),
        )
        self.single_observation_space = common.flat_space(self.ruleset, self._features)
        self.single_action_space = spaces.Discrete(self.ruleset.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seed = common.checked_seed(seed, self.num_envs)
        self._seeded, self._reader = False, Reader(self._batch)
        self._each_seat = np.tile(np.arange(self.num_seats), self.num_envs)

    def reset(self, *, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        """Game `i` gets the seed `seed + i`. Without one, each derives a seed from its last."""
        if seed is None and self._seeded:
            seeds = np.array([next_episode_seed(last) for last in self._batch.seeds.tolist()])
        else:
            seeds = common.first_seed(seed, self.num_envs, self._seed) + np.arange(self.num_envs)
        self._batch.reset(seeds)
        self._seeded = True
        info = {"seat": self._batch.seats.astype(np.int64), "action_mask": self.action_masks()}
        return self._reader.observations(self._as_graph), info

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Flags, Flags, dict[str, Any]]:
        """Each seat that plays is `terminated` or `truncated` once a game, whoever moved last."""
        if not self._seeded:
            raise InputError(f"{self.ruleset.name}: no game is in play; call reset()")
        self._batch.step(actions)
        reader = self._reader
        (seats, done, rewards, terminated, truncated), ended = reader.report()
        final: Any
        if ended:
            games = done.nonzero()[0].repeat(self.num_seats)
            final = reader.last_observations(games, self._each_seat[: len(games)])
            final = final.reshape(ended, self.num_seats, -1)
        else:
            final = np.empty((0, self.num_seats, self._width), np.uint8)
        if self._features is not None:
            final = self._features.graph(final)
        info = {"seat": seats, "action_mask": reader.masks(), "done": done, "final_obs": final}
        return reader.observations(self._as_graph), rewards, terminated, truncated, info

    def observe_seats(self) -> Any:
        """(games, seats, features): each position from every seat's side."""
        games = np.arange(self.num_envs).repeat(self.num_seats)
        seen = self._batch.observe(self._each_seat, games)
        return common.shown(self._features, seen.reshape(self.num_envs, self.num_seats, -1))

    def action_masks(self) -> Flags:
        return self._reader.masks()

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self._batch.game(index)

    def close(self) -> None:
        """There is nothing to release."""


def seat_returns(
    seats: ArrayLike,
    values: ArrayLike,
    rewards: ArrayLike,
    terminated: ArrayLike,
    truncated: ArrayLike,
    final_values: ArrayLike,
    last_values: ArrayLike,
    gamma: float = 0.99,
    gae_lambda: float = 0.95,
) -> Floats:
    """(steps, games): each decision's lambda-return for the seat that made it.

    A seat's next state is its own next decision, and `gamma` applies once for each of those.
    `seats` and `values` are by step and game; the next four by step, game and seat, with
    `final_values` read only where `truncated`. `last_values`, by game and seat, follow the last
    step. The advantages of GAE are the returns less `values`.
    """
    gamma, gae_lambda = common.number("gamma", gamma, 1), common.number("gae_lambda", gae_lambda, 1)
    shape = np.shape(rewards)
    if len(shape) != 3:
        raise InputError(f"rewards must be by step, game and seat, not of shape {shape}")
    movers = _shaped("seats", seats, shape[:2], None)
    movers = checks.indices("seats", movers.ravel(), None, shape[2]).reshape(shape[:2])
    guesses, paid = _shaped("values", values, shape[:2]), _shaped("rewards", rewards, shape)
    out, cut = (
        _shaped(*named, shape, np.bool_)
        for named in (("terminated", terminated), ("truncated", truncated))
    )
    finals = _shaped("final_values", final_values, shape)
    # By game and seat: the return of the seat's latest decision, as far as later steps show it.
    ahead = gamma * _shaped("last_values", last_values, shape[1:])
    returns, games = np.empty(shape[:2], np.float32), np.arange(shape[1])
    for step in reversed(range(shape[0])):
        ahead = paid[step] + np.where(
            out[step], 0, np.where(cut[step], gamma * finals[step], ahead)
        )
        returns[step] = ahead[games, movers[step]]
        blend = gae_lambda * returns[step] + (1 - gae_lambda) * guesses[step]
        ahead[games, movers[step]] = gamma * blend
    return returns


def _shaped(name: str, given: Any, shape: tuple[int, ...], kind: Any = np.float32) -> NDArray[Any]:
    array = np.asarray(given, kind)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array
