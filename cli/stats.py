"""`warboard stats`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli import common
from warboard.configs.outputs import make_folders, writes

if TYPE_CHECKING:
    from rich.table import Table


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
            help="Compare wins and losses over this many rounds: a sixth of the round limit.",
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
    """Tell what happened in a tournament's games: income, losses, luck, and why they were lost."""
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
    for heading in names:
        table.add_column(heading.capitalize(), overflow="fold")
    for heading in figures:
        table.add_column(heading.capitalize(), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(f"{cell:z.1f}" if isinstance(cell, float) else str(cell) for cell in row))
    return table


def _print(found: Mapping[str, Any], by_round: bool) -> None:
    from warboard.benchmarks.stats.outputs import notes
    from warboard.benchmarks.tournament.wording import percent

    console, told = common.console(), notes(found)
    console.print(told["games"], style="bold")
    if not found["games"]:
        return

    def score(cell: Mapping[str, Any]) -> str:
        return f"{percent(cell['score'])} of {cell['games']}" if cell["games"] else ""

    section, money = "rows" if by_round else "totals", ("income", "bought", "lost", "destroyed")
    figures = ("round", *money, "cities", "forces") if by_round else (*money, "attacks", "luck")
    keys = "agent", "power", *figures
    rows = ([row[key] for key in keys] for row in found[section])
    console.print(f"\n{told[section]}", _table(keys[:2], figures, rows))

    luck = (
        (
            r["agent"],
            r["hits"],
            r["expected"],
            f"{r['deviations']:+.2f}",
            score(r["lucky"]),
            score(r["unlucky"]),
        )
        for r in found["luck"]
    )
    headings = "hits", "expected", "deviations", "score if lucky", "if not"
    console.print(told["luck"], _table(["agent"], headings, luck))

    falls = (
        (row["agent"], row["power"], row["capital"], percent(row["fell"]), row["median_round"])
        for row in found["capitals"]
        if row["fell"]
    )
    table = _table(["agent", "power", "capital"], ["fell", "median round"], falls)
    console.print(told["capitals"], table if table.rows else "None fell.\n")

    console.print(told["differences"], end="\n\n")
    for side in found["differences"]:
        gaps = (
            (
                row["power"],
                row["measure"],
                f"{row['won']:.2f}",
                f"{row['lost']:.2f}",
                f"{'* ' * row['clear']}{row['effect']:+.2f}",
            )
            for row in side["largest"]
        )
        table = _table(["power", "measure"], ["in wins", "in losses", "effect"], gaps)
        heading = f"{side['agent']} as {side['side']}: {side['won']} won, {side['lost']} lost."
        console.print(heading, table if table.rows else f"{told['few']}\n")
