"""What each game offers to compiled code. `t` is its tables record, and `s` a state."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from warboard.engine.core.state import Bytes, Records


class Rules(Protocol):
    """A game's `rules` module. Calling these never compiles the rules again."""

    def working_tables(self, tables: Records) -> Any:
        """The `t` for the rest of a kernel, which alone may call this."""

    def fit(self, t: Any, s: Any) -> None:
        """Make working tables describe the board of `s`.

        It must come before `begin`, `step`, `key`, `potential`, an observer or a policy gets `s`.
        """

    def draw_board(self, t: Any, s: Any, seed: int) -> None:
        """Give a copy of the set-up its board and forces, if the game has a generator."""

    def begin(self, t: Any, s: Any, seed: int) -> None:
        """Play on from a set-up or a position to its first question."""

    def copy(self, t: Any, target: Any, source: Any) -> None:
        """Make `target` the game `source`, moving only what is in use. They must be two records."""

    def reseed(self, t: Any, s: Any, seed: int) -> None:
        """Give a game dice and cards of its own."""

    def step(self, t: Any, s: Any, action: int) -> None:
        """Apply a legal action and play on to the next question with two answers or more."""

    def is_legal(self, t: Any, s: Any, action: int) -> bool:
        """For any number at all."""

    def count_legal(self, t: Any, s: Any) -> int:
        """0 once the game is over."""

    def nth_legal(self, t: Any, s: Any, place: int) -> int:
        """The legal action that has `place` others below it."""

    def write_mask(self, t: Any, s: Any, mask: Bytes) -> None:
        """Write 1 for each legal action and 0 for the rest."""

    def topic(self, t: Any, s: Any) -> int:
        """The sort of question, as an index into `Ruleset.topics`. It decides who answers."""

    def key(self, t: Any, s: Any) -> np.uint64:
        """A hash of the public position, which does not depend on how play got there."""

    def potential(self, t: Any, s: Any, seat: int) -> float:
        """How well `seat` stands, from -1 to 1, for reward shaping."""

    def prefetch(self, s: Any) -> None:
        """Start loading a game that is about to be stepped."""


class Observer(Protocol):
    """One version of a game's observation: a module apart from the rules."""

    def shape(self, ruleset: Any) -> tuple[int, ...]:
        """In Python, as is `high`."""

    def high(self, ruleset: Any) -> Bytes:
        """`Ruleset.observation_high`."""

    def observe(self, t: Any, s: Any, seat: int, observation: Bytes) -> None:
        """Write every byte of the flattened observation from `seat`'s side."""

    def update(self, t: Any, s: Any, stale: bool, observation: Bytes) -> None:
        """`observe` for the mover. Unless `stale`, it holds the mover's of one step before."""

    def update_seat(self, t: Any, s: Any, seat: int, observation: Bytes) -> None:
        """`observe`, where it holds that seat's of one step before, or both are the mover's."""


class Topic(NamedTuple):
    """A sort of question. A learner may answer some of a seat's and leave the rest."""

    seat: int
    power: str | None = None
    phase: str | None = None
