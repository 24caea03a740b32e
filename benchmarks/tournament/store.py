"""The SQLite file that holds a tournament's games."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.referee import ENDINGS, Played, action_type
from warboard.benchmarks.tournament.schedule import Lineup
from warboard.configs.errors import InputError, within
from warboard.configs.settings import differences
from warboard.engine import Game, checks, revisions
from warboard.engine.ruleset import Ruleset, restore_ruleset, sides_of

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"WARB")
# A stored file must have these very words, so changing one needs a new version.
_TABLES = {
    "tournament": """CREATE TABLE tournament (
        game TEXT NOT NULL, config TEXT NOT NULL, game_version INTEGER NOT NULL,
        sides TEXT NOT NULL, seed INTEGER NOT NULL)""",
    "agents": """CREATE TABLE agents (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL)""",
    "lineups": "CREATE TABLE lineups (id INTEGER PRIMARY KEY, agents TEXT NOT NULL UNIQUE)",
    "games": """CREATE TABLE games (
        lineup INTEGER NOT NULL REFERENCES lineups, number INTEGER NOT NULL,
        seed INTEGER NOT NULL, agents TEXT NOT NULL, winners INTEGER NOT NULL,
        ending TEXT NOT NULL, rounds INTEGER NOT NULL, digest INTEGER NOT NULL,
        offender TEXT, reason TEXT, actions BLOB NOT NULL,
        PRIMARY KEY (lineup, number))""",
}
OUTCOME = np.dtype([("winners", "u1"), ("ending", "u1"), ("rounds", "u4"), ("digest", "i8")])


class GameRow(NamedTuple):
    """What it takes to play a stored game again and to credit it."""

    lineup: int
    number: int
    seed: int
    agents: list[str]  # by side
    winners: int
    ending: str
    actions: NDArray[np.unsignedinteger]


_GAME_ROW = ", ".join(GameRow._fields)


class Store:
    """One tournament's games: one game config and seed, and any number of agents."""

    def __init__(self, connection: sqlite3.Connection, entrants: Sequence[Entrant]) -> None:
        self._connection = connection
        self._entrants = entrants

    @classmethod
    @contextmanager
    def open(
        cls, path: Path | None, ruleset: Ruleset, seed: int, entrants: Sequence[Entrant]
    ) -> Iterator["Store"]:
        """Create or continue the file. Without a path, the games go to a temporary one."""
        with _connect(path, "rwc") as connection:
            store = cls(connection, entrants)
            connection.execute("PRAGMA page_size = 16384")
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("the file is damaged")
            with within(path), store._transaction():
                store._join(ruleset, seed)
            # A commit then survives a killed process without waiting for the disk.
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            yield store

    def lineups(self, meetings: Sequence[tuple[int, ...]], sides: int) -> list[Lineup]:
        """The line-ups, with the agents in the order in which they first joined this file."""
        joined = dict(self._connection.execute("SELECT name, id FROM agents"))
        lineups = []
        with self._transaction():
            for meeting in meetings:
                agents = tuple(sorted(meeting, key=lambda i: joined[self._entrants[i].name]))
                names = (self._names(agents),)
                self._connection.execute("INSERT OR IGNORE INTO lineups VALUES (NULL, ?)", names)
                found = self._connection.execute("SELECT id FROM lineups WHERE agents = ?", names)
                # Not from the names or the line-up's id: renaming or adding an agent changes those.
                salt = zlib.crc32(repr([joined[self._entrants[i].name] for i in agents]).encode())
                lineups.append(Lineup(found.fetchone()[0], agents, sides, salt))
        return lineups

    def played(self, lineup: Lineup, games: int) -> NDArray[np.bool_]:
        """Which of a line-up's first `games` games are here."""
        played = np.zeros(games, np.bool_)
        for (number,) in self._select("number", lineup, 0, games):
            if type(number) is not int or not 0 <= number < games:
                raise sqlite3.DatabaseError("a game's number is damaged")
            played[number] = True
        return played

    def add(self, games: Sequence[Played]) -> None:
        names = {seating: self._names(seating) for seating in {g.fixture.seating for g in games}}
        rows = (
            (
                game.fixture.lineup,
                game.fixture.number,
                game.fixture.seed,
                names[game.fixture.seating],
                game.winners,
                game.ending,
                game.rounds,
                game.digest,
                None if game.offender is None else self._entrants[game.offender].name,
                game.reason,
                game.actions,
            )
            for game in games
        )
        with self._transaction():  # another process may have played the same games
            self._connection.executemany(
                "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )

    def outcomes(self, lineup: Lineup, start: int, stop: int) -> NDArray[np.void]:
        """An OUTCOME for each stored game from number `start` up to `stop`, in order."""
        rows = self._select("winners, ending, rounds, digest", lineup, start, stop)
        try:
            read = ((index(w), ENDINGS.index(e), index(r), index(d)) for w, e, r, d in rows)
            outcomes = np.fromiter(read, OUTCOME)
        except (ValueError, TypeError, OverflowError):
            raise sqlite3.DatabaseError("a game's result is damaged") from None
        if not ((outcomes["winners"] > 0) & (outcomes["winners"] < 2**lineup.sides)).all():
            raise sqlite3.DatabaseError("a game's winners are damaged")
        return outcomes

    def all_outcomes(self, lineup: Lineup, games: int) -> NDArray[np.void]:
        """Those of a line-up's first `games` games, once they have all been played."""
        outcomes = self.outcomes(lineup, 0, games)
        if len(outcomes) != games:
            raise sqlite3.DatabaseError(f"the games of line-up {lineup.id} are damaged")
        return outcomes

    def rows(self, lineup: Lineup, games: int) -> Iterator[tuple[Any, ...]]:
        """Each game's number, seed, winners, ending, rounds, offender and reason."""
        columns = "number, seed, winners, ending, rounds, offender, reason"
        return self._select(columns, lineup, 0, games)

    def games(self, ruleset: Ruleset, lineups: Sequence[Lineup], games: int) -> Iterator[GameRow]:
        """The first `games` games of each line-up."""
        for lineup in lineups:
            yield from _game_rows(self._select(_GAME_ROW, lineup, 0, games), ruleset)

    def forfeits(self, lineup: Lineup, games: int) -> Iterator[tuple[str, str, int, int]]:
        """For each offender and reason, the number of games and the first of them."""
        return self._connection.execute(
            "SELECT offender, reason, count(*), min(number) FROM games WHERE lineup = ? "
            "AND number < ? AND offender IS NOT NULL GROUP BY offender, reason",
            (lineup.id, games),
        )

    def _select(self, columns: str, lineup: Lineup, start: int, stop: int) -> sqlite3.Cursor:
        return self._connection.execute(
            f"SELECT {columns} FROM games WHERE lineup = ? AND number >= ? AND number < ? "
            "ORDER BY number",
            (lineup.id, start, stop),
        )

    def _names(self, agents: Sequence[int]) -> str:
        return json.dumps([self._entrants[agent].name for agent in agents])

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def _join(self, ruleset: Ruleset, seed: int) -> None:
        """Refuse to mix this run's games with games played on other terms."""
        execute = self._connection.execute
        if _is_new(self._connection):
            execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            execute(f"PRAGMA user_version = {VERSION}")
            for statement in _TABLES.values():
                execute(statement)
            config, sides = json.dumps(ruleset.config), json.dumps(sides_of(ruleset))
            row = (ruleset.name, config, ruleset.version, sides, seed)
            execute("INSERT INTO tournament VALUES (?, ?, ?, ?, ?)", row)
        stored, stored_seed = _read_header(self._connection)
        if stored.config != ruleset.config:
            changed = list(differences(stored.config, ruleset.config))[:5]
            raise InputError(
                f"its games are of {stored.name}, with a config that differs from this one in "
                f"{', '.join(changed)}; use another file"
            )
        if stored_seed != seed:
            raise InputError(f"its games have seed {stored_seed}, not {seed}; use another file")
        for entrant in self._entrants:
            name, fingerprint = entrant.name, entrant.fingerprint
            execute("INSERT OR IGNORE INTO agents VALUES (NULL, ?, ?)", (name, fingerprint))
            (known,) = execute("SELECT fingerprint FROM agents WHERE name = ?", (name,)).fetchone()
            if known != fingerprint:
                raise InputError(
                    f"agent {name} has changed since it joined; give it a new name with the "
                    "option name=..., or use another file"
                )


@dataclass(frozen=True)
class StoredGame:
    """A tournament's game, with all that is needed to play it again."""

    ruleset: Ruleset
    seed: int
    actions: list[int]
    agents: dict[str, str]  # by side
    ending: str
    reason: str | None  # for a forfeit

    def replay(self) -> Game:
        """The game after its last action."""
        game = Game(self.ruleset, self.seed)
        for action in self.actions:
            game.step(action)
        return game


def stored_game(db: str | os.PathLike[str], number: int, lineup: int = 1) -> StoredGame:
    """One game from a tournament's SQLite file."""
    path = Path(db)
    number = checks.whole_number("number", number, 0, checks.MAX_SEED)
    lineup = checks.whole_number("lineup", lineup, 1, checks.MAX_SEED)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with _connect(path, "rw") as connection, within(path):
        ruleset, _ = _read_header(connection)
        row = connection.execute(
            "SELECT seed, agents, ending, reason, actions FROM games "
            "WHERE lineup = ? AND number = ?",
            (lineup, number),
        ).fetchone()
        if row is None:
            raise InputError(f"line-up {lineup} has no game {number}")
        seed, names, ending, reason, packed = row
        try:
            agents = dict(zip(sides_of(ruleset), json.loads(names), strict=True))
            actions = np.frombuffer(packed, action_type(ruleset)).tolist()
        except (ValueError, TypeError):
            raise InputError(f"game {number} of line-up {lineup} is damaged") from None
        return StoredGame(ruleset, seed, actions, agents, ending, reason)


def rules_to_continue(path: Path | None, asked: Ruleset) -> Ruleset:
    """`asked`, at the revision of the games that the file holds already."""
    if path is None or not os.path.isfile(path):
        return asked
    with _connect(path, "rw") as connection, within(path):
        if _is_new(connection):
            return asked
        return revisions.continuing(_read_header(connection)[0], asked)


def _is_new(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_master").fetchone()


@contextmanager
def read_games(db: str | os.PathLike[str]) -> Iterator[tuple[Ruleset, Iterator[GameRow]]]:
    """A file's rules, and its games one at a time."""
    path = Path(db)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with _connect(path, "rw") as connection, within(path):
        ruleset, _ = _read_header(connection)
        rows = connection.execute(f"SELECT {_GAME_ROW} FROM games ORDER BY lineup, number")
        yield ruleset, _game_rows(rows, ruleset)


def _game_rows(rows: sqlite3.Cursor, ruleset: Ruleset) -> Iterator[GameRow]:
    sides = len(sides_of(ruleset))
    for lineup, number, seed, names, winners, ending, packed in rows:
        try:
            agents, actions = json.loads(names), np.frombuffer(packed, action_type(ruleset))
            sound = isinstance(agents, list) and list(map(type, agents)) == [str] * sides
        except (ValueError, TypeError, RecursionError):
            sound = False
        if not sound or not all(map(str.isprintable, agents)):
            raise InputError(f"game {number} of line-up {lineup} is damaged")
        yield GameRow(lineup, number, seed, agents, winners, ending, actions)


@contextmanager
def _connect(path: Path | None, mode: str) -> Iterator[sqlite3.Connection]:
    address = "" if path is None else f"{path.absolute().as_uri()}?mode={mode}"
    try:
        connection = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        with closing(connection):
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote the damage
        raise InputError(f"{path or 'the temporary file of games'}: {error}") from None


def _read_header(connection: sqlite3.Connection) -> tuple[Ruleset, int]:
    """The file's rules and seed."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError("not a Warboard tournament")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version != VERSION:
        raise InputError(f"its format is version {version}, and this Warboard reads {VERSION}")
    _check_tables(connection)
    row = connection.execute("SELECT game, config, seed FROM tournament").fetchone()
    try:
        name, config_text, seed = row
        config = json.loads(config_text)
    except (ValueError, TypeError, RecursionError):
        raise InputError("its table `tournament` is damaged") from None
    return restore_ruleset(str(name), config), seed


def _check_tables(connection: sqlite3.Connection) -> None:
    """A damaged definition, a trigger or a unique index would change what our statements do."""
    for table, statement in _TABLES.items():
        found = connection.execute(
            "SELECT sql FROM sqlite_master "
            "WHERE lower(tbl_name) = ? AND sql NOT LIKE 'CREATE INDEX %'",
            (table,),
        )
        if [str(sql).split() for (sql,) in found] != [statement.split()]:
            raise InputError(f"its table `{table}` is missing or altered")
