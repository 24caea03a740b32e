"""`warboard bench`."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

import typer

from warboard.cli import common
from warboard.cli.compile import MAIN_GAMES
from warboard.configs.errors import InputError
from warboard.configs.outputs import writes

_Row = dict[str, Any]
_GAMES_A_TABLE = 3  # so that it fits 80 columns


@writes("plot")
def bench(
    games: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GAME...]",
            help="Names or TOML files. Unless given: wwii-half and aa-1939, and of the other "
            "shipped games the environments and single calls.",
        ),
    ] = None,
    peers: Annotated[
        bool | None,
        typer.Option(
            help="Measure pgx, OpenSpiel and PettingZoo too: those installed, unless told.",
            show_default=False,
        ),
    ] = None,
    calls: Annotated[
        bool, typer.Option(help="Time single calls too: Game's methods, agents, commands and more.")
    ] = True,
    scaling: Annotated[
        bool, typer.Option("--scaling", help="Also vary the batch size and the threads.")
    ] = False,
    training: Annotated[bool, typer.Option("--training", help="Also time training.")] = False,
    startup: Annotated[
        bool, typer.Option("--startup", help="Also time a first start, and later ones.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw the rates by batch size.")
    ] = None,
    passes: Annotated[int, typer.Option(min=1, max=100, help="Passes to take the median of.")] = 3,
    settings: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Measure the engine's speed, beside its peers on the same core."""
    from warboard.benchmarks.speed.run import run_benchmark
    from warboard.configs.files import shipped

    rulesets = [common.load_game(name, settings) for name in games or MAIN_GAMES]
    rest = [] if games else [name for name in shipped("games") if name not in MAIN_GAMES]
    others = [common.load_game(name, settings) for name in rest]
    if len({ruleset.name for ruleset in rulesets}) < len(rulesets):
        raise InputError("two of the games have the same name")
    if plot and (plot.suffix.lower() != ".svg" or not plot.parent.is_dir()):
        raise InputError(f"--plot {plot}: must be an .svg file in a folder that exists")
    if training:
        common.require_training()
    asked = {"scaling": scaling or plot, "training": training, "startup": startup}
    parts = [part for part, wanted in asked.items() if wanted]
    log = common.console(stderr=True)
    with common.stdout_to_stderr():
        result = run_benchmark(
            rulesets,
            peers is not False,
            parts,
            passes,
            log.print,
            others,
            _run_quietly if calls else None,
        )
    if peers and result["missing_peers"]:
        missing = ", ".join(result["missing_peers"])
        log.print(f"Not installed: {missing}. To add them: in a clone, python install.py bench")
    if as_json:
        common.print_json(result)
    else:
        _print_report(result)
    if plot:
        from warboard.benchmarks.speed.plot import plot as draw
        from warboard.configs.files import write_atomically

        write_atomically(plot, draw(result).encode())


def _run_quietly(arguments: Sequence[str]) -> None:
    from warboard.cli.main import main

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        status = main(arguments)
    if status:
        raise InputError(f"warboard {arguments[0]} failed: {errors.getvalue().strip()}")


