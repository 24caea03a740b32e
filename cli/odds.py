"""`warboard odds`: how a battle of the Anniversary games is likely to end."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from warboard.cli.common import (
    AnniversaryArgument,
    JsonOption,
    SetOption,
    console,
    load_game,
    print_json,
)

_OUTCOMES = {
    "attacker_wins": "Attacker wins",
    "captures": "  with a land unit left to capture",
    "defender_wins": "Defender wins",
    "draws": "Draw",
    "stalemates": "  with units left on both sides",
}
_PARTS = ("captures", "stalemates")  # shown only where they occur


def _list_option(help_text: str) -> Any:
    return typer.Option(metavar="A,B", help=help_text, show_default=False)


def odds(
    game: AnniversaryArgument,
    attacker: Annotated[str, typer.Option(metavar="UNITS", help='Such as "5 infantry, 1 tank".')],
    defender: Annotated[str, typer.Option(metavar="UNITS", help="Written the same way.")],
    bombard: Annotated[
        str, typer.Option(metavar="UNITS", help="Ships that bombard.", show_default=False)
    ] = "",
    attacker_losses: Annotated[str, _list_option("What the attacker gives up first.")] = "",
    defender_losses: Annotated[str, _list_option("What the defender gives up first.")] = "",
    attacker_technologies: Annotated[str, _list_option("Such as jet_fighters.")] = "",
    defender_technologies: Annotated[str, _list_option("Such as radar.")] = "",
    fortified: Annotated[
        bool, typer.Option("--fortified", help="1939: the attack crosses a fortified border.")
    ] = False,
    one_round: Annotated[
        bool, typer.Option("--one-round", help="1939: the battle lasts one round.")
    ] = False,
    runs: Annotated[int, typer.Option(metavar="N", help="Battles to fight.")] = 100_000,
    seed: Annotated[int, typer.Option(metavar="S", help="Seed of the dice.")] = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Work out the odds of a battle in an Anniversary game."""
    from warboard.engine.anniversary.odds import battle_odds

    result = battle_odds(
        load_game(game, settings),
        attacker,
        defender,
        bombard=bombard,
        attacker_losses=attacker_losses,
        defender_losses=defender_losses,
        attacker_technologies=attacker_technologies,
        defender_technologies=defender_technologies,
        fortified=fortified,
        one_round=one_round,
        runs=runs,
        seed=seed,
    )
    if as_json:
        print_json(result)
    else:
        _print_report(result)


def _print_report(result: Mapping[str, Any]) -> None:
    outcomes = _table(f"{result['runs']:,} battles", "Share", "95% interval")
    for key, label in _OUTCOMES.items():
        if key not in _PARTS or result[key]:
            low, high = result["intervals"][key]
            outcomes.add_row(label, f"{result[key]:.1%}", f"{low:.1%} to {high:.1%}")

    units = _table("Mean survivors", "Attacker", "Defender")
    forces, survivors = result["forces"], result["survivors"]
    kinds = (kind for side in forces for kind in (*forces[side], *survivors[side]))
    for kind in dict.fromkeys(kinds):
        cells = (_left(survivors[side].get(kind), forces[side].get(kind)) for side in forces)
        units.add_row(kind, *cells)

    low, high = result["intervals"]["ipc_swing"]
    swing = f"IPC swing to the attacker: {result['ipc_swing']:+.1f} ({low:+.1f} to {high:+.1f})"
    console().print(outcomes, "", units, "", swing, sep="\n")


def _table(*headings: str) -> Any:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left")
    return table


def _left(mean: float | None, at_start: int | None) -> str:
    if at_start:
        return f"{mean or 0:.2f} of {at_start}"
    return f"{mean:.2f}" if mean else ""
