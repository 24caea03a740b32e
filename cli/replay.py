"""`warboard replay`: a stored game as a log, an animation or a page."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli.common import JsonOption, console, print_json, protect_map, stdout_to_stderr
from warboard.cli.show import check_suffix, write_position
from warboard.configs.errors import InputError
from warboard.configs.files import write_atomically
from warboard.configs.outputs import ONE_GAME, old_contents, writes

if TYPE_CHECKING:
    from warboard.envs.replays import Replay

MOST_FRAMES = 1000
MOST_LISTED = 10  # of each line-up's games, unless one is asked for


class Unit(StrEnum):
    DECISION = "decision"
    TURN = "turn"
    ROUND = "round"


@writes("out", may_replace=ONE_GAME)
def replay(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A replay, a saved game or a tournament's database."),
    ],
    game: Annotated[
        int | None,
        typer.Option(metavar="N", help="Which game of a database. Without it, they are listed."),
    ] = None,
    lineup: Annotated[
        int | None,
        typer.Option(metavar="L", help="Which of the database's line-ups.  [default: 1]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write a page (.html), an animation (.gif), a replay (.json) "
            "or the last position (.png, .svg, .toml).",
        ),
    ] = None,
    every: Annotated[
        Unit, typer.Option(help="A GIF's step. With `decision`, the log also lists each choice.")
    ] = Unit.TURN,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop when round N is over.")
    ] = None,
    analyst: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT",
            help="Whose chances of winning a page shows, or none.  [default: expert]",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a stored game as a log, or write it as a page or an animation."""
    if out is not None:
        check_suffix(out, (".html", ".gif", ".json", ".png", ".svg", ".toml"))
    page = out is not None and out.suffix.lower() == ".html"
    if analyst is not None and not page:
        raise InputError("--analyst is for a page, which needs --out FILE.html")
    if game is None and out is None and _is_database(file):
        return _list_games(file, lineup, as_json)
    with _rare_collections():
        page_only = page and rounds is None and not as_json
        loaded = _load(file, game, 1 if lineup is None else lineup, page_only)
        protect_map(loaded.ruleset)
        if rounds is not None:
            loaded = _first_rounds(loaded, rounds)
        if out is not None:
            with console(stderr=True).status("Drawing") if sys.stderr.isatty() else nullcontext():
                _write(loaded, out, every, analyst)
    if as_json:
        print_json(_summary(loaded, every))
    elif out is not None:
        print(f"Wrote {out}")
    else:
        print("\n".join(_log(loaded, every)))


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Collect garbage seldom: a game's record is very many small objects, none of them garbage."""
    thresholds = gc.get_threshold()
    atexit.register(gc.freeze)  # which skips the last collection, as the process ends
    gc.set_threshold(10**6)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _load(file: Path, number: int | None, lineup: int, page_only: bool) -> "Replay":
    """With `page_only`, a database's game is not played here, so its `outcome` is unusable."""
    from warboard.envs.replays import Replay

    if not _is_database(file):
        loaded = Replay.load(file)
        if number is not None:
            raise InputError(f"{file}: holds one game, so --game has no place")
        return loaded
    if number is None:
        raise InputError(
            f"{file}: is a tournament or a study; choose one of its games with --game N"
        )
    from warboard.benchmarks import stored_game

    stored = stored_game(file, number, lineup)
    played = replace(stored, actions=[]) if page_only else stored
    loaded = Replay.of(played.replay(), [stored.agents[side] for side in stored.ruleset.sides])
    return replace(loaded, actions=tuple(stored.actions))


