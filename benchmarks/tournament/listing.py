"""Lists of the games in a tournament's or a study's file, and the way from one to its page."""

import json
import os
import shlex
import sqlite3
from collections.abc import Sequence
from operator import index
from pathlib import Path
from typing import Any

from warboard.benchmarks.tournament.referee import ENDINGS
from warboard.configs.errors import InputError

ALL = 2**62


def list_lineup(
    connection: sqlite3.Connection, lineup: int, sides: Sequence[str], most: int, games: int = ALL
) -> dict[str, Any]:
    """How many of its first `games` games are stored, and the first `most` of those."""
    chosen = "FROM games WHERE lineup = ? AND number < ?"
    (count,) = connection.execute(f"SELECT count(*) {chosen}", (lineup, games)).fetchone()
    rows = connection.execute(
        f"SELECT number, agents, winners, ending, rounds {chosen} ORDER BY number LIMIT ?",
        (lineup, games, most),
    )
    try:
        listed = [_game(sides, *row) for row in rows]
    except (ValueError, TypeError, RecursionError):
        listed = []
    if not listed:
        raise InputError(f"the games of line-up {lineup} are damaged")
    agents = dict.fromkeys(agent for game in listed for agent in game["agents"].values())
    return {"id": lineup, "agents": list(agents), "stored": count, "games": listed}


def _game(
    sides: Sequence[str], number: int, names: str, winners: int, ending: str, rounds: int
) -> dict[str, Any]:
    agents = dict(zip(sides, json.loads(names), strict=True))
    if not all(map(str.isprintable, agents.values())):
        raise ValueError(names)
    return {
        "number": index(number),
        "agents": agents,
        "winners": [side for bit, side in enumerate(sides) if winners >> bit & 1],
        "ending": ENDINGS[ENDINGS.index(ending)],
        "rounds": index(rounds),
    }


def replay_command(db: Path, lineup: int | str, number: int | str) -> str:
    path = f".{os.sep}{db}" if str(db).startswith("-") else str(db)
    name = shlex.quote(path.encode(errors="replace").decode())
    return f"warboard replay {name} --lineup {lineup} --game {number} --out game.html"
