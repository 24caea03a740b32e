"""The benchmark's rates by batch size, as an SVG picture."""

import math
from html import escape
from itertools import cycle

from warboard.benchmarks.speed.workload import LIBRARY, Row, label

_LEFT, _RIGHT, _TOP, _BOTTOM = 90, 520, 45, 355
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")


def plot(result: Row) -> str:
    """A line for each game, on logarithmic axes."""
    peers = [r for r in result["results"] if r["library"] != LIBRARY and r["interface"] != "search"]
    rows = result["scaling"] + peers
    rates = [math.log10(row["decisions_per_second"]) for row in rows]
    low, high = math.floor(min(rates)), math.floor(max(rates)) + 1
    widest = max(1, math.ceil(math.log(max(row["size"] for row in rows), 4) - 1e-9))

    def x(size: int) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * math.log(size, 4) / widest)

    def y(rate: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (math.log10(rate) - low) / (high - low))

    words = [(_LEFT, 25, "start", "#222", "Decisions a second on one core")]
    words += [((_LEFT + _RIGHT) // 2, _BOTTOM + 42, "middle", "#222", "games at once")]
    words += [(x(4**n), _BOTTOM + 20, "middle", "#222", f"{4**n:,}") for n in range(widest + 1)]
    shapes = ['<rect width="740" height="410" fill="white"/>']
    for rate in (10**power for power in range(low, high + 1)):
        shapes.append(f'<path d="M{_LEFT} {y(rate)}H{_RIGHT}" stroke="#ddd"/>')
        words.append((_LEFT - 8, y(rate) + 4, "end", "#222", f"{rate:,}"))
    games = dict.fromkeys(map(label, rows))
    for place, (game, colour) in enumerate(zip(games, cycle(_COLOURS))):
        points = [(x(r["size"]), y(r["decisions_per_second"])) for r in rows if label(r) == game]
        line = " ".join(f"{across},{down}" for across, down in points)
        shapes.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{a}" cy="{d}" r="3.5" fill="{colour}"/>' for a, d in points]
        words.append((_RIGHT + 24, _TOP + 4 + 20 * place, "start", colour, game))
    shapes += [
        f'<text x="{across}" y="{down}" text-anchor="{anchor}" fill="{fill}">{escape(text)}</text>'
        for across, down, anchor, fill, text in words
    ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 410" font-family="sans-serif"'
        ' font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
