"""The ledger of a finished game, from its actions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.compile.templates import instantiate
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.play import counting, threads
from warboard.engine.play.ledger import BOOK, BY_KIND, Headings, Ledger
from warboard.engine.play.slots import which_start
from warboard.engine.positions import Positions
from warboard.engine.ruleset import Ruleset


class Tally(NamedTuple):
    ledger: Ledger  # with a row for each round up to the last that was played
    results: NDArray[np.float32]  # by seat


class Tallies(NamedTuple):
    """A row for each game. One with no `rounds` has no figures yet, and is for `Tallier.tally`."""

    ledgers: Ledger  # (games, rounds, powers, columns), with zeros past each game's end
    results: NDArray[np.float32]
    rounds: Indices


class _Count(NamedTuple):
    state: Records
    book: Records
    ledger: Ledger


class Tallier:
    """Counts any number of games that have the same rules and start."""

    def __init__(self, ruleset: Ruleset, position: Positions = None) -> None:
        self.ruleset = ruleset
        self.headings: Headings = ruleset.accounts.headings(ruleset)
        self.max_rounds = int(ruleset.tables["max_rounds"][0])
        self._start = ruleset.start_from(position)
        self.first_round = int(self._start["round_number"].min())
        self._counting = instantiate(counting, rules=ruleset.rules, accounts=ruleset.accounts)
        columns = BY_KIND + 2 * len(self.headings.kinds)
        rounds = max(self.max_rounds, int(self._start["round_number"].max()))
        self.shape = rounds, len(self.headings.powers), columns

    def tally_all(self, seeds: Sequence[int], actions: Sequence[NDArray[Any]]) -> Tallies:
        """On every core. It leaves out games that are damaged, or have a step too long to log."""
        ruleset, size = self.ruleset, len(seeds)
        numbers, every = (
            checks.integers("seeds", seeds, size),
            np.concatenate(actions, dtype=np.int64),
        )
        bounds = np.cumsum([0, *map(len, actions)], dtype=np.int64)
        books = self._books(numbers.tolist())
        results = np.zeros((size, len(ruleset.seats)), np.float32)
        found = Tallies(np.zeros((size, *self.shape)), results, np.zeros(size, np.int64))

        def work(part: slice) -> None:
            state, ends = allocate(ruleset.state_type, 1), bounds[part.start : part.stop + 1]
            given = ruleset.tables, self._start, state, numbers[part], every, ends, books[part]
            self._counting.count_all(*given, *(array[part] for array in found))

        threads.split(work, size, threads.available(), shares=4)
        found.rounds[numbers < 0] = 0
        return found

    def tally(self, seed: int, actions: ArrayLike) -> Tally:
        seed = checks.whole_number("seed", seed, 0, checks.MAX_SEED)
        numbers = checks.integers("actions", actions, None)
        count, behind = self._begin(seed), None
        while not self._play(count, numbers):
            # The rest of that step shows only against the position before it.
            behind = behind or self._begin(seed)
            while not self._play(behind, numbers[: max(count.book["played"][0] - 1, 0)]):
                self._post_unlogged(behind.state, behind)  # its ledger is not read
            self._post_unlogged(behind.state, count)
        if (played := int(count.book["played"][0])) < len(numbers):
            raise InputError(f"its action {played + 1} is illegal")
        if not count.state["ending"][0]:
            raise InputError("its actions end before the game does")
        results = np.array(count.state["results"][0, : len(self.ruleset.seats)])
        return Tally(count.ledger[: count.state["round_number"][0]], results)

    def _begin(self, seed: int) -> _Count:
        ruleset, state = self.ruleset, allocate(self.ruleset.state_type, 1)
        ruleset.kernels.stepping.begin_one(ruleset.tables, state, self._start, seed)
        return _Count(state, self._books([seed]), np.zeros(self.shape))

    def _books(self, seeds: Sequence[int]) -> Records:
        books, starts = allocate(BOOK, len(seeds)), len(self._start)
        drawn = [which_start(seed, starts) for seed in seeds] if starts > 1 else 0
        books["period"] = books["closed"] = self._start["round_number"][drawn] - 1
        return books

    def _play(self, count: _Count, actions: Indices) -> bool:
        self._counting.count(self.ruleset.tables, count.state, actions, count.book, count.ledger)
        return not count.book["incomplete"][0]

    def _post_unlogged(self, before: Records, count: _Count) -> None:
        self.ruleset.accounts.post_unlogged(self.ruleset.of_game(before).tables, before, *count)
