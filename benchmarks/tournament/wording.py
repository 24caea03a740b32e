"""The phrases that the terminal and the HTML report share."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from warboard.configs.shell import command_line

ENDINGS = {
    "rules": "by the rules",
    "tiebreak": "by the tiebreak at the round limit",
    "truncated": "undecided at the round limit",
    "forfeit": "by forfeit",
}


def percent(share: float) -> str:
    return f"{share:.1%}"


def elo(rating: float) -> str:
    return f"{round(rating):+d}" if round(rating) else "0"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def game_name(results: Mapping[str, Any]) -> str:
    changes = [f"{key}={json.dumps(value)}" for key, value in results["changes"].items()]
    game = " with ".join(filter(None, [results["game"], shorten(", ".join(changes), 80)]))
    if results["revision"] != results["latest_revision"]:
        game += f" (revision {results['revision']} of the rules)"
    return game


def title(results: Mapping[str, Any]) -> str:
    return f"{game_name(results)}: {results['format'].replace('-', ' ')}, seed {results['seed']}"


def counts(results: Mapping[str, Any]) -> str:
    endings = [
        f"{games:,} {ENDINGS[ending]}"
        for ending, games in results["endings"].items()
        if games or ending == "rules"
    ]
    games = f"{results['games']:,} games, {results['distinct_games']:,} distinct"
    return f"{games}. Ended: {', '.join(endings)}."


def scale(results: Mapping[str, Any]) -> str:
    zero = results["anchor"]
    return f"Ratings are in Elo, relative to {zero}, and allow for the advantage of a side."


def lead(results: Mapping[str, Any]) -> str:
    """Who is best, and whether the games prove it."""
    first, *others = results["standings"]
    name, cells = first["agent"], results["cross_table"][first["agent"]]

    def is_proven(other: Mapping[str, Any]) -> bool:
        if cell := cells.get(other["agent"]):
            return cell["score_interval"][0] > 0.5
        return first["rating_interval"][0] > other["rating_interval"][1]

    doubtful = [other["agent"] for other in others if not is_proven(other)]
    rival = doubtful[0] if doubtful else others[0]["agent"]
    evidence = f"It did not meet {rival}."
    if cell := cells.get(rival):
        interval = " to ".join(map(percent, cell["score_interval"]))
        evidence = f"It scored {percent(cell['score'])} against {rival} (95% interval: {interval})."
    if results["test"]:  # which stops at a moment of its own choosing, and gives its own verdict
        return f"{name} has the higher rating. {evidence}"
    if not doubtful:
        return f"{name} is best, by more than chance can explain. {evidence}"
    if cell and cell["score_interval"][1] < 0.5:
        return f"{name} has the highest rating, but {rival} beats it. {evidence}"
    if first["rating"] == others[0]["rating"]:
        return f"No agent is ahead: {name} and {others[0]['agent']} have the same rating."
    return f"{name} leads, but its lead over {', '.join(doubtful)} is unproven. {evidence}"


def winner(game: Mapping[str, Any], name: Callable[[str], str] = str) -> str:
    """Of a listed game. `name` words a side."""
    sides = game["winners"]
    if len(sides) == len(game["agents"]):
        return "nobody" if game["ending"] == "truncated" else "a draw"
    return " and ".join(f"{game['agents'][side]} as {name(side)}" for side in sides)


def replay_command(db: Path, lineup: int | str, number: int | str) -> str:
    path = f".{os.sep}{db}" if str(db).startswith("-") else str(db)
    name = command_line(path.encode(errors="replace").decode())
    return f"warboard replay {name} --lineup {lineup} --game {number} --out game.html"


def count_names(results: Mapping[str, Any]) -> list[str]:
    """Of all that any agent counted of its own play."""
    return sorted({name for row in results["standings"] for name in row["counts"]})


def remarks(results: Mapping[str, Any]) -> list[str]:
    """What a reader must not miss."""
    lines = [_verdict(results["test"])] if results["test"] else []
    if results["position"] is not None:
        listed = isinstance(results["position"], list)
        given = f"{len(results['position']):,} given positions" if listed else "a given position"
        lines.append(f"The games began from {given}, not from the set-up.")
    if results["distinct_games"] < 0.9 * results["games"]:
        lines.append("Many games are copies of others. The intervals count each only once.")
    return lines + [_cycle(names) for names in results["cycles"]]


def _cycle(names: Sequence[str]) -> str:
    ring = ", which beats ".join([*names[1:], names[0]])
    return f"A cycle: {names[0]} beats {ring}. Ratings cannot show this."


def _verdict(test: Mapping[str, Any]) -> str:
    first, second = test["agents"]
    lower, upper = test["bounds"]
    ratio = f"log-likelihood ratio {test['log_likelihood_ratio']:.2f}"
    evidence = f"({ratio}, bounds {lower:.2f} and {upper:.2f})"
    if test["accepted"] == "elo1":
        return f"Passed: {first} leads {second} by more than {test['elo0']:g} Elo {evidence}."
    if test["accepted"] == "elo0":
        return f"Failed: {first} does not lead {second} by {test['elo1']:g} Elo {evidence}."
    if test["stalled"]:
        return f"Undecided: the agents only repeat games that they have played {evidence}."
    return f"Undecided: the match reached its limit of games {evidence}."
