"""Playing the arms of a study or of the suite, and keeping their games."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from warboard.benchmarks import cluster
from warboard.benchmarks.study.arms import Arm
from warboard.benchmarks.tournament import database, results, terms
from warboard.benchmarks.tournament.description import MAX_GAMES, TimeLimit
from warboard.benchmarks.tournament.ratings import Floats
from warboard.benchmarks.tournament.runner import Runner
from warboard.benchmarks.tournament.schedule import Scheduled
from warboard.benchmarks.tournament.store import Store, check_writable, say_reused
from warboard.configs.outputs import make_folders
from warboard.configs.schema import Schema
from warboard.engine import checks
from warboard.engine.core import rng
from warboard.engine.ruleset import sides_of

_SALT = 1  # of the agents' own random choices, which are the same in every arm

Progress = Callable[[int, int], None]  # gets the games finished and scheduled


class Settings(Schema):
    games: int = Field(ge=1, le=MAX_GAMES)
    seed: int = Field(ge=0, le=checks.MAX_SEED)
    db: Path | None
    time_limit: TimeLimit


class Played(NamedTuple):
    points: Floats  # by game
    row: dict[str, Any]


@dataclass
class ArmPlayer:
    """Plays the games that the file lacks, an arm at a time."""

    _connection: sqlite3.Connection
    _db: Path | None
    _runner: Runner
    _total: int
    _progress: Progress | None
    finished: int = 0
    reused: int = 0

    def play(self, arm: Arm, side: str, games: int, seed: int) -> Played:
        """The arm's first entrant plays `side`, and is scored."""
        sides, time_limit = sides_of(arm.start.ruleset), self._runner.time_limit
        seating = tuple(int(each != side) for each in sides)
        lineup = terms.study_lineup(
            self._connection, arm.label, arm.start, arm.entrants, seating, seed, time_limit
        )
        store = Store(self._connection, [entrant.name for entrant in arm.entrants])
        stored = store.played(lineup, games)
        if lineup.key:
            seed = rng.derive(seed, lineup.key)
        missing = (
            Scheduled(
                lineup.id, number, rng.derive(seed, number), seating, rng.derive(_SALT, number)
            )
            for number in range(games)
            if not stored[number]
        )
        if not stored.all():
            check_writable(self._db)
        self.reused += int(stored.sum())
        self._count(int(stored.sum()))
        with closing(self._runner.play(arm.start, arm.entrants, missing)) as updates:
            for update in updates:
                store.add(update)
                self._count(len(update.games))

        outcomes = store.all_outcomes(lineup, games)
        points = results.shares_of(outcomes["winners"], len(sides))[:, seating.index(0)]
        forfeits = results.forfeits_by_agent(store, [lineup], games)
        counts = sorted(store.counts([lineup], games).items())
        row = {
            "label": arm.label,
            "games": games,
            "distinct_games": results.count_distinct(outcomes["digest"]),
            "endings": results.count_endings(outcomes),
            "mean_rounds": round(float(outcomes["rounds"].mean()), 1),
            "forfeit_reasons": {name: found[:10] for name, found in forfeits.items()},
            "counts": {name: dict(sorted(sums.items())) for name, sums in counts if sums},
            "lineup": lineup.id,
            "agent": arm.entrants[0].name,
            "against": arm.entrants[1].name,
            "changes": arm.changes,
            "position": arm.start.position,
            "opening": arm.start.opening,
        }
        return Played(points.astype(np.float64), row)

    def _count(self, games: int) -> None:
        self.finished += games
        if self._progress is not None:
            self._progress(self.finished, self._total)


@contextmanager
def arm_player(
    db: Path | None, runner: Runner, total: int, progress: Progress | None
) -> Iterator[ArmPlayer]:
    """`total` is the most games that it will be asked for."""
    make_folders(db)
    with ExitStack() as stack:
        if runner.ray is not None:
            stack.enter_context(cluster.connect(runner.ray))
        connection = stack.enter_context(database.writing(db, database.STUDY))
        player = ArmPlayer(connection, db, runner, total, progress)
        yield player
    say_reused(db, player.reused, player.finished)
