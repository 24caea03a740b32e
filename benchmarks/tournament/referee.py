"""Keeping a batch full of scheduled games, and recording how each ends."""

import hashlib
import math
import time
from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.registry import describe_error
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.engine import Batch, Ending, View, checks
from warboard.engine.core.state import Indices
from warboard.engine.play.places import OVER
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import Ruleset, sides_of

ENDINGS = ("rules", "tiebreak", "truncated", "forfeit")

# Quick agents need many games at once, to spread Python's cost. Slow ones get few, so that games
# keep ending and a kill loses little. No result depends on these.
_FEWEST_GAMES, _MOST_GAMES, _MOST_BYTES = 32, 2048, 32 * 2**20
_STEP_SECONDS = 0.004  # for each time that an agent is asked in Python
_STEPS_PER_REFILL = 16
_REPORT_SECONDS = 0.1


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


def action_type(ruleset: Ruleset) -> np.dtype[np.unsignedinteger]:
    return np.dtype("u1" if ruleset.action_count <= 256 else "<u2")


def play(
    ruleset: Ruleset,
    agents: Sequence[Agent],
    fixtures: Iterable[Fixture],
    threads: int | None = None,
) -> Generator[list[Played], None, None]:
    """Play `fixtures`, and yield the games as they end."""
    waiting = iter(fixtures)
    game_bytes = 2 * ruleset.state_type.itemsize + math.prod(ruleset.observation_shape)
    ahead = list(islice(waiting, max(1, min(_MOST_GAMES, _MOST_BYTES // game_bytes))))
    if not ahead:
        return
    referee = _Referee(ruleset, agents, len(ahead), threads)
    width, reported = _FEWEST_GAMES, time.perf_counter()
    while ahead or len(referee.live):
        room = max(0, min(width, referee.batch.size) - len(referee.live))
        referee.start(ahead[:room])
        del ahead[:room]
        ahead.extend(islice(waiting, room))
        speed = referee.play_on()
        width = max(_FEWEST_GAMES, min(int(width * min(speed, 4)), _MOST_GAMES))
        if referee.finished and time.perf_counter() - reported > _REPORT_SECONDS:
            yield referee.take_finished()
            reported = time.perf_counter()
    yield referee.take_finished()


class _Referee(Seating):
    """Keeps a fixture in each live slot of a batch. An agent at fault forfeits its game."""

    def __init__(
        self, ruleset: Ruleset, agents: Sequence[Agent], size: int, threads: int | None
    ) -> None:
        super().__init__(Batch(ruleset, size, threads=threads), agents, log=True)
        self.live = np.zeros(0, np.int64)
        self.finished: list[Played] = []
        sides = sides_of(ruleset)
        self._side_of_seat = [sides.index(side) for side in ruleset.sides]
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._fixtures: dict[int, Fixture] = {}
        self._faults: dict[int, str] = {}

    def start(self, fixtures: Sequence[Fixture]) -> None:
        if not fixtures:
            return
        free = np.ones(self.batch.size, np.bool_)
        free[self.live] = False
        slots = np.flatnonzero(free)[: len(fixtures)]
        self.reset(slots, np.array([fixture.seed for fixture in fixtures]))
        self.seat(slots, np.array([fixture.seating for fixture in fixtures])[:, self._side_of_seat])
        # The games of a set share their cards and dice, but not the agents' own random choices.
        self.salt(slots, [fixture.salt for fixture in fixtures])
        self._fixtures.update(zip(slots.tolist(), fixtures, strict=True))
        self.live = np.union1d(self.live, slots)

    def take_finished(self) -> list[Played]:
        finished, self.finished = self.finished, []
        return finished

    def play_on(self) -> float:
        """Play for a moment and record the games that end. Returns how much wider to go."""
        started, steps, seconds, before = time.perf_counter(), 0, 0.0, self.live
        while len(self.live) and steps < _STEPS_PER_REFILL and seconds < _REPORT_SECONDS:
            self.live = self.advance(self.live)
            steps, seconds = steps + 1, time.perf_counter() - started
        self._collect(before[self.status[before] == OVER])
        self._forfeit()
        wanted = _REPORT_SECONDS if self.compiled else _STEP_SECONDS
        return wanted * max(steps, 1) / (seconds + 1e-9)

    def ask(self, agent: int, games: Indices, view: View) -> bool:
        try:
            answer = self.agents[agent].act(view)
        except (Exception, SystemExit) as error:
            fault = describe_error(error)
        else:
            try:
                actions = checks.integers("its actions", answer, len(games))
            except Exception as error:
                fault = str(error)
            else:
                refused = self.give(games, actions)
                if refused:
                    self._faults |= refused
                    legal = ~np.isin(games, list(refused))
                    self.give(games[legal], actions[legal])
                return not refused
        # Halving finds the games at fault. If it finds none, they all are.
        halves = np.array_split(games, 2) if len(games) > 1 else []
        for half in halves:
            self.ask(agent, half, View(self.batch, half))
        if not any(slot in self._faults for slot in games.tolist()):
            self._faults |= dict.fromkeys(games.tolist(), fault)
            self.withdraw(games)
        return False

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
        actions = self.take_actions(slot).astype(action_type(self.batch.ruleset)).tobytes()
        hashed = hashlib.blake2b(bytes([winners]) + actions, digest_size=8).digest()
        digest = int.from_bytes(hashed, signed=True)
        fixture = self._fixtures.pop(slot)
        self.finished.append(
            Played(fixture, winners, ending, rounds, digest, offender, reason, actions)
        )
