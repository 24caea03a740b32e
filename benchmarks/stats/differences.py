"""What differs most, early on, between the games that a side won and those that it lost."""

from typing import Any

import numpy as np
from scipy.special import stdtr

from warboard.benchmarks.stats.sums import Floats, Moments
from warboard.engine.play.ledger import BY_KIND, Headings, Ledger, Measure

MOST_LISTED = 10
FEWEST_GAMES = 5  # won, and lost
_FLOWS = [
    *(Measure.INCOME, Measure.BOUGHT, Measure.LOST, Measure.DESTROYED),
    *(Measure.ATTACKS, Measure.CAPTURES),
]
_STOCKS = [Measure.CITIES, Measure.FORCES]


def _kinds(headings: Headings) -> int:
    """With one kind of unit, purchases by kind would repeat `bought`."""
    return len(headings.kinds) if len(headings.kinds) > 1 else 0


def features(early: Ledger, headings: Headings) -> Floats:
    """(powers, features): means a round, and what stood after the last of the rounds."""
    means = early.mean(0)
    luck = means[:, [Measure.HITS]] - means[:, [Measure.EXPECTED]]
    by_kind = means[:, BY_KIND : BY_KIND + _kinds(headings)]
    return np.hstack([means[:, _FLOWS], early[-1][:, _STOCKS], luck, by_kind])


def _names(headings: Headings) -> list[str]:
    measures = [measure.name.lower() for measure in (*_FLOWS, *_STOCKS)]
    return [*measures, "luck", *(f"{kind} bought" for kind in headings.kinds[: _kinds(headings)])]


def largest(won: Moments, lost: Moments, headings: Headings) -> list[dict[str, Any]]:
    """By Cohen's d. One is `clear` if Welch's test at 5% holds for all that were tried."""
    if min(won.count, lost.count) < FEWEST_GAMES:
        return []
    spread = np.sqrt((won.variance + lost.variance) / 2)
    gap = won.mean - lost.mean
    played = np.array([power is not None for power in headings.powers])[:, None]
    powers, columns = np.nonzero(played & ((spread > 1e-9) | (abs(gap) > 1e-9)))
    at = powers, columns
    # A figure that never varies within the wins or the losses is given the least spread it could.
    floor = abs(gap[at]) / (won.count + lost.count)
    effects = gap[at] / np.maximum(spread[at], floor)
    ours, theirs = (np.maximum(games.variance[at], floor**2) / games.count for games in (won, lost))
    freedom = (ours + theirs) ** 2 / (ours**2 / (won.count - 1) + theirs**2 / (lost.count - 1))
    chances = 2 * stdtr(freedom, -abs(gap[at]) / np.sqrt(ours + theirs))
    names = _names(headings)
    return [
        {
            "power": headings.powers[powers[i]],
            "measure": names[columns[i]],
            "won": round(float(won.mean[at][i]), 3),
            "lost": round(float(lost.mean[at][i]), 3),
            "effect": round(float(effects[i]), 2),
            "clear": bool(chances[i] * len(effects) < 0.05),
        }
        for i in np.argsort(-abs(effects), kind="stable")[:MOST_LISTED]
    ]
