"""`warboard export`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from warboard.cli import common
from warboard.configs.errors import InputError
from warboard.configs.outputs import writes


@writes("out")
def export(
    game: common.GameArgument,
    agents: Annotated[
        list[str],
        typer.Argument(metavar="AGENT...", help="One plays every side; several take turns."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new safetensors file.")],
    games: Annotated[int, typer.Option(help="How many to play.")] = 100,
    seed: Annotated[int, typer.Option(help="Decides every game. Two seeds share none.")] = 0,
    settings: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Play games between agents, and save them as a data set."""
    from warboard.agents.datasets import play_games
    from warboard.configs.locks import claim_file

    ruleset = common.load_game(game, settings)
    if not os.path.isdir(out.parent):
        raise InputError(f"{out.parent}: no such folder")
    with claim_file(out):
        if os.path.lexists(out):
            raise InputError(f"{out} already exists; choose another file")
        status = f"Playing {games:,} games"
        with common.stdout_to_stderr(), common.console(stderr=True).status(status):
            dataset = play_games(ruleset, agents, games, seed)
        dataset.save(out)
    decisions = len(dataset.actions)
    if as_json:
        common.print_json(
            {"game": ruleset.name, "out": out, "games": games, "decisions": decisions}
        )
    else:
        print(f"Saved {games:,} games, of {decisions:,} decisions in all, to {out}")
