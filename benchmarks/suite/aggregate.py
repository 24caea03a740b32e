"""The interquartile mean over tasks and runs, with a bootstrap interval.

Runs are resampled within each task, as in Agarwal et al. (arXiv 2108.13264). Their percentile
interval is too narrow for a handful of runs, so this one takes the bootstrap's variance, corrects
it for the number of runs, and uses Student's t with Welch's degrees of freedom.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from warboard.benchmarks.tournament.ratings import Estimate, Floats

_RESAMPLES = 2000
_CERTAIN = 1e6  # degrees of freedom of a variance that is known


class Stratum(NamedTuple):
    """Runs that played the same tasks. A run's scores rise and fall together, so they stay so."""

    scores: Floats  # (splits, runs, tasks)
    errors: Floats  # (splits, tasks): the standard error of one run's games


class Measure(NamedTuple):
    value: float
    variances: Floats  # independent parts of its own
    freedom: Floats  # the degrees of freedom of each

    def less(self, other: "Measure") -> "Measure":
        """The lead over an independent measure."""
        parts = (np.concatenate(pair) for pair in zip(self[1:], other[1:], strict=True))
        return Measure(self.value - other.value, *parts)

    def estimate(self) -> Estimate:
        variance = float(self.variances.sum())
        if variance < 1e-18:
            return Estimate(self.value, self.value, self.value)
        freedom = variance**2 / (self.variances**2 / self.freedom).sum()
        margin = float(stdtrit(freedom, 0.975)) * variance**0.5
        return Estimate(self.value, self.value - margin, self.value + margin)


def interquartile_mean(
    strata: Sequence[Stratum], signs: Sequence[int] = (1,), resamples: int = _RESAMPLES
) -> Measure:
    """Every task weighs the same. The splits' means are added up with `signs`."""
    generator = np.random.default_rng(0)
    runs = np.array([stratum.scores.shape[1] for stratum in strata])
    pooled = np.concatenate([stratum.scores.reshape(len(signs), -1) for stratum in strata], -1)
    weights = np.repeat(1 / runs, [stratum.scores[0].size for stratum in strata])
    drawn = np.concatenate([_resampled(stratum, resamples, generator) for stratum in strata], -1)
    spread = (signs @ _trimmed_mean(drawn, weights)).var(ddof=1)

    # Each stratum's part of that, from the scores clipped to the quartiles.
    low, high = np.quantile(pooled, [0.25, 0.75], axis=-1)[..., np.newaxis, np.newaxis]
    clipped = np.tensordot(signs, np.clip(drawn, low, high), 1) * weights
    firsts = np.cumsum([0, *(stratum.scores[0].size for stratum in strata[:-1])])
    parts = np.add.reduceat(clipped, firsts, axis=-1).var(axis=0) + 1e-30
    variances = spread * parts / parts.sum() * runs / np.maximum(runs - 1, 1)
    value = float(signs @ _trimmed_mean(pooled, weights))
    return Measure(value, variances, np.where(runs > 1, runs - 1, _CERTAIN))


def _resampled(stratum: Stratum, resamples: int, generator: np.random.Generator) -> Floats:
    """(splits, resamples, runs * tasks)."""
    splits, runs, tasks = stratum.scores.shape
    if np.ptp(stratum.scores, axis=1).any():
        drawn = stratum.scores[:, generator.integers(runs, size=(resamples, runs))]
    else:  # a lone run, or runs that happen to tie, would seem certain
        luck = generator.standard_normal((resamples, splits, runs, tasks))
        drawn = (stratum.scores + luck * stratum.errors[:, np.newaxis]).swapaxes(0, 1)
    return drawn.reshape(splits, resamples, -1)


def _trimmed_mean(scores: Floats, weights: Floats) -> Floats:
    """Along the last axis. With equal weights it is `scipy.stats.trim_mean(scores, 0.25)`."""
    cut = (len(weights) // 4) / len(weights)
    order = scores.argsort(axis=-1)
    ends = np.clip(np.cumsum(weights[order], axis=-1) / weights.sum(), cut, 1 - cut)
    kept = np.diff(ends, axis=-1, prepend=cut)
    return (np.take_along_axis(scores, order, -1) * kept).sum(axis=-1) / (1 - 2 * cut)
