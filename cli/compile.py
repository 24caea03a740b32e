"""`warboard compile`."""

from typing import Annotated

import typer

from warboard.cli import common

MAIN_GAMES = "wwii-half", "aa-1939"


def compile(
    games: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GAME...]", help="Names or TOML files: wwii-half and aa-1939 unless given."
        ),
    ] = None,
) -> None:
    """Compile the games and their agents now, on every core, so that no later start waits."""
    from warboard.benchmarks.speed.precompile import precompile

    precompile([common.load_game(name, None) for name in games or MAIN_GAMES])
