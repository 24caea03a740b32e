"""A line chart as an SVG picture."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from warboard.envs.drawing.names import escape

_WIDTH, _HEIGHT = 760, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 90, 560, 50, 365
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

Points = Sequence[tuple[float, float]]
Ticks = Mapping[float, str]  # an axis runs from the least of these to the greatest


class Series(NamedTuple):
    label: str
    points: Points
    band: Points = ()  # the outline of an area to shade behind the line


def line_chart(title: str, x_title: str, xs: Ticks, ys: Ticks, lines: Sequence[Series]) -> str:
    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (value - min(xs)) / (max(xs) - min(xs)), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - min(ys)) / (max(ys) - min(ys)), 1)

    def listed(points: Points) -> str:
        return " ".join(f"{x(across)},{y(up)}" for across, up in points)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>',
        _text(_LEFT, 28, title, "start"),
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, x_title, "middle"),
        *(_text(x(value), _BOTTOM + 20, words, "middle") for value, words in xs.items()),
    ]
    for value, words in ys.items():
        shade = "#ddd" if value else "#555"
        parts.append(f'<path d="M{_LEFT} {y(value)}H{_RIGHT}" stroke="{shade}"/>')
        parts.append(_text(_LEFT - 8, y(value) + 4, words, "end"))
    for place, ((label, points, band), colour) in enumerate(zip(lines, cycle(_COLOURS))):
        if band:
            parts.append(f'<polygon points="{listed(band)}" fill="{colour}" opacity="0.15"/>')
        stroke = f'fill="none" stroke="{colour}" stroke-width="2"'
        parts.append(f'<polyline points="{listed(points)}" {stroke}/>')
        parts += [f'<circle cx="{x(a)}" cy="{y(b)}" r="3" fill="{colour}"/>' for a, b in points]
        parts.append(_text(_RIGHT + 18, _TOP + 4 + 20 * place, label, "start", colour))
    return "\n".join([*parts, "</svg>\n"])


def _text(x: float, y: float, words: str, anchor: str, colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
