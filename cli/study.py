"""`warboard study`."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from warboard.cli import common
from warboard.cli.tournament import DbOption, ThreadsOption, TimeLimitOption, option, playing, table
from warboard.configs.errors import InputError, brief
from warboard.configs.outputs import writes
from warboard.configs.settings import parse_sweep

_RANGE = re.compile(r"(.+)=\s*([-+]?\d{1,18})\s*\.\.\s*([-+]?\d{1,18})\s*")


def _repeatable(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} Repeatable.", show_default=False)


@writes(continues=["db"])
def study(
    game: common.GameArgument,
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="Who plays, named as in a tournament.")
    ],
    sweeps: Annotated[
        list[str] | None,
        _repeatable("--sweep", "KEY=A,B,C", "An arm for each value of a key of the config."),
    ] = None,
    positions: Annotated[
        list[str] | None,
        _repeatable("--position", "FILE", "An arm that starts here; `none` is the set-up."),
    ] = None,
    openings: Annotated[
        list[str] | None,
        _repeatable("--opening", "ORDERS", "An arm that begins with these orders, or `none`."),
    ] = None,
    strategies: Annotated[
        list[str] | None,
        _repeatable("--strategy", "SPEC", "An arm with this strategy or agent in AGENT's place."),
    ] = None,
    even: Annotated[
        str | None, option("Search for the value that makes the game even.", "KEY=LOW..HIGH")
    ] = None,
    against: Annotated[str | None, option("Who plays the other sides: AGENT.", "AGENT")] = None,
    side: Annotated[str | None, option("The side that is scored: the first.", "NAME")] = None,
    games: Annotated[int, typer.Option(help="Games in each arm.", metavar="N")] = 100,
    seed: Annotated[int, typer.Option(help="Decides every game.", metavar="S")] = 0,
    db: DbOption = None,
    threads: ThreadsOption = None,
    time_limit: TimeLimitOption = None,
    ray: common.RayOption = None,
    settings: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Compare values of a rule, positions, openings or strategies, by one side's score."""
    from warboard.benchmarks import run_study

    sweep = dict(map(parse_sweep, sweeps or ()))
    if len(sweep) < len(sweeps or ()):
        raise InputError("--sweep names a key twice; give all its values together")
    with playing(kept=db is not None) as progress:
        results = run_study(
            common.load_game(game, settings),
            agent,
            sweep=sweep,
            positions=positions or (),
            openings=openings or (),
            strategies=strategies or (),
            even=None if even is None else _range(even),
            against=against,
            side=side,
            games=games,
            seed=seed,
            db=db,
            threads=threads,
            ray=ray,
            time_limit=time_limit,
            progress=progress,
        )
    if as_json:
        common.print_json(results)
    else:
        _print(results)


def _range(text: str) -> tuple[str, int, int]:
    match = _RANGE.fullmatch(text)
    if not match:
        raise InputError(f"--even is written key=low..high, in whole numbers, not {brief(text)}")
    return match[1].strip(), int(match[2]), int(match[3])


def _print(results: Mapping[str, Any]) -> None:
    from warboard.benchmarks.tournament.wording import game_name, percent

    arms = results["arms"]
    rows = table("Arm", "Score", "Interval", "Difference", "Interval")
    for number, arm in enumerate(arms):
        score = percent(arm["score"]), " to ".join(f"{100 * x:.1f}" for x in arm["score_interval"])
        lead, low, high = (
            f"{100 * x:+.1f}" for x in (arm["difference"], *arm["difference_interval"])
        )
        difference = (lead, f"{low} to {high}") if number else ()
        rows.add_row(str(arm["lineup"]), arm["label"], *score, *difference)
    console = common.console()
    title = f"{results['side']} in {arms[0]['games']:,} games an arm, seed {results['seed']}"
    console.print(f"{game_name(results)}: {title}", style="bold")
    console.print(rows)
    console.print("\n".join(_remarks(results)), soft_wrap=True)


def _remarks(results: Mapping[str, Any]) -> list[str]:
    arms, even = results["arms"], results["even"]
    lines = ["Each column's intervals all hold together 95% of the time."]
    if even and even["value"] is None:
        lines.append("The score does not cross even between these two values; widen the range.")
    elif even:
        low, high = even["value_interval"]
        lines.append(f"Even at {even['key']} = {even['value']:g} ({low:g} to {high:g}).")
    elif len(arms) > 1:
        better = [arm["label"] for arm in arms if arm["difference_interval"][0] > 0]
        worse = [arm["label"] for arm in arms if arm["difference_interval"][1] < 0]
        for word, labels in (("better", better), ("worse", worse)):
            if labels:
                lines.append(f"Clearly {word} than the first arm: {' | '.join(labels)}")
        if not better and not worse:
            lines.append("No arm clearly differs from the first.")
    games = sum(arm["games"] for arm in arms)
    limited = sum(arm["endings"]["tiebreak"] + arm["endings"]["truncated"] for arm in arms)
    if limited > games / 2:
        lines.append(
            f"{limited / games:.0%} of the games ended at the round limit, not by the rules."
        )
    for arm in arms:
        if arm["distinct_games"] < 0.9 * arm["games"]:
            lines.append(f"{arm['label']}: only {arm['distinct_games']:,} games are distinct.")
        for name, counts in arm["counts"].items():
            numbers = ", ".join(f"{key} {count:,}" for key, count in counts.items())
            lines.append(f"{arm['label']}: {name} counted {numbers}.")
        for name, reasons in arm["forfeit_reasons"].items():
            lines.append(f"{arm['label']}: {name} forfeited games, as with: {reasons[0]['reason']}")
    return lines
