"""The search for the value, such as a bid, that makes a game even."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import expit, logit, stdtrit

from warboard.benchmarks.tournament.ratings import Estimate, Floats, share

_GRID = 4001
_BEYOND_DOUBT = 4.0  # standard errors


def most_tries(low: int, high: int) -> int:
    return 2 + (high - low - 1).bit_length()


def search(play: Callable[[int], Floats], low: int, high: int, even: float) -> dict[int, Floats]:
    """Halve the range in which the score crosses `even`. Returns the points by value and game."""
    tried = {value: play(value) for value in (low, high)}

    def ahead(value: int) -> bool:
        return bool(tried[value].mean() > even)

    while high - low > 1 and ahead(low) != ahead(high):
        middle = (low + high) // 2
        tried[middle] = play(middle)
        low, high = (middle, high) if ahead(middle) == ahead(low) else (low, middle)
    return dict(sorted(tried.items()))


def crossing(tried: Mapping[int, Floats], even: float) -> Estimate | None:
    """Where a logistic curve through the scores is even. None if they do not cross.

    The interval is Fieller's: the values in the range at which the curve is not clearly uneven.
    """
    values, points = np.array(list(tried), float), np.array(list(tried.values()))
    means, seeds = points.mean(1), points.shape[1]
    if (means[0] > even) == (means[-1] > even):
        return None
    low, width = values[0], values[-1] - values[0]
    design = np.stack([np.ones_like(values), (values - low) / width], 1)
    prior = 1 / len(values)  # one even game in all, so that perfect scores give a finite slope
    won, games = points.sum(1) + prior * even, seeds + prior
    line = np.zeros(2)
    for _ in range(500):  # Newton's method, in steps short enough not to overshoot
        chances = expit(logit(even) + design @ line)
        information = design.T * (games * chances * (1 - chances)) @ design
        step = np.linalg.solve(information, design.T @ (won - games * chances))
        line += step / max(1, np.abs(design @ step).max())
        if np.abs(step).max() < 1e-9:
            break
    # The games of one seed are not independent, so the variance comes from how seeds differ.
    by_seed = design.T @ (points - chances[:, None])
    scatter = by_seed @ by_seed.T * seeds / max(seeds - 2, 1)
    scatter += prior * even * (1 - even) * design.T @ design
    inverse = np.linalg.inv(information)
    grid = np.stack([np.ones(_GRID), np.linspace(0, 1, _GRID)], 1)
    variances = np.einsum("gi,ij,gj->g", grid, inverse @ scatter @ inverse, grid)
    leads = np.abs(grid @ line)
    best = grid[leads.argmin(), 1]
    unclear = leads <= stdtrit(max(seeds - 1, 1), 0.975) * np.sqrt(variances)
    # Where the score jumps, the curve fits badly. The interval must still stop at any value whose
    # own score is far from even.
    for place, row in zip(design[:, 1], points, strict=True):
        score = share(row, np.ones_like(row), 1, _BEYOND_DOUBT)
        if not score.low <= even <= score.high:
            unclear &= grid[:, 1] >= place if place < best else grid[:, 1] <= place
    ends = np.append(grid[unclear, 1], best)
    return Estimate(*(float(low + width * at) for at in (best, ends.min(), ends.max())))
