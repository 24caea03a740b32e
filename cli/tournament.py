"""`warboard tournament`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli import common
from warboard.configs.errors import InputError
from warboard.configs.outputs import writes

if TYPE_CHECKING:
    from rich.table import Table


def option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


DbOption = Annotated[
    Path | None, option("Keep every game in this SQLite file, and continue from it.", "FILE")
]
ThreadsOption = Annotated[int | None, option("Threads: one a core unless given.", "N")]
TimeLimitOption = Annotated[
    float | None, option("An agent of yours forfeits if one decision takes longer.", "SECONDS")
]


@writes("html", "csv", "games_csv", continues=["db"])
def tournament(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A game's name or TOML file; or, alone, a tournament's TOML file."
        ),
    ],
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT...",
            help="Built-in names, checkpoint folders, Python files or module:Class, each with "
            "any options, as in search:simulations=200,name=deep.",
        ),
    ] = None,
    games: Annotated[
        int | None, option("Games for each pairing: 100, or at most 20,000 in a match.", "N")
    ] = None,
    seed: Annotated[int | None, option("Decides every game: 0 unless given.", "S")] = None,
    format: Annotated[
        str | None,
        option(
            "round-robin (the default); gauntlet, the first agent against each other; or match, "
            "two agents until a sequential test decides.",
            "NAME",
        ),
    ] = None,
    anchor: Annotated[
        str | None, option("The agent whose rating is 0: the runner-up.", "AGENT")
    ] = None,
    elo0: Annotated[float | None, option("A match fails at this lead: 0.", "ELO")] = None,
    elo1: Annotated[float | None, option("A match passes at this lead: 20.", "ELO")] = None,
    alpha: Annotated[float | None, option("The chance of a false pass: 0.05.", "P")] = None,
    beta: Annotated[float | None, option("The chance of a false fail: 0.05.", "P")] = None,
    db: DbOption = None,
    html: Annotated[Path | None, option("Write a self-contained report.", "FILE")] = None,
    csv: Annotated[Path | None, option("Write a row for each agent.", "FILE")] = None,
    games_csv: Annotated[Path | None, option("Write a row for each game.", "FILE")] = None,
    threads: ThreadsOption = None,
    position: Annotated[
        list[Path] | None,
        option("Start from this position. Repeat it, and each game draws one.", "FILE"),
    ] = None,
    own_seeds: Annotated[
        bool, typer.Option("--own-seeds", help="Refuse an old --db whose games share seeds.")
    ] = False,
    time_limit: TimeLimitOption = None,
    times: Annotated[
        bool, typer.Option("--times", help="With --json, add each agent's time a turn.")
    ] = False,
    ray: common.RayOption = None,
    settings: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Rank agents by playing them against each other, on rotated sides."""
    from warboard.benchmarks import run_tournament
    from warboard.configs.files import merge

    test = _given(elo0=elo0, elo1=elo1, alpha=alpha, beta=beta)
    flags = _given(games=games, seed=seed, format=format, anchor=anchor, db=db, test=test or None)
    starts = position[0] if position and len(position) == 1 else position or None
    flags |= _given(position=starts, own_seeds=own_seeds or None, time_limit=time_limit)
    if agents:
        described = {"game": common.load_game(game, settings), "agents": agents}
    else:
        described = _read_file(game, settings)
    arguments = merge(described, flags)
    with playing(kept=bool(arguments.get("db"))) as progress:
        results = run_tournament(
            **arguments,
            html=html,
            csv=csv,
            games_csv=games_csv,
            threads=threads,
            ray=ray,
            times=times or not as_json,
            progress=progress,
        )
    if as_json:
        common.print_json(results)
    else:
        _print(results, html)


@contextmanager
def playing(kept: bool, flag: str = "--db") -> Iterator[Callable[[int, int], None]]:
    """Show games' progress, keep agents from stdout, and say after Ctrl-C if games are `kept`."""
    from rich.progress import MofNCompleteColumn, Progress

    errors = common.console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task("Playing", total=None)
    with common.stdout_to_stderr(), bar:
        try:
            yield lambda done, total: bar.update(task, completed=done, total=total)
        except KeyboardInterrupt:
            advice = "Run it again to continue." if kept else f"{flag} would keep games."
            errors.print(f"Stopped. {advice}")
            raise typer.Exit(130) from None


def _given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def _read_file(name: str, settings: list[str] | None) -> dict[str, Any]:
    """The arguments of `run_tournament` that a tournament's file gives."""
    from warboard.benchmarks.tournament.description import tournament_arguments
    from warboard.configs.files import shipped
    from warboard.configs.names import Names

    if Names("game", shipped("games")).knows(name):
        raise InputError(
            f"name two agents or more, as in: warboard tournament {name} random greedy"
        )
    arguments = tournament_arguments(name)
    return arguments | {"game": common.load_game(arguments["game"], settings)}


def table(*headings: str) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _print(results: Mapping[str, Any], html: Path | None) -> None:
    from warboard.benchmarks.tournament import wording
    from warboard.benchmarks.tournament.wording import elo, percent

    standings, sides = results["standings"], results["sides"]
    ranking = table("Agent", "Rating", "95% interval", "Score", "Games", "Won-drawn-lost")
    cross = table("Score against", *(str(rank + 1) for rank in range(len(standings))))
    by_side = table("Score as", *(side["side"] for side in sides), "Time a turn")
    for rank, row in enumerate(standings, 1):
        label = str(rank), row["agent"]
        interval = " to ".join(map(elo, row["rating_interval"]))
        record = f"{row['wins']}-{row['draws']}-{row['losses']}"
        score = percent(row["score"])
        ranking.add_row(*label, elo(row["rating"]), interval, score, str(row["games"]), record)
        cells = [results["cross_table"][row["agent"]].get(other["agent"]) for other in standings]
        cross.add_row(*label, *(percent(cell["score"]) if cell else "" for cell in cells))
        scores = (percent(cell["score"]) for cell in row["by_side"].values())
        by_side.add_row(*label, *scores, wording.duration(row["seconds_per_turn"]))
    by_side.add_row("", "all agents", *(percent(side["score"]) for side in sides))

    console = common.console()
    console.print(wording.title(results), style="bold")
    fits = console.width >= 20 + len("100.0% ") * len(standings)
    console.print(ranking, cross if fits else "The cross table needs a wider window.\n", by_side)
    if counted := wording.count_names(results):
        counts = table("Counts of", *counted)
        for rank, row in enumerate(standings, 1):
            if own := row["counts"]:
                numbers = (f"{own[name]:,}" if name in own else "" for name in counted)
                counts.add_row(str(rank), row["agent"], *numbers)
        console.print(counts)
    lines = [wording.lead(results), wording.counts(results), wording.scale(results)]
    lines += wording.remarks(results)
    for row in standings:
        if row["forfeits"]:
            reason = row["forfeit_reasons"][0]["reason"]
            lines.append(f"{row['agent']} forfeited {row['forfeits']} games, as with: {reason}")
    if html is not None:
        lines.append(f"Report: {html}")
    console.print("\n".join(lines), soft_wrap=True)
