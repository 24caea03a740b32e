"""The statistics of one game by round and power, counted by replaying its actions."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.core.state import Records, record_type

Ledger = NDArray[np.float64]  # (rounds, powers, columns)


class Measure(IntEnum):
    """The columns of a ledger. Two follow for each kind of unit: how many were bought, and lost."""

    INCOME = 0
    BOUGHT = auto()
    LOST = auto()
    DESTROYED = auto()
    ATTACKS = auto()
    CAPTURES = auto()
    CAPITAL_FALLS = auto()
    # Of the power's own dice or cards.
    HITS = auto()
    EXPECTED = auto()
    VARIANCE = auto()
    # As the round ends.
    CITIES = auto()
    FORCES = auto()


BY_KIND = len(Measure)


class Book(Protocol):
    """How far the replay and its counting have got."""

    played: Annotated[int, np.int64]  # actions
    period: Annotated[int, np.int64]  # the round that is being counted, from 0
    closed: Annotated[int, np.int64]  # rounds
    incomplete: Annotated[int, np.int64]  # the last step's events were not all logged
    # For a game's own use, from one step to the next.
    mover: Annotated[int, np.int64]
    enemy: Annotated[int, np.int64]
    battlefield: Annotated[int, np.int64]
    capitals: Annotated[int, np.int64]


BOOK = record_type(Book)


class Headings(NamedTuple):
    powers: Sequence[str | None]  # None for a row of the ledger that nobody plays
    sides: Sequence[str | None]  # by power, as are the capitals
    capitals: Sequence[str | None]
    kinds: Sequence[str]
    worth: str  # what forces are counted in


class Accounts(Protocol):
    """A game's module that keeps its ledger."""

    def headings(self, ruleset: Any) -> Headings:
        """In Python, as is `post_unlogged`."""

    def post(self, t: Any, s: Any, book: Book, ledger: Ledger) -> bool:
        """Count the last step. False if its log overflowed: `post_unlogged` must then follow."""

    def post_unlogged(
        self, tables: Records, before: Records, after: Records, books: Records, ledger: Ledger
    ) -> None:
        """Count the rest of that step by comparing two states, and empty the log of `after`."""

    def take_stock(self, t: Any, s: Any, ledger: Ledger, period: int) -> None:
        """Write the cities and forces at the end of a round."""
