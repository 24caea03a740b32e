"""Agents seated at a batch's games. All play but `Batch.step` and `Game.step` goes through it."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.engine import checks
from warboard.engine.compile.jit import bind
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.play import threads
from warboard.engine.play.places import LOG_FULL, NO_ACTION, PLACE, SEATED, UNLIMITED, Log
from warboard.engine.play.players import Player
from warboard.engine.play.policies import WORTH_A_THREAD, Policy, policy_of
from warboard.engine.play.rebinding import Rebinding
from warboard.engine.play.slots import Mark, clear_reports, first_illegal
from warboard.engine.play.warming import warm_up
from warboard.engine.positions import Positions
from warboard.engine.view import View

if TYPE_CHECKING:
    from warboard.engine.batch import Batch

Counts = tuple[int, int, int, int]  # as `loop.play_seats` returns them
Kernel = Callable[[Indices, bool], Counts]

_SHARES = 32  # parts of the games for each thread, as some games play on for longer than others
_LOG_LENGTH = 1024


class Seating(Rebinding):
    """Compiled policies play on in the loop, and the other agents are asked for many games at once.

    A game that ends restarts, and is played on only with `restart`. Either way the batch reports
    all that was paid since `clear_reports`. With `log`, each game's actions are kept until taken.
    """

    def __init__(
        self, batch: "Batch", agents: Sequence[Player], restart: bool = False, log: bool = False
    ) -> None:
        self.batch = batch
        self.decisions = self.ended = 0
        self.seconds = 0.0  # in the compiled loop, summed over the threads
        self._restart = restart
        self._places = allocate(PLACE, len(batch))
        self._places["answer"] = NO_ACTION
        self._places["allowance"] = UNLIMITED
        self._log: Log = np.zeros((len(batch), _LOG_LENGTH if log else 0), np.uint16)
        self._spilled: dict[int, list[Log]] = {}
        self._seat_of_topic = np.array([topic.seat for topic in batch.ruleset.topics])
        self._spell = float(UNLIMITED)  # the mean decisions of a game in the last call
        self.set_agents(agents)

    def set_agents(self, agents: Sequence[Player]) -> None:
        self.agents = list(agents)
        self.roles = [f"the agent {type(agent).__name__}" for agent in agents]  # for messages
        warm_up(self.batch.ruleset, agents)
        for bound in ("_policies", "_seated", "_play_seats"):
            vars(self).pop(bound, None)
        efforts = [policy.effort for policy in self._policies if policy is not None]
        self._effort = self.batch.ruleset.effort + max(efforts, default=0)
        self.in_python = [policy is None for policy in self._policies]
        self.compiled = not any(self.in_python)

    @cached_property
    def _policies(self) -> list[Policy | None]:
        """They own the records to which `_seated` points."""
        return [policy_of(agent, self.batch.ruleset) for agent in self.agents]

    @cached_property
    def _seated(self) -> Records:
        seated = allocate(SEATED, len(self.agents))
        for index, policy in enumerate(self._policies):
            if policy is not None:
                seated[index] = policy.seated(self.batch)[0]
        return seated

    def seat(self, games: Indices, owners: ArrayLike, leaving: ArrayLike = 0) -> None:
        """`owners` are by game and seat: an index into `agents`, or CALLER.

        `leaving` has a bit for each seat with whose result a game counts as OVER.
        """
        self.owners[games] = np.asarray(owners)[..., self._seat_of_topic]
        self._places["leaving"][games] = leaving
        self.withdraw(games)

    @property
    def owners(self) -> NDArray[np.int16]:
        """By game and topic. Write to it to share a seat's questions out."""
        return self._places["owners"][:, : len(self._seat_of_topic)]

    @property
    def status(self) -> NDArray[np.int16]:
        """Why each game last stopped: a reason from `places`, or the agent that was asked."""
        return self._places["status"]

    def salt(self, games: Indices, salts: ArrayLike) -> None:
        """Make the agents' own random choices differ between games of one seed."""
        self.batch._slots["salt"][games] = salts

    def start_from(self, position: Positions) -> None:
        """Tried in a new batch first, so that a position that cannot be played changes nothing."""
        batch = self.batch
        starts = type(batch)(batch.ruleset, position=position)._start
        if len(starts) == len(batch._start):
            batch._start[:] = starts
        else:
            batch._start = starts
            batch._rebind()
            self._rebind()

    def reset(self, games: Indices, seeds: Indices) -> None:
        """`Batch.reset` for checked arguments, which writes no observation."""
        with self.batch._guard:
            self.batch._reset(games, np.array(seeds, np.int64))

    def clear_reports(self) -> None:
        clear_reports(self.batch._slots, self.batch._marks)

    def final(self, field: str) -> Records:
        """A field of `GameState`, by game, in the last one that ended."""
        return self.batch._final_states[field]

    def current(self, field: str) -> Records:
        """The same, in the games in play."""
        return self.batch._states[field]

    def give(self, games: Indices, actions: Indices) -> dict[int, str]:
        """Answer the open questions of `games`. Or else say why, by game, for the illegal ones."""
        batch = self.batch
        refused, start = {}, 0
        while (at := first_illegal(batch._masks, games[start:], actions[start:])) >= 0:
            start += at + 1
            game = int(games[start - 1])
            refused[game] = batch.game(game)._refusal(int(actions[start - 1]))
        if not refused:
            self._places["answer"][games] = actions
        return refused

    def withdraw(self, games: Indices) -> None:
        """Take back answers that have not been played."""
        self._places["answer"][games] = NO_ACTION

    def ask(self, agent: int, games: Indices, view: View) -> bool:
        """Get an agent's answers. A subclass may instead return False, to leave the games be."""
        whose = self.roles[agent]
        answers, error = self.agents[agent].act(view), checks.IllegalActionError
        actions = checks.integers(f"the actions of {whose}", answers, len(games), error)
        for game, reason in self.give(games, actions).items():
            raise error(
                f"the action of {whose} in {self.batch.ruleset.name}, game {game}: {reason}"
            )
        return True

    def play(self, games: Indices, allowance: ArrayLike = UNLIMITED) -> None:
        """Play distinct games until each is OVER, is SPENT or asks the CALLER."""
        self.allow(games, allowance)
        while len(games):
            games = self.advance(games)

    def allow(self, games: Indices, decisions: ArrayLike) -> None:
        self._places["allowance"][games] = decisions

    def advance(self, games: Indices, alone: int | None = None) -> Indices:
        """One round of `play`: compiled play, then the agents. Returns the games that go on.

        With `alone`, no other agent's policy plays, and a game stops where one is asked.
        """
        kernel, games = self._play_seats, np.ascontiguousarray(games, np.int64)
        if alone is not None:
            seated = self._seated.copy()
            seated["function"][np.arange(len(seated)) != alone] = 0
            kernel = self._bind_loop(seated)
        return self._attend(games) if self._run(kernel, games, self._restart) else games[:0]

    def _attend(self, games: Indices) -> Indices:
        """Ask the agents in Python and empty the full logs. Returns the games that can go on."""
        places = self._places
        status = places["status"][games]
        going_on = status >= 0
        for agent in () if self.compiled else np.bincount(status[going_on]).nonzero()[0].tolist():
            if self.in_python[agent]:
                rows = status == agent
                own = games[rows]
                if not self.ask(agent, own, View._of_checked(self.batch, own)):
                    going_on[rows] = places["answer"][own] != NO_ACTION
        if self._log.size:
            full = status == LOG_FULL
            for game in games[full].tolist():
                self._spilled.setdefault(game, []).append(self._log[game].copy())
                places["logged"][game] = 0
            going_on |= full
        return games[going_on]

    def take_actions(self, game: int) -> Log:
        """What a game has played since they were last taken."""
        logged = self._places["logged"]
        actions = np.concatenate([*self._spilled.pop(game, ()), self._log[game, : logged[game]]])
        logged[game] = 0
        return actions

    def take_last_actions(self, games: Indices) -> Log:
        """The same, for games that have played one action each."""
        self._places["logged"][games] = 0
        return self._log[games, 0]

    def _loop_arguments(self, seated: Records) -> tuple[Any, ...]:
        batch = self.batch
        games = batch.ruleset.tables, batch._states, batch._slots, batch._marks, batch._masks
        return *games, batch._start, batch._final_states, self._places, seated, self._log

    def _bind_loop(self, seated: Records) -> Kernel:
        play_seats = self.batch.ruleset.kernels.loop.play_seats
        return bind(play_seats, self._loop_arguments(seated), (self.batch._all, False))

    @cached_property
    def _play_seats(self) -> Kernel:
        return self._bind_loop(self._seated)

    def _run(self, kernel: Kernel, games: Indices, flag: bool) -> int:
        """Call a kernel on every thread. Returns how many games it left for Python."""
        batch = self.batch
        with batch._guard:
            batch._behind = True
            try:
                if batch.threads == 1:
                    counts = _timed(kernel, games, flag)
                else:
                    counts = self._on_threads(kernel, games, flag)
            except BaseException:  # a game may have stopped anywhere between two decisions
                batch._marks[games] |= int(Mark.STALE | Mark.REPORTED)
                self.withdraw(games)
                batch._write_masks(games)
                raise
            (decisions, turns, ended, stopped), seconds = counts
            batch.turns += turns
        self.decisions += decisions
        self.ended += ended
        self.seconds += seconds
        return stopped

    def _on_threads(self, kernel: Kernel, games: Indices, flag: bool) -> tuple[Counts, float]:
        spell = max(min([self._spell, *self._places["allowance"][games[:1]].tolist()]), 1)
        counts, seconds = zip(
            *threads.split(
                lambda part: _timed(kernel, games[part], flag),
                len(games),
                self.batch.threads,
                1 + int(WORTH_A_THREAD / (self._effort * spell)),
                _SHARES,
            ),
            strict=True,
        )
        decisions, turns, ended, stopped = map(sum, zip(*counts, strict=True))
        self._spell = decisions / max(len(games), 1)
        return (decisions, turns, ended, stopped), sum(seconds)


def _timed(kernel: Kernel, games: Indices, flag: bool) -> tuple[Counts, float]:
    started = time.perf_counter()
    return kernel(games, flag), time.perf_counter() - started
