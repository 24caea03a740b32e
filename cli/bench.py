"""`warboard bench`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import typer

from warboard.cli import common
from warboard.configs.errors import InputError

_Row = Mapping[str, Any]


def bench(
    games: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GAME...]", help="Names or TOML files: wwii-half and aa-1939 unless given."
        ),
    ] = None,
    peers: Annotated[
        bool | None,
        typer.Option(
            help="Measure pgx, OpenSpiel and PettingZoo too: those installed, unless told.",
            show_default=False,
        ),
    ] = None,
    scaling: Annotated[
        bool, typer.Option("--scaling", help="Also vary the batch size and the threads.")
    ] = False,
    passes: Annotated[int, typer.Option(min=1, max=100, help="Passes to take the median of.")] = 3,
    settings: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Measure the engine's speed, beside its peers on the same core."""
    from warboard.benchmarks.speed.run import run_benchmark
    from warboard.configs.files import shipped

    names = games or [name for name in ("wwii-half", "aa-1939") if name in shipped("games")]
    rulesets = [common.load_game(name, settings) for name in names]
    if len({ruleset.name for ruleset in rulesets}) < len(rulesets):
        raise InputError("two of the games have the same name")
    log = common.console(stderr=True)
    with common.stdout_to_stderr():
        result = run_benchmark(rulesets, peers is not False, scaling, passes, report=log.print)
    if peers and result["missing_peers"]:
        missing = ", ".join(result["missing_peers"])
        log.print(f"Not installed: {missing}. To add them: pip install '.[bench]' in a clone")
    if as_json:
        common.print_json(result)
    else:
        _print_report(result)


def _print_report(result: _Row) -> None:
    console, machine = common.console(), result["machine"]
    where = "one core" if machine["pinned"] else "one thread (peers may use more: cannot pin here)"
    console.print(f"{machine['processor']}, {where}, median of {result['passes']}")
    _print_table(
        "A second, with observations and masks but without choosing the actions",
        result["results"],
        {"Game": _label, "Through": _interface, **_RATES, "Choosing": _choosing},
    )
    for row in result["results"]:
        if row["simulations_per_second"]:
            console.print(f"{_label(row)}: {_short(row['simulations_per_second'])} simulations/s")
    for row in result["memory"]:
        sizes = f"{row['state_bytes']:,} bytes of state, {row['batch_bytes']:,} in a batch"
        console.print(f"{row['game']}: {sizes}")
    if result["ratios"]:
        _print_table(
            "Against the peers, which play different games",
            result["ratios"],
            {
                "Ours": lambda row: f"{row['game']} {row['interface']}, {row['unit']}",
                "Peer": lambda row: row["peer"],
                "Ratio": lambda row: f"{row['ratio']:.1f}x",
            },
        )
    if "scaling" in result:
        _print_table(
            "A second, by batch size and threads",
            result["scaling"],
            {
                "Game": _label,
                "Through": _interface,
                "Threads": lambda row: str(row["threads"]),
                **_RATES,
                "Bandwidth": lambda row: f"{row['bandwidth_share']:.0%}",
            },
        )


def _print_table(
    title: str, rows: Sequence[_Row], columns: Mapping[str, Callable[[_Row], str]]
) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(columns):
        table.add_column(heading, justify="left" if place < 2 else "right")
    for row in rows:
        table.add_row(*(cell(row) for cell in columns.values()))
    common.console().print(f"\n{title}", table, "", sep="\n")


def _label(row: _Row) -> str:
    return row["game"] if row["library"] == "warboard" else f"{row['library']} {row['game']}"


def _interface(row: _Row) -> str:
    return f"batch {row['size']}" if row["interface"] == "batch" else row["interface"]


def _choosing(row: _Row) -> str:
    return f"{row['choosing_ns']:,.0f} ns" if row["choosing_ns"] else ""


def _short(rate: float) -> str:
    for scale, suffix in ((1e6, "M"), (1e3, "k")):
        if rate >= scale * 0.9995:
            return f"{rate / scale:.3g}{suffix}"
    return f"{rate:.3g}"


_RATES: dict[str, Callable[[_Row], str]] = {
    "Decisions": lambda row: _short(row["decisions_per_second"]),
    "Turns": lambda row: _short(row["turns_per_second"]),
    "Games": lambda row: _short(row["games_per_second"]),
}