def _list_games(file: Path, only: int | None, as_json: bool) -> None:
    from warboard.benchmarks.tournament import wording
    from warboard.benchmarks.tournament.store import ALL, list_games
    from warboard.cli.tournament import table

    lineups = list_games(file, only, ALL if as_json or only else MOST_LISTED)
    if as_json:
        return print_json({"lineups": lineups})
    screen = console()
    for lineup in lineups:
        games = lineup["games"]
        screen.print(f"Line-up {lineup['id']}: {' v '.join(lineup['agents'])}", style="bold")
        rows = table(*games[0]["agents"], "Winner", "Ended", "Rounds")
        for game in games:
            cells = *game["agents"].values(), wording.winner(game), game["ending"]
            rows.add_row(str(game["number"]), *cells, str(game["rounds"]))
        screen.print(rows)
        if rest := lineup["stored"] - len(games):
            screen.print(f"--lineup {lineup['id']} lists {rest:,} more.\n")
    command = wording.replay_command(file, only or "L", "N")
    print(f"To watch one: {command}" if lineups else f"{file} holds no games yet.")


def _is_database(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None


def _first_rounds(whole: "Replay", rounds: int) -> "Replay":
    for game in whole.steps():
        if game.round > rounds:
            return whole.of(game, whole.players)
    return whole


def _write(loaded: "Replay", out: Path, every: Unit, analyst: str | None) -> None:
    match out.suffix.lower():
        case ".html":
            from warboard.web.analysis import load_analyst
            from warboard.web.timeline import replay_page

            with stdout_to_stderr():
                page = replay_page(loaded, load_analyst(analyst, loaded.ruleset))
            write_atomically(out, page.encode())
        case ".gif":
            write_atomically(out, _animation(loaded, every))
        case ".json":
            _check_no_persons_game(out, loaded)
            loaded.save(out)
        case _:
            write_position(loaded.game(), out)


def _check_no_persons_game(out: Path, loaded: "Replay") -> None:
    """An earlier replay may be replaced, but not a game that someone saved with `warboard play`."""
    from warboard.web.session import HUMAN

    old = old_contents(out)
    if f'"{HUMAN}"'.encode() in old and old != loaded._encoded():
        raise InputError(f"{out}: holds {ONE_GAME}, which would be lost; choose another name")


def _animation(loaded: "Replay", every: Unit) -> bytes:
    from warboard.envs.drawing import animation, pictures

    scenes, shown = [], None
    for number, game in enumerate(loaded.steps()):
        moment = {Unit.DECISION: number, Unit.TURN: game.turns, Unit.ROUND: game.round}[every]
        if moment != shown or number == len(loaded.actions):
            shown = moment
            scenes.append(pictures.scene(game))
        if len(scenes) > MOST_FRAMES:
            raise InputError(
                f"that is more than {MOST_FRAMES} frames; take fewer with --rounds or --every"
            )
    return animation.gif(scenes, {Unit.DECISION: 250, Unit.TURN: 500, Unit.ROUND: 900}[every])


def _log(loaded: "Replay", every: Unit) -> list[str]:
    from warboard.web.narration import HEADING, narrate, result

    seats = loaded.ruleset.seats
    lines = [f"{loaded.ruleset.name}, seed {loaded.seed}"]
    if loaded.players:
        lines += [f"{seat}: {player}" for seat, player in zip(seats, loaded.players, strict=True)]
    for _, step in narrate(loaded):
        if every is Unit.DECISION and step.answer:
            lines.append(f"  > {step.question} {step.answer}")
        for line in step.lines:
            lines += ["", line] if HEADING.match(line) else [f"  {line}"]
    return [*lines, "", result(loaded.game())]


def _summary(loaded: "Replay", every: Unit) -> dict[str, Any]:
    last, seats = loaded.game(), loaded.ruleset.seats
    return {
        "game": loaded.ruleset.name,
        "seed": loaded.seed,
        "players": loaded.players and dict(zip(seats, loaded.players, strict=True)),
        "decisions": len(loaded.actions),
        "round": last.round,
        "done": last.done,
        "results": dict(zip(seats, last.results.tolist(), strict=True)),
        "log": [line.strip() for line in _log(loaded, every) if line],
        "position": last.position(),
    }
