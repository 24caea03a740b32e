"""Playing scheduled games side by side in one batch."""

import hashlib
import math
import time
from collections.abc import Generator, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.registry import describe_error
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.engine import Batch, Ending, IllegalActionError, View, checks
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.ruleset import Ruleset, sides_of

ENDINGS = ("rules", "tiebreak", "truncated", "forfeit")

# Quick agents need many games at once, to spread Python's cost. Slow ones get few, so that games
# keep ending and a kill loses little. No result depends on these.
_FEWEST_GAMES, _MOST_GAMES, _MOST_BYTES = 32, 2048, 32 * 2**20
_STEP_SECONDS = 0.004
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
        speed = _STEP_SECONDS / referee.advance()
        width = max(_FEWEST_GAMES, min(int(width * min(speed, 4)), _MOST_GAMES))
        if referee.ended and time.perf_counter() - reported > _REPORT_SECONDS:
            yield referee.take_ended()
            reported = time.perf_counter()
    yield referee.take_ended()


@jit
def _group_by_mover(
    live: Indices, seats: Bytes, owners: Bytes, slots: Indices, counts: Indices
) -> None:
    """Write the slots in which each agent is to move at the start of its row of `slots`."""
    counts[:] = 0
    for slot in live:
        agent = owners[slot, seats[slot]]
        slots[agent, counts[agent]] = slot
        counts[agent] += 1


@jit
def _log_actions(live: Indices, actions: Indices, log: Bytes, column: int, out: Indices) -> None:
    """Copy the live slots' actions into a column of `log`, and one after another into `out`."""
    for place, slot in enumerate(live):
        log[slot, column] = out[place] = actions[slot]


class _SaltedView(View):
    """The games of a set share their cards and dice, but not the agents' own random choices."""

    def __init__(self, batch: Batch, slots: Indices, salts: Indices) -> None:
        super().__init__(batch, slots)
        self._salts = salts

    @cached_property
    def seeds(self) -> Indices:
        return super().seeds ^ self._salts[self._games]


