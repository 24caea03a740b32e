"""Line charts in SVG: whole pictures, and plots for a page to hold."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from warboard.envs.drawing.names import escape

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

Points = Sequence[tuple[float, float]]
Ticks = Mapping[float, str]  # an axis runs from the least of these to the greatest


class Series(NamedTuple):
    label: str
    points: Points
    band: Points = ()  # the outline of an area to shade behind the line
    colour: str = ""


def ticks(least: float, most: float, finest: float = 0.002) -> Ticks:
    """A few round numbers that span the range, at least `finest` apart."""
    gap = max((most - least) / 6, finest)
    unit = 10 ** math.floor(math.log10(gap))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= gap)
    first = math.floor(least / step)
    numbers = range(first, max(math.ceil(most / step), first + 1) + 1)
    return {step * number: f"{step * number:g}" for number in numbers}


def coloured(lines: Sequence[Series]) -> list[Series]:
    return [line._replace(colour=colour) for line, colour in zip(lines, cycle(_COLOURS))]


def line_chart(title: str, x_title: str, xs: Ticks, ys: Ticks, lines: Sequence[Series]) -> str:
    """A picture with a title and a key."""
    lines = coloured(lines)
    key = (_text(578, 54 + 20 * row, s.label, "start", s.colour) for row, s in enumerate(lines))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 420" color="#222"'
        ' font-family="sans-serif" font-size="13"><rect width="760" height="420" fill="white"/>\n'
        f"{_text(90, 28, title, 'start')}{''.join(key)}\n"
        f"{plot((90, 50, 560, 365), x_title, xs, ys, lines, dots=True)}\n</svg>\n"
    )


def plot(
    box: Sequence[int], x_title: str, xs: Ticks, ys: Ticks, lines: Sequence[Series], dots: bool
) -> str:
    """The axes and lines, in the box (left, top, right, bottom). Labels lie outside it."""
    left, top, right, bottom = box

    def x(value: float) -> float:
        return round(left + (right - left) * (value - min(xs)) / (max(xs) - min(xs)), 1)

    def y(value: float) -> float:
        return round(bottom - (bottom - top) * (value - min(ys)) / (max(ys) - min(ys)), 1)

    def listed(points: Points) -> str:
        return " ".join(f"{x(across)},{y(up)}" for across, up in points)

    parts = [_text(x(value), bottom + 17, words, "middle") for value, words in xs.items()]
    parts.append(_text((left + right) / 2, bottom + 33, x_title, "middle"))
    for value, words in ys.items():
        ink = f'stroke="currentColor" opacity="{0.15 if value else 0.6}"'
        parts.append(f'<path d="M{left} {y(value)}H{right}" {ink}/>')
        parts.append(_text(left - 6, y(value) + 4, words, "end"))
    for label, points, band, colour in lines:
        if band:
            parts.append(f'<polygon points="{listed(band)}" fill="{colour}" opacity="0.15"/>')
        ink, title = f'fill="none" stroke="{colour}" stroke-width="2"', escape(label)
        parts.append(f'<polyline points="{listed(points)}" {ink}><title>{title}</title></polyline>')
        if dots or len(points) == 1:
            parts += [f'<circle cx="{x(a)}" cy="{y(b)}" r="3" fill="{colour}"/>' for a, b in points]
    return "\n".join(parts)


def _text(x: float, y: float, words: str, anchor: str, colour: str = "currentColor") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
