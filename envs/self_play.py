"""Many games in which the learner plays every seat, and the returns of each seat's decisions."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource
from warboard.envs import common

Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]


class SelfPlayEnv:
    """`num_envs` games. A step answers one question in each, for whichever seat is asked.

    Rewards and endings are by game and seat. A game that ends restarts in the same step. Every
    array returned is new.
    """

    def __init__(
        self, game: GameSource, num_envs: int = 1, threads: int = 1, **options: Any
    ) -> None:
        self._batch = Batch(game, num_envs, threads=threads, **options)
        self.ruleset, self.num_envs = self._batch.ruleset, self._batch.size
        self.num_seats = len(self.ruleset.seats)
        self.single_observation_space = common.flat_space(self.ruleset)
        self.single_action_space = spaces.Discrete(self.ruleset.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._paid = np.zeros((self.num_envs, self.num_seats), np.bool_)
        self._seeded = False

    def reset(self, *, seed: int | None = None) -> tuple[Bytes, dict[str, Any]]:
        """Game `i` gets the seed `seed + i`. Without one, each derives a seed from its last."""
        if seed is None and self._seeded:
            seeds = np.array([common.next_seed(last) for last in self._batch.seeds.tolist()])
        else:
            seeds = common.first_seed(seed, self.num_envs) + np.arange(self.num_envs)
        self._batch.reset(seeds)
        self._paid[:], self._seeded = False, True
        return self._observations(), self._info()

    def step(self, actions: ArrayLike) -> tuple[Bytes, Floats, Flags, Flags, dict[str, Any]]:
        """Each seat is `terminated` or `truncated` once a game, whoever has just moved."""
        if not self._seeded:
            raise InputError(f"{self.ruleset.name}: no game is in play; call reset()")
        batch = self._batch
        batch.step(actions)
        terminated, done = batch.terminated.copy(), batch.done.copy()
        self._paid |= terminated
        truncated = done[:, np.newaxis] & ~self._paid
        self._paid[done] = False
        final = self._from_every_seat(np.flatnonzero(done), final=True)
        info = self._info() | {"done": done, "final_obs": final}
        return self._observations(), batch.rewards.copy(), terminated, truncated, info

    def observe_seats(self) -> Bytes:
        """(games, seats, features): each position from every seat's side."""
        return self._from_every_seat(np.arange(self.num_envs), final=False)

    def action_masks(self) -> Flags:
        return self._batch.masks.copy()

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self._batch.game(index)

    def close(self) -> None:
        """There is nothing to release."""

    def _observations(self) -> Bytes:
        return self._batch.observations.reshape(self.num_envs, -1).copy()

    def _info(self) -> dict[str, Any]:
        return {"seat": self._batch.seats.astype(np.int64), "action_mask": self.action_masks()}

    def _from_every_seat(self, games: Indices, final: bool) -> Bytes:
        shape = len(games), self.num_seats, *self.single_observation_space.shape
        if not len(games):
            return np.zeros(shape, np.uint8)
        seats = np.tile(np.arange(self.num_seats), len(games))
        return self._batch.observe(seats, games.repeat(self.num_seats), final).reshape(shape)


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
