"""A run's ratings over time, as an SVG picture."""

import math
from collections.abc import Sequence
from html import escape

from warboard.agents.training.state import Rating

_WIDTH, _HEIGHT = 760, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 600, 50, 365
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def plot(game: str, ratings: Sequence[Rating]) -> str:
    """A line for the lead over each opponent, in a band that is its 95% interval."""
    scores = [score for rating in ratings for score in rating.against.values()]
    minutes = _ticks(0, max(rating.seconds for rating in ratings) / 60)
    elos = _ticks(min(0, *(s.low for s in scores)), max(0, *(s.high for s in scores)))

    def x(minute: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * minute / minutes[-1], 1)

    def y(elo: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (elo - elos[0]) / (elos[-1] - elos[0]), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>',
        _text(_LEFT, 28, f"{game}: Elo lead over each opponent, with 95% intervals", "start"),
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, "minutes of training", "middle"),
    ]
    for elo in elos:
        shade = "#ddd" if elo else "#555"
        parts.append(f'<path d="M{_LEFT} {y(elo)}H{_RIGHT}" stroke="{shade}"/>')
        parts.append(_text(_LEFT - 8, y(elo) + 4, f"{elo:g}", "end"))
    parts += [_text(x(minute), _BOTTOM + 20, f"{minute:g}", "middle") for minute in minutes]

    opponents = dict.fromkeys(name for rating in ratings for name in rating.against)
    for number, name in enumerate(opponents):
        colour = _COLOURS[number % len(_COLOURS)]
        points = [(x(r.seconds / 60), r.against[name]) for r in ratings if name in r.against]
        band = [f"{at},{y(score.low)}" for at, score in points]
        band += [f"{at},{y(score.high)}" for at, score in reversed(points)]
        line = " ".join(f"{at},{y(score.elo)}" for at, score in points)
        parts.append(f'<polygon points="{" ".join(band)}" fill="{colour}" opacity="0.15"/>')
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for at, score in points:
            parts.append(f'<circle cx="{at}" cy="{y(score.elo)}" r="3" fill="{colour}"/>')
        label = f"{name}: {points[-1][1].score:.1%}"
        parts.append(_text(_RIGHT + 14, _TOP + 4 + 20 * number, label, "start", colour))
    return "\n".join([*parts, "</svg>\n"])


def _text(x: float, y: float, words: str, anchor: str, colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def _ticks(least: float, most: float) -> list[float]:
    """A few round numbers that span the range."""
    most = max(most, least + 0.01)
    power = 10 ** math.floor(math.log10((most - least) / 8))
    step = next(power * size for size in (1, 2, 5, 10) if (most - least) / (power * size) <= 8)
    return [step * tick for tick in range(math.floor(least / step), math.ceil(most / step) + 1)]
