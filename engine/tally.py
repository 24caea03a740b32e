"""The ledger of a finished game, from its actions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine import checks
from warboard.engine.compile.templates import instantiate
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.play import counting
from warboard.engine.play.ledger import BOOK, BY_KIND, Headings, Ledger
from warboard.engine.ruleset import Ruleset


class Tally(NamedTuple):
    ledger: Ledger  # with a row for each round up to the last that was played
    results: NDArray[np.float32]  # by seat


class _Count(NamedTuple):
    state: Records
    book: Records
    ledger: Ledger


class Tallier:
    """Counts any number of games that have the same rules and start."""

    def __init__(self, ruleset: Ruleset, position: Mapping[str, Any] | None = None) -> None:
        self.ruleset = ruleset
        self.headings: Headings = ruleset.accounts.headings(ruleset)
        self.max_rounds = int(ruleset.tables["max_rounds"][0])
        self._start = ruleset.start_from(position)
        self.first_round = int(self._start["round_number"][0])
        self._counting = instantiate(counting, rules=ruleset.rules, accounts=ruleset.accounts)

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
        ruleset, names = self.ruleset, self.headings
        state, book = allocate(ruleset.state_type, 1), allocate(BOOK, 1)
        ruleset.kernels.stepping.begin_one(ruleset.tables, state, self._start, seed)
        book["period"] = book["closed"] = self.first_round - 1
        rounds = max(self.max_rounds, self.first_round)
        ledger = np.zeros((rounds, len(names.powers), BY_KIND + 2 * len(names.kinds)))
        return _Count(state, book, ledger)

    def _play(self, count: _Count, actions: Indices) -> bool:
        self._counting.count(self.ruleset.tables, count.state, actions, count.book, count.ledger)
        return not count.book["incomplete"][0]

    def _post_unlogged(self, before: Records, count: _Count) -> None:
        self.ruleset.accounts.post_unlogged(self.ruleset.tables, before, *count)