def _print_report(result: _Row) -> None:
    from warboard.benchmarks.speed.adapters import NAMES
    from warboard.benchmarks.speed.workload import LIBRARY

    adapters = [r for r in result["results"] if r["library"] == LIBRARY and r["interface"] in NAMES]
    console, machine = common.console(), result["machine"]
    where = "one core" if machine["pinned"] else "one thread (peers may use more: cannot pin here)"
    console.print(f"{machine['processor']}, {where}, median of {result['passes']}")
    _print_table(
        "A second: playouts with choosing the actions, the rest with observations and masks",
        [row for row in result["results"] if row["decisions_per_second"] and row not in adapters],
        {"Game": _label, "Through": _interface, **_RATES, "Choosing": _choosing},
    )
    for row in result["results"]:
        if row["simulations_per_second"]:
            console.print(f"{_label(row)}: {_short(row['simulations_per_second'])} simulations/s")
    for row in result["memory"]:
        sizes = f"{row['state_bytes']:,} bytes of state, {row['batch_bytes']:,} in a batch"
        console.print(f"{row['game']}: {sizes}")
    rates = {(r["interface"], r["game"]): _short(r["decisions_per_second"]) for r in adapters}
    _print_by_game("The caller's decisions a second, through Game and the environments", rates)
    if "calls" in result:
        times = {(row["call"], row["game"]): _duration(row["seconds"]) for row in result["calls"]}
        _print_by_game("The time of one call", times)
    for row in result.get("peer_calls", ()):
        console.print(f"{row['game']}, {row['call']}: {_duration(row['seconds'])}")
    if result["ratios"]:
        _print_table(
            "Against the peers, which play different games",
            result["ratios"],
            {
                "Ours": lambda row: f"{row['game']} {row['interface']}, {row['unit']}",
                "Peer": lambda row: f"{row['peer']} {row['peer_interface']}",
                "Ratio": lambda row: f"{row['ratio']:.3g}x",
            },
        )
    if "scaling" in result:
        _print_table(
            "A second, by batch size",
            result["scaling"],
            {
                "Game": _label,
                "Through": _interface,
                **_RATES,
                "Bandwidth": lambda row: f"{row['bandwidth_share']:.0%}",
            },
        )
    for part, line in _LINES.items():
        for row in result.get(part, ()):
            console.print(line(row))


def _print_table(
    title: str, rows: Sequence[_Row], columns: Mapping[str, Callable[[_Row], str]], labels: int = 2
) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(columns):
        table.add_column(heading, justify="left" if place < labels else "right")
    for row in rows:
        table.add_row(*(cell(row) for cell in columns.values()))
    common.console().print(f"\n{title}", table, "", sep="\n")


def _print_by_game(title: str, cells: Mapping[tuple[str, str], str]) -> None:
    """A row for each name and a column for each game, a few games to a table."""
    names, games = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    for first in range(0, len(games), _GAMES_A_TABLE):
        shown = games[first : first + _GAMES_A_TABLE]
        rows = [
            {"": name} | {g: cells.get((name, g), "") for g in shown}
            for name in names
            if any((name, g) in cells for g in shown)
        ]
        _print_table(title, rows, {key: itemgetter(key) for key in ("", *shown)}, labels=1)


def _duration(seconds: float) -> str:
    for scale, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "us")):
        if seconds >= scale * 0.9995:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def _label(row: _Row) -> str:
    from warboard.benchmarks.speed.workload import label

    return label(row)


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
_LINES: dict[str, Callable[[_Row], str]] = {
    "copying": lambda row: "{game}: copy and step run at {share:.0%} of step alone".format(**row),
    "graphs": lambda row: (
        "{game} in batches of {size} steps at {ratio:.2f}x the rate of {against} with graph"
        " observations, and {plain_ratio:.2f}x with plain ones"
    ).format(**row),
    "threads": lambda row: _GAIN.format(method="step", **row),
    "run_threads": lambda row: _GAIN.format(method="run", **row),
    "growth": lambda row: (
        "{game}: ten times the games take {tenfold:.1f}x the memory".format(**row)
        + ("" if row["growth_bytes"] is None else _GROWTH.format(**row))
    ),
    "startup": lambda row: "{what}: {first_seconds:.2f} s, then {later_seconds:.2f} s".format(
        **row
    ),
    "training": lambda row: (
        f"training on {_label(row)}: {_short(row['frames_per_second'])} frames/s,"
        f" {row['environment_share']:.0%} of the time in the environment"
    ),
}
_GROWTH = "; {steps:,} steps add {growth_bytes:,} bytes"
_GAIN = (
    "{game}, {method} on {size:,} games: {threads} threads gain {gain:.2f}x,"
    " and as many separate batches {separate_gain:.2f}x"
)
