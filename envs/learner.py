"""One learner against opponents, in many games: the core of the single-agent adapters."""

import copy
from collections.abc import Callable, Mapping, Sequence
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
from warboard.engine.play.places import CALLER, OVER
from warboard.engine.play.players import Named, Player
from warboard.engine.play.policies import Uniform
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import GameSource, sides_of
from warboard.engine.view import View
from warboard.envs import common
from warboard.envs.controls import DEFAULT_DELEGATE, Controls
from warboard.envs.opponents import Opponents, cumulative_shares, resolve

_NOBODY = Uniform()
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
    opponents: list[Player]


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

    _logs = False  # whether the seating keeps the actions, for `_played`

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
        self._shaping = common.number("shaping", shaping, 1e6)
        self._gamma = common.number("gamma", gamma, 1)
        if discount not in ("decision", "round"):
            raise InputError(f"discount must be 'decision' or 'round', not {brief(discount)}")
        self.by_round = discount == "round"
        self._keep_lead, self.lenient = bool(keep_lead), lenient
        self.batch = Batch(game, size, threads=threads, **options)
        self._position = self.first_position = copy.deepcopy(options.get("position"))
        self.ruleset = ruleset = self.batch.ruleset
        self.size = size = self.batch.size
        self.sides = sides_of(ruleset)
        self._fixed_side = None if side is None else Names("side", self.sides).find(str(side))
        self._controls = None if controls is None else Controls(ruleset, controls)
        self._delegates: list[Player] = []
        if self._controls is not None:
            self._delegate_to(DEFAULT_DELEGATE if delegate is None else delegate, self._controls)
        elif delegate is not None:
            raise InputError("a delegate needs controls, which say what is left to the learner")
        self._side_of_seat = np.array([self.sides.index(name) for name in ruleset.sides])
        self._first_seat = np.array([ruleset.sides.index(name) for name in self.sides])

        self._seating = Seating(self.batch, [], log=self._logs)
        self._live = np.zeros(size, np.bool_)
        self._seeds = np.zeros(size, np.int64)
        self._side = np.zeros(size, np.int64)
        self._lengths = np.zeros(size, np.int64)
        self._unasked = np.zeros(size, np.int64)  # games in a row that never asked the learner
        self._potentials = np.zeros(size, np.float32)
        self._players = np.full((size, len(ruleset.seats)), CALLER)  # of the seating's agents
        self.seeded = False
        self.set_opponents(opponents, weights)

    def _delegate_to(self, delegate: Named, controls: Controls) -> None:
        self._delegates = resolve([delegate], self.ruleset)
        sides = [index for index, name in enumerate(self.sides) if name in controls.sides]
        if self._fixed_side is not None and self._fixed_side not in sides:
            raise InputError(f"controls: names no power of the {self.sides[self._fixed_side]}")
        if len(sides) == 1:
            self._fixed_side = sides[0]

    def set_opponents(self, opponents: Opponents, weights: ArrayLike | None = None) -> None:
        """Whom new games draw from, for each other side. Games in play keep their opponents."""
        agents = resolve(opponents, self.ruleset)
        self._shares = cumulative_shares(weights, len(agents))
        seating, first = self._seating, len(self._delegates)
        # The delegate comes first. A place that no game in play refers to is free.
        roster = [*self._delegates, *seating.agents[first:]]
        places = {id(roster[place]): place for place in range(first, len(roster))}
        wanted = {places.get(id(agent)) for agent in agents} | set(
            np.unique(self._players).tolist()
        )
        free = [place for place in range(first, len(roster)) if place not in wanted]
        for place in free:
            roster[place] = _NOBODY
        for agent in agents:
            if id(agent) not in places:
                place = places[id(agent)] = free.pop() if free else len(roster)
                roster[place : place + 1] = [agent]
        seating.set_agents(roster)
        roles = ["delegate"] * first + ["opponent"] * (len(roster) - first)
        seating.roles = [
            f"the {role} {type(a).__name__}" for role, a in zip(roles, roster, strict=True)
        ]
        self._candidates = [places[id(agent)] for agent in agents]

    def observations(self) -> Bytes:
        """A new array with a flat row a game, from the side of the seat that is asked."""
        return self.batch.observations.reshape(self.size, -1).copy()

    def masks(self) -> NDArray[np.bool_]:
        return self.batch.masks.copy()

    def side(self, index: int) -> str:
        return self.sides[self._side[index]]

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self.batch.game(index)

    def start_from(self, position: Mapping[str, Any] | None) -> None:
        """Where games begin from now on: a position, or else the set-up."""
        self._seating.start_from(position)
        self._position = copy.deepcopy(position)

    def view(self, games: Indices | None = None) -> View:
        return View(self.batch, games)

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
            self.batch.step(choose(games), games)
            self._unasked[games] = 0
            seats = self._first_seat[self._side[games]]
            over = self.batch.done[games] | self.batch.terminated[games, seats]
            self._settle(games[over], None, restart=True)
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
        rounds = self._seating.current("round_number")[games]
        if self.lenient:
            step.replaced[games] = common.forgive(chosen, self.batch.masks[games])
        for game, reason in self._seating.give(games, chosen).items():
            raise checks.IllegalActionError(f"{self.ruleset.name}, game {game}: {reason}")
        self._lengths[games] += 1
        self._unasked[games] = 0

        before = self._potentials[games]
        self._live[games] = False  # until the opponents have answered, as one of them may raise
        self._ask_learner(games, step, restart)
        same_episode = self._live[games] & (self._lengths[games] > 0)
        if self.by_round:
            begun = self._seating.current("round_number")[games] - rounds
            step.elapsed[games] = np.where(same_episode, begun, 1)
        if self._shaping:
            discounts = (self._gamma ** step.elapsed[games]).astype(np.float32)
            after = self._potentials[games] * same_episode
            step.rewards[games] += self._shaping * (discounts * after - before)
        return step

    def _played(self) -> None:
        """Called whenever play has stopped, before a game that is over makes way for the next."""

    def _begin(self, games: Indices, seeds: Indices, sides: Indices) -> None:
        self._seating.reset(games, seeds)
        self._live[games] = False
        self._seeds[games] = seeds
        self._side[games] = (
            sides % len(self.sides) if self._fixed_side is None else self._fixed_side
        )
        self._lengths[games] = 0
        for index, seed in zip(games.tolist(), seeds.tolist(), strict=True):
            players = np.array([self._draw(seed, side) for side in range(len(self.sides))])
            players[self._side[index]] = CALLER
            self._players[index] = players[self._side_of_seat]
        self._seating.seat(games, self._players[games], 1 << self._first_seat[self._side[games]])
        if self._controls is not None:
            owners = self._seating.owners[games]
            owners[(owners == CALLER) & ~self._controls.covered] = 0  # the delegate
            self._seating.owners[games] = owners

    def _begin_next(self, games: Indices) -> None:
        seeds = np.array([common.next_seed(seed) for seed in self._seeds[games].tolist()], np.int64)
        self._begin(games, seeds, self._side[games] + 1)

    def _draw(self, seed: int, side: int) -> int:
        point = (rng.derive(seed, _OPPONENT_DRAW + side) >> 10) / 2**53
        return self._candidates[self._shares.searchsorted(point, side="right")]

    def _ask_learner(self, games: Indices, step: Step | None = None, restart: bool = False) -> None:
        """Let the others play until the learner is asked."""
        seating, waiting = self._seating, np.zeros(self.size, np.bool_)
        while len(games):
            seating.clear_reports()
            try:
                seating.play(games)
            finally:
                self._played()
            over = seating.status[games] == OVER
            waiting[games[~over]] = True
            games = self._settle(games[over], step, restart)
        self._live |= waiting
        if self._shaping:
            games = waiting.nonzero()[0]
            seats = self._first_seat[self._side[games]]
            self._potentials[games] = self.batch.potentials(seats, games)

    def _settle(self, games: Indices, step: Step | None, restart: bool) -> Indices:
        """Record the episodes of games that are over, and return those that have begun again."""
        if not len(games):
            return games
        seats, asked = self._first_seat[self._side[games]], self._lengths[games] > 0
        if step is not None:
            for final in (True, False):
                rows = asked & (self.batch.done[games] == final)
                if rows.any():
                    self._record(step, games[rows], seats[rows], final)
        # A game that ended before the learner was asked is no episode.
        self._unasked[games[~asked]] += 1
        if self._unasked.max() > _MOST_UNASKED_GAMES:
            raise InputError(f"{self.ruleset.name}: the learner is never asked anything")
        again = games[~asked | restart]
        if len(again):
            self._begin_next(again)
        return again

    def _record(self, step: Step, games: Indices, seats: Indices, final: bool) -> None:
        batch = self.batch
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
                    opponents=[self._seating.agents[key] for key in keys if key != CALLER],
                )
            )
