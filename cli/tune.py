"""`warboard tune`: improve a strategy of the Anniversary games by self-play."""

from pathlib import Path
from typing import Annotated

import typer

from warboard.cli.common import (
    AnniversaryArgument,
    JsonOption,
    SetOption,
    console,
    load_game,
    print_json,
)
from warboard.configs.outputs import writes


@writes("out")
def tune(
    game: AnniversaryArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the tuned strategy.")],
    strategy: Annotated[
        str, typer.Option(metavar="NAME", help="The strategy to start from and to beat, or a file.")
    ] = "balanced",
    generations: Annotated[int, typer.Option(metavar="N", help="Rounds of evolution.")] = 8,
    population: Annotated[int, typer.Option(metavar="N", help="Candidates in each.")] = 12,
    games: Annotated[int, typer.Option(metavar="N", help="Games for each candidate.")] = 100,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed of the search and the dice.")] = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tune the weights of an Anniversary strategy by self-play."""
    from warboard.benchmarks.tuning import tune_strategy

    errors = console(stderr=True)

    def report(tried: int, total: int) -> None:
        if tried % population == 0:
            errors.print(f"{tried} of {total} candidates tried")

    result = tune_strategy(
        load_game(game, settings),
        strategy,
        out,
        generations=generations,
        population=population,
        games=games,
        seed=seed,
        progress=report,
    )
    if as_json:
        print_json(result)
        return
    test = result["test"]
    low, high = test["score_interval"]
    console().print(
        f"Wrote {out}. In {test['games']} new games it scored {test['score']:.1%} against "
        f"{strategy} (95% interval {low:.1%} to {high:.1%})."
    )
