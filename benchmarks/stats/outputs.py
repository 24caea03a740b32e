"""Statistics as CSV and as HTML, and the phrases that the page and the terminal share."""

from collections.abc import Mapping
from typing import Any

from warboard.benchmarks.stats import charts
from warboard.benchmarks.stats.differences import FEWEST_GAMES
from warboard.benchmarks.stats.summary import FLOWS, STOCKS
from warboard.benchmarks.tournament import export

Stats = Mapping[str, Any]


def notes(stats: Stats) -> dict[str, str]:
    """By section, what a reader needs to know."""
    games = f"{stats['games']:,} games of {stats['game']}"
    forfeits = f", leaving out {stats['forfeits']:,} forfeited" if stats["forfeits"] else ""
    early = "round 1" if stats["early"] == 1 else f"the first {stats['early']} rounds"
    return {
        "games": f"{games}{forfeits}.",
        "totals": f"Means for a whole game. Units are counted in {stats['worth']}, and luck in "
        "hits above those expected.",
        "rows": "Means over the games that reached each round, so late rounds show only long "
        "games. Cities and forces are as the round ends.",
        "luck": "Each agent's own dice or cards. Chance seldom goes past 2 deviations. An agent "
        "is lucky in a game if it beat its odds by more than its enemies did.",
        "capitals": "The share of games in which a power lost its capital, and when it first did.",
        "differences": f"Means a round over {early}, with cities and forces as they end. The "
        "effect is the gap in standard deviations, and is marked * where chance does not explain "
        "it. A difference need not be a cause.",
        "few": f"It takes {FEWEST_GAMES} of each, which differ by then.",
    }


def rows_csv(stats: Stats) -> bytes:
    header = ["agent", "power", "round", "games", *FLOWS, *STOCKS]
    return export.table_csv(header, ([row[key] for key in header] for row in stats["rows"]))


def page_values(stats: Stats) -> dict[str, Any]:
    """For the template `stats.html`."""
    powers = dict.fromkeys(row["power"] for row in stats["totals"])
    colours = dict(zip(powers, charts.COLOURS, strict=False))
    return {
        "stats": stats,
        "notes": notes(stats),
        "flows": FLOWS,
        "charts": charts.charts(stats["rows"], colours),
        "colours": colours,
    }


def page(stats: Stats) -> bytes:
    from warboard.benchmarks.templates import render

    return render("page.html", **page_values(stats))
