"""The charts by round: one for each agent and measure, with a line for each power."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from warboard.envs.drawing import names, palette
from warboard.envs.drawing.chart import Series, plot, ticks

MEASURES = ("income", "bought", "lost", "destroyed", "cities", "forces")
# Grey and violet for the board's black and yellow, which a dark or a light page would hide.
_ON_A_PAGE = {palette.POWERS["germany"]: "#888888", palette.POWERS["japan"]: "#7b52c7"}
_BOX = 36, 8, 286, 132  # in a picture of 300 by 170
_MOST_POINTS = 50

Row = Mapping[str, Any]


def line_colours(on_the_board: Mapping[str, str]) -> dict[str, str]:
    return {power: _ON_A_PAGE.get(colour, colour) for power, colour in on_the_board.items()}


def charts(rows: Sequence[Row], colours: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The inside of an SVG, by agent and measure. Agents' charts have the same scales."""
    if not rows:
        return {}
    first, last = min(row["round"] for row in rows), max(row["round"] for row in rows)
    width = math.ceil((last - first + 1) / _MOST_POINTS)  # the rounds that make one point
    groups: dict[tuple[str, str], dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[row["agent"], row["power"]][(row["round"] - first) // width].append(row)

    found: dict[str, dict[str, str]] = defaultdict(dict)
    for measure in MEASURES:
        lines, highest = defaultdict(list), 0.0
        for (agent, power), spans in groups.items():
            points = [(_mean(span, "round"), _mean(span, measure)) for span in spans.values()]
            lines[agent].append(Series(names.display_name(power), points, colour=colours[power]))
            highest = max(highest, *(value for _, value in points))
        axes = ticks(first, last, finest=1), ticks(0, highest or 1)
        for agent, series in lines.items():
            found[agent][measure] = plot(_BOX, "round", *axes, series, dots=False)
    return found


def _mean(rows: Sequence[Row], key: str) -> float:
    return sum(row[key] * row["games"] for row in rows) / sum(row["games"] for row in rows)
