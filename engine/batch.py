"""Many games of one kind, stepped together."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine import threads as threading
from warboard.engine.core import stepping
from warboard.engine.core.state import Bytes, Indices, aligned_bytes, allocate
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource, load_ruleset

MAX_BATCH_BYTES = 16 * 2**30


class Batch:
    """`size` games that restart as they end.

    Game `i` starts with seed `seed + i`, and each restart derives its seed from the one before. So
    `Game(game, batch.seeds[i])` plays the same game, whatever the batch's size and threads.

    The arrays are the batch's own buffers, which the next step overwrites: copy what you keep.
    """

    def __init__(
        self,
        game: GameSource,
        size: int = 1,
        seed: int = 0,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.ruleset = ruleset = load_ruleset(game, **options)
        self._width = width = math.prod(ruleset.observation_shape)
        most = MAX_BATCH_BYTES // (2 * ruleset.state_type.itemsize + width + ruleset.action_count)
        self.size = size = checks.whole_number("size", size, 1, most)
        seed = checks.whole_number("seed", seed, 0, checks.MAX_SEED - size)
        threads = threading.available() if threads is None else threads
        self.threads = checks.whole_number("threads", threads, 1, 1024)
        self.turns = 0  # player turns completed so far, over all games

        self._guard = threading.Guard()
        self._states = allocate(ruleset.state_type, size)
        self._final_states = allocate(ruleset.state_type, size)
        self._slots = allocate(stepping.SLOT, size)
        self._observations = aligned_bytes(size * width).reshape(size, width)
        self._masks = np.zeros((size, ruleset.action_count), np.uint8)
        self._all = np.arange(size, dtype=np.int64)
        self.reset(self._all + seed)

    @classmethod
    def _holding(cls, game: Game) -> "Batch":
        """A batch of one, in the position of `game`."""
        if game.done:
            raise InputError(f"{game.ruleset.name}: the game is over")
        batch = cls(game.ruleset, 1)
        batch._states[0] = game._state[0]
        stepping.seed_slot(batch._slots, 0, game.seed)
        batch._slots["decisions"] = game._decisions
        batch._slots["seat"] = game.seat
        batch._observations[0], batch._masks[0] = game.observe().ravel(), game._mask
        return batch

    @property
    def observations(self) -> Bytes:
        """Each game from its mover's side."""
        return _read_only(self._observations.reshape(self.size, *self.ruleset.observation_shape))

    @property
    def masks(self) -> NDArray[np.bool_]:
        """(games, actions): which actions are legal."""
        return _read_only(self._masks.view(np.bool_))

    @property
    def seats(self) -> Bytes:
        """Each game's mover, as an index into `ruleset.seats`."""
        return _read_only(self._slots["seat"])

    @property
    def seeds(self) -> Indices:
        """The seed of each game now in play."""
        return _read_only(self._slots["seed"])

    @property
    def rewards(self) -> NDArray[np.float32]:
        """(games, seats): what the last step paid."""
        return _read_only(self._slots["rewards"][:, : len(self.ruleset.seats)])

    @property
    def terminated(self) -> NDArray[np.bool_]:
        """(games, seats): who got their result in the last step, by elimination or at the end."""
        return _read_only(self._slots["terminated"][:, : len(self.ruleset.seats)].view(np.bool_))

    @property
    def done(self) -> NDArray[np.bool_]:
        """Which games the last step ended. They have restarted."""
        return _read_only(self._slots["done"].view(np.bool_))

    @property
    def endings(self) -> Bytes:
        """For each game, the `Ending` that the last step caused."""
        return _read_only(self._slots["ending"])

    @property
    def final_observations(self) -> Bytes:
        """Where `done`, the last position from its last mover's side; elsewhere zeros."""
        ended = np.flatnonzero(self.done)
        out = np.zeros((self.size, *self.ruleset.observation_shape), np.uint8)
        out[ended] = self.observe(self._final_states["seat"][ended], ended, final=True)
        return out

    def step(self, actions: ArrayLike, games: ArrayLike | None = None) -> None:
        """Play one action in every game, or in each of `games`: all of them, or none."""
        chosen = self._all if games is None else self._select(games, distinct=True)
        name = f"{self.ruleset.name}: actions"
        numbers = checks.integers(name, actions, len(chosen), checks.IllegalActionError)
        with self._guard:
            fault = stepping.first_illegal(self._masks, chosen, numbers)
            if fault >= 0:
                game = chosen[fault]
                reason = self.game(game)._refusal(int(numbers[fault]))
                raise checks.IllegalActionError(f"{self.ruleset.name}, game {game}: {reason}")
            if games is not None:
                stepping.clear_reports(self._slots)
            least = self.ruleset.games_per_thread
            if self.threads == 1 or len(chosen) < 2 * least:
                self.turns += self._step_checked(chosen, numbers)
                return

            def step_part(part: slice) -> int:
                return self._step_checked(chosen[part], numbers[part])

            self.turns += sum(threading.split(step_part, len(chosen), self.threads, least))

    def _step_checked(self, games: Indices, actions: Indices) -> int:
        return self.ruleset.kernels.step_games(
            self.ruleset.tables,
            self._states,
            self._slots,
            self._observations,
            self._masks,
            self._final_states,
            games,
            actions,
        )

    def sample(self) -> Indices:
        """One uniformly random legal action a game."""
        actions = np.empty(self.size, np.int64)
        with self._guard:
            stepping.sample(self._slots, self._masks, actions)
        return actions

    def reset(self, seeds: ArrayLike, games: ArrayLike | None = None) -> None:
        """Start every game afresh, or each of `games`. What the last step reported stays."""
        chosen = self._select(games, distinct=True)
        numbers = checks.indices("seeds", seeds, len(chosen), checks.MAX_SEED + 1)
        kernels, tables = self.ruleset.kernels, self.ruleset.tables
        with self._guard:
            for game, seed in zip(chosen.tolist(), numbers.tolist(), strict=True):
                stepping.seed_slot(self._slots, game, seed)
                kernels.reset(tables, self._states, game, seed)
                kernels.write_mask(tables, self._states, game, self._masks[game])
            self._slots["seat"][chosen] = seats = self._states["seat"][chosen]
            self._observations[chosen] = self.observe(seats, chosen).reshape(-1, self._width)

    def observe(
        self, seats: ArrayLike, games: ArrayLike | None = None, final: bool = False
    ) -> Bytes:
        """New observations from the given seats' sides; with `final`, of the games just ended."""
        chosen = self._select(games, final=final)
        viewers = checks.indices("seats", seats, len(chosen), len(self.ruleset.seats))
        out = np.empty((len(chosen), self._width), np.uint8)
        states = self._final_states if final else self._states
        with self._guard:
            self.ruleset.kernels.observe_games(self.ruleset.tables, states, chosen, viewers, out)
        return out.reshape(len(chosen), *self.ruleset.observation_shape)

    def potentials(
        self, seats: ArrayLike, games: ArrayLike | None = None, final: bool = False
    ) -> NDArray[np.float32]:
        """How well the given seats stand, from -1 to 1; with `final`, in the games just ended."""
        chosen = self._select(games, final=final)
        viewers = checks.indices("seats", seats, len(chosen), len(self.ruleset.seats))
        out = np.empty(len(chosen), np.float32)
        states = self._final_states if final else self._states
        with self._guard:
            self.ruleset.kernels.potentials(self.ruleset.tables, states, chosen, viewers, out)
        return out

    def game(self, index: int, final: bool = False) -> Game:
        """A copy of one game; with `final`, of the one that just ended in its place."""
        (i,) = self._select([index], final=final)
        states = self._final_states if final else self._states
        with self._guard:
            return Game._from_state(self.ruleset, states[i : i + 1], int(self.seeds[i]))

    def __len__(self) -> int:
        return self.size

    def _select(
        self, games: ArrayLike | None, distinct: bool = False, final: bool = False
    ) -> Indices:
        chosen = self._all if games is None else checks.indices("games", games, None, self.size)
        if distinct and games is not None and not stepping.distinct(chosen, self.size):
            raise InputError("games must not name a game twice")
        if final and not self.done[chosen].all():
            raise InputError("only a game that the last step ended has a final position")
        return chosen


def _read_only(view: NDArray[Any]) -> NDArray[Any]:
    view.flags.writeable = False
    return view
