"""The benchmark's rates by batch size, as an SVG picture."""

import math

from warboard.benchmarks.speed.workload import LIBRARY, Row, label
from warboard.envs.drawing.chart import Series, line_chart


def plot(result: Row) -> str:
    """A line for each game, on logarithmic axes."""
    peers = [r for r in result["results"] if r["library"] != LIBRARY and r["interface"] != "search"]
    lines: dict[str, list[tuple[float, float]]] = {}
    for row in result["scaling"] + peers:
        point = math.log2(row["size"]) / 2, math.log10(row["decisions_per_second"])
        lines.setdefault(label(row), []).append(point)
    sizes, rates = zip(*(point for points in lines.values() for point in points), strict=True)
    return line_chart(
        "Decisions a second on one core",
        "games at once",
        {n: f"{4**n:,}" for n in range(max(1, math.ceil(max(sizes))) + 1)},
        {n: f"{10**n:,}" for n in range(math.floor(min(rates)), math.floor(max(rates)) + 2)},
        [Series(*line) for line in lines.items()],
    )
