"""Arms' scores and paired differences, with intervals that all hold together 95% of the time."""

import numpy as np
from scipy.special import ndtr, softmax, stdtrit

from warboard.benchmarks.tournament.ratings import Estimate, Floats, share

_BOUNDS = np.linspace(1.9, 3.9, 26)  # in standard errors: the candidates for `_quantile`
_NODES = np.linspace(-5, 5, 81)  # with their weights, for integrating over a standard normal
_WEIGHTS = softmax(-(_NODES**2) / 2)


def scores(points: Floats) -> list[Estimate]:
    """`points` are by arm and game."""
    # Wilson's interval already allows for a small sample, so the t quantile gets twice the degrees
    # of freedom.
    quantile = _quantile(_spread(points - points.mean(1, keepdims=True), 0.5), 2 * points.shape[1])
    return [share(row, np.ones_like(row), 1, quantile) for row in points]


def differences(points: Floats) -> list[Estimate]:
    """Each arm's lead over the first, game by game.

    As in Agresti and Min's interval, there is a prior of two games: half a gain, half a loss and a
    tie. Without it, arms that seldom differ would seem certain.
    """
    leads, count = points[1:] - points[0], points.shape[1] + 2
    centres = leads.sum(1) / count
    spread = _spread(leads, 1) - count * np.outer(centres, centres)
    margins = _quantile(spread, points.shape[1]) * np.sqrt(spread.diagonal()) / count
    lows, highs = np.maximum(centres - margins, -1), np.minimum(centres + margins, 1)
    means = leads.mean(1)
    rows = np.stack([means, np.minimum(lows, means), np.maximum(highs, means)], 1)
    return [Estimate(0, 0, 0), *map(Estimate._make, rows.tolist())]


def _spread(rows: Floats, prior: float) -> Floats:
    return rows @ rows.T + prior * np.eye(len(rows))


def _quantile(spread: Floats, seeds: int) -> float:
    """The number of standard errors that none of these estimates exceeds, 95% of the time.

    This is Dunnett's allowance, for the mean correlation that the games show.
    """
    count, errors = len(spread), np.sqrt(spread.diagonal())
    correlations = (spread / np.outer(errors, errors)).sum() - count
    shared = np.clip(correlations / max(count * (count - 1), 1), 0, 0.98)
    # Each estimate is a common normal variable plus one of its own. Integrate over the common one.
    shift, rest = shared**0.5 * _NODES, (1 - shared) ** 0.5
    inside = ndtr((_BOUNDS[:, None] - shift) / rest) - ndtr((-_BOUNDS[:, None] - shift) / rest)
    bound = np.interp(0.95, inside**count @ _WEIGHTS, _BOUNDS)
    return float(stdtrit(max(seeds - 1, 1), ndtr(bound)))
