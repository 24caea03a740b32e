"""`warboard train`."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli import common
from warboard.configs.errors import InputError
from warboard.configs.outputs import writes
from warboard.configs.shell import command_line

if TYPE_CHECKING:
    from warboard.agents.training import Run
    from warboard.agents.training.state import Rating
    from warboard.engine.ruleset import Ruleset

_INTERRUPTED = 130
_UNITS = {"ppo": "decisions", "value": "steps"}


@writes(continues=["out"])
def train(
    game: common.GameArgument,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to train into. It is then an agent.")
    ],
    method: Annotated[
        str | None,
        typer.Option(metavar="ppo|value", help="Learn a policy, the default, or a search's value."),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="How long to train. The default is 10.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="Train for this many decisions or turns, reproducibly.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The default is 0.")] = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="Train this many runs, from SEED on, into DIR/seed-N."),
    ] = None,
    ray: common.RayOption = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Start from this shipped or saved agent's weights."),
    ] = None,
    network: Annotated[
        str | None,
        typer.Option(metavar="MODULE:CLASS", help="Train a torch module of your own."),
    ] = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Train against this agent. Repeatable."),
    ] = None,
    imitate: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Begin by imitating this agent.")
    ] = None,
    control: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Learn only this power or phase. Repeatable."),
    ] = None,
    delegate: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT", help="Who plays the rest of the side. The default is greedy."
        ),
    ] = None,
    self_play: Annotated[
        bool, typer.Option("--self-play", help="Train against past snapshots, never a bot.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint in DIR.")
    ] = False,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="Training settings, over the shipped ones.")
    ] = None,
    tune: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Override a training setting. Repeatable."),
    ] = None,
    settings: common.SetOption = None,
    device: Annotated[str, typer.Option(help="cpu, cuda, cuda:1, mps or auto.")] = "cpu",
    threads: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1024,
            help="For the games (default: all cores), and in PPO for torch (default: 1).",
        ),
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Train an agent by PPO, or by value and search. Ctrl-C keeps what was learned."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or numpy's threads fight torch's
    ruleset = common.load_game(game, settings)
    common.require_training()
    import torch

    from warboard.agents.networks.value import holds_value
    from warboard.agents.training import prepare
    from warboard.benchmarks.training import seed_folder, summary
    from warboard.configs.files import merge
    from warboard.configs.names import fold
    from warboard.configs.settings import parse_settings

    first = out if seeds is None else seed_folder(out, seed or 0)
    by_value = holds_value(first) if method is None and resume else fold(method or "") == "value"
    for_ppo = {"opponent": opponent, "imitate": imitate, "control": control, "delegate": delegate}
    for flag, given in for_ppo.items():
        if by_value and given:
            raise InputError(f"--{flag} is for PPO; value learning plays only itself")
    changes = parse_settings(tune)
    if opponent and self_play:
        raise InputError("--self-play never trains against an --opponent; choose one of them")
    if opponent:
        changes["opponents"] = {name: opponent.count(name) for name in opponent}
    teacher = None if imitate is None else {"teacher": imitate}
    flags = {"imitation": teacher, "controls": control or None, "delegate": delegate}
    changes = merge(changes, {key: value for key, value in flags.items() if value is not None})
    torch.set_num_threads(1 if by_value else threads or 1)
    options: dict[str, Any] = {
        "minutes": minutes,
        "steps": steps,
        "self_play": self_play,
        "resume": resume,
        "config": config,
        "changes": changes,
        "device": device,
        "method": method,
        "init": init,
        "network": network,
        "threads": threads,
    }
    if seeds is not None:
        _train_seeds(ruleset, out, range(seed or 0, (seed or 0) + seeds), options, ray, as_json)
        return
    if ray is not None and not by_value:
        raise InputError("for PPO, --ray spreads several runs; say how many with --seeds")
    with common.stdout_to_stderr():
        run = prepare(ruleset, out, seed=seed, **options)
        with _stopping_on_signals(run.stop):
            _learn_with_progress(run, ray)
    if as_json:
        common.print_json(summary(run))
    else:
        _print_summary(run, game, settings or [], network)
    if run.stopping:
        raise typer.Exit(_INTERRUPTED)


def _train_seeds(
    ruleset: "Ruleset",
    out: Path,
    seeds: range,
    options: dict[str, Any],
    ray: str | None,
    as_json: bool,
) -> None:
    from warboard.benchmarks.training import SeedRuns

    console, runs = common.console(stderr=True), []
    with common.stdout_to_stderr(), console.status(f"Training {len(seeds)} runs"):
        training = SeedRuns(ruleset, out, seeds, options, ray)
        with _stopping_on_signals(training.stop):
            for run in training:
                runs.append(run)
                console.print(f"{len(runs)} of {len(seeds)} runs have ended")
    runs.sort(key=lambda run: run["seed"])
    if as_json:
        common.print_json({"game": ruleset.name, "runs": runs})
    for run in () if as_json else runs:
        against = run["ratings"][-1]["against"] if run["ratings"] else {}
        scores = [f"{score['score']:.1%} against {name}" for name, score in against.items()]
        print(f"{run['out']}: {run['steps']:,} {_UNITS[run['method']]}", *scores, sep=", ")
    if training.stopping:
        console.print("Stopped and saved. To go on, run the same command with --resume.")
        raise typer.Exit(_INTERRUPTED)


def _learn_with_progress(run: "Run", ray: str | None) -> None:
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from warboard.benchmarks.training import learn

    console = common.console(stderr=True)
    shown = len(run.state.ratings)
    columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, refresh_per_second=2, transient=True) as progress:
        task = progress.add_task("starting", total=1)

        def report(run: "Run") -> None:
            nonlocal shown
            for rating in run.state.ratings[shown:]:
                console.print(f"{rating.seconds / 60:5.1f} min: {_scores(rating)}")
            shown = len(run.state.ratings)
            progress.update(task, completed=run.state.progress(), description=run.status())

        learn(run, report, ray)


@contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM lets the run save and stop. A second acts as it usually does."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    usual = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        stop()
        restore()

    for number in usual:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()


def _scores(rating: "Rating") -> str:
    return ", ".join(f"{s.score:.1%} against {name}" for name, s in rating.against.items())


def _print_summary(run: "Run", game: str, settings: list[str], network: str | None) -> None:
    state, folder = run.state, os.fspath(run.folder)
    changes = [word for setting in settings for word in ("--set", setting)]
    verb = "Stopped after" if run.stopping else "Trained on"
    print(f"{verb} {state.steps:,} {_UNITS[run.method]} in {state.seconds / 60:.1f} minutes.")
    if run.ruleset.revision != run.ruleset.latest_revision:
        print(f"It played revision {run.ruleset.revision} of the rules.")
    if run.plot_path:
        print(f"Ratings over time: {run.plot_path}")
    if run.stopping:
        named = [*changes, "--network", network] if network else changes
        print("To go on: warboard train", command_line(game, *named, "--out", folder, "--resume"))
    rivals = state.settings.evaluation.opponents or ["random"]
    agent = f"{folder}:network={network}" if network else folder
    print("To rank it: warboard tournament", command_line(game, agent, *rivals, *changes))
