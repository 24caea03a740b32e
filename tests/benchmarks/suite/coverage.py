"""How often the suite's interval holds the truth: `python -m tests.benchmarks.suite.coverage`.

Each trial invents a method: a distribution of runs' true scores on each of six tasks. It draws
some runs, and 400 games for each against an opponent whose reference is a half. The truth is the
interquartile mean of the distributions themselves.
"""

import sys

import numpy as np
from scipy.stats import trim_mean

from warboard.benchmarks.suite.aggregate import Stratum, interquartile_mean

TASKS, GAMES, POPULATION = 6, 400, 4000


def alike(generator):
    """The tasks are equally hard."""
    return generator.uniform(0.3, 1) + generator.normal(0, 0.12, (POPULATION, TASKS))


def unlike(generator):
    """Each task has its own mean and spread."""
    means, spreads = generator.uniform(0.2, 1.2, TASKS), generator.uniform(0.03, 0.2, TASKS)
    return generator.normal(means, spreads, (POPULATION, TASKS))


def skewed(generator):
    """Most runs are near a task's best, and a few far below."""
    return generator.uniform(0.6, 1.2, TASKS) - generator.exponential(0.15, (POPULATION, TASKS))


def failing(generator):
    """One run in seven learns next to nothing."""
    scores = unlike(generator)
    return np.where(generator.random(scores.shape) < 1 / 7, scores / 10, scores)


def shared(generator):
    """One network plays every task, and a good seed is good at all of them."""
    return unlike(generator) + generator.normal(0, 0.12, (POPULATION, 1))


METHODS = alike, unlike, skewed, failing, shared


def coverage(method, seeds, trials, resamples=500):
    generator, held = np.random.default_rng(seeds), 0
    for _ in range(trials):
        chances = np.clip(method(generator) / 2, 0, 1)
        truth = trim_mean(2 * chances, 0.25, axis=None)
        scores = 2 * generator.binomial(GAMES, chances[:seeds]) / GAMES
        groups = [scores] if method is shared else np.split(scores, TASKS, axis=1)
        strata = [Stratum(g[np.newaxis], np.sqrt(g[:1] * (2 - g[:1]) / GAMES)) for g in groups]
        estimate = interquartile_mean(strata, resamples=resamples).estimate()
        held += estimate.low <= truth <= estimate.high
    return held / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    for method in METHODS:
        shares = (f"{seeds} seeds {coverage(method, seeds, trials):.1%}" for seeds in (3, 5, 10))
        print(method.__name__, *shares, sep=", ", flush=True)
