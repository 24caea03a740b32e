"""The SQLite file that holds a study's games. Each arm is a line-up with terms of its own."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warboard.benchmarks.study.arms import Arm
from warboard.benchmarks.tournament import database
from warboard.benchmarks.tournament.schedule import Seating
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError, within
from warboard.engine import revisions
from warboard.engine.ruleset import Ruleset, restore_ruleset

VERSION = 1
_TABLES = {
    "lineups": """CREATE TABLE lineups (
        id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, label TEXT NOT NULL,
        game TEXT NOT NULL, config TEXT NOT NULL, position TEXT NOT NULL, opening TEXT NOT NULL,
        seed INTEGER NOT NULL)""",
    "games": database.GAMES,
}


@contextmanager
def open_study(path: Path | None) -> Iterator[sqlite3.Connection]:
    """Create or continue the file. Without a path, the games go to a temporary one."""

    def join(connection: sqlite3.Connection) -> None:
        if database.is_new(connection):
            connection.execute(f"PRAGMA application_id = {database.STUDY}")
            connection.execute(f"PRAGMA user_version = {VERSION}")
            for statement in _TABLES.values():
                connection.execute(statement)
        _check(connection)

    with database.writing(path, join) as connection:
        yield connection


def rules_to_continue(path: Path | None, asked: Ruleset) -> Ruleset:
    """`asked`, at the latest revision under which the file has arms of that game."""
    if path is None or not os.path.isfile(path):
        return asked
    with database.connect(path, "rw") as connection, within(path):
        if database.is_new(connection):
            return asked
        _check(connection)
        row = connection.execute(
            "SELECT id FROM lineups WHERE game = ? "
            "ORDER BY json_extract(config, '$.revision') DESC LIMIT 1",
            (asked.name,),
        ).fetchone()
        return revisions.continuing(start_of(connection, row[0]).ruleset, asked) if row else asked


def lineup_of(connection: sqlite3.Connection, arm: Arm, seating: Seating, seed: int) -> int:
    """An arm is known by all that decides its games, so games on other terms never mix in."""
    start = arm.start
    position = json.dumps(start.position)
    terms = start.ruleset.name, json.dumps(start.ruleset.config), position, start.opening, seed
    agents = [(entrant.name, entrant.fingerprint) for entrant in arm.entrants]
    fingerprint = hashlib.sha256(json.dumps([terms[1:], agents, seating]).encode()).hexdigest()[:32]
    row = fingerprint, arm.label.encode(errors="replace").decode(), *terms
    connection.execute("INSERT OR IGNORE INTO lineups VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
    found = connection.execute("SELECT id FROM lineups WHERE fingerprint = ?", (fingerprint,))
    return int(found.fetchone()[0])


def start_of(connection: sqlite3.Connection, lineup: int) -> Start:
    """Without its opening, which is among each game's actions."""
    _check(connection)
    select = "SELECT game, config, position FROM lineups WHERE id = ?"
    row = connection.execute(select, (lineup,)).fetchone()
    if row is None:
        raise InputError(f"it has no line-up {lineup}")
    try:
        config, position = dict(json.loads(row[1])), json.loads(row[2])
        position = None if position is None else dict(position)
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"line-up {lineup} is damaged") from None
    with within(f"line-up {lineup}"):
        return Start(restore_ruleset(str(row[0]), config), position)


def _check(connection: sqlite3.Connection) -> None:
    if database.pragma(connection, "application_id") != database.STUDY:
        raise InputError("not a Warboard study")
    if (version := database.pragma(connection, "user_version")) != VERSION:
        raise InputError(f"its format is version {version}, and this Warboard reads {VERSION}")
    database.check_tables(connection, _TABLES)
