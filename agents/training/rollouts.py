"""The games in which a policy learns. They run in the compiled loop, on every thread."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents.networks.agent import Delegation
from warboard.agents.training.buffer import RolloutBuffer
from warboard.agents.training.settings import Settings
from warboard.configs.errors import InputError
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices
from warboard.engine.play.places import CALLER, OVER
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import sides_of
from warboard.engine.view import View
from warboard.envs.controls import sides_to_learn
from warboard.envs.opponents import cumulative_shares

_LEARNER, _DELEGATE = range(2)  # the first of the seating's agents
_MOST_UNASKED_GAMES = 100


class Opponent(NamedTuple):
    name: str
    agent: Any  # None is the learner, which then learns from that side too
    delegates: bool = False  # it answers only the questions that the learner does


class Episode(NamedTuple):
    game: int
    step: int  # of the rollout, at or before which it ended
    result: float  # of the side that the learner was given, without shaping
    length: int  # the learner's decisions
    opponents: list[str]


class Rollouts:
    """The learner takes the sides in rotation, and each other side draws an opponent."""

    def __init__(
        self,
        batch: Batch,
        buffer: RolloutBuffer,
        settings: Settings,
        delegation: Delegation | None,
        generator: np.random.Generator,
    ) -> None:
        self.batch, self._buffer, self._generator = batch, buffer, generator
        self._shaping, ruleset = settings.shaping, batch.ruleset
        # Given the learner's actions in a view, returns those to play instead.
        self.guide: Callable[[View, Indices, Indices], Indices] | None = None
        sides = sides_of(ruleset)
        self._first_seat = np.array([ruleset.sides.index(side) for side in sides])
        self._side_of_topic = np.array([sides.index(ruleset.sides[t.seat]) for t in ruleset.topics])
        self._controls = delegation and delegation.controls
        delegate = delegation.delegate if delegation else buffer
        self.learned_sides = np.array(sides_to_learn(ruleset, settings.side, self._controls))
        self._roster = [Opponent("", buffer, True), Opponent("", delegate)]
        self._seating = Seating(batch, [buffer, delegate])
        self._all = np.arange(len(batch))
        self._players = np.zeros((len(batch), len(sides)), np.int64)  # by side, in the roster
        self._episodes = self._all.copy()  # counted from each game's number, to spread the sides
        self._unasked = np.zeros(len(batch), np.int64)  # games in a row without a decision

    def set_opponents(self, opponents: Sequence[Opponent], weights: Sequence[float]) -> None:
        """Whom new games draw from. Games in play keep their opponents."""
        self._shares = cumulative_shares(weights, len(opponents))
        kept = np.union1d(self._players, [_LEARNER, _DELEGATE])
        self._players = np.searchsorted(kept, self._players)
        self._roster = [self._roster[place] for place in kept]
        places = {id(None): _LEARNER}
        places |= {id(kept.agent): k for k, kept in enumerate(self._roster) if k > _DELEGATE}
        for opponent in opponents:
            if id(opponent.agent) not in places:
                places[id(opponent.agent)] = len(self._roster)
                self._roster.append(opponent)
        self._drawn = np.array([places[id(opponent.agent)] for opponent in opponents])
        self._seating.set_agents([opponent.agent for opponent in self._roster])

    def start_from(self, position: Mapping[str, Any] | None) -> None:
        """Where games begin from now on: a position, or else the set-up."""
        self._seating.start_from(position)

    def begin(self) -> None:
        """Any games in play are dropped."""
        unpaid = np.zeros(self._players.shape, np.bool_)
        self._buffer.end_episodes(self._all, unpaid, unpaid)
        self._begin(self._all)

    def collect(self) -> list[Episode]:
        """Fill the buffer, and return the episodes that ended."""
        seating, buffer, games, episodes = self._seating, self._buffer, self._all, []
        buffer.make_room()
        self._seat(games)
        while len(games):
            seating.clear_reports()
            seating.play(games)
            status = seating.status[games]
            asked, over = games[status == CALLER], games[status == OVER]
            asked = asked[buffer.has_room(asked)]
            if len(asked):
                view = View(self.batch, asked)
                actions = buffer.act_for(view, asked)
                seating.give(asked, self.guide(view, asked, actions) if self.guide else actions)
            if len(over):
                episodes += self._end(over)
                self._begin(over)
            games = np.concatenate([asked, over])
        return episodes

    def _side(self, games: Indices) -> Indices:
        return self.learned_sides[self._episodes[games] % len(self.learned_sides)]

    def _begin(self, games: Indices) -> None:
        self._episodes[games] += 1
        self._seating.reset(games, self._generator.integers(2**40, 2**61, len(games)))
        points = self._generator.random((len(games), len(self._first_seat)))
        self._players[games] = self._drawn[self._shares.searchsorted(points, side="right")]
        self._players[games, self._side(games)] = _LEARNER
        self._seat(games)

    def _seat(self, games: Indices) -> None:
        """A game is over for a learner that has one side as soon as that side is out."""
        players = self._players[games]
        alone = (players == _LEARNER).sum(axis=1) == 1
        self._seating.seat(
            games,
            [_LEARNER] * len(self.batch.ruleset.seats),
            alone << self._first_seat[self._side(games)],
        )
        owners = players[:, self._side_of_topic]
        if self._controls is not None:
            delegating = np.array([opponent.delegates for opponent in self._roster])
            owners[delegating[owners] & ~self._controls.covered] = _DELEGATE
        if self.guide or not self._buffer.compiled:
            owners[owners == _LEARNER] = CALLER
        self._seating.owners[games] = owners

    def _end(self, games: Indices) -> list[Episode]:
        """Pay each side's last decision."""
        seating, seats, done = self._seating, self._first_seat, self.batch.done[games]

        def last(field: str) -> NDArray[Any]:
            found = seating.current(field)[games]
            found[done] = seating.final(field)[games[done]]
            return found

        results, paid = last("results")[:, seats], last("paid")[:, None] >> seats & 1 != 0
        rewards, shaping = results.copy(), self._shaping
        for side, seat in enumerate(seats if shaping.keep_lead else ()):
            for final in (False, True):
                own = games[done == final]
                lead = self.batch.potentials(np.full(len(own), seat), own, final)
                rewards[done == final, side] += shaping.scale * shaping.gamma * lead
        steps, lengths = self._buffer.end_episodes(games, rewards, paid)
        self._unasked[games] = (self._unasked[games] + 1) * (lengths == 0)
        if self._unasked.max() > _MOST_UNASKED_GAMES:
            raise InputError(f"{self.batch.ruleset.name}: the learner is never asked anything")
        own_results = results[np.arange(len(games)), self._side(games)]
        columns = games, steps, own_results, lengths, self._players[games]
        return [
            Episode(game, step, result, length, [self._roster[place].name for place in players])
            for game, step, result, length, players in zip(
                *(c.tolist() for c in columns), strict=True
            )
            if length
        ]
