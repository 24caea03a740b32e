"""The generalised sequential probability ratio test that stops a match."""

import math
from collections.abc import Iterable
from typing import Any

from warboard.benchmarks.tournament.description import Hypotheses

MOST_COPIED_SETS = 200  # in a row. Copies add no evidence, so then the match gives up


class SequentialTest:
    """Takes whole sets, in order, until one hypothesis is accepted.

    Each hypothesis stands for the likeliest distribution of a set's score that has its mean, so
    draws and the advantage of a side need no model of their own.
    """

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.lower = math.log(hypotheses.beta)
        self.upper = -math.log(hypotheses.alpha)
        self.sets = 0
        self.log_ratio = 0.0
        self._fits = _ConstrainedFit(hypotheses.elo0), _ConstrainedFit(hypotheses.elo1)
        # The number of sets with each score. It starts with a prior of one set, split between 0 and
        # 1 to favour neither hypothesis. Without it the first few results would seem not to vary.
        middle = (self._fits[0].mean + self._fits[1].mean) / 2
        self._counts = {0.0: 1 - middle, 1.0: middle}
        self._games = self._copied_sets = 0
        self._distinct: set[int] = set()

    def add(self, score: float, digests: Iterable[int]) -> None:
        """Take the first agent's mean score in the next set, and the digests of its games."""
        self.sets += 1
        self._counts[score] = self._counts.get(score, 0) + 1
        known = len(self._distinct)
        for digest in digests:
            self._games += 1
            self._distinct.add(digest)
        self._copied_sets = self._copied_sets + 1 if len(self._distinct) == known else 0
        ratio = self._fits[0].loss(self._counts) - self._fits[1].loss(self._counts)
        self.log_ratio = ratio * len(self._distinct) / self._games

    @property
    def accepted(self) -> str | None:
        if self.log_ratio >= self.upper:
            return "elo1"
        return "elo0" if self.log_ratio <= self.lower else None

    @property
    def stalled(self) -> bool:
        return self._copied_sets >= MOST_COPIED_SETS

    @property
    def over(self) -> bool:
        return self.stalled or self.accepted is not None

    def summary(self) -> dict[str, Any]:
        return {
            **self.hypotheses.model_dump(),
            "accepted": self.accepted,
            "stalled": self.stalled,
            "log_likelihood_ratio": round(self.log_ratio, 3),
            "bounds": [round(self.lower, 3), round(self.upper, 3)],
        }


class _ConstrainedFit:
    """The likeliest distribution with a given mean.

    It gives a score its observed share divided by `1 + multiplier * (score - mean)`, where the
    Lagrange multiplier is what makes the mean come out right.
    """

    def __init__(self, elo: float) -> None:
        self.mean = 1 / (1 + 10 ** (-elo / 400))
        self._multiplier = 0.0

    def loss(self, counts: dict[float, float]) -> float:
        """How much lower its log-likelihood is than that of the observed shares."""
        low, high = -1 / (1 - self.mean), 1 / self.mean
        while True:  # Newton's method, kept within a shrinking bracket
            loss = slope = curvature = 0.0
            for score, count in counts.items():
                divisor = 1 + self._multiplier * (score - self.mean)
                derivative = (score - self.mean) / divisor
                loss += count * math.log(divisor)
                slope += count * derivative
                curvature += count * derivative**2
            if slope * slope < 1e-4 * curvature:
                return loss
            low, high = (self._multiplier, high) if slope > 0 else (low, self._multiplier)
            proposed = self._multiplier + slope / curvature
            self._multiplier = proposed if low < proposed < high else (low + high) / 2