class _Referee:
    """Keeps a fixture in each live slot of a batch, asks the agents and records the games."""

    def __init__(
        self, ruleset: Ruleset, agents: Sequence[Agent], size: int, threads: int | None
    ) -> None:
        self.batch = Batch(ruleset, size, threads=threads)
        self.live = np.zeros(0, np.int64)
        self.ended: list[Played] = []
        self._agents = agents
        sides = sides_of(ruleset)
        self._side_of_seat = [sides.index(side) for side in ruleset.sides]
        self._first_seats = [ruleset.sides.index(side) for side in sides]
        self._fixtures: dict[int, Fixture] = {}
        self._busy = np.zeros(size, np.bool_)
        self._owners = np.zeros((size, len(ruleset.seats)), np.uint8)
        self._to_move = np.zeros((len(agents), size), np.int64)
        self._counts = np.zeros(len(agents), np.int64)
        self._salts = np.zeros(size, np.int64)
        self._actions = np.zeros(size, np.int64)
        self._faults: dict[int, str] = {}
        # A slot's game has its actions in that slot's row, the earliest of them in `_spilled`.
        self._log = np.zeros((size, 1000), action_type(ruleset))
        self._spilled: dict[int, bytearray] = {}
        self._column = 0
        self._first_columns = np.zeros(size, np.int64)
        self._last_columns: dict[int, int] = {}  # of the games that await collection

    def start(self, fixtures: Sequence[Fixture]) -> None:
        if not fixtures:
            return
        slots = np.flatnonzero(~self._busy)[: len(fixtures)]
        self.batch.reset([fixture.seed for fixture in fixtures], slots)
        self._fixtures.update(zip(slots.tolist(), fixtures, strict=True))
        seatings = np.array([fixture.seating for fixture in fixtures])
        self._owners[slots] = seatings[:, self._side_of_seat]
        self._salts[slots] = [fixture.salt for fixture in fixtures]
        self._first_columns[slots] = self._column
        self._busy[slots] = True
        self.live = np.flatnonzero(self._busy)

    def take_ended(self) -> list[Played]:
        ended, self.ended = self.ended, []
        return ended

    def advance(self) -> float:
        """Play a few steps, collect the games that end, and return the seconds that a step took."""
        started, steps, seconds = time.perf_counter(), 0, 0.0
        while len(self.live) and steps < _STEPS_PER_REFILL and seconds < _REPORT_SECONDS:
            self._step()
            steps, seconds = steps + 1, time.perf_counter() - started
        self._collect()
        if self._column + _STEPS_PER_REFILL > self._log.shape[1]:
            for slot in self.live.tolist():
                self._spilled.setdefault(slot, bytearray()).extend(self._logged(slot, self._column))
            self._column = self._first_columns[:] = 0
        return (seconds + 1e-9) / max(steps, 1)

    def _step(self) -> None:
        """Play one action in every live game."""
        batch = self.batch
        _group_by_mover(self.live, batch.seats, self._owners, self._to_move, self._counts)
        for agent, count in enumerate(self._counts.tolist()):
            if count:
                self._ask(self._agents[agent], self._to_move[agent, :count])
        if self._faults:
            self._forfeit()
        try:
            self._play_actions()
        except IllegalActionError:
            self._find_illegal_actions()
            self._forfeit()
            self._play_actions()
        if done := batch.done.nonzero()[0].tolist():
            self._last_columns.update(dict.fromkeys(done, self._column))
            self._release(done)

    def _play_actions(self) -> None:
        actions = np.empty(len(self.live), np.int64)
        _log_actions(self.live, self._actions, self._log, self._column, actions)
        self.batch.step(actions, self.live)
        self._column += 1

    def _release(self, slots: list[int]) -> None:
        self._busy[slots] = False
        (self.live,) = self._busy.nonzero()

    def _collect(self) -> None:
        """Record the games that ended. An idle slot keeps its final state."""
        slots, final = list(self._last_columns), self.batch._final_states
        results = final["results"][slots][:, self._first_seats]
        winners = (results == results.max(1, keepdims=True)) @ (1 << np.arange(results.shape[1]))
        endings, rounds = final["ending"][slots].tolist(), final["round_number"][slots].tolist()
        for slot, bits, ending, length in zip(
            slots, winners.tolist(), endings, rounds, strict=True
        ):
            last_column = self._last_columns.pop(slot)
            self._record(slot, last_column, bits, Ending(ending).name.lower(), length)

    def _ask(self, agent: Agent, slots: Indices) -> bool:
        """Get the agent's actions, or note its faults and return False."""
        try:
            answer = agent.act(_SaltedView(self.batch, slots, self._salts))
        except (Exception, SystemExit) as error:
            fault = describe_error(error)
        else:
            try:
                self._actions[slots] = checks.integers("its actions", answer, len(slots))
                return True
            except Exception as error:
                fault = str(error)
        # Halving finds the games at fault. If it finds none, they all are.
        halves = np.array_split(slots, 2) if len(slots) > 1 else []
        answered = [self._ask(agent, half) for half in halves]
        if all(answered):
            self._faults.update(dict.fromkeys(slots.tolist(), fault))
        return False

    def _find_illegal_actions(self) -> None:
        actions, masks = self._actions[self.live], self.batch.masks
        in_range = (actions >= 0) & (actions < masks.shape[1])
        legal = in_range & masks[self.live, np.where(in_range, actions, 0)]
        for slot in self.live[~legal].tolist():
            self._faults[slot] = self.batch.game(slot)._refusal(int(self._actions[slot]))

    def _forfeit(self) -> None:
        """End the games with faults. The other agents' sides that are still in share the point."""
        for slot, fault in self._faults.items():
            game, seating = self.batch.game(slot), self._fixtures[slot].seating
            offender = int(self._owners[slot, game.seat])
            others = [side for side, agent in enumerate(seating) if agent != offender]
            still_in = [side for side in others if not game.terminated[self._first_seats[side]]]
            winners = sum(1 << side for side in still_in or others)
            reason = "".join(c if c.isprintable() else " " for c in fault)
            self._record(slot, self._column, winners, "forfeit", game.round, offender, reason)
        self._release(list(self._faults))
        self._faults = {}

    def _logged(self, slot: int, last_column: int) -> bytes:
        return self._log[slot, self._first_columns[slot] : last_column].tobytes()

    def _record(
        self,
        slot: int,
        last_column: int,
        winners: int,
        ending: str,
        rounds: int,
        offender: int | None = None,
        reason: str | None = None,
    ) -> None:
        actions = bytes(self._spilled.pop(slot, b"")) + self._logged(slot, last_column)
        hashed = hashlib.blake2b(bytes([winners]) + actions, digest_size=8).digest()
        digest = int.from_bytes(hashed, signed=True)
        fixture = self._fixtures.pop(slot)
        self.ended.append(
            Played(fixture, winners, ending, rounds, digest, offender, reason, actions)
        )
