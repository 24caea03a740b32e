"""Running sums over games, whose size does not depend on how many there are."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from warboard.engine.play.ledger import Measure

Floats = NDArray[np.float64]


@dataclass
class PowerSums:
    """One agent's games as one power."""

    by_round: Floats  # (rounds, columns)
    lengths: Counter[int] = field(default_factory=Counter)
    falls: Counter[int] = field(default_factory=Counter)  # by the round of its capital's first

    def add(self, ledger: Floats) -> None:
        if (more := len(ledger) - len(self.by_round)) > 0:
            self.by_round = np.pad(self.by_round, ((0, more), (0, 0)))
        self.by_round[: len(ledger)] += ledger
        self.lengths[len(ledger)] += 1
        (fallen,) = ledger[:, Measure.CAPITAL_FALLS].nonzero()
        if len(fallen):
            self.falls[int(fallen[0]) + 1] += 1

    @property
    def games(self) -> int:
        return self.lengths.total()

    def reaching(self) -> NDArray[np.int64]:
        """How many games had each round."""
        ending = np.zeros(len(self.by_round), np.int64)
        for rounds, games in self.lengths.items():
            ending[rounds - 1] = games
        return ending[::-1].cumsum()[::-1]


class Moments:
    """The mean and variance of some arrays, by Welford's method."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(())
        self._squares: Floats = np.zeros(())

    def add(self, values: Floats) -> None:
        self.count += 1
        change = values - self.mean
        self.mean = self.mean + change / self.count
        self._squares = self._squares + change * (values - self.mean)

    @property
    def variance(self) -> Floats:
        return self._squares / (self.count - 1)


@dataclass
class LuckSums:
    """One agent's dice or cards, and its points when they were better than its enemies' or not."""

    hits: float = 0.0
    expected: float = 0.0
    variance: float = 0.0
    games: Counter[bool] = field(default_factory=Counter)
    points: dict[bool, float] = field(default_factory=lambda: {True: 0.0, False: 0.0})
