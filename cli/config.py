"""`warboard config`: list the shipped configs, and print or check any."""

import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from warboard.cli.common import JsonOption, SetOption, load_game, print_json, require_training
from warboard.configs.errors import InputError, unknown, within
from warboard.configs.files import ROOT, Table, locate, read_layers, read_text, shipped
from warboard.configs.names import fold
from warboard.configs.settings import differences


class Kind(StrEnum):
    GAME = "game"
    STRATEGY = "strategy"
    TRAINING = "training"
    TOURNAMENT = "tournament"


_FOLDERS = dict(zip(Kind, ("games", "strategies", "training", "tournaments"), strict=True))


def config(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[CONFIG]", help="A shipped config's name, or a TOML file."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Print only what it changes, once it is found sound.")
    ] = False,
    kind: Annotated[
        Kind | None, typer.Option(help="What it is a config of. A file is a game's by default.")
    ] = None,
    game: Annotated[
        str, typer.Option("--game", metavar="GAME", help="The game that training settings are for.")
    ] = "wwii-half",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the shipped configs, or check one and print the whole of it."""
    if name is None:
        if check or settings:
            raise InputError("name the config, as in: warboard config mine.toml --check")
        _list([kind] if kind else list(Kind), as_json)
        return
    kind = kind or _kind_of(name)
    if settings and kind is not Kind.GAME:
        raise InputError(f"--set changes a game's config, not one of the kind {kind}")
    path = locate(_FOLDERS[kind], name)
    readers: dict[Kind, Callable[[], tuple[Table, str | None, Table]]] = {
        Kind.GAME: lambda: _game(name, path, settings),
        Kind.STRATEGY: lambda: _strategy(path),
        Kind.TRAINING: lambda: _training(path, game),
        Kind.TOURNAMENT: lambda: _tournament(path),
    }
    whole, base, base_whole = readers[kind]()
    changed = differences(base_whole, whole) if base else {}
    if as_json:
        changes = {key: {"from": old, "to": new} for key, (old, new) in changed.items()}
        print_json({"kind": kind, "path": path, "base": base, "changes": changes, "config": whole})
    elif check:
        print(f"{name} is a sound {kind} config" + (f", based on {base}." if base else "."))
        for key, (old, new) in changed.items():
            print(f"  {key}: {_value(old)} -> {_value(new)}")
    else:
        import tomli_w

        print(tomli_w.dumps(whole), end="")


def _list(kinds: list[Kind], as_json: bool) -> None:
    rows = [
        {"kind": kind, "name": path.stem, "path": path, "about": _about(path)}
        for kind in kinds
        for path in (locate(_FOLDERS[kind], name) for name in shipped(_FOLDERS[kind]))
    ]
    if as_json:
        print_json({"configs": rows})
        return
    width = max(len(str(row["name"])) for row in rows)
    for row in rows:
        print(f"{row['kind']:10}  {row['name']:{width}}  {row['about']}")
    print(f"\nTheir files, with comments, are in {ROOT}")


def _about(path: Path) -> str:
    """The first sentence of a file's opening comment."""
    return read_text(path).partition("\n")[0].lstrip("# ").partition(". ")[0].removesuffix(".")


def _kind_of(name: str) -> Kind:
    if name.lower().endswith(".toml") or Path(name).is_file():
        return Kind.GAME
    known = [(kind, known) for kind in Kind for known in shipped(_FOLDERS[kind])]
    for kind, known_name in known:
        if fold(known_name) == fold(name):
            return kind
    raise InputError(unknown("config", name, dict.fromkeys(name for _, name in known)))


def _value(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


# Each of these loads a config as its command would. It returns the whole config, and the name and
# contents of the shipped one that it is based on.


def _game(name: str, path: Path, settings: list[str] | None) -> tuple[Table, str | None, Table]:
    from warboard.engine.ruleset import load_ruleset
    from warboard.envs.drawing.geometry import load_geometry

    whole = load_game(name, settings).config
    if whole.get("map"):
        with within(f"{name}: map"):
            load_geometry(whole["map"], {})
    sources = [
        source for source, _ in read_layers(path, "games") if source.parent == ROOT / "games"
    ]
    if not sources or (sources[-1] == path and not settings):
        return whole, None, {}
    return whole, sources[-1].stem, load_ruleset(sources[-1]).config


def _strategy(path: Path) -> tuple[Table, str | None, Table]:
    from warboard.agents.anniversary.strategy import DEFAULT, load_strategy

    return load_strategy(path).model_dump(), DEFAULT, load_strategy(DEFAULT).model_dump()


def _training(path: Path, game: str) -> tuple[Table, str | None, Table]:
    require_training()
    from warboard.agents.training.start import checked_config

    ruleset = load_game(game)
    settings, usual = checked_config(path, ruleset)
    whole, base = (s.model_dump(mode="json", exclude_none=True) for s in (settings, usual))
    return whole, f"the settings for {ruleset.name}", base


def _tournament(path: Path) -> tuple[Table, str | None, Table]:
    from warboard.benchmarks.tournament.description import read_description, tournament_arguments

    tournament_arguments(path)
    return read_description(path)[0].model_dump(mode="json", exclude_none=True), None, {}
