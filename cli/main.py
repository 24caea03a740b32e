"""The `warboard` command."""

import importlib
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from warboard.cli.common import with_ray_address
from warboard.configs.errors import InputError

# Each is the function of that name in the module of that name. All are imported for `--help`, so
# they import numpy, numba and torch inside the function.
COMMANDS: list[str] = [
    "train",
    "tournament",
    "export",
    "odds",
    "tune",
    "show",
    "replay",
    "play",
    "bench",
    "config",
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"warboard {version('warboard')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Train, benchmark and rank AI players of two war games."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:
        app.command(name)(getattr(importlib.import_module(f"warboard.cli.{name}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status, which is 2 for bad input."""
    arguments = with_ray_address(sys.argv[1:] if arguments is None else arguments)
    try:
        build_app()(arguments, prog_name="warboard")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            raise
        return stop.code or 0
    return 0
