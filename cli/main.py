"""The `warboard` command."""

import errno
import importlib
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from warboard.cli.common import with_ray_address
from warboard.configs.errors import InputError

# Each is the function of that name in the module of that name. All are imported for `--help`, so
# they import numpy, numba and torch inside the function.
COMMANDS: list[str] = [
    "train",
    "tournament",
    "suite",
    "study",
    "stats",
    "triplea",
    "export",
    "odds",
    "tune",
    "show",
    "replay",
    "play",
    "bench",
    "compile",
    "config",
]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names need not fit its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        print(f"Error: cannot write: {error.strerror}", file=sys.stderr)
        with suppress(OSError):  # or Python would try its buffer again on the way out
            sys.stdout.close()
    return 2


def _run(arguments: Sequence[str]) -> int:
    try:
        build_app()(arguments, prog_name="warboard")
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            raise
        with suppress(BrokenPipeError):
            sys.stdout.flush()
        return stop.code or 0
    return 0
