"""The SQLite file that holds a tournament's games."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.benchmarks.tournament import database, listing
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.referee import ENDINGS, Report, action_type
from warboard.benchmarks.tournament.schedule import Lineup, Seeds
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError, within
from warboard.configs.settings import differences
from warboard.engine import Game, checks, revisions
from warboard.engine.ruleset import Ruleset, restore_ruleset, sides_of

VERSION = 2
# A stored file must have these very words, so changing one needs a new version.
_TABLES = {
    "tournament": """CREATE TABLE tournament (
        game TEXT NOT NULL, config TEXT NOT NULL, game_version INTEGER NOT NULL,
        sides TEXT NOT NULL, seed INTEGER NOT NULL)""",
    "agents": """CREATE TABLE agents (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL)""",
    "lineups": "CREATE TABLE lineups (id INTEGER PRIMARY KEY, agents TEXT NOT NULL UNIQUE)",
    "games": database.GAMES,
}
# Format 2 adds these. Format 1 let users add tables, whose names these must not take.
_ADDED = {
    "warboard_terms": "CREATE TABLE warboard_terms (position TEXT NOT NULL, seeds TEXT NOT NULL)",
    "warboard_times": """CREATE TABLE warboard_times (
        agent TEXT PRIMARY KEY, seconds REAL NOT NULL, turns INTEGER NOT NULL)""",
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
        cls, path: Path | None, start: Start, seed: int, seeds: Seeds, entrants: Sequence[Entrant]
    ) -> Iterator["Store"]:
        """Create or continue the file. Without a path, the games go to a temporary one."""

        def join(connection: sqlite3.Connection) -> None:
            cls(connection, entrants).join(start, seed, seeds)

        with database.writing(path, join) as connection:
            yield cls(connection, entrants)

    @property
    def seeds(self) -> Seeds:
        return _read_terms(self._connection)[1]

    def lineups(self, meetings: Sequence[tuple[int, ...]], sides: int) -> list[Lineup]:
        """The line-ups, with the agents in the order in which they first joined this file."""
        joined = dict(self._connection.execute("SELECT name, id FROM agents"))
        lineups = []
        with database.transaction(self._connection):
            for meeting in meetings:
                agents = tuple(sorted(meeting, key=lambda i: joined[self._entrants[i].name]))
                names = (self._names(agents),)
                self._connection.execute("INSERT OR IGNORE INTO lineups VALUES (NULL, ?)", names)
                found = self._connection.execute("SELECT id FROM lineups WHERE agents = ?", names)
                # Not from the names or the line-up's id: renaming or adding an agent changes those.
                ids = repr([joined[self._entrants[i].name] for i in agents]).encode()
                key = int.from_bytes(hashlib.blake2b(ids, digest_size=7).digest())
                lineups.append(Lineup(found.fetchone()[0], agents, sides, zlib.crc32(ids), key))
        return lineups

    def played(self, lineup: Lineup, games: int) -> NDArray[np.bool_]:
        """Which of a line-up's first `games` games are here."""
        played = np.zeros(games, np.bool_)
        for (number,) in self._select("number", lineup, 0, games):
            if type(number) is not int or not 0 <= number < games:
                raise sqlite3.DatabaseError("a game's number is damaged")
            played[number] = True
        return played

    def add(self, report: Report) -> None:
        games, by_agent = report.games, zip(self._entrants, report.times.tolist(), strict=True)
        times = [(entrant.name, *time) for entrant, time in by_agent if any(time)]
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
        with database.transaction(
            self._connection
        ):  # another process may have played the same games
            self._connection.executemany(
                "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )
            for time in times:
                self._connection.execute(
                    "INSERT INTO warboard_times VALUES (?, ?, ?) ON CONFLICT (agent) DO UPDATE "
                    "SET seconds = seconds + excluded.seconds, turns = turns + excluded.turns",
                    time,
                )

    def seconds_per_turn(self, agent: str) -> float | None:
        """None if none of its games here was timed."""
        found = self._connection.execute(
            "SELECT seconds / turns FROM warboard_times WHERE agent = ?", (agent,)
        ).fetchone()
        return float(f"{found[0]:.3g}") if found and 0 <= (found[0] or -1) < 1e12 else None

    def outcomes(self, lineup: Lineup, start: int, stop: int) -> NDArray[np.void]:
        """An OUTCOME for each stored game from number `start` up to `stop`, in order."""
        # A fault that comes before chance has had a say is no copy of another: each one counts.
        digest = "CASE ending WHEN 'forfeit' THEN (lineup << 32) + number ELSE digest END"
        rows = self._select(f"winners, ending, rounds, {digest}", lineup, start, stop)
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
            for row in self._select(_GAME_ROW, lineup, 0, games):
                yield _game_row(ruleset, row)

    def listed(self, lineup: Lineup, sides: Sequence[str], most: int, games: int) -> dict[str, Any]:
        return listing.list_lineup(self._connection, lineup.id, sides, most, games)

    def forfeits(self, lineup: Lineup, games: int) -> Iterator[tuple[str, str, int, int]]:
        """For each offender and reason, the number of games and the first of them."""
        for offender, reason, count, first in self._connection.execute(
            "SELECT offender, reason, count(*), min(number) FROM games WHERE lineup = ? "
            "AND number < ? AND coalesce(offender, reason) IS NOT NULL GROUP BY offender, reason",
            (lineup.id, games),
        ):
            if not isinstance(offender, str) or not isinstance(reason, str):
                raise sqlite3.DatabaseError("a game's forfeit is damaged")
            yield offender, reason, count, first

    def _select(self, columns: str, lineup: Lineup, start: int, stop: int) -> sqlite3.Cursor:
        return self._connection.execute(
            f"SELECT {columns} FROM games WHERE lineup = ? AND number >= ? AND number < ? "
            "ORDER BY number",
            (lineup.id, start, stop),
        )

    def _names(self, agents: Sequence[int]) -> str:
        return json.dumps([self._entrants[agent].name for agent in agents])

    def join(self, start: Start, seed: int, seeds: Seeds) -> None:
        """Refuse to mix this run's games with games played on other terms."""
        ruleset = start.ruleset
        execute = self._connection.execute
        if database.is_new(self._connection):
            execute(f"PRAGMA application_id = {database.TOURNAMENT}")
            for statement in _TABLES.values():
                execute(statement)
            config, sides = json.dumps(ruleset.config), json.dumps(sides_of(ruleset))
            row = (ruleset.name, config, ruleset.version, sides, seed)
            execute("INSERT INTO tournament VALUES (?, ?, ?, ?, ?)", row)
            _add_terms(self._connection, start.position, seeds)
        stored, stored_seed = _read_header(self._connection)
        if stored.config != ruleset.config:
            changed = list(differences(stored.config, ruleset.config))[:5]
            raise InputError(
                f"its games are of {stored.name}, with a config that differs from this one in "
                f"{', '.join(changed)}; use another file"
            )
        if stored_seed != seed:
            raise InputError(f"its games have seed {stored_seed}, not {seed}; use another file")
        self._agree(start.position, seeds)
        for entrant in self._entrants:
            name, fingerprint = entrant.name, entrant.fingerprint
            execute("INSERT OR IGNORE INTO agents VALUES (NULL, ?, ?)", (name, fingerprint))
            (known,) = execute("SELECT fingerprint FROM agents WHERE name = ?", (name,)).fetchone()
            if known != fingerprint:
                raise InputError(
                    f"agent {name} has changed since it joined; give it a new name with the "
                    "option name=..., or use another file"
                )

    def _agree(self, position: Mapping[str, Any] | None, seeds: Seeds) -> None:
        stored, stored_seeds = _read_terms(self._connection)
        if stored != position:
            began = "the set-up" if stored is None else "another" if position else "a given"
            began += "" if stored is None else " position"
            raise InputError(f"its games began from {began}; use another file")
        if (stored_seeds == Seeds.OWN) != (seeds == Seeds.OWN):
            how = "with" if stored_seeds == Seeds.OWN else "without"
            raise InputError(f"its games were played {how} --own-seeds; use another file")
        if database.pragma(self._connection, "user_version") == 1:
            _add_terms(self._connection, stored, stored_seeds)


@dataclass(frozen=True)
class StoredGame:
    """A tournament's game, with all that is needed to play it again."""

    ruleset: Ruleset
    seed: int
    actions: list[int]
    agents: dict[str, str]  # by side
    ending: str
    reason: str | None  # for a forfeit
    position: Mapping[str, Any] | None = None  # where it began, if not at the set-up

    def replay(self) -> Game:
        """The game after its last action."""
        game = Game(self.ruleset, self.seed, position=self.position)
        for action in self.actions:
            game.step(action)
        return game


def stored_game(db: str | os.PathLike[str], number: int, lineup: int = 1) -> StoredGame:
    """One game from the SQLite file of a tournament or a study."""
    path = Path(db)
    number = checks.whole_number("number", number, 0, checks.MAX_SEED)
    lineup = checks.whole_number("lineup", lineup, 1, checks.MAX_SEED)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with database.connect(path, "rw") as connection, within(path):
        start = _start_of(connection, lineup)
        ruleset, position = start.ruleset, start.position
        row = connection.execute(
            f"SELECT reason, {_GAME_ROW} FROM games WHERE lineup = ? AND number = ?",
            (lineup, number),
        ).fetchone()
        if row is None:
            raise InputError(f"line-up {lineup} has no game {number}")
        reason, game = row[0], _game_row(ruleset, row[1:])
        if not isinstance(reason, str | None):
            raise InputError(f"game {number} of line-up {lineup} is damaged")
        agents = dict(zip(sides_of(ruleset), game.agents, strict=True))
        actions = game.actions.tolist()
        return StoredGame(ruleset, game.seed, actions, agents, game.ending, reason, position)


def list_games(path: Path, only: int | None, most: int) -> list[dict[str, Any]]:
    """The first games of one line-up, or of each, in the file of a tournament or a study."""
    with database.connect(path, "rw") as connection, within(path):
        if database.pragma(connection, "application_id") != database.STUDY:
            _read_header(connection)
        stored = connection.execute("SELECT DISTINCT lineup FROM games ORDER BY lineup")
        lineups = [lineup for (lineup,) in stored if only in (None, lineup)]
        if any(type(lineup) is not int for lineup in lineups):
            raise InputError("a game's line-up is damaged")
        if only is not None and not lineups:
            raise InputError(f"it has no games of line-up {only}")
        sides = (sides_of(_start_of(connection, lineup).ruleset) for lineup in lineups)
        pairs = zip(lineups, sides, strict=True)
        return [listing.list_lineup(connection, *pair, most) for pair in pairs]


def rules_to_continue(path: Path | None, asked: Ruleset) -> Ruleset:
    """`asked`, at the revision of the games that the file holds already."""
    if path is None or not os.path.isfile(path):
        return asked
    with database.connect(path, "rw") as connection, within(path):
        if database.is_new(connection):
            return asked
        return revisions.continuing(_read_header(connection)[0], asked)


def _start_of(connection: sqlite3.Connection, lineup: int) -> Start:
    if database.pragma(connection, "application_id") == database.STUDY:
        from warboard.benchmarks.study.store import start_of  # studies are built on this package

        return start_of(connection, lineup)
    return Start(_read_header(connection)[0], _read_terms(connection)[0])


@contextmanager
def read_games(db: str | os.PathLike[str]) -> Iterator[tuple[Start, Iterator[GameRow]]]:
    """How a tournament's games begin, and those games one at a time."""
    path = Path(db)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with database.connect(path, "rw") as connection, within(path):
        start = Start(_read_header(connection)[0], _read_terms(connection)[0])
        rows = connection.execute(f"SELECT {_GAME_ROW} FROM games ORDER BY lineup, number")
        yield start, (_game_row(start.ruleset, row) for row in rows)


def _game_row(ruleset: Ruleset, row: Sequence[Any]) -> GameRow:
    lineup, number, seed, names, winners, ending, packed = row
    try:
        agents, actions = json.loads(names), np.frombuffer(packed, action_type(ruleset))
        sound = isinstance(agents, list) and len(agents) == len(sides_of(ruleset))
        sound = sound and all(map(str.isprintable, agents)) and ending in ENDINGS
    except (ValueError, TypeError, RecursionError):
        sound = False
    if not sound:
        raise InputError(f"game {number} of line-up {lineup} is damaged")
    return GameRow(lineup, number, seed, agents, winners, ending, actions)


def _read_header(connection: sqlite3.Connection) -> tuple[Ruleset, int]:
    """The file's rules and seed."""
    if database.pragma(connection, "application_id") != database.TOURNAMENT:
        raise InputError("not a Warboard tournament")
    version = database.pragma(connection, "user_version")
    if version not in (1, VERSION):
        raise InputError(f"its format is version {version}, and this Warboard reads {VERSION}")
    database.check_tables(connection, _TABLES if version == 1 else _TABLES | _ADDED)
    row = connection.execute("SELECT game, config, seed FROM tournament").fetchone()
    try:
        name, config_text, seed = row
        config = json.loads(config_text)
    except (ValueError, TypeError, RecursionError):
        raise InputError("its table `tournament` is damaged") from None
    return restore_ruleset(str(name), config), seed


def _read_terms(connection: sqlite3.Connection) -> tuple[dict[str, Any] | None, Seeds]:
    """The position from which the games begin, and which of them share seeds."""
    if database.pragma(connection, "user_version") == 1:
        return None, Seeds.WHOLE_SETS
    try:
        ((text, seeds),) = connection.execute("SELECT position, seeds FROM warboard_terms")
        position = json.loads(text)
        return (None if position is None else dict(position)), Seeds(seeds)
    except (ValueError, TypeError, RecursionError):
        raise InputError("its table `warboard_terms` is damaged") from None


def _add_terms(
    connection: sqlite3.Connection, position: Mapping[str, Any] | None, seeds: Seeds
) -> None:
    """Make a file of format 1 into one of format 2."""
    for statement in _ADDED.values():
        connection.execute(statement)
    connection.execute("INSERT INTO warboard_terms VALUES (?, ?)", (json.dumps(position), seeds))
    connection.execute(f"PRAGMA user_version = {VERSION}")
