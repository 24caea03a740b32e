"""One learner against opponents, in many games: the core of the single-agent adapters."""

import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.game import Game
from warboard.engine.ruleset import GameSource, sides_of
from warboard.engine.view import View
from warboard.envs import common
from warboard.envs.controls import DEFAULT_DELEGATE, Controls
from warboard.envs.opponents import Named, Opponent, Opponents, cumulative_shares, resolve

_LEARNER, _DELEGATE = -1, -2
_OPPONENT_DRAW = 200
_MOST_UNASKED_GAMES = 100


@dataclass(frozen=True)
class Episode:
    """A game that is over for the learner."""

    index: int
    side: str
    result: float  # the rules' reward, without shaping
    truncated: bool
    length: int  # the learner's decisions
    observation: Bytes  # the last position, from the learner's side
    opponents: list[Opponent]


@dataclass
class Step:
    """What the learner's actions and the opponents' answers led to. Every array is new."""

    rewards: NDArray[np.float32]
    replaced: NDArray[np.bool_]  # the illegal actions that the lenient mode forgave
    elapsed: Indices  # how many times `gamma` applies to what follows
    episodes: list[Episode] = field(default_factory=list)


class LearnerGames:
    """`size` games, each waiting at a question for the learner, who plays every seat of one side.

    With `controls`, a delegate answers that side's other questions. Game `i` depends only on its
    own seeds and the learner's actions in it.
    """

    _allows_spells = True  # in which a compiled bot plays on by itself, without `_play`

    def __init__(
        self,
        game: GameSource,
        size: int,
        opponents: Opponents = None,
        *,
        weights: ArrayLike | None = None,
        side: str | None = None,
        controls: str | Sequence[str] | None = None,
        delegate: Named | None = None,
        shaping: float = 0.0,
        gamma: float = 0.99,
        keep_lead: bool = False,
        discount: str = "decision",
        lenient: bool = False,
        threads: int = 1,
        **options: Any,
    ) -> None:
        self._shaping = _number("shaping", shaping, 1e6)
        self._gamma = _number("gamma", gamma, 1)
        if discount not in ("decision", "round"):
            raise InputError(f"discount must be 'decision' or 'round', not {brief(discount)}")
        self.by_round = discount == "round"
        self._keep_lead, self.lenient = bool(keep_lead), lenient
        self._batch = Batch(game, size, threads=threads, **options)
        self.ruleset = ruleset = self._batch.ruleset
        self.size = size = self._batch.size
        self.sides = sides_of(ruleset)
        self._fixed_side = None if side is None else Names("side", self.sides).find(str(side))
        self._controls = None if controls is None else Controls(ruleset, controls)
        self._delegates: dict[int, Opponent] = {}
        if self._controls is not None:
            self._delegate_to(DEFAULT_DELEGATE if delegate is None else delegate, self._controls)
        elif delegate is not None:
            raise InputError("a delegate needs controls, which say what is left to the learner")
        self._side_of_seat = np.array([self.sides.index(name) for name in ruleset.sides])
        self._first_seat = np.array([ruleset.sides.index(name) for name in self.sides])

        self._view_buffers()
        self._live = np.zeros(size, np.bool_)
        self._seeds = np.zeros(size, np.int64)
        self._side = np.zeros(size, np.int64)
        self._lengths = np.zeros(size, np.int64)
        self._unasked = np.zeros(size, np.int64)  # games in a row that never asked the learner
        self._potentials = np.zeros(size, np.float32)
        self._players = np.full((size, len(ruleset.seats)), _LEARNER)  # keys of the roster
        self._roster: dict[int, Opponent] = {}
        self.seeded = False
        self.set_opponents(opponents, weights)

    def _view_buffers(self) -> None:
        """They cost too much to ask for at every opponent's answer."""
        self._seats, self._done = self._batch.seats, self._batch.done
        self._terminated = self._batch.terminated

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._view_buffers()  # a copy of a view no longer follows the batch

    def _delegate_to(self, delegate: Named, controls: Controls) -> None:
        (self._delegates[_DELEGATE],) = resolve([delegate], self.ruleset)
        sides = [index for index, name in enumerate(self.sides) if name in controls.sides]
        if self._fixed_side is not None and self._fixed_side not in sides:
            raise InputError(f"controls: names no power of the {self.sides[self._fixed_side]}")
        if len(sides) == 1:
            self._fixed_side = sides[0]

    def set_opponents(self, opponents: Opponents, weights: ArrayLike | None = None) -> None:
        """Whom new games draw from, for each other side. Games in play keep their opponents."""
        agents = resolve(opponents, self.ruleset)
        self._shares = cumulative_shares(weights, len(agents))
        roster = {key: agent for key, agent in self._roster.items() if key in self._players}
        keys = {id(agent): key for key, agent in roster.items()}
        for agent in agents:
            roster[keys.setdefault(id(agent), max(roster, default=-1) + 1)] = agent
        self._roster = roster
        self._candidates = [keys[id(agent)] for agent in agents]

    def observations(self) -> Bytes:
        """A new array with a flat row a game, from the side of the seat that is asked."""
        return self._batch.observations.reshape(self.size, -1).copy()

    def masks(self) -> NDArray[np.bool_]:
        return self._batch.masks.copy()

    def side(self, index: int) -> str:
        return self.sides[self._side[index]]

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self._batch.game(index)

    def reset(self, seeds: ArrayLike, games: Indices | None = None) -> None:
        """Start from `seeds`, which also choose the learner's first sides."""
        games = np.arange(self.size) if games is None else games
        checked = checks.indices("seeds", seeds, len(games), checks.MAX_SEED + 1)
        self._unasked[games] = 0
        self._begin(games, checked, checked)
        self.seeded = True
        self._ask_learner(games)

    def restart(self, games: Indices) -> None:
        """Start the next episode of each of `games`, with the learner on the next side."""
        self._begin_next(games)
        self._ask_learner(games)

    def skip(self, lengths: Indices, choose: Callable[[Indices], Indices]) -> None:
        """Play so many decisions of each game for every seat, before its episode begins."""
        games = np.arange(self.size)
        for played in range(lengths.max()):
            games = games[lengths[games] > played]
            self._play(choose(games), games)
            self._unasked[games] = 0
            self._settle(games, None, restart=True)
        self._ask_learner(np.arange(self.size))

    def step(self, actions: ArrayLike, games: Indices | None = None, restart: bool = False) -> Step:
        """Play the learner's actions, then the opponents' until the learner is asked or is out.

        With `games`, only those are played and the other actions are ignored.
        """
        games = np.arange(self.size) if games is None else games
        if not self._live[games].all():
            raise InputError(f"{self.ruleset.name}: no game is in play; call reset()")
        name = f"{self.ruleset.name}: actions"
        chosen = checks.integers(name, actions, self.size, checks.IllegalActionError)[games]
        size = self.size
        step = Step(np.zeros(size, np.float32), np.zeros(size, np.bool_), np.ones(size, np.int64))
        rounds = self._batch._states["round_number"][games]
        if self.lenient:
            step.replaced[games] = common.forgive(chosen, self._batch.masks[games])
        self._play(chosen, games)
        self._lengths[games] += 1
        self._unasked[games] = 0

        before = self._potentials[games]
        self._live[games] = False  # until the opponents have answered, as one of them may raise
        going_on = self._settle(games, step, restart)
        self._ask_learner(going_on, step, restart)
        same_episode = self._live[games] & (self._lengths[games] > 0)
        if self.by_round:
            begun = self._batch._states["round_number"][games] - rounds
            step.elapsed[games] = np.where(same_episode, begun, 1)
        if self._shaping:
            discounts = (self._gamma ** step.elapsed[games]).astype(np.float32)
            after = self._potentials[games] * same_episode
            step.rewards[games] += self._shaping * (discounts * after - before)
        return step

    def _play(self, actions: Indices, games: Indices) -> None:
        self._batch.step(actions, games)

    def _begin(self, games: Indices, seeds: Indices, sides: Indices) -> None:
        self._batch.reset(seeds, games)
        self._live[games] = False
        self._seeds[games] = seeds
        self._side[games] = (
            sides % len(self.sides) if self._fixed_side is None else self._fixed_side
        )
        self._lengths[games] = 0
        for index, seed in zip(games.tolist(), seeds.tolist(), strict=True):
            players = np.array([self._draw(seed, side) for side in range(len(self.sides))])
            players[self._side[index]] = _LEARNER
            self._players[index] = players[self._side_of_seat]

    def _begin_next(self, games: Indices) -> None:
        seeds = np.array([common.next_seed(seed) for seed in self._seeds[games].tolist()], np.int64)
        self._begin(games, seeds, self._side[games] + 1)

    def _draw(self, seed: int, side: int) -> int:
        point = (rng.derive(seed, _OPPONENT_DRAW + side) >> 10) / 2**53
        return self._candidates[self._shares.searchsorted(point, side="right")]

    def _ask_learner(self, games: Indices, step: Step | None = None, restart: bool = False) -> None:
        """Let the opponents play, each in all its games at once, until the learner is asked."""
        batch = self._batch
        waiting = np.zeros(self.size, np.bool_)
        while len(games):
            players = self._players[games, self._seats[games]]
            if self._controls is not None:
                players[(players == _LEARNER) & ~self._controls.cover(batch, games)] = _DELEGATE
            theirs = players != _LEARNER
            if np.count_nonzero(theirs) < len(games):
                waiting[games[~theirs]] = True
                games, players = games[theirs], players[theirs]
            if len(games):
                self._play_opponents(games, players)
                games = self._settle(games, step, restart)
        self._live |= waiting
        if self._shaping:
            games = waiting.nonzero()[0]
            self._potentials[games] = batch.potentials(self._first_seat[self._side[games]], games)

    def _play_opponents(self, games: Indices, players: Indices) -> None:
        actions, asked = np.empty(len(games), np.int64), np.ones(len(games), np.bool_)
        spells: list[tuple[Any, int, Indices]] = []
        for key, opponent in (self._roster | self._delegates).items():
            rows = (players == key).nonzero()[0]
            plays_on = key != _DELEGATE and getattr(opponent, "_plays_on", False)
            if len(rows) and plays_on and self._allows_spells:
                spells.append((opponent, key, games[rows]))
                asked[rows] = False
            elif len(rows):
                answers = opponent.act(View(self._batch, games[rows]))
                role = "delegate" if key == _DELEGATE else "opponent"
                name = f"the actions of the {role} {type(opponent).__name__}"
                actions[rows] = checks.integers(name, answers, len(rows), checks.IllegalActionError)
        try:
            self._play(actions[asked], games[asked])
        except checks.IllegalActionError as error:
            whose = "an opponent's or the delegate's" if self._delegates else "an opponent's"
            raise checks.IllegalActionError(f"{whose} action in {error}") from None
        for opponent, key, own in spells:  # last, as a step clears every game's report
            seats = (self._players[own] == key) @ (1 << np.arange(self._players.shape[1]))
            opponent._play_seats(View(self._batch, own), seats)

    def _settle(self, games: Indices, step: Step | None, restart: bool) -> Indices:
        """Record the episodes that the last actions ended, and return the games that go on."""
        batch = self._batch
        seats = self._first_seat[self._side[games]]
        over = self._done[games] | self._terminated[games, seats]
        if not np.count_nonzero(over):
            return games
        asked = self._lengths[games] > 0
        if step is not None:
            for final in (True, False):
                rows = over & asked & (batch.done[games] == final)
                if rows.any():
                    self._record(step, games[rows], seats[rows], final)
        # A game that ended before the learner was asked is no episode.
        self._unasked[games[over & ~asked]] += 1
        if self._unasked.max() > _MOST_UNASKED_GAMES:
            raise InputError(f"{self.ruleset.name}: the learner is never asked anything")
        again = over & (~asked | restart)
        if again.any():
            self._begin_next(games[again])
        return games[~over | again]

    def _record(self, step: Step, games: Indices, seats: Indices, final: bool) -> None:
        batch = self._batch
        results = batch.rewards[games, seats]
        truncated = ~batch.terminated[games, seats]
        observations = batch.observe(seats, games, final).reshape(len(games), -1)
        step.rewards[games] = results
        # A result ends the game, so it has no potential. A truncated position keeps its own.
        keeping = truncated | self._keep_lead
        if self._shaping and keeping.any():
            kept = batch.potentials(seats, games, final) * keeping
            step.rewards[games] += self._shaping * self._gamma * kept
        for row, index in enumerate(games.tolist()):
            keys = self._players[index, self._first_seat].tolist()
            step.episodes.append(
                Episode(
                    index=index,
                    side=self.side(index),
                    result=float(results[row]),
                    truncated=bool(truncated[row]),
                    length=int(self._lengths[index]),
                    observation=observations[row],
                    opponents=[self._roster[key] for key in keys if key != _LEARNER],
                )
            )


def _number(name: str, value: Any, most: float) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 <= float(value) <= most
    ):
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {brief(value)}")
    return float(value)
