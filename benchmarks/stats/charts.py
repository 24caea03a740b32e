"""The geometry of the charts by round: one for each agent and measure, with a line a power."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

MEASURES = ("income", "bought", "lost", "destroyed", "cities", "forces")
# Okabe and Ito's, which colour-blind readers can tell apart, with grey and violet for black and
# yellow, which a dark or a light page would hide.
COLOURS = ("#888888", "#56b4e9", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#7b52c7", "#0072b2")
LEFT, RIGHT, TOP, BOTTOM = 36, 286, 8, 132  # of the plot, in a picture of 300 by 162
_MOST_POINTS = 50

Row = Mapping[str, Any]


class Chart(NamedTuple):
    measure: str
    lines: dict[str, str]  # by power, the points of a polyline
    levels: list[tuple[float, str]]  # each grid line's height and label
    rounds: list[tuple[float, str]]


def charts(rows: Sequence[Row]) -> dict[str, list[Chart]]:
    """By agent. Every agent's chart of a measure has the same scales."""
    if not rows:
        return {}
    first, last = min(row["round"] for row in rows), max(row["round"] for row in rows)
    width = math.ceil((last - first + 1) / _MOST_POINTS)
    groups: dict[str, dict[str, dict[int, list[Row]]]] = defaultdict(dict)
    for row in rows:
        spans = groups[row["agent"]].setdefault(row["power"], defaultdict(list))
        spans[(row["round"] - first) // width].append(row)

    def across(number: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (number - first) / max(last - first, 1), 1)

    step = max(_round_step(last - first), 1)
    marks = sorted({first, *(n for n in range(0, last + 1, int(step)) if n >= first + step / 2)})
    rounds = [(across(number), str(number)) for number in marks]
    found: dict[str, list[Chart]] = {agent: [] for agent in groups}
    for measure in MEASURES:
        points = {
            (agent, power): [
                (_mean(span, "round"), _mean(span, measure)) for span in spans.values()
            ]
            for agent, powers in groups.items()
            for power, spans in powers.items()
        }
        levels = _levels(max(value for line in points.values() for _, value in line))
        scale = (BOTTOM - TOP) / levels[-1]
        grid = [(round(BOTTOM - level * scale, 1), f"{level:g}") for level in levels]
        for agent, powers in groups.items():
            lines = {
                power: " ".join(
                    # The first point twice, so that a line of one round is a dot.
                    f"{across(number)},{BOTTOM - value * scale:.1f}"
                    for number, value in points[agent, power][:1] + points[agent, power]
                )
                for power in powers
            }
            found[agent].append(Chart(measure, lines, grid, rounds))
    return found


def _mean(rows: Sequence[Row], key: str) -> float:
    return sum(row[key] * row["games"] for row in rows) / sum(row["games"] for row in rows)


def _round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, of which at most six cover the span."""
    unit = 10.0 ** math.floor(math.log10(max(span, 0.06) / 6))
    return next(unit * times for times in (1, 2, 5, 10) if 6 * unit * times >= span)


def _levels(highest: float) -> list[float]:
    step = _round_step(highest or 1)
    return [round(step * index, 6) for index in range(max(math.ceil(highest / step), 1) + 1)]
