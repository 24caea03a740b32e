"""Running sums over games, whose size does not depend on how many there are."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Games(NamedTuple):
    """Some games in which the same agents had the same sides. Each array has a row a game."""

    agents: tuple[str, ...]  # by side
    seeds: list[int]
    points: Floats  # (games, sides): each side's part of the one point
    rounds: Integers
    first_falls: Integers  # (games, powers): the round in which its capital first fell, or 0
    dice: Floats  # (games, sides, 3): hits, those expected, and their variance
    early: Floats  # (games, powers, features), from `differences.features`
    whole: Floats  # the same, over the whole game


@dataclass
class PowerSums:
    """One agent's games as one power."""

    by_round: Floats  # (rounds, columns)
    lengths: Counter[int] = field(default_factory=Counter)
    falls: Counter[int] = field(default_factory=Counter)  # by the round of the first

    def add(self, by_round: Floats, rounds: Integers, first_falls: Integers) -> None:
        if (more := len(by_round) - len(self.by_round)) > 0:
            self.by_round = np.pad(self.by_round, ((0, more), (0, 0)))
        self.by_round[: len(by_round)] += by_round
        self.lengths.update(rounds.tolist())
        self.falls.update(first_falls[first_falls > 0].tolist())

    @property
    def games(self) -> int:
        return self.lengths.total()

    def reaching(self) -> Integers:
        """How many games had each round."""
        ending = np.zeros(len(self.by_round), np.int64)
        for rounds, games in self.lengths.items():
            ending[rounds - 1] = games
        return ending[::-1].cumsum()[::-1]


class Moments:
    """The mean and variance of an array over games, by Chan's method."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(())
        self.squares: Floats = np.zeros(())  # of the deviations from the mean

    def add(self, games: Floats) -> None:
        if len(games):
            mean, before = games.mean(0), self.count
            self.count += len(games)
            change, part = mean - self.mean, len(games) / self.count
            self.mean = self.mean + change * part
            self.squares = self.squares + np.square(games - mean).sum(0) + change**2 * before * part

    @property
    def variance(self) -> Floats:
        return self.squares / (self.count - 1)


class LuckSums:
    """One agent's dice or cards, and its points when they were better than its enemies' or not."""

    def __init__(self) -> None:
        self.dice = np.zeros(3)  # as in `Games`
        self.games = {True: 0, False: 0}
        self.points = {True: 0.0, False: 0.0}
        self._by_seed: defaultdict[int, float] = defaultdict(float)
        self._squares = 0.0

    def add(self, games: Games, side: int, seeds_repeat: bool) -> None:
        self.dice += games.dice[:, side].sum(0)
        luck = games.dice[:, :, 0] - games.dice[:, :, 1]
        is_lucky = luck[:, side] > luck.mean(1)
        for lucky in (True, False):
            points = games.points[is_lucky == lucky, side]
            self.games[lucky] += len(points)
            self.points[lucky] += float(points.sum())
        if seeds_repeat:
            for seed, excess in zip(games.seeds, luck[:, side].tolist(), strict=True):
                self._by_seed[seed] += excess
                self._squares += excess**2

    @property
    def deviations(self) -> float:
        """Of hits from those expected. Games with one seed have much the same luck."""
        hits, expected, variance = self.dice.tolist()
        covariance = sum(excess**2 for excess in self._by_seed.values()) - self._squares
        return (hits - expected) / (variance + max(covariance, 0)) ** 0.5 if variance else 0.0
