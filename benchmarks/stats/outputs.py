"""Statistics as CSV and as HTML."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from warboard.benchmarks.stats import charts, wording
from warboard.benchmarks.stats.summary import FLOWS, STOCKS
from warboard.benchmarks.stats.wording import Stats
from warboard.benchmarks.tournament import export
from warboard.engine.anniversary.words.plain import unit_name
from warboard.envs.drawing.names import PLAYERS, display_name


def rows_csv(stats: Stats) -> bytes:
    header = ["agent", "power", "round", "games", *FLOWS, *STOCKS]
    return export.table_csv(header, ([row[key] for key in header] for row in stats["rows"]))


def page_values(stats: Stats) -> dict[str, Any]:
    """For the template `stats.html`."""
    colours = charts.line_colours(stats["colours"])
    return {
        "stats": stats,
        "notes": wording.notes(stats),
        "verdicts": wording.verdicts(stats, display_name),
        "matchups": wording.told(stats),
        "label": partial(wording.label, stats),
        "name": display_name,
        "force": _force,
        "by_kind": len({kind for row in stats["totals"] for kind in row["units_bought"]}) > 1,
        "ids": ", ".join(f"{PLAYERS[power]} is {power}" for power in colours if power in PLAYERS),
        "flows": FLOWS,
        "charts": charts.charts(stats["rows"], colours),
        "colours": colours,
    }


def _force(units: Mapping[str, float]) -> str:
    commonest = sorted(units, key=lambda kind: -units[kind])
    return ", ".join(f"{units[kind]:.1f} {unit_name(kind, 2)}" for kind in commonest)


def page(stats: Stats) -> bytes:
    from warboard.benchmarks.templates import render

    return render("page.html", **page_values(stats))
