"""Keeping a batch full of scheduled games, and recording how each ends."""

import hashlib
import math
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents.identity.fingerprint import note_played
from warboard.benchmarks.tournament.confinement import Confinement
from warboard.benchmarks.tournament.entrants import Entrant, answers_of, counts_of
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.benchmarks.tournament.starts import Start
from warboard.engine import Batch, Ending, View
from warboard.engine.core.state import Indices
from warboard.engine.play.places import OVER, SPENT
from warboard.engine.play.players import Player
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import Ruleset, sides_of

ENDINGS = ("rules", "tiebreak", "truncated", "forfeit")

# Quick agents need many games at once, to spread Python's cost. Slow ones get few, so that games
# keep ending and a kill loses little. No result depends on these.
_FEWEST_GAMES, _MOST_GAMES, _MOST_BYTES = 32, 2048, 32 * 2**20
_STEP_SECONDS = 0.004  # for each time that an agent is asked in Python
_STEPS_PER_REFILL = 16
_REPORT_SECONDS = 0.1
# To be timed, compiled agents must leave the loop whenever another is asked. That ends once each
# has finished this many games.
_TIMED_GAMES = 16

TIME = np.dtype([("seconds", "f8"), ("turns", "i8")])


class Played(NamedTuple):
    """A finished game."""

    fixture: Fixture
    winners: int  # a bit for each side that shares the point
    ending: str
    rounds: int
    digest: int  # the same for games with the same actions and result
    offender: int | None  # the agent that forfeited
    reason: str | None
    actions: bytes
    counts: Mapping[int, Mapping[str, int]]  # by agent, what it counted of its own play


class Report(NamedTuple):
    """What has happened since the last one."""

    games: list[Played]
    times: NDArray[np.void]  # a TIME for each agent


def action_type(ruleset: Ruleset) -> np.dtype[np.unsignedinteger]:
    return np.dtype("u1" if ruleset.action_count <= 256 else "<u2")


