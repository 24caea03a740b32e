"""A run's ratings over time, as an SVG picture."""

from collections.abc import Sequence

from warboard.agents.training.state import Rating
from warboard.envs.drawing.chart import Series, line_chart, ticks


def plot(game: str, ratings: Sequence[Rating]) -> str:
    """A line for the lead over each opponent, in a band that is its 95% interval."""
    scores = [score for rating in ratings for score in rating.against.values()]
    opponents = dict.fromkeys(name for rating in ratings for name in rating.against)
    return line_chart(
        f"{game}: Elo lead over each opponent, with 95% intervals",
        "minutes of training",
        ticks(0, max(rating.seconds for rating in ratings) / 60),
        ticks(min(0, *(s.low for s in scores)), max(0, *(s.high for s in scores))),
        [_lead_over(name, ratings) for name in opponents],
    )


def _lead_over(name: str, ratings: Sequence[Rating]) -> Series:
    scores = [(r.seconds / 60, r.against[name]) for r in ratings if name in r.against]
    return Series(
        f"{name}: {scores[-1][1].score:.1%}",
        [(minute, score.elo) for minute, score in scores],
        [(minute, score.low) for minute, score in scores]
        + [(minute, score.high) for minute, score in reversed(scores)],
    )
