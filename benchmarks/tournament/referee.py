"""Keeping a batch full of scheduled games, and recording how each ends."""

import hashlib
import math
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents.identity.fingerprint import note_played
from warboard.benchmarks.tournament.agent_process import AgentProcess
from warboard.benchmarks.tournament.entrants import Entrant, answers_of, counts_of
from warboard.benchmarks.tournament.schedule import Scheduled
from warboard.benchmarks.tournament.starts import Start
from warboard.engine import Batch, Ending, View
from warboard.engine.core.state import Indices
from warboard.engine.play.places import OVER, SPENT
from warboard.engine.play.players import Player
from warboard.engine.play.seating import Seating
from warboard.engine.ruleset import Ruleset, sides_of

ENDINGS = ("rules", "tiebreak", "truncated", "forfeit")
_ENDING_NAMES = {ending.value: ending.name.lower() for ending in Ending}

# Quick agents need many games at once, to spread Python's cost. Slow ones get few, so that games
# keep ending and a kill loses little. No result depends on these.
_FEWEST_GAMES, _MOST_GAMES, _MOST_BYTES = 32, 2048, 32 * 2**20
_STEP_SECONDS = 0.004  # for each time that an agent is asked in Python
_STEPS_PER_REFILL = 16
_UPDATE_SECONDS = 0.1
# Timing a compiled agent means leaving the compiled loop whenever the mover changes, which is slow.
# So each is timed for only this many games.
_TIMED_GAMES = 16

TIME = np.dtype([("seconds", "f8"), ("turns", "i8")])


class Played(NamedTuple):
    """A finished game."""

    scheduled: Scheduled
    winners: int  # a bit for each side that shares the point
    ending: str
    rounds: int
    digest: int  # the same for games with the same start, actions and result
    offender: int | None  # the agent that forfeited
    reason: str | None
    actions: bytes
    counts: Mapping[int, Mapping[str, int]]  # by agent, what it counted of its own play


class Update(NamedTuple):
    """The games that have ended since the last update, and the time that agents have taken."""

    games: list[Played]
    times: NDArray[np.void]  # a TIME for each agent


def action_type(ruleset: Ruleset) -> np.dtype[np.unsignedinteger]:
    return np.dtype("u1" if ruleset.action_count <= 256 else "<u2")


