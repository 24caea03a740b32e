"""Bradley-Terry ratings, and intervals that allow for sets and repeated games.

A side wins with a chance in proportion to `exp(its agent's strength + the side's advantage)`, and
a shared win counts in parts. The variance comes from how whole sets differ (a cluster-robust
sandwich), as in older files a set's games share a seed. A line-up weighs as much as its distinct
games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax, stdtrit

Floats = NDArray[np.floating]

ELO = 400 / math.log(10)  # for each unit of log-odds


@dataclass(frozen=True)
class Scores:
    """One line-up's games. Every line-up has the same number of sets."""

    seatings: NDArray[np.int64]  # (seatings, sides): game `n` has row `n % len(seatings)`
    shares: NDArray[np.float32]  # (games, sides): each side's part of the game's one point
    distinct: int  # how many of the games are not copies of another

    @property
    def weight(self) -> float:
        return self.distinct / len(self.shares)


class Estimate(NamedTuple):
    value: float
    low: float  # the 95% interval
    high: float


class Ratings(NamedTuple):
    """In Elo."""

    agents: list[Estimate]  # relative to the anchor
    advantages: list[Estimate]  # of each side, relative to their mean
    anchor: int


def rate(lineups: Sequence[Scores], agents: int, anchor: int | None = None) -> Ratings:
    games, sides = lineups[0].shares.shape
    sets = games // sides
    design = np.concatenate([_design(lineup, agents) for lineup in lineups])
    # About one virtual game an agent, won equally by all sides, keeps a perfect score finite.
    meetings = np.bincount(np.concatenate([np.unique(each.seatings) for each in lineups]))
    busiest = meetings.max()
    virtual = np.concatenate(
        [np.full(each.seatings.shape, 1 / (busiest * each.seatings.size)) for each in lineups]
    )
    points = np.concatenate([_points_by_seating(lineup) for lineup in lineups]) + virtual
    strengths = _fit(design, points)

    chances, gradients = _gradients(design, strengths)
    by_set = _gradients_by_set(lineups, chances, agents)
    scatter = by_set.T @ by_set * sets / max(sets - 1, 1) + _outer_sum(gradients, virtual)
    inverse = _inverse_information(chances, gradients, points)
    covariance = inverse @ scatter @ inverse

    if anchor is None:
        anchor = _default_anchor(strengths, np.flatnonzero(meetings == busiest).tolist())
    contrast = np.eye(agents + sides)
    contrast[agents:, agents:] -= 1 / sides
    contrast[:agents, anchor] -= 1
    errors = np.sqrt(np.maximum(np.diag(contrast @ covariance @ contrast.T), 0))
    margins = ELO * errors * _quantile(sets * np.mean([lineup.weight for lineup in lineups]).item())
    estimates = [
        Estimate(value, value - margin, value + margin)
        for value, margin in zip(
            (ELO * contrast @ strengths).tolist(), margins.tolist(), strict=True
        )
    ]
    return Ratings(estimates[:agents], estimates[agents:], anchor)


def _default_anchor(strengths: Floats, met_everyone: list[int]) -> int:
    """The runner-up, so that the leader's interval shows if it leads. In a gauntlet, the first.

    The mean would not do: one agent that loses every game makes it, and so every rating, uncertain.
    """
    return sorted(met_everyone, key=lambda agent: -strengths.round(9)[agent])[:2][-1]


def share(won: Floats, contested: Floats, weight: float, quantile: float | None = None) -> Estimate:
    """The part won of the points contested, which are given by set, with Wilson's interval.

    `weight` is the part of the games that are distinct. `quantile` is for another level than 95%.
    """
    total, sets = float(contested.sum()), len(won)
    value = float(won.sum()) / total
    scatter = float(np.square(won - value * contested).sum()) * sets / max(sets - 1, 1)
    # The effective sample size. Adding 1 above and below keeps it finite if every set is alike.
    games = weight * total * (total * value * (1 - value) + 1) / (scatter + 1)
    shrink = (quantile or _quantile(sets * weight)) ** 2 / games
    centre = (value + shrink / 2) / (1 + shrink)
    margin = math.sqrt(max(shrink * value * (1 - value), 0) + shrink**2 / 4) / (1 + shrink)
    return Estimate(value, max(centre - margin, 0), min(centre + margin, 1))


def _quantile(sets: float) -> float:
    """How many standard errors make a 95% interval, when they are estimated from `sets`."""
    return float(stdtrit(max(sets - 1, 1), 0.975))


def _design(lineup: Scores, agents: int) -> Floats:
    """(seatings, sides, parameters): 1 for the side's agent and 1 for the side."""
    sides = lineup.seatings.shape[1]
    parameters = np.eye(agents + sides)
    return parameters[lineup.seatings] + parameters[agents:]


def _points_by_seating(lineup: Scores) -> Floats:
    count = len(lineup.seatings)
    points = [lineup.shares[first::count].sum(0, dtype=np.float64) for first in range(count)]
    return lineup.weight * np.array(points)


def _gradients(design: Floats, strengths: Floats) -> tuple[Floats, Floats]:
    """Each side's chance to win, and the gradient of its logarithm."""
    chances = softmax(design @ strengths, axis=1)
    return chances, design - np.einsum("gs,gsp->gp", chances, design)[:, None]


def _outer_sum(gradients: Floats, weights: Floats) -> Floats:
    flat = gradients.reshape(weights.size, -1)
    return flat.T @ (flat * weights.reshape(-1, 1))


def _inverse_information(chances: Floats, gradients: Floats, points: Floats) -> Floats:
    information = _outer_sum(gradients, chances * points.sum(1, keepdims=True))
    return np.linalg.pinv(information, rtol=1e-11, hermitian=True)  # only differences are known


def _fit(design: Floats, points: Floats) -> Floats:
    """The most likely strengths, by Newton's method with steps short enough not to overshoot."""
    strengths = np.zeros(design.shape[2])
    for _ in range(500):
        chances, gradients = _gradients(design, strengths)
        slope = np.einsum("gs,gsp->p", points, gradients)
        step = _inverse_information(chances, gradients, points) @ slope
        length = np.abs(design @ step).max()
        strengths += step / max(length, 1)
        if length < 1e-8:
            break
    return strengths


def _gradients_by_set(lineups: Sequence[Scores], chances: Floats, agents: int) -> Floats:
    """(sets, parameters): how much more each agent and side won in each set than expected."""
    games, sides = lineups[0].shares.shape
    by_set = np.zeros((games // sides, agents + sides))
    first_row = 0
    for lineup in lineups:
        count = len(lineup.seatings)
        for first, seating in enumerate(lineup.seatings):
            surprise = lineup.shares[first::count] - chances[first_row + first]
            surprise *= math.sqrt(lineup.weight)
            rows = by_set[first // sides :: count // sides]
            rows[:, agents:] += surprise
            for side, agent in enumerate(seating):
                rows[:, agent] += surprise[:, side]
        first_row += count
    return by_set
