"""`warboard play`: a game against an agent, in the browser."""

import os
import re
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import platformdirs
import typer

from warboard.cli.common import SetOption, load_game
from warboard.cli.show import PositionOption, start_game
from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.configs.outputs import writes
from warboard.configs.shell import command_line

if TYPE_CHECKING:
    from warboard.engine.ruleset import Ruleset
    from warboard.web.session import Session


@writes(continues=["save"])
def play(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            help="A game's name, its TOML file, or a saved game (.json) to continue.",
        ),
    ],
    against: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Who plays the other seats.  [default: a built-in bot]"),
    ] = None,
    seats: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Your seats or side, with commas between; or all, or none.  "
            "[default: the side that moves first]",
        ),
    ] = None,
    adviser: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT", help="Who gives hints and finishes phases.  [default: expert]"
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Of the dice and cards.  [default: at random]")
    ] = None,
    position: PositionOption = None,
    settings: SetOption = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keep the game saved in this .json file.  "
            "[default: a continued game's own, or else a new one]",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help="0 takes any free port.  [default: the same each time for one saved game]",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Play against an agent in your browser."""
    from warboard.configs.locks import claim_file

    session = _session(game, against, seats, adviser, seed, position, settings, save)
    with claim_file(session.save_path):
        _serve(session, port, browser)


def _serve(session: "Session", port: int | None, browser: bool) -> None:
    from warboard.web.server import listen

    server, path = listen(session, port), session.save_path
    try:
        if not path.exists():
            session.save()
        address = f"http://127.0.0.1:{server.port}/"
        with suppress(KeyboardInterrupt):
            print(f"Playing {session.game.ruleset.name} at {address} (Ctrl+C stops)")
            print(
                f"Every move is saved. To continue later: warboard play {command_line(str(path))}"
            )
            sys.stdout.flush()
            if browser:  # `open` may not return until the browser is closed
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            server.serve_forever()
    finally:
        server.server_close()
    if session.unsaved:
        with session.lock:
            session.save()


def _session(
    game: str,
    against: str | None,
    seats: str | None,
    adviser: str | None,
    seed: int | None,
    position: Path | None,
    settings: list[str] | None,
    save: Path | None,
) -> "Session":
    from warboard.envs.replays import HUMAN, Replay
    from warboard.web.session import Session

    continued = game.lower().endswith(".json")
    if continued:
        if seed is not None or position or settings:
            raise InputError("a saved game has its own seed, position and settings")
        saved = Replay.load(game)
    else:
        seed = secrets.randbelow(2**31) if seed is None else seed
        _compile_ahead(load_game(game, settings), against, adviser)
        saved = Replay.of(start_game(game, settings, position, seed))
    played_here = saved.players and (saved.saved_game or HUMAN in saved.players)
    if save is not None:
        if save.suffix.lower() != ".json":
            raise InputError(f"{save}: the name of a saved game must end in .json")
        if save.exists() and not (continued and os.path.samefile(save, game)):
            raise InputError(f"{save}: already exists; to continue it, give it as GAME too")
    elif played_here and os.access(game, os.W_OK):
        save = Path(game)
    else:  # also for a replay of other players' game, which must stay as it is
        save = _new_save_path(saved.ruleset)

    if seats is None and played_here:
        mine = [player == HUMAN for player in saved.players or ()]
    else:
        mine = _chosen_seats(saved.ruleset.sides[0] if seats is None else seats, saved.ruleset)
    if saved.saved_game:
        against = against or _built_in(saved.saved_game.opponent, "--against", saved.ruleset)
        adviser = adviser or _built_in(saved.saved_game.adviser, "--adviser", saved.ruleset)
    other = next((player for player in saved.players or () if player != HUMAN), None)
    against = against or _built_in(other, "--against", saved.ruleset) or _first_bot(saved.ruleset)
    return Session(saved, mine, against, adviser, save)


def _compile_ahead(ruleset: "Ruleset", against: str | None, adviser: str | None) -> None:
    """At a first start, compile the shipped bots beside the rules and not during the game."""
    from warboard.agents.registry import is_built_in, load_agent
    from warboard.engine.play.warming import warm_up
    from warboard.web.session import USUAL_ADVISER

    bots = []
    for spec in (against or _first_bot(ruleset), adviser or USUAL_ADVISER):
        with suppress(InputError):  # the session says what is wrong, if it needs that bot
            bots += [load_agent(spec, ruleset)] if is_built_in(spec, ruleset) else []
    warm_up(ruleset, bots)


def _new_save_path(ruleset: "Ruleset") -> Path:
    folder = platformdirs.user_data_path("warboard", appauthor=False) / "games"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; name a file with --save") from None
    name = re.sub(r"[^\w-]", "_", ruleset.name)[:60]
    return folder / f"{name}-{date.today()}-{secrets.token_hex(3)}.json"


def _chosen_seats(typed: str, ruleset: "Ruleset") -> list[bool]:
    """A seat also goes by the name that the page gives it, such as Blue."""
    from warboard.envs.drawing.names import display_name

    known = dict.fromkeys([*ruleset.seats, *ruleset.sides, "all", "none"])
    names = Names("seat", known, {display_name(seat): seat for seat in ruleset.seats})
    chosen = {names.spelt(name) for name in typed.split(",")}
    return [
        bool(chosen & {seat, side, "all"})
        for seat, side in zip(ruleset.seats, ruleset.sides, strict=True)
    ]


def _built_in(stored: str | None, option: str, ruleset: "Ruleset") -> str | None:
    """An agent that a saved game names. Only the user may choose to load code or a file."""
    from warboard.agents.registry import is_built_in, may_run_code

    if stored is not None and (not is_built_in(stored, ruleset) or may_run_code(stored, ruleset)):
        raise InputError(f"this game was played with {brief(stored)}; name an agent with {option}")
    return stored


def _first_bot(ruleset: "Ruleset") -> str:
    from warboard.agents.registry import built_in_agents

    return next((name for name in built_in_agents(ruleset) if name != "random"), "random")
