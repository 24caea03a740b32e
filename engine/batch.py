"""Many games of one kind, stepped together."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, brief
from warboard.engine import checks
from warboard.engine import saved as saving
from warboard.engine.checks import IllegalActionError
from warboard.engine.compile.jit import bind
from warboard.engine.core.state import Bytes, Indices, Records, aligned_bytes, allocate
from warboard.engine.game import Game
from warboard.engine.play import players, running, slots
from warboard.engine.play import threads as threading
from warboard.engine.play.places import UNLIMITED
from warboard.engine.play.players import Named
from warboard.engine.play.policies import WORTH_A_THREAD
from warboard.engine.play.rebinding import Rebinding
from warboard.engine.play.running import Played
from warboard.engine.play.slots import SLOT, Mark
from warboard.engine.play.stepping import KEEP_SEED
from warboard.engine.positions import Positions
from warboard.engine.ruleset import GameSource, Ruleset, load_ruleset
from warboard.engine.saved import Saved

MAX_BATCH_BYTES = 16 * 2**30


class Batch(Rebinding):
    """`size` games that restart as they end.

    Game `i` starts with seed `seed + i`, and each restart derives its seed from the one before. So
    `Game(game, batch.seeds[i])` plays the same game, whatever the batch's size and threads.

    With a `position`, every game starts and restarts from it, or from the one of a list that its
    seed draws.

    The arrays are the batch's own buffers, which the next step overwrites: copy what you keep.
    """

    _as_graph = False

    def __init__(
        self,
        game: GameSource,
        size: int = 1,
        seed: int = 0,
        threads: int | None = None,
        *,
        position: Positions = None,
        observation: str = "plain",
        **options: Any,
    ) -> None:
        self._as_graph = wants_graph(observation)
        self._allocate(load_ruleset(game, **options), size, threads, position)
        self.reset(self._all + checks.whole_number("seed", seed, 0, checks.MAX_SEED - self.size))

    def _allocate(
        self, ruleset: Ruleset, size: int, threads: int | None, position: Positions
    ) -> None:
        self.ruleset = ruleset
        self._width = width = math.prod(ruleset.observation_shape)
        most = MAX_BATCH_BYTES // (2 * ruleset.state_type.itemsize + width + ruleset.action_count)
        self.size = size = checks.whole_number("size", size, 1, most)
        threads = threading.available() if threads is None else threads
        self.threads = checks.whole_number("threads", threads, 1, 1024)
        self.turns = 0  # player turns completed so far, over all games

        self._actions_name = f"{ruleset.name}: actions"
        self._games_per_thread = int(WORTH_A_THREAD / ruleset.effort)
        self._guard = threading.Guard()
        self._held: tuple[Game, ...] = ()  # the games that it stands in for, in a `View.of`
        self._start = ruleset.start_from(position)
        self._states = allocate(ruleset.state_type, size)
        self._final_states = allocate(ruleset.state_type, size)
        self._slots = allocate(SLOT, size)
        self._slots["identity"] = slots.new_identity() + np.arange(size)
        self._marks = np.zeros(size, np.uint8)
        self._behind = False  # whether any mark may say that an observation is out of date
        self._observations = aligned_bytes(size * width).reshape(size, width)
        self._masks = np.zeros((size, ruleset.action_count), np.uint8)
        self._all = np.arange(size, dtype=np.int64)

    @classmethod
    def _holding(cls, games: Game | Sequence[Game]) -> "Batch":
        """A batch in the positions of `games`."""
        saved, batch = saving.from_games(games), cls.__new__(cls)
        batch._allocate(saved.ruleset, len(saved), None, None)
        batch.load(saved)
        batch._slots["identity"] = saved._slots["identity"]
        batch._held = (games,) if isinstance(games, Game) else tuple(games)
        return batch

    @property
    def observations(self) -> Any:
        """Each game from its mover's side: bytes, or with `observation="graph"` a dict."""
        if self._as_graph:
            return self._graphs()
        if self._behind:
            self._catch_up_all()
        return _read_only(self._observations.reshape(self.size, *self.ruleset.observation_shape))

    def _graphs(self) -> Any:
        with self._guard:
            if self._behind:
                self._catch_up_all()
            return self._follow()

    @cached_property
    def _follow(self) -> Callable[[], Any]:
        identities = self._slots["identity"]
        return self.ruleset.features.follow(self._observations, self._states, identities)

    @property
    def masks(self) -> NDArray[np.bool_]:
        """(games, actions): which actions are legal."""
        return _read_only(self._masks.view(np.bool_))

    @property
    def seats(self) -> Bytes:
        """Each game's mover, as an index into `ruleset.seats`."""
        return _read_only(self._states["seat"])

    @property
    def seeds(self) -> Indices:
        """The seed of each game now in play."""
        return _read_only(self._slots["seed"])

    @property
    def keys(self) -> NDArray[np.uint64]:
        """A hash of each game's public position: `Game.key`."""
        keys = np.empty(self.size, np.uint64)
        with self._guard:
            self.ruleset.kernels.stepping.keys(self.ruleset.tables, self._states, keys)
        return keys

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
    def final_observations(self) -> Any:
        """Where `done`, the last position from its last mover's side; elsewhere zeros."""
        ended = np.flatnonzero(self.done)
        out = np.zeros((self.size, *self.ruleset.observation_shape), np.uint8)
        out[ended] = self._observe(self._final_states["seat"][ended], ended, final=True)
        if not self._as_graph:
            return out
        graph = self.ruleset.features.graph(out)
        for array in graph.values():
            array[~self.done] = 0
        return graph

    def step(self, actions: ArrayLike, games: ArrayLike | None = None) -> None:
        """Play one action in every game, or in each of `games`: all of them, or none."""
        chosen = self._all if games is None else self._select(games, distinct=True)
        numbers = checks.integers(self._actions_name, actions, len(chosen), IllegalActionError)
        with self._guard:
            if self.threads == 1 or len(chosen) < 2 * self._games_per_thread:
                turns = self._step(chosen, numbers, False)
                if turns < 0:
                    self._check(chosen, numbers)
                self.turns += turns
                return
            self._check(chosen, numbers)
            slots.clear_reports(self._slots, self._marks)
            step, least = self._step, self._games_per_thread

            def step_part(part: slice) -> int:
                return step(chosen[part], numbers[part], True)

            self.turns += sum(threading.split(step_part, len(chosen), self.threads, least))

    @cached_property
    def _step(self) -> Callable[[Indices, Indices, bool], int]:
        games = self.ruleset.tables, self._states, self._slots, self._marks
        fixed = *games, self._observations, self._masks, self._start, self._final_states
        return bind(
            self.ruleset.kernels.observing.step, fixed, (self._all[:0], self._all[:0], True)
        )

    def run(
        self,
        agents: Named | Sequence[Named] | Mapping[str, Named],
        steps: int = 1000,
        games: ArrayLike | None = None,
        *,
        record: bool = False,
        restart: bool = True,
    ) -> Played:
        """Let one agent, or one for each side, make `steps` decisions in every game.

        Without `restart`, a game that ends plays no more. Afterwards `rewards`, `terminated` and
        `done` cover the whole run.
        """
        steps = checks.whole_number("steps", steps, 0, UNLIMITED)
        chosen = self._select(games, distinct=True)
        by_side = players.by_side(agents, self.ruleset)
        return running.run(self, by_side, steps, chosen, bool(record), bool(restart))

    def sample(self) -> Indices:
        """One uniformly random legal action a game."""
        actions, ruleset = np.empty(self.size, np.int64), self.ruleset
        with self._guard:
            ruleset.kernels.stepping.sample(ruleset.tables, self._states, self._slots, actions)
        return actions

    def reset(self, seeds: ArrayLike, games: ArrayLike | None = None) -> None:
        """Start every game afresh, or each of `games`. What the last step reported stays."""
        chosen = self._select(games, distinct=True)
        numbers = checks.indices("seeds", seeds, len(chosen), checks.MAX_SEED + 1)
        with self._guard:
            self._reset(chosen, numbers)
            self._catch_up(chosen)

    def copy(self, sources: ArrayLike, targets: ArrayLike, seeds: ArrayLike | None = None) -> None:
        """Copy games over others, all at once. With `seeds`, the copies' dice and cards are new."""
        targets = self._select(checks.listed(targets), distinct=True, name="targets")
        sources = _spread("sources", self._select(checks.listed(sources), name="sources"), targets)
        numbers = _seeds(seeds, len(targets))
        with self._guard:
            if slots.overwrites(sources, targets, self.size):
                return self.load(self.save(sources), targets, seeds)
            self._copy_from(self._states, self._slots, sources, targets, numbers)
            slots.copy_observations(self._observations, self._marks, sources, targets)

    def save(self, games: ArrayLike | None = None) -> Saved:
        """Copies of every game, or of each of `games`, for `load` on any batch of these rules."""
        chosen = self._select(checks.listed(games))
        with self._guard:
            return saving.save(self.ruleset, self._states, self._slots, chosen)

    def load(
        self,
        saved: Saved | Game | Sequence[Saved | Game],
        games: ArrayLike | None = None,
        seeds: ArrayLike | None = None,
    ) -> None:
        """Put saved games, or one for all, in the place of `games`. `seeds` are as for `copy`."""
        saved = saving.joined(saved)
        saving.check_same_rules(self.ruleset, saved.ruleset)
        targets = self._select(checks.listed(games), distinct=True)
        sources, numbers = _spread("saved", saved._rows, targets), _seeds(seeds, len(targets))
        with self._guard:
            self._copy_from(saved._states, saved._slots, sources, targets, numbers)
            self._marks[targets] |= int(Mark.STALE)
            self._behind = True

    def observe(self, seats: ArrayLike, games: ArrayLike | None = None, final: bool = False) -> Any:
        """New observations from the given seats' sides; with `final`, of the games just ended."""
        seen = self._observe(seats, games, final)
        return self.ruleset.features.graph(seen) if self._as_graph else seen

    def _observe(self, seats: ArrayLike, games: ArrayLike | None, final: bool) -> Bytes:
        chosen = self._select(games, final=final)
        viewers = checks.indices("seats", seats, len(chosen), len(self.ruleset.seats))
        out = np.empty((len(chosen), self._width), np.uint8)
        states = self._final_states if final else self._states
        with self._guard:
            self.ruleset.kernels.observing.observe(
                self.ruleset.tables, states, chosen, viewers, out
            )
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
            self.ruleset.kernels.stepping.potentials(
                self.ruleset.tables, states, chosen, viewers, out
            )
        return out

    def game(self, index: int, final: bool = False) -> Game:
        """A copy of one game; with `final`, of the one that just ended in its place."""
        (i,) = self._select([index], final=final)
        states = self._final_states if final else self._states
        with self._guard:
            game = Game._from_state(self.ruleset, states[i : i + 1], int(self.seeds[i]))
        game._state["decisions"] = 0  # its agents' seeds count from here
        return game

    def __len__(self) -> int:
        return self.size

    def _check(self, games: Indices, actions: Indices) -> None:
        fault = slots.first_illegal(self._masks, games, actions)
        if fault >= 0:
            reason = self.game(games[fault])._refusal(int(actions[fault]))
            raise IllegalActionError(f"{self.ruleset.name}, game {games[fault]}: {reason}")

    def _reset(self, games: Indices, seeds: Indices) -> None:
        """Leaves the observations to whoever reads them."""
        ruleset, start, self._behind = self.ruleset, self._start, True
        ruleset.kernels.stepping.reset(
            ruleset.tables, self._states, self._slots, start, games, seeds
        )
        self._write_masks(games)
        self._marks[games] |= int(Mark.STALE)

    def _copy_from(
        self,
        states: Records,
        from_slots: Records,
        sources: Indices,
        targets: Indices,
        seeds: Indices,
    ) -> None:
        copy, tables = self.ruleset.kernels.stepping.copy, self.ruleset.tables
        copy(tables, states, from_slots, sources, self._states, self._slots, targets, seeds)
        self._write_masks(targets)

    def _write_masks(self, games: Indices) -> None:
        ruleset = self.ruleset
        ruleset.kernels.stepping.write_masks(ruleset.tables, self._states, games, self._masks)

    @cached_property
    def _catch_up(self) -> Callable[[Indices], None]:
        fixed = self.ruleset.tables, self._states, self._marks, self._observations
        return bind(self.ruleset.kernels.observing.catch_up, fixed, (self._all,))

    def _catch_up_all(self) -> None:
        with self._guard:
            self._catch_up(self._all)
            self._behind = False

    def _observations_of(self, games: Indices) -> Bytes:
        """A new array, for which no other game's observation is written."""
        with self._guard:
            if self._behind:
                self._catch_up(games)
            return self._observations[games].reshape(len(games), *self.ruleset.observation_shape)

    def _select(
        self,
        games: ArrayLike | None,
        distinct: bool = False,
        final: bool = False,
        name: str = "games",
    ) -> Indices:
        chosen = self._all if games is None else checks.indices(name, games, None, self.size)
        if distinct and games is not None and not slots.distinct(chosen, self.size):
            raise InputError(f"{name} must not name a game twice")
        if final and not self.done[chosen].all():
            raise InputError("only a game that the last step ended has a final position")
        return chosen


def wants_graph(observation: Any) -> bool:
    """Check the keyword `observation`."""
    if not isinstance(observation, str) or observation not in ("plain", "graph"):
        raise InputError(f"observation must be 'plain' or 'graph', not {brief(observation)}")
    return observation == "graph"


def _spread(name: str, sources: Indices, targets: Indices) -> Indices:
    if len(sources) not in (1, len(targets)):
        raise InputError(f"{name} must have 1 game or {len(targets)}, not {len(sources)}")
    return sources if len(sources) == len(targets) else sources.repeat(len(targets))


def _seeds(seeds: ArrayLike | None, count: int) -> Indices:
    if seeds is None:
        return np.full(count, KEEP_SEED)
    return checks.indices("seeds", checks.listed(seeds), count, checks.MAX_SEED + 1)


def _read_only(view: NDArray[Any]) -> NDArray[Any]:
    view.flags.writeable = False
    return view
