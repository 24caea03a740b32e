"""The formats of the SQLite files of tournaments and studies, and how to open them."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError, within
from warboard.engine import revisions
from warboard.engine.positions import is_list
from warboard.engine.ruleset import Ruleset, restore_ruleset


class Format(NamedTuple):
    name: str
    application_id: int
    # The tables that each version adds. A stored file must have these very words.
    versions: list[list[str]]


_GAMES = """CREATE TABLE games (
        lineup INTEGER NOT NULL REFERENCES lineups, number INTEGER NOT NULL,
        seed INTEGER NOT NULL, agents TEXT NOT NULL, winners INTEGER NOT NULL,
        ending TEXT NOT NULL, rounds INTEGER NOT NULL, digest INTEGER NOT NULL,
        offender TEXT, reason TEXT, actions BLOB NOT NULL,
        PRIMARY KEY (lineup, number))"""
_TOURNAMENT = """CREATE TABLE tournament (
        game TEXT NOT NULL, config TEXT NOT NULL, game_version INTEGER NOT NULL,
        sides TEXT NOT NULL, seed INTEGER NOT NULL)"""
_AGENTS = """CREATE TABLE agents (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL)"""
_LINEUPS = "CREATE TABLE lineups (id INTEGER PRIMARY KEY, agents TEXT NOT NULL UNIQUE)"
_ARMS = """CREATE TABLE lineups (
        id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, label TEXT NOT NULL,
        game TEXT NOT NULL, config TEXT NOT NULL, position TEXT NOT NULL, opening TEXT NOT NULL,
        seed INTEGER NOT NULL)"""
# Users may add tables, so those of later versions have a prefix.
_TERMS = "CREATE TABLE warboard_terms (position TEXT NOT NULL, seeds TEXT NOT NULL)"
_TIMES = """CREATE TABLE warboard_times (
        agent TEXT PRIMARY KEY, seconds REAL NOT NULL, turns INTEGER NOT NULL)"""
_COUNTS = """CREATE TABLE warboard_counts (
        lineup INTEGER NOT NULL, number INTEGER NOT NULL, agent TEXT NOT NULL,
        counts TEXT NOT NULL, PRIMARY KEY (lineup, number, agent))"""

TOURNAMENT = Format(
    "tournament",
    int.from_bytes(b"WARB"),
    [[_TOURNAMENT, _AGENTS, _LINEUPS, _GAMES], [_TERMS, _TIMES], [_COUNTS]],
)
STUDY = Format("study", int.from_bytes(b"WARS"), [[_ARMS, _GAMES], [_COUNTS]])


@contextmanager
def _connect(path: Path | None) -> Iterator[Connection]:
    address = "" if path is None else path.absolute().as_uri()
    if path is not None and is_read_only(path):
        # SQLite must make files beside one in WAL mode, unless it is told that nobody is writing.
        address += "?mode=ro" if os.path.exists(f"{path.resolve()}-wal") else "?immutable=1"
    try:
        connection = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        with closing(connection):
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = str(error).partition(" with text ")[0]  # the rest would quote the damage
        raise InputError(f"{path or 'the temporary file of games'}: {cause}") from None


def is_read_only(path: Path | None) -> bool:
    if path is None or not os.path.isfile(path):
        return False
    return not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK))


@contextmanager
def reading(db: str | os.PathLike[str]) -> Iterator[Connection]:
    if not os.path.isfile(db):
        raise InputError(f"{db}: no such file")
    with _connect(Path(db)) as connection, within(db):
        yield connection


@contextmanager
def writing(
    path: Path | None, format: Format, join: Callable[[Connection, int], None] | None = None
) -> Iterator[Connection]:
    """Create the file, or bring it up to date. Without a path, the games go to a temporary one.

    `join` gets the version that the file had, or 0. If it refuses the file, that stays as it was.
    A file that cannot be written is copied to a temporary one, for a run with nothing left to play.
    """
    with ExitStack() as stack:
        connection = stack.enter_context(_connect(path))
        if is_read_only(path):
            copy = stack.enter_context(closing(sqlite3.connect("", isolation_level=None)))
            copy.execute("PRAGMA trusted_schema = OFF")
            connection.backup(copy)
            connection = copy
        connection.execute("PRAGMA page_size = 16384")
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the file is damaged")
        with within(path), transaction(connection):
            version = 0 if _is_new(connection) else check(connection, format)
            for number, tables in enumerate(format.versions[version:], version + 1):
                for statement in tables:
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {format.application_id}")
                connection.execute(f"PRAGMA user_version = {number}")
            if join is not None:
                join(connection, version)
        # A commit then survives a killed process without waiting for the disk.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        stack.callback(_leave_wal_mode, connection)
        yield connection


def _leave_wal_mode(connection: Connection) -> None:
    """Any tool can then read the file from a read-only folder. The last writer to end does it."""
    with suppress(sqlite3.Error):
        connection.execute("PRAGMA busy_timeout = 0")
        connection.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def format_of(connection: Connection) -> Format:
    return STUDY if _pragma(connection, "application_id") == STUDY.application_id else TOURNAMENT


def check(connection: Connection, format: Format) -> int:
    """The file's version, if it is of this format."""
    if _pragma(connection, "application_id") != format.application_id:
        raise InputError(f"not a Warboard {format.name}")
    version, latest = _pragma(connection, "user_version"), len(format.versions)
    if not 1 <= version <= latest:
        raise InputError(f"its format is version {version}, and this Warboard reads {latest}")
    # A damaged definition, a trigger or a unique index would change what our statements do.
    for words in (table.split() for tables in format.versions[:version] for table in tables):
        found = connection.execute(
            "SELECT sql FROM sqlite_master "
            "WHERE lower(tbl_name) = ? AND sql NOT LIKE 'CREATE INDEX %'",
            (words[2],),
        )
        if [str(sql).split() for (sql,) in found] != [words]:
            raise InputError(f"its table `{words[2]}` is missing or altered")
    return version


def start_of(connection: Connection, lineup: int = 1) -> Start:
    """How a line-up's games begin. An opening is left out, as it is among each game's actions."""
    format = format_of(connection)
    version = check(connection, format)
    if format is STUDY:
        place, select = f"line-up {lineup}", "game, config, position FROM lineups WHERE id = ?"
        row = connection.execute(f"SELECT {select}", (lineup,)).fetchone()
        if row is None:
            raise InputError(f"it has no {place}")
    else:
        place = "its table `tournament` or `warboard_terms`"
        terms = "warboard_terms" if version > 1 else "(SELECT 'null' AS position)"
        select = f"game, config, position FROM tournament, {terms}"
        row = connection.execute(f"SELECT {select}").fetchone()
    try:
        config, position = dict(json.loads(row[1])), json.loads(row[2])
        listed = position if is_list(position) else [position]
        if not all(isinstance(one, dict | None) for one in listed):
            raise TypeError
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{place} is damaged") from None
    return Start(restore_ruleset(str(row[0]), config), position)


def rules_to_continue(path: Path | None, format: Format, asked: Ruleset) -> Ruleset:
    """`asked`, at the latest revision of the rules under which the file has games of it."""
    if path is None or not os.path.isfile(path):
        return asked
    with reading(path) as connection:
        if _is_new(connection):
            return asked
        check(connection, format)
        latest = "SELECT id FROM lineups WHERE game = ? ORDER BY json_extract(config, ?) DESC"
        row = (1,)
        if format is STUDY:
            row = connection.execute(latest, (asked.name, "$.revision")).fetchone()
        return revisions.continuing(start_of(connection, *row).ruleset, asked) if row else asked


def _is_new(connection: Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_master").fetchone()


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
