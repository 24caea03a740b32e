"""`warboard suite`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from warboard.cli import common
from warboard.cli.tournament import DbOption, ThreadsOption, TimeLimitOption, option, playing, table
from warboard.configs.outputs import writes

if TYPE_CHECKING:
    from warboard.benchmarks.suite.results import Results


@writes("html", continues=["db"])
def suite(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help="The runs of one method: an agent as in a tournament, or folders with training "
            "runs anywhere in them. {task} and {seed} are filled in.",
        ),
    ],
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--task",
            metavar="NAME",
            help="Play this task: by default the six, or those of the runs. Repeatable.",
            show_default=False,
        ),
    ] = None,
    seeds: Annotated[int | None, option("Fill in {seed} with 0 to N - 1.", "N")] = None,
    name: Annotated[str | None, option("What the results call the method.", "TEXT")] = None,
    games: Annotated[int, typer.Option(help="For each run, task and split.", metavar="N")] = 400,
    seed: Annotated[int, typer.Option(help="Decides every game.", metavar="S")] = 0,
    curves: Annotated[
        int | None, option("Also play up to N snapshots of each run: 8 with --html.", "N")
    ] = None,
    compare: Annotated[
        list[Path] | None, option("Compare with another method's --json. Repeatable.", "FILE")
    ] = None,
    db: DbOption = None,
    html: Annotated[Path | None, option("Write a page with curves.", "FILE")] = None,
    threads: ThreadsOption = None,
    time_limit: TimeLimitOption = None,
    ray: common.RayOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Score a method on the suite's tasks, on boards that it has never trained on."""
    from warboard.benchmarks import run_suite
    from warboard.benchmarks.suite.results import Results

    with playing(kept=db is not None) as progress:
        results = run_suite(
            agents,
            tasks=tasks or (),
            seeds=seeds,
            name=name,
            games=games,
            seed=seed,
            curves=curves,
            compare=compare or (),
            db=db,
            html=html,
            threads=threads,
            ray=ray,
            time_limit=time_limit,
            progress=progress,
        )
    if as_json:
        common.print_json(results)
    else:
        _print(Results(**results), html)


def _print(results: "Results", html: Path | None) -> None:
    from warboard.benchmarks.suite import wording
    from warboard.benchmarks.suite.wording import figure
    from warboard.benchmarks.tournament.wording import percent

    others, counted = results.compared, wording.count_names(results)
    scores = table("Task", "Runs", "Score", "Normalised", "Interval", "Gap")
    beside = table("Normalised", results.name, *(other.name for other in others))
    counts = table("Counts on", *counted)
    for task in results.tasks:
        own, interval = figure(task.normalised), " to ".join(map(figure, task.normalised_interval))
        gap = "" if task.gap is None else figure(task.gap, signed=True)
        scores.add_row("", task.task, str(len(task.runs)), percent(task.score), own, interval, gap)
        beside.add_row("", task.task, own, *(figure(other.tasks[task.task]) for other in others))
        counts.add_row("", task.task, *(f"{task.counts.get(name, 0):,}" for name in counted))
    console = common.console()
    console.print(wording.title(results), style="bold")
    console.print(scores, *([beside] if others else []), *([counts] if counted else []))
    lines = [*wording.findings(results), wording.scale(results), *wording.remarks(results)]
    if html is not None:
        lines.append(f"Page: {html}")
    console.print("\n".join(lines), soft_wrap=True)