def play(
    start: Start,
    entrants: Sequence[Entrant],
    schedule: Iterable[Scheduled],
    threads: int | None = None,
    timed: bool = False,
    time_limit: float | None = None,
) -> Generator[Update, None, None]:
    """Play `schedule`, and yield the games as they end."""
    waiting, ruleset = iter(schedule), start.ruleset
    game_bytes = 2 * ruleset.state_type.itemsize + math.prod(ruleset.observation_shape)
    ahead = list(islice(waiting, max(1, min(_MOST_GAMES, _MOST_BYTES // game_bytes))))
    if not ahead:
        return
    width, updated = _FEWEST_GAMES, time.perf_counter()
    with ExitStack() as stack:
        processes = {}
        for agent, entrant in enumerate(entrants):
            stack.callback(note_played, entrant.agent, entrant.identity, ruleset)
            if time_limit is not None and not entrant.shipped:
                processes[agent] = AgentProcess(entrant, ruleset, time_limit, len(ahead))
                stack.callback(processes[agent].close)
        batch = Batch(ruleset, len(ahead), threads=threads, position=start.position)
        referee = _Referee(batch, start, [each.agent for each in entrants], processes, timed)
        while ahead or len(referee.live):
            room = max(0, min(width, batch.size) - len(referee.live))
            referee.start(ahead[:room])
            del ahead[:room]
            ahead.extend(islice(waiting, room))
            factor = referee.play_on()
            width = max(_FEWEST_GAMES, min(int(width * min(factor, 4)), _MOST_GAMES))
            if referee.finished and time.perf_counter() - updated > _UPDATE_SECONDS:
                yield referee.update()
                updated = time.perf_counter()
    yield referee.update()


class _Referee(Seating):
    """Plays scheduled games in the slots of a batch. An agent at fault forfeits its game."""

    def __init__(
        self,
        batch: Batch,
        start: Start,
        agents: Sequence[Player],
        processes: Mapping[int, AgentProcess],
        timed: bool,
    ) -> None:
        super().__init__(batch, agents, log=True)
        ruleset, size = batch.ruleset, batch.size
        self.live = np.zeros(0, np.int64)
        self.finished: list[Played] = []
        self._start, self._processes, self._timed = start, processes, timed
        sides = sides_of(ruleset)
        self._side_of_seat = [sides.index(side) for side in ruleset.sides]
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._scheduled: dict[int, Scheduled] = {}
        self._openings: dict[int, tuple[int, ...]] = {}
        self._faults: dict[int, str] = {}
        self._counts: defaultdict[int, dict[int, Counter[str]]] = defaultdict(
            dict
        )  # by slot, agent
        self._counting = {i for i, agent in enumerate(agents) if hasattr(agent, "take_counts")}
        self._counting -= processes.keys()  # whose counts come with their answers
        self._ids = np.zeros(size, np.int64)  # of the games, as their views give them
        self._views = 0  # given to agents in Python during this call of `play_on`
        self._times = np.zeros(len(agents), TIME)
        self._action_type = action_type(ruleset)
        self._last_asked = np.zeros((size, len(ruleset.seats)), np.int64)  # in which round
        self._games_to_time: dict[int, int] = {}  # by compiled agent, once it has been seated

    def start(self, schedule: Sequence[Scheduled]) -> None:
        if not schedule:
            return
        free = np.ones(self.batch.size, np.bool_)
        free[self.live] = False
        slots = np.flatnonzero(free)[: len(schedule)]
        self.reset(slots, np.array([scheduled.seed for scheduled in schedule]))
        # A batch replaces a seed whose game ends at once.
        if self._start.position is not None or self._start.ruleset.generated:
            seeds = self.batch.seeds[slots].tolist()
            schedule = [f._replace(seed=seed) for f, seed in zip(schedule, seeds, strict=True)]
        seatings = np.array([scheduled.seating for scheduled in schedule])
        self.seat(slots, seatings[:, self._side_of_seat])
        self.salt(slots, [scheduled.salt for scheduled in schedule])
        self._scheduled.update(zip(slots.tolist(), schedule, strict=True))
        self.live = np.union1d(self.live, slots)
        self.status[slots], self._last_asked[slots] = SPENT, 0
        for agent in np.unique(seatings).tolist() if self._timed else ():
            if not self.in_python[agent]:
                self._games_to_time.setdefault(agent, _TIMED_GAMES)
        for slot in slots.tolist() if self._start.opening else ():
            game, self._openings[slot] = self._start.opened(self._scheduled[slot].seed)
            self.batch.load(game, slot)
        self._ids[slots] = View(self.batch, slots).ids

    def update(self) -> Update:
        update = Update(self.finished, self._times)
        self.finished, self._times = [], np.zeros_like(self._times)
        return update

    def play_on(self) -> float:
        """Play for a moment and record the games that end. Returns a factor for the live games."""
        started, steps, seconds, before = time.perf_counter(), 0, 0.0, self.live
        separately, self._views = any(self._games_to_time.values()), 0
        while len(self.live) and steps < _STEPS_PER_REFILL and seconds < _UPDATE_SECONDS:
            self.live = self._advance_separately() if separately else self.advance(self.live)
            steps, seconds = steps + 1, time.perf_counter() - started
        self._collect(before[self.status[before] == OVER])
        self._forfeit()
        wanted = _UPDATE_SECONDS if self.compiled and not separately else _STEP_SECONDS
        return wanted * max(steps, self._views / 2, 1) / (seconds + 1e-9)

    def _advance_separately(self) -> Indices:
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
        if agent in self._processes:
            answers, each, counts = zip(*self._processes[agent].answers(view), strict=True)
            for slot, counted in zip(games.tolist(), counts, strict=True):
                if counted:
                    self._counts[slot].setdefault(agent, Counter()).update(counted)
            self._times["seconds"][agent] += sum(each) * self._timed
            return self._accept_each(games, answers)
        started = time.perf_counter()
        answer = answers_of(self.agents[agent], view)
        self._times["seconds"][agent] += (time.perf_counter() - started) * self._timed
        return self._accept(self.agents[agent], games, answer)

    def _accept(self, agent: Player, games: Indices, answer: Indices | str) -> bool:
        """Take the actions, or else find the games that caused the error. True if all went well."""
        if not isinstance(answer, str):
            return self._give_or_fault(games, answer)
        # Ask again with each half. If neither fails, every game here is forfeited.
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
        return self._give_or_fault(rest, actions) and not faults

    def _give_or_fault(self, games: Indices, actions: Indices) -> bool:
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
            self._record(slot, bits, _ENDING_NAMES[ending], length)

    def _forfeit(self) -> None:
        """End the games with faults. The other agents' sides that are still in share the point."""
        for slot, fault in self._faults.items():
            game, seating = self.batch.game(slot), self._scheduled[slot].seating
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
        kind = self._action_type
        actions = self.take_actions(slot).astype(kind).tobytes()
        if slot in self._openings:
            actions = np.array(self._openings.pop(slot), kind).tobytes() + actions
        scheduled = self._scheduled.pop(slot)
        played = self._start.origin(scheduled.seed) + bytes([winners]) + actions
        digest = int.from_bytes(hashlib.blake2b(played, digest_size=8).digest(), signed=True)
        counts = self._counts.pop(slot, {})
        for agent in scheduled.seating:
            if agent in self._counting and agent not in counts:
                counts[agent] = Counter(counts_of(self.agents[agent], int(self._ids[slot])))
            if self._games_to_time.get(agent):
                self._games_to_time[agent] -= 1
        self.finished.append(
            Played(scheduled, winners, ending, rounds, digest, offender, reason, actions, counts)
        )
