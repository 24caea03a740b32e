"""Options and output that every command shares. Importing this must stay quick."""

import gc
import importlib.util
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.configs.errors import InputError, within
from warboard.configs.files import locate, plain, read_layers
from warboard.configs.outputs import count_as_inputs

if TYPE_CHECKING:
    from rich.console import Console

    from warboard.engine.ruleset import GameSource, Ruleset

GameArgument = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="wwii-half, aa-1939, another that `warboard config` lists, or a game's TOML file.",
    ),
]
AnniversaryArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="aa-1939, aa-1941, aa-1942, or such a game's file.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Override a key of the game's config. Repeatable."
    ),
]
RayOption = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="[ADDRESS]",
        help="Spread the work on Ray: this node's cluster at HOST:PORT, or else a new local one.",
    ),
]
_RAY_ADDRESS = re.compile(r"local|auto|ray://.+|.+:\d+")


def with_ray_address(arguments: Sequence[str]) -> list[str]:
    """Make a bare `--ray` into `--ray=local`, as typer has no option with an optional value."""
    return [
        "--ray=local" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def load_game(game: "GameSource", settings: list[str] | None = None) -> "Ruleset":
    """The rules for a GAME argument and its `--set` options."""
    from warboard.configs.settings import parse_settings
    from warboard.engine.ruleset import load_ruleset, varied

    ruleset = load_ruleset(game)
    with within("--set"):
        ruleset = varied(ruleset, parse_settings(settings))
    protect_map(ruleset)
    _keep_libraries()
    return ruleset


@cache
def _keep_libraries() -> None:
    """Spare the garbage collector what is loaded so far: it takes a tenth of a second at exit.

    It comes before any agent of the user's is loaded, whose files must still be closed at exit.
    """
    gc.freeze()


def protect_map(ruleset: "Ruleset") -> None:
    """Keep outputs off a game's map, which is read only if something is drawn."""
    if name := ruleset.config.get("map"):
        count_as_inputs(lambda: read_layers(locate("maps", name), "maps"))


def require_training() -> None:
    if not all(map(importlib.util.find_spec, ("sb3_contrib", "tensorboard"))):
        raise InputError("training needs the train extra: in a clone, python install.py train")


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup, so that users' text is printed as it is."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Mapping[str, Any]) -> None:
    """Print a command's one JSON object. numpy values and paths become plain ones."""
    print(json.dumps(result, indent=2, allow_nan=False, default=plain))


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep stdout for the result while libraries, users' agents or child processes may print."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
