"""The generalised sequential probability ratio test that stops a match."""

import math
from collections.abc import Iterable
from typing import Any

from warboard.benchmarks.tournament.description import Hypotheses


class SequentialTest:
    """Weighs whole sets, in the order of their seeds, until one hypothesis is accepted.

    The ratio is that of two normal models of a set's score, each with its own best variance, so
    draws and the advantage of a side need no model of their own.
    """

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.lower = math.log(hypotheses.beta / (1 - hypotheses.alpha))
        self.upper = math.log((1 - hypotheses.beta) / hypotheses.alpha)
        self.sets = 0
        self.ratio = 0.0  # the logarithm of it
        self._expected = [
            1 / (1 + 10 ** (-elo / 400)) for elo in (hypotheses.elo0, hypotheses.elo1)
        ]
        # Squared errors start at a virtual set's, so that a few equal results decide nothing.
        self._errors = [0.25, 0.25]
        self._games = 0
        self._distinct: set[int] = set()

    def add(self, score: float, digests: Iterable[int]) -> None:
        """Take the first agent's mean score in the next set, and the digests of its games."""
        self.sets += 1
        for digest in digests:
            self._games += 1
            self._distinct.add(digest)
        for hypothesis, expected in enumerate(self._expected):
            self._errors[hypothesis] += (score - expected) ** 2
        distinct_sets = self.sets * len(self._distinct) / self._games
        self.ratio = distinct_sets / 2 * math.log(self._errors[0] / self._errors[1])

    @property
    def accepted(self) -> str | None:
        if self.ratio >= self.upper:
            return "elo1"
        return "elo0" if self.ratio <= self.lower else None

    def summary(self) -> dict[str, Any]:
        return {
            **self.hypotheses.model_dump(),
            "accepted": self.accepted,
            "log_likelihood_ratio": round(self.ratio, 3),
            "bounds": [round(self.lower, 3), round(self.upper, 3)],
        }
