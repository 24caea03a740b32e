"""`warboard triplea`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli import common
from warboard.cli.tournament import playing
from warboard.configs.outputs import writes

if TYPE_CHECKING:
    from warboard.benchmarks.triplea.record import Played


def _option(help: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


@writes(continues=["out"])
def triplea(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="Any agent of aa-1941, as in a tournament.")
    ],
    map_file: Annotated[Path, _option("TripleA's World War II v3 1941.", "FILE.xml", "--map")],
    jars: Annotated[
        list[Path],
        _option("TripleA 1.9 and its libraries: a jar, or a folder to search. Repeatable.", "PATH"),
    ],
    java: Annotated[str, _option("The java of a JDK, 17 or later.", "PROGRAM")] = "java",
    ai: Annotated[str, _option("Easy, Fast or Hard.", "NAME")] = "Fast",
    games: Annotated[int, _option("Games, half on each side.", "N")] = 2,
    rounds: Annotated[int, _option("The round limit.", "N")] = 20,
    seed: Annotated[int, _option("Seeds the dice. Games still do not repeat.", "S")] = 0,
    timeout: Annotated[int, _option("The longest wait for a turn of TripleA's.", "SECONDS")] = 900,
    out: Annotated[
        Path | None, _option("Keep every game in this JSON file, and continue from it.", "FILE")
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Play aa-1941 against one of TripleA's AIs, with your own Java, TripleA and map."""
    from warboard.benchmarks.tournament.wording import ENDINGS
    from warboard.benchmarks.triplea.record import SIDES
    from warboard.benchmarks.triplea.run import run_match

    def report(number: int, game: "Played") -> None:
        result = {1: "won", 0: "drew", -1: "lost"}[game.result]
        progress(number + 1, games)
        print(
            f"Game {number + 1} of {games}: {result} as the {SIDES[number % len(SIDES)].title()} "
            f"in round {game.rounds}, {ENDINGS[game.ending]}.",
            file=sys.stderr,
        )

    with playing(kept=out is not None, flag="--out") as progress:
        results = run_match(
            agent,
            map_file,
            jars,
            java=java,
            ai=ai,
            games=games,
            rounds=rounds,
            seed=seed,
            timeout=timeout,
            out=out,
            progress=report,
        )
    if as_json:
        common.print_json(results)
    else:
        common.console().print("\n".join(_lines(results)), soft_wrap=True)


def _lines(results: Mapping[str, Any]) -> list[str]:
    from warboard.benchmarks.tournament.wording import ENDINGS, percent

    def tally(row: Mapping[str, Any]) -> str:
        return f"won {row['wins']}, drew {row['draws']}, lost {row['losses']}"

    def score(row: Mapping[str, Any]) -> str:
        low, high = map(percent, row["score_interval"])
        return f"{percent(row['score'])} (95% interval {low} to {high}); {tally(row)}"

    ours, theirs = (results["seconds_a_turn"][player]["median"] for player in ("agent", "triplea"))
    lines = [
        f"{results['agent']} against TripleA {results['ai']}: {results['games']} games of "
        f"{results['game']} to round {results['rounds']}, without objectives or research",
        f"Score: {score(results)}",
        *(f"As the {side.title()}: {score(row)}" for side, row in results["by_side"].items()),
        *(f"Ended {ENDINGS[name]}: {tally(row)}" for name, row in results["by_ending"].items()),
        f"Median CPU seconds a turn: {ours:.3f}, and TripleA {theirs:.3f}",
    ]
    if results["by_ending"]["tiebreak"]["games"]:
        lines.append("The tiebreak counts victory cities, which TripleA's AIs ignore.")
    if mismatches := results["income_mismatches"]:
        lines.append(f"TripleA would have paid another income after {mismatches} of its turns.")
    return lines
