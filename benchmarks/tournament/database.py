"""What the SQLite files of tournaments and studies share."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from warboard.configs.errors import InputError, within

TOURNAMENT, STUDY = int.from_bytes(b"WARB"), int.from_bytes(b"WARS")  # as `application_id`
GAMES = """CREATE TABLE games (
        lineup INTEGER NOT NULL REFERENCES lineups, number INTEGER NOT NULL,
        seed INTEGER NOT NULL, agents TEXT NOT NULL, winners INTEGER NOT NULL,
        ending TEXT NOT NULL, rounds INTEGER NOT NULL, digest INTEGER NOT NULL,
        offender TEXT, reason TEXT, actions BLOB NOT NULL,
        PRIMARY KEY (lineup, number))"""


@contextmanager
def connect(path: Path | None, mode: str) -> Iterator[sqlite3.Connection]:
    address = "" if path is None else f"{path.absolute().as_uri()}?mode={mode}"
    try:
        connection = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        with closing(connection):
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = str(error).partition(" with text ")[0]  # the rest would quote the damage
        raise InputError(f"{path or 'the temporary file of games'}: {cause}") from None


@contextmanager
def writing(
    path: Path | None, join: Callable[[sqlite3.Connection], None]
) -> Iterator[sqlite3.Connection]:
    """`join` makes a new file's tables. If it refuses the file, that stays as it was."""
    with connect(path, "rwc") as connection:
        connection.execute("PRAGMA page_size = 16384")
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the file is damaged")
        with within(path), transaction(connection):
            join(connection)
        # A commit then survives a killed process without waiting for the disk.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        yield connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_new(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_master").fetchone()


def pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


def check_tables(connection: sqlite3.Connection, tables: Mapping[str, str]) -> None:
    """A damaged definition, a trigger or a unique index would change what our statements do."""
    for table, statement in tables.items():
        found = connection.execute(
            "SELECT sql FROM sqlite_master "
            "WHERE lower(tbl_name) = ? AND sql NOT LIKE 'CREATE INDEX %'",
            (table,),
        )
        if [str(sql).split() for (sql,) in found] != [statement.split()]:
            raise InputError(f"its table `{table}` is missing or altered")
