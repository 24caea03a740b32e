"""A study from start to results."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from warboard.benchmarks import cluster
from warboard.benchmarks.study import arms, intervals
from warboard.benchmarks.study import even as bisection
from warboard.benchmarks.study.arms import Arm
from warboard.benchmarks.tournament import database, results, terms
from warboard.benchmarks.tournament.description import MAX_GAMES, TimeLimit
from warboard.benchmarks.tournament.entrants import AgentSource
from warboard.benchmarks.tournament.ratings import Floats
from warboard.benchmarks.tournament.run import FilePath
from warboard.benchmarks.tournament.runner import Runner
from warboard.benchmarks.tournament.schedule import Scheduled
from warboard.benchmarks.tournament.store import Store, check_writable, say_reused
from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.configs.outputs import make_folders
from warboard.configs.schema import Schema, validate
from warboard.engine import checks
from warboard.engine.core import rng
from warboard.engine.ruleset import GameSource, load_ruleset, sides_of

VERSION = 1
_SALT = 1  # of the agents' own random choices, which are the same in every arm


class _Settings(Schema):
    games: int = Field(ge=1, le=MAX_GAMES)
    seed: int = Field(ge=0, le=checks.MAX_SEED)
    db: Path | None
    time_limit: TimeLimit


class _Played(NamedTuple):
    points: Floats  # by game
    row: dict[str, Any]


def run_study(
    game: GameSource,
    agent: AgentSource,
    *,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    positions: Sequence[Mapping[str, Any] | FilePath | None] = (),
    openings: Sequence[str | None] = (),
    strategies: Sequence[AgentSource] = (),
    even: tuple[str, int, int] | None = None,
    against: AgentSource | None = None,
    side: str | None = None,
    games: int = 100,
    seed: int = 0,
    db: FilePath | None = None,
    threads: int | None = None,
    ray: str | None = None,
    time_limit: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Play `games` games in each arm, and compare the arms with the first.

    `agent` plays `side`, by default the first, against `against`, by default itself. There is an
    arm for each combination of a value of each dotted key in `sweep`, a position, an opening, and
    `agent` or one of `strategies` in its place. `even` is a key and the range to search instead.
    """
    settings = validate(
        _Settings, {"games": games, "seed": seed, "db": db, "time_limit": time_limit}
    )
    ruleset = database.rules_to_continue(settings.db, database.STUDY, load_ruleset(game))
    against = agent if against is None else against
    side_name = _side(sides_of(ruleset), side)
    factors = arms.factors(agent, {} if sweep is None else sweep, positions, openings, strategies)
    if even is None:
        planned = arms.combine(ruleset, factors, against)
        count = len(planned)
    else:
        key, low, high = _range(even)
        if any(len(factor) > 1 for factor in factors):
            raise InputError("the search for an even value has its own arms, and takes no others")

        def arm_at(value: int) -> Arm:
            choices = [*(factor[0] for factor in factors), arms.setting(key, value)]
            return arms.make_arm(ruleset, choices, [False] * len(factors) + [True], against)

        planned, count = [arm_at(low), arm_at(high)], bisection.most_tries(low, high)
    if count * settings.games > MAX_GAMES:
        raise InputError(f"{count} arms of {games:,} games are past the limit of {MAX_GAMES:,}")
    runner = Runner(threads, ray, time_limit=settings.time_limit)
    for arm in planned:  # refuse what cannot be played before anything is written
        _side(sides_of(arm.start.ruleset), side_name)
        runner.check(arm.entrants)
        if arm.start.opening:
            arm.start.opened(rng.derive(settings.seed, 0))
    make_folders(settings.db)

    found = None
    with ExitStack() as stack:
        if ray is not None:
            stack.enter_context(cluster.connect(ray))
        connection = stack.enter_context(database.writing(settings.db, database.STUDY))
        study = _Study(connection, runner, settings, side_name, count, progress)
        if even is None:
            played = [study.play(arm) for arm in planned]
        else:
            by_value, fair = {}, 1 / len(sides_of(planned[0].start.ruleset))

            def points_at(value: int) -> Floats:
                by_value[value] = study.play(arm_at(value))
                return by_value[value].points

            tried = bisection.search(points_at, low, high, fair)
            played = [by_value[value] for value in tried]
            found = {"key": key, "score": fair, "value": None, "value_interval": None}
            if crossing := bisection.crossing(tried, fair):
                found |= results.reported("value", crossing, 1)
    say_reused(settings.db, study.reused, len(played) * settings.games)
    rows = _compared(played)
    return results.of_game(
        ruleset, VERSION, seed=settings.seed, side=side_name, arms=rows, even=found
    )


def _side(sides: Sequence[str], name: str | None) -> str:
    return sides[0 if name is None else Names("side", sides).find(str(name))]


def _range(even: Any) -> tuple[str, int, int]:
    if not isinstance(even, tuple | list) or len(even) != 3:
        raise InputError(f"even must be a key and two whole numbers, not {brief(even)}")
    low, high = (
        checks.whole_number("an end of the range", end, -(10**9), 10**9) for end in even[1:]
    )
    if low >= high:
        raise InputError(f"the range must rise, and {low}..{high} does not")
    return str(even[0]), low, high


class _Study:
    """Plays the games that the file lacks, an arm at a time."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        runner: Runner,
        settings: _Settings,
        side: str,
        arms: int,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self._connection, self._runner, self._settings = connection, runner, settings
        self._side, self._progress = side, progress
        self.reused = 0
        self._finished, self._total = 0, arms * settings.games

    def play(self, arm: Arm) -> _Played:
        settings = self._settings
        games, seed, sides = settings.games, settings.seed, sides_of(arm.start.ruleset)
        seating = tuple(int(side != self._side) for side in sides)
        lineup = terms.study_lineup(
            self._connection, arm.label, arm.start, arm.entrants, seating, seed, settings.time_limit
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
            check_writable(settings.db)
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
        return _Played(points.astype(np.float64), row)

    def _count(self, games: int) -> None:
        self._finished += games
        if self._progress is not None:
            self._progress(self._finished, self._total)


def _compared(played: Sequence[_Played]) -> list[dict[str, Any]]:
    points = np.array([arm.points for arm in played])
    estimates = zip(played, intervals.scores(points), intervals.differences(points), strict=True)
    return [
        {
            "label": arm.row["label"],
            **results.reported("score", score),
            **results.reported("difference", difference),
            **arm.row,
        }
        for arm, score, difference in estimates
    ]
