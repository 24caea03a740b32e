"""`warboard stats`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli import common
from warboard.configs.outputs import make_folders, writes

if TYPE_CHECKING:
    from rich.console import Group, RenderableType
    from rich.table import Table

_MOST_GAPS = 5  # of each comparison. The page and the JSON have more


@writes("html", "csv")
def stats(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The SQLite file of `warboard tournament --db`.")
    ],
    by_round: Annotated[
        bool, typer.Option("--by-round", help="Print a row for each round, not each whole game.")
    ] = False,
    early: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Look for reasons in this many rounds: a sixth of the round limit.",
            show_default=False,
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a self-contained page with charts.")
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a row for each agent, power and round."),
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Tell of a tournament's games: who scored what and why, income, losses and luck."""
    from warboard.benchmarks import tournament_stats
    from warboard.benchmarks.stats import outputs
    from warboard.configs.files import write_atomically

    if file.is_file():  # or else the next line says so
        make_folders(html, csv)
    found = tournament_stats(file, early)
    if csv is not None:
        write_atomically(csv, outputs.rows_csv(found))
    if html is not None:
        write_atomically(html, outputs.page(found))
    if as_json:
        common.print_json(found)
    else:
        _print(found, by_round)


def _table(names: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[Any]]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
    for label in names:
        table.add_column(label, overflow="fold")
    for label in figures:
        table.add_column(fill(label, 7, break_long_words=False), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(f"{cell:z.1f}" if isinstance(cell, float) else str(cell) for cell in row))
    return table


def _print(found: Mapping[str, Any], by_round: bool) -> None:
    from warboard.benchmarks.stats import wording

    console, notes = common.console(), wording.notes(found)
    console.print(notes["games"], style="bold")
    if not found["games"]:
        return
    console.print(notes["scores"])
    verdicts = wording.verdicts(found)
    for verdict in verdicts:
        console.print(f"\n{verdict.result}", style="bold")
        console.print(verdict.remark, *(f"- {line}" for line in verdict.reasons), sep="\n")
    if any(verdict.reasons for verdict in verdicts):
        console.print(f"\n{notes['reasons']}")
    console.print()
    for section, table in _measures(found, by_round).items():
        console.print(notes[section], table if table.rows else "None fell.\n")

    console.print(f"{notes['sides']} {notes['gaps']}\n")
    tables: list[RenderableType] = [
        _gaps(
            found,
            f"{pair['agent']} and {pair['opponent']}, each as {side['side']}",
            side["largest"],
            {"own": pair["agent"], "other": pair["opponent"]},
        )
        for pair in wording.told(found)
        for side in pair["sides"]
        if side["largest"]
    ]
    console.print(*tables or [f"{notes['no_sides']}\n"])
    console.print(f"{notes['differences']}\n")
    tables = [
        _gaps(
            found,
            f"{side['agent']} as {side['side']} against {', '.join(side['opponents'])}: "
            f"{side['won']} won, {side['lost']} lost",
            side["largest"],
            {"won": "In wins", "lost": "In losses"},
        )
        for side in found["differences"]
        if side["largest"]
    ]
    console.print(*tables or [notes["no_differences"]])


def _measures(found: Mapping[str, Any], by_round: bool) -> dict[str, "Table"]:
    from warboard.benchmarks.stats.wording import heading
    from warboard.benchmarks.tournament.wording import percent

    def score(cell: Mapping[str, Any]) -> str:
        return f"{percent(cell['score'])} of {cell['games']}" if cell["games"] else ""

    labels = {key: heading(label) for key, label in found["labels"].items()} | {"round": "Round"}
    money = ("income", "bought", "lost", "destroyed")
    section = "rows" if by_round else "totals"
    figures = ("round", *money, "cities", "forces") if by_round else (*money, "attacks", "luck")
    rows = ([row[key] for key in ("agent", "power", *figures)] for row in found[section])
    luck = (
        (
            *(row["agent"], row["hits"], row["expected"], f"{row['deviations']:+z.2f}"),
            *(score(row["lucky"]), score(row["unlucky"])),
        )
        for row in found["luck"]
    )
    falls = (
        (row["agent"], row["power"], row["capital"], percent(row["fell"]), row["median_round"])
        for row in found["capitals"]
        if row["fell"]
    )
    who, scores = ["Agent", labels["power"]], ["Score when lucky", "When not"]
    return {
        section: _table(who, [labels[key] for key in figures], rows),
        "luck": _table(["Agent"], [labels["hits"], "Expected", "Deviations", *scores], luck),
        "capitals": _table([*who, "Capital"], ["Fell", "Median round"], falls),
    }


def _gaps(
    found: Mapping[str, Any], title: str, gaps: Sequence[Mapping[str, Any]], means: dict[str, str]
) -> "Group":
    """`means` has the keys and headings of the two that are compared."""
    from rich.console import Group

    from warboard.benchmarks.stats.wording import heading, label

    rows = (
        (
            *(gap["power"], label(found, gap["measure"])),
            *(f"{gap[key]:z.2f}" for key in means),
            f"{'* ' * gap['clear']}{gap['effect']:+.2f}",
        )
        for gap in gaps[:_MOST_GAPS]
    )
    names = [heading(found["labels"]["power"]), "Measure"]
    return Group(title, _table(names, [*means.values(), "Effect"], rows))
