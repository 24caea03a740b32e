"""The games in the SQLite file of a tournament or a study: adding them, and reading them back."""

import json
import os
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.benchmarks.tournament import database
from warboard.benchmarks.tournament.entrants import checked_counts
from warboard.benchmarks.tournament.referee import ENDINGS, Update, action_type
from warboard.benchmarks.tournament.schedule import Lineup
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.engine import Game, checks
from warboard.engine.positions import Position, drawn
from warboard.engine.ruleset import Ruleset, sides_of

ALL = 2**63 - 1  # as a number of games
OUTCOME = np.dtype([("winners", "u1"), ("ending", "u1"), ("rounds", "u4"), ("digest", "i8")])


class GameRow(NamedTuple):
    """What it takes to play a stored game again and to credit it."""

    lineup: int
    number: int
    seed: int
    agents: list[str]  # by side
    winners: int
    ending: str
    rounds: int
    offender: str | None
    reason: str | None
    actions: NDArray[np.unsignedinteger]


class Store:
    """The games of an open file. Only `add` needs `names`, the agents of the run."""

    def __init__(self, connection: sqlite3.Connection, names: Sequence[str] = ()) -> None:
        self._connection, self._names = connection, names

    def played(self, lineup: Lineup, games: int) -> NDArray[np.bool_]:
        """Which of a line-up's first `games` games are here."""
        played = np.zeros(games, np.bool_)
        for (number,) in self._select("number", lineup.id, 0, games):
            if type(number) is not int or not 0 <= number < games:
                raise sqlite3.DatabaseError("a game's number is damaged")
            played[number] = True
        return played

    def add(self, update: Update) -> None:
        names, execute = self._names, self._connection.executemany
        seatings = {game.scheduled.seating for game in update.games}
        agents = {seating: json.dumps([names[agent] for agent in seating]) for seating in seatings}
        rows = (
            (
                *(game.scheduled.lineup, game.scheduled.number, game.scheduled.seed),
                *(agents[game.scheduled.seating], game.winners, game.ending, game.rounds),
                *(game.digest, None if game.offender is None else names[game.offender]),
                *(game.reason, game.actions),
            )
            for game in update.games
        )
        counts = (
            (game.scheduled.lineup, game.scheduled.number, names[agent], json.dumps(counted))
            for game in update.games
            for agent, counted in game.counts.items()
        )
        times = zip(names, update.times.tolist(), strict=True)
        with database.transaction(self._connection):
            # Another process may have played the same games.
            execute("INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            execute("INSERT OR REPLACE INTO warboard_counts VALUES (?, ?, ?, ?)", counts)
            if timed := [(name, *time) for name, time in times if any(time)]:
                execute(
                    "INSERT INTO warboard_times VALUES (?, ?, ?) ON CONFLICT (agent) DO UPDATE "
                    "SET seconds = seconds + excluded.seconds, turns = turns + excluded.turns",
                    timed,
                )

    def seconds_per_turn(self, agent: str) -> float | None:
        """None if none of its games here was timed."""
        found = self._connection.execute(
            "SELECT seconds / turns FROM warboard_times WHERE agent = ?", (agent,)
        ).fetchone()
        return float(f"{found[0]:.3g}") if found and 0 <= (found[0] or -1) < 1e12 else None

    def outcomes(self, lineup: Lineup, start: int, stop: int) -> NDArray[np.void]:
        """An OUTCOME for each stored game from number `start` up to `stop`, in order."""
        # Forfeits in the first move would share a digest, but each must count as a distinct game.
        digest = "CASE ending WHEN 'forfeit' THEN (lineup << 32) + number ELSE digest END"
        rows = self._select(f"winners, ending, rounds, {digest}", lineup.id, start, stop)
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

    def counts(self, lineups: Sequence[Lineup], games: int) -> defaultdict[str, Counter[str]]:
        """By agent, the sums of what it counted in each line-up's first `games` games."""
        sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
        select = "SELECT agent, counts FROM warboard_counts WHERE lineup = ? AND number < ?"
        for lineup in lineups:
            for agent, text in self._connection.execute(select, (lineup.id, games)):
                try:
                    sums[str(agent)].update(checked_counts(dict(json.loads(text))))
                except (ValueError, TypeError, RecursionError, InputError):
                    raise sqlite3.DatabaseError("a game's counts are damaged") from None
        return sums

    def lineups(self) -> list[int]:
        """The ids of those that have games."""
        stored = self._connection.execute("SELECT DISTINCT lineup FROM games ORDER BY lineup")
        lineups = [lineup for (lineup,) in stored]
        if any(type(lineup) is not int for lineup in lineups):
            raise sqlite3.DatabaseError("a game's line-up is damaged")
        return lineups

    def games(
        self, ruleset: Ruleset, lineups: Sequence[int], stop: int = ALL, start: int = 0
    ) -> Iterator[GameRow]:
        """Each line-up's games from number `start` up to `stop`."""
        kind, sides = action_type(ruleset), len(sides_of(ruleset))
        for lineup in lineups:
            for row in self._select(", ".join(GameRow._fields), lineup, start, stop):
                yield _checked(GameRow(*row), kind, sides)

    def listed(self, ruleset: Ruleset, lineup: int, most: int, games: int = ALL) -> dict[str, Any]:
        """How many of a line-up's first `games` games are stored, and the first `most` of those."""
        (count,) = self._select("count(*)", lineup, 0, games).fetchone()
        sides = sides_of(ruleset)
        listed: list[dict[str, Any]] = [
            {
                "number": game.number,
                "agents": dict(zip(sides, game.agents, strict=True)),
                "winners": [side for bit, side in enumerate(sides) if game.winners >> bit & 1],
                "ending": game.ending,
                "rounds": game.rounds,
            }
            for _, game in zip(range(most), self.games(ruleset, [lineup], games), strict=False)
        ]
        if not listed:
            raise sqlite3.DatabaseError(f"the games of line-up {lineup} are damaged")
        agents = dict.fromkeys(agent for game in listed for agent in game["agents"].values())
        return {"id": lineup, "agents": list(agents), "stored": count, "games": listed}

    def _select(self, columns: str, lineup: int, start: int, stop: int) -> sqlite3.Cursor:
        return self._connection.execute(
            f"SELECT {columns} FROM games WHERE lineup = ? AND number >= ? AND number < ? "
            "ORDER BY number",
            (lineup, start, stop),
        )


def check_writable(path: Path | None) -> None:
    """Call this before a game is played."""
    if database.is_read_only(path):
        raise InputError(f"{path}: games are missing, and it or its folder cannot be written")


def say_reused(path: Path | None, reused: int, games: int) -> None:
    """On stderr, as the results themselves must not depend on which games were stored."""
    if reused:
        print(f"Reused {reused:,} of {games:,} games from {path}.", file=sys.stderr)


def _checked(row: Any, action_type: np.dtype[Any], sides: int) -> GameRow:
    """A game as SQLite gave it, with its agents and actions unpacked."""
    try:
        agents, actions = json.loads(row.agents), np.frombuffer(row.actions, action_type)
        if (
            {type(row.number), type(row.seed), type(row.winners), type(row.rounds)} == {int}
            and {type(row.offender), type(row.reason)} <= {str, type(None)}
            and (type(agents), len(agents)) == (list, sides)
            and all(map(str.isprintable, agents))
            and row.ending in ENDINGS
            and 0 < row.winners < 2**sides
        ):
            return row._replace(agents=agents, actions=actions)
    except (ValueError, TypeError, RecursionError):
        pass
    raise sqlite3.DatabaseError(f"game {row.number} of line-up {row.lineup} is damaged")


@dataclass(frozen=True)
class StoredGame:
    """A stored game, with all that is needed to play it again."""

    ruleset: Ruleset
    seed: int
    actions: list[int]
    agents: dict[str, str]  # by side
    ending: str
    reason: str | None  # for a forfeit
    position: Position | None = None  # where it began, if not at the set-up

    def replay(self) -> Game:
        """The game after its last action."""
        game = Game(self.ruleset, self.seed, position=self.position)
        for action in self.actions:
            game.step(action)
        return game


def stored_game(db: str | os.PathLike[str], number: int, lineup: int = 1) -> StoredGame:
    """One game from the SQLite file of a tournament or a study."""
    number = checks.whole_number("number", number, 0, ALL - 1)
    lineup = checks.whole_number("lineup", lineup, 1, ALL)
    with database.reading(db) as connection:
        start = database.start_of(connection, lineup)
        rules = start.ruleset
        for game in Store(connection).games(rules, [lineup], number + 1, number):
            agents = dict(zip(sides_of(rules), game.agents, strict=True))
            played = game.seed, game.actions.tolist(), agents, game.ending, game.reason
            return StoredGame(rules, *played, drawn(start.position, game.seed))
        raise InputError(f"line-up {lineup} has no game {number}")


def list_games(path: Path, only: int | None, most: int) -> list[dict[str, Any]]:
    """The first games of one line-up, or of each, in the file of a tournament or a study."""
    with database.reading(path) as connection:
        database.check(connection, database.format_of(connection))
        store = Store(connection)
        lineups = [lineup for lineup in store.lineups() if only in (None, lineup)]
        if only is not None and not lineups:
            raise InputError(f"it has no games of line-up {only}")
        return [store.listed(database.start_of(connection, n).ruleset, n, most) for n in lineups]


@contextmanager
def read_games(db: str | os.PathLike[str]) -> Iterator[tuple[Start, Iterator[GameRow]]]:
    """How a tournament's games begin, and those games one at a time."""
    with database.reading(db) as connection:
        database.check(connection, database.TOURNAMENT)
        start, store = database.start_of(connection), Store(connection)
        yield start, store.games(start.ruleset, store.lineups())