def play(
    start: Start,
    entrants: Sequence[Entrant],
    fixtures: Iterable[Fixture],
    threads: int | None = None,
    timed: bool = False,
    time_limit: float | None = None,
) -> Generator[Report, None, None]:
    """Play `fixtures`, and yield the games as they end."""
    waiting, ruleset = iter(fixtures), start.ruleset
    game_bytes = 2 * ruleset.state_type.itemsize + math.prod(ruleset.observation_shape)
    ahead = list(islice(waiting, max(1, min(_MOST_GAMES, _MOST_BYTES // game_bytes))))
    if not ahead:
        return
    width, reported = _FEWEST_GAMES, time.perf_counter()
    with ExitStack() as stack:
        confined = {}
        for agent, entrant in enumerate(entrants):
            stack.callback(note_played, entrant.agent, entrant.identity, ruleset)
            if time_limit is not None and not entrant.shipped:
                confined[agent] = Confinement(entrant, ruleset, time_limit, len(ahead))
                stack.callback(confined[agent].close)
        batch = Batch(ruleset, len(ahead), threads=threads, position=start.position)
        referee = _Referee(batch, start, [each.agent for each in entrants], confined, timed)
        while ahead or len(referee.live):
            room = max(0, min(width, batch.size) - len(referee.live))
            referee.start(ahead[:room])
            del ahead[:room]
            ahead.extend(islice(waiting, room))
            speed = referee.play_on()
            width = max(_FEWEST_GAMES, min(int(width * min(speed, 4)), _MOST_GAMES))
            if referee.finished and time.perf_counter() - reported > _REPORT_SECONDS:
                yield referee.report()
                reported = time.perf_counter()
    yield referee.report()


class _Referee(Seating):
    """Keeps a fixture in each live slot of a batch. An agent at fault forfeits its game."""

    def __init__(
        self,
        batch: Batch,
        start: Start,
        agents: Sequence[Player],
        confined: Mapping[int, Confinement],
        timed: bool,
    ) -> None:
        super().__init__(batch, agents, log=True)
        ruleset, size = batch.ruleset, batch.size
        self.live = np.zeros(0, np.int64)
        self.finished: list[Played] = []
        self._start, self._confined, self._timed = start, confined, timed
        sides = sides_of(ruleset)
        self._side_of_seat = [sides.index(side) for side in ruleset.sides]
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._fixtures: dict[int, Fixture] = {}
        self._openings: dict[int, tuple[int, ...]] = {}
        self._faults: dict[int, str] = {}
        self._counting = {i for i, agent in enumerate(agents) if hasattr(agent, "take_counts")}
        self._counts: dict[int, dict[int, Any]] = {}  # by slot and agent
        self._ids = np.zeros(size, np.int64)  # of the games, as their views give them
        self._views = 0  # given to agents in Python during this call of `play_on`
        self._times = np.zeros(len(agents), TIME)
        self._last_asked = np.zeros((size, len(ruleset.seats)), np.int64)  # in which round
        self._games_to_time: dict[int, int] = {}  # by compiled agent, once it has been seated

    def start(self, fixtures: Sequence[Fixture]) -> None:
        if not fixtures:
            return
        free = np.ones(self.batch.size, np.bool_)
        free[self.live] = False
        slots = np.flatnonzero(free)[: len(fixtures)]
        self.reset(slots, np.array([fixture.seed for fixture in fixtures]))
        if self._start.position is not None:  # a batch skips a seed whose dice end it unasked
            seeds = self.batch.seeds[slots].tolist()
            fixtures = [f._replace(seed=seed) for f, seed in zip(fixtures, seeds, strict=True)]
        seatings = np.array([fixture.seating for fixture in fixtures])
        self.seat(slots, seatings[:, self._side_of_seat])
        self.salt(slots, [fixture.salt for fixture in fixtures])
        self._fixtures.update(zip(slots.tolist(), fixtures, strict=True))
        self.live = np.union1d(self.live, slots)
        self.status[slots], self._last_asked[slots] = SPENT, 0
        for agent in np.unique(seatings).tolist() if self._timed else ():
            if not self.in_python[agent]:
                self._games_to_time.setdefault(agent, _TIMED_GAMES)
        for slot, fixture in zip(slots.tolist(), fixtures, strict=True):
            if self._start.opening:
                game, self._openings[slot] = self._start.opened(fixture.seed)
                self.batch.load(game, slot)
            if self._counting:
                self._counts[slot] = defaultdict(Counter)
        self._ids[slots] = View(self.batch, slots).ids

    def report(self) -> Report:
        report = Report(self.finished, self._times)
        self.finished, self._times = [], np.zeros_like(self._times)
        return report

    def play_on(self) -> float:
        """Play for a moment and record the games that end. Returns how much wider to go."""
        started, steps, seconds, before = time.perf_counter(), 0, 0.0, self.live
        by_turns, self._views = any(self._games_to_time.values()), 0
        while len(self.live) and steps < _STEPS_PER_REFILL and seconds < _REPORT_SECONDS:
            self.live = self._advance_by_turns() if by_turns else self.advance(self.live)
            steps, seconds = steps + 1, time.perf_counter() - started
        self._collect(before[self.status[before] == OVER])
        self._forfeit()
        wanted = _REPORT_SECONDS if self.compiled and not by_turns else _STEP_SECONDS
        return wanted * max(steps, self._views / 2, 1) / (seconds + 1e-9)

    def _advance_by_turns(self) -> Indices:
        going_on, asked = [], self.status[self.live]
        for agent in np.unique(asked).tolist():
            seconds, turns = self.seconds, self.batch.turns
            going_on.append(self.advance(self.live[asked == agent], alone=agent))
            if agent in self._games_to_time:
                self._times["seconds"][agent] += self.seconds - seconds
                self._times["turns"][agent] += self.batch.turns - turns
        return np.sort(np.concatenate(going_on))

    def ask(self, agent: int, games: Indices, view: View) -> bool:
        if self._timed:  # a seat has one turn in a round
            rounds, seats = self.current("round_number")[games], view.seats
            self._times["turns"][agent] += (self._last_asked[games, seats] != rounds).sum()
            self._last_asked[games, seats] = rounds
        self._views += 1
        if agent in self._confined:
            answers, each, counts = zip(*self._confined[agent].answers(view), strict=True)
            for slot, counted in zip(games.tolist(), counts, strict=True):
                if counted:
                    self._counts[slot][agent].update(counted)
            self._times["seconds"][agent] += sum(each) * self._timed
            return self._accept_each(games, answers)
        started = time.perf_counter()
        answer = answers_of(self.agents[agent], view)
        self._times["seconds"][agent] += (time.perf_counter() - started) * self._timed
        return self._accept(self.agents[agent], games, answer)

    def _accept(self, agent: Player, games: Indices, answer: Indices | str) -> bool:
        if not isinstance(answer, str):
            return self._give_the_legal(games, answer)
        # Halving finds the games at fault. If it finds none, they all are.
        for half in np.array_split(games, 2) if len(games) > 1 else []:
            self._accept(agent, half, answers_of(agent, View(self.batch, half)))
        if not any(slot in self._faults for slot in games.tolist()):
            self._faults |= dict.fromkeys(games.tolist(), answer)
            self.withdraw(games)
        return False

    def _accept_each(self, games: Indices, answers: Sequence[int | str]) -> bool:
        by_game = dict(zip(games.tolist(), answers, strict=True))
        faults = {game: answer for game, answer in by_game.items() if isinstance(answer, str)}
        self._faults |= faults
        rest = np.array([game for game in by_game if game not in faults], np.int64)
        actions = np.array([by_game[game] for game in rest.tolist()], np.int64)
        return self._give_the_legal(rest, actions) and not faults

    def _give_the_legal(self, games: Indices, actions: Indices) -> bool:
        refused = self.give(games, actions)
        if refused:
            self._faults |= refused
            legal = ~np.isin(games, list(refused))
            self.give(games[legal], actions[legal])
        return not refused

    def _collect(self, slots: Indices) -> None:
        """Record the games that ended. An idle slot keeps its final state."""
        results = self.final("results")[slots][:, self._first_seats]
        winners = (results == results.max(1, keepdims=True)) @ (1 << np.arange(results.shape[1]))
        endings, rounds = (self.final(name)[slots].tolist() for name in ("ending", "round_number"))
        for slot, bits, ending, length in zip(
            slots.tolist(), winners.tolist(), endings, rounds, strict=True
        ):
            self._record(slot, bits, Ending(ending).name.lower(), length)

    def _forfeit(self) -> None:
        """End the games with faults. The other agents' sides that are still in share the point."""
        for slot, fault in self._faults.items():
            game, seating = self.batch.game(slot), self._fixtures[slot].seating
            offender = seating[self._side_of_seat[game.seat]]
            others = [side for side, agent in enumerate(seating) if agent != offender]
            still_in = [side for side in others if not game.terminated[self._first_seats[side]]]
            winners = sum(1 << side for side in still_in or others)
            reason = "".join(c if c.isprintable() else " " for c in fault)
            self._record(slot, winners, "forfeit", game.round, offender, reason)
        self._faults = {}

    def _record(
        self,
        slot: int,
        winners: int,
        ending: str,
        rounds: int,
        offender: int | None = None,
        reason: str | None = None,
    ) -> None:
        kind = action_type(self.batch.ruleset)
        actions = self.take_actions(slot).astype(kind).tobytes()
        if slot in self._openings:
            actions = np.array(self._openings.pop(slot), kind).tobytes() + actions
        hashed = hashlib.blake2b(bytes([winners]) + actions, digest_size=8).digest()
        digest = int.from_bytes(hashed, signed=True)
        fixture = self._fixtures.pop(slot)
        counts = self._counts.pop(slot, {})
        for agent in self._counting.intersection(fixture.seating) - self._confined.keys():
            counts[agent] = counts_of(self.agents[agent], int(self._ids[slot]))
        for agent in fixture.seating if self._timed else ():
            if self._games_to_time.get(agent):
                self._games_to_time[agent] -= 1
        self.finished.append(
            Played(fixture, winners, ending, rounds, digest, offender, reason, actions, counts)
        )
