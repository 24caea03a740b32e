"""What differs most, early on, between two groups of games."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr

from warboard.benchmarks.stats.sums import Floats, Integers, Moments
from warboard.engine.play.ledger import BY_KIND, Headings, Measure

MOST_LISTED = 10
FEWEST_GAMES = 5  # in each group
SIGNIFICANCE = 0.05
_FLOWS = [
    *(Measure.INCOME, Measure.BOUGHT, Measure.LOST, Measure.DESTROYED),
    *(Measure.ATTACKS, Measure.CAPTURES),
]
_STOCKS = [Measure.CITIES, Measure.FORCES]
FEATURES = (*(measure.name.lower() for measure in (*_FLOWS, *_STOCKS)), "luck")


def _kinds(headings: Headings) -> Sequence[str]:
    """With one kind of unit, purchases by kind would repeat `bought`."""
    return headings.kinds if len(headings.kinds) > 1 else ()


def feature_names(headings: Headings) -> list[str]:
    return [*FEATURES, *(f"{kind} bought" for kind in _kinds(headings))]


def features(sums: Floats, last: Floats, rounds: Integers, headings: Headings) -> Floats:
    """(games, powers, features): means a round, and what stood after the last of the rounds.

    `sums` is each game's ledger summed over its `rounds`, and `last` the last of those rows.
    """
    means = sums / rounds[:, None, None]
    luck = means[..., [Measure.HITS]] - means[..., [Measure.EXPECTED]]
    by_kind = means[..., BY_KIND : BY_KIND + len(_kinds(headings))]
    return np.concatenate([means[..., _FLOWS], last[..., _STOCKS], luck, by_kind], axis=-1)


def largest(
    groups: dict[str, Moments], powers: Sequence[str | None], measures: Sequence[str]
) -> list[dict[str, Any]]:
    """The gaps between two groups' (powers, measures), by Cohen's d, with each group's mean.

    One is `clear` if it passes Welch's test, with Bonferroni's correction for all that were tried.
    """
    first, second = groups.values()
    if min(first.count, second.count) < FEWEST_GAMES:
        return []
    spread = np.sqrt((first.variance + second.variance) / 2)
    gap = first.mean - second.mean
    played = np.array([power is not None for power in powers])[:, None]
    at = np.nonzero(played & ((spread > 1e-9) | (abs(gap) > 1e-9)))
    # A figure that never varies within either group is given the least spread that it could have.
    floor = abs(gap[at]) / (first.count + second.count)
    effects = gap[at] / np.maximum(spread[at], floor)
    ours, theirs = (np.maximum(g.variance[at], floor**2) / g.count for g in (first, second))
    freedom = (ours + theirs) ** 2 / (ours**2 / (first.count - 1) + theirs**2 / (second.count - 1))
    chances = 2 * stdtr(freedom, -abs(gap[at]) / np.sqrt(ours + theirs))
    return [
        {
            "power": powers[at[0][i]],
            "measure": measures[at[1][i]],
            **{name: round(float(games.mean[at][i]), 3) + 0.0 for name, games in groups.items()},
            "effect": round(float(effects[i]), 2),
            "clear": bool(chances[i] * len(effects) < SIGNIFICANCE),
        }
        for i in np.argsort(-abs(effects).round(9), kind="stable")[:MOST_LISTED]
    ]
