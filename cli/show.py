"""`warboard show`: a position as text, data or a picture."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warboard.cli.common import GameArgument, JsonOption, SetOption, load_game, print_json
from warboard.configs.errors import InputError, within
from warboard.configs.files import write_atomically
from warboard.configs.outputs import writes
from warboard.configs.positions import read_position

if TYPE_CHECKING:
    from warboard.engine import Game

POSITION_FORMATS = (".png", ".svg", ".toml", ".json")

PositionOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Start from the position in this TOML or JSON file."),
]


@writes("out")
def show(
    game: GameArgument,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write a picture (.png, .svg) or the position (.toml, .json)."
        ),
    ] = None,
    position: PositionOption = None,
    seed: Annotated[
        int, typer.Option(metavar="S", help="Decides the board of a generated task.")
    ] = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a game's set-up, or any position."""
    if out is not None:
        check_suffix(out, POSITION_FORMATS)
    shown = start_game(game, settings, position, seed)
    if out is not None:
        write_position(shown, out)
    if as_json:
        print_json(shown.position())
    elif out is not None:
        print(f"Wrote {out}")
    else:
        from warboard.envs import drawing

        print(drawing.text(shown))


def check_suffix(out: Path, suffixes: tuple[str, ...]) -> None:
    if out.suffix.lower() not in suffixes:
        raise InputError(
            f"{out}: the name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}"
        )


def start_game(
    game: str, settings: list[str] | None, position: Path | None, seed: int = 0
) -> "Game":
    from warboard.engine import Game

    ruleset = load_game(game, settings)
    if position is None:
        return Game(ruleset, seed)
    data = read_position(position)
    with within(position):
        return Game(ruleset, seed, position=data)


def write_position(game: "Game", out: Path) -> None:
    """Write the picture or the data that the suffix of `out` asks for."""
    import tomli_w

    from warboard.envs.drawing import bitmap, pictures

    match out.suffix.lower():
        case ".png":
            buffer = io.BytesIO()
            bitmap.paint(pictures.scene(game)).save(buffer, "png", optimize=True)
            data = buffer.getvalue()
        case ".svg":
            data = pictures.svg(game).encode()
        case ".toml":
            data = tomli_w.dumps(_without_nulls(game.position())).encode()
        case _:
            data = f"{json.dumps(game.position(), indent=2)}\n".encode()
    write_atomically(out, data)


def _without_nulls(data: Any) -> Any:
    """TOML has no null, so such keys are left out."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data] if isinstance(data, list) else data
