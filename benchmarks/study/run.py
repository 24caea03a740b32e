"""A study from start to results."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from warboard.benchmarks.study import arms, intervals
from warboard.benchmarks.study import even as bisection
from warboard.benchmarks.study.arms import Arm
from warboard.benchmarks.study.playing import Played, Progress, Settings, arm_player
from warboard.benchmarks.tournament import database, results
from warboard.benchmarks.tournament.description import MAX_GAMES
from warboard.benchmarks.tournament.entrants import AgentSource
from warboard.benchmarks.tournament.ratings import Floats
from warboard.benchmarks.tournament.run import FilePath
from warboard.benchmarks.tournament.runner import Runner
from warboard.configs.errors import InputError, brief
from warboard.configs.names import Names
from warboard.configs.schema import validate
from warboard.engine import checks
from warboard.engine.core import rng
from warboard.engine.ruleset import GameSource, load_ruleset, sides_of

VERSION = 1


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
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Play `games` games in each arm, and compare the arms with the first.

    `agent` plays `side`, by default the first, against `against`, by default itself. There is an
    arm for each combination of a value of each dotted key in `sweep`, a position, an opening, and
    `agent` or one of `strategies` in its place. `even` is a key and the range to search instead.
    """
    settings = validate(
        Settings, {"games": games, "seed": seed, "db": db, "time_limit": time_limit}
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

    found = None
    with arm_player(settings.db, runner, count * settings.games, progress) as player:
        play = partial(player.play, side=side_name, games=settings.games, seed=settings.seed)
        if even is None:
            played = [play(arm) for arm in planned]
        else:
            by_value, fair = {}, 1 / len(sides_of(planned[0].start.ruleset))

            def points_at(value: int) -> Floats:
                by_value[value] = play(arm_at(value))
                return by_value[value].points

            tried = bisection.search(points_at, low, high, fair)
            played = [by_value[value] for value in tried]
            found = {"key": key, "score": fair, "value": None, "value_interval": None}
            if crossing := bisection.crossing(tried, fair):
                found |= results.reported("value", crossing, 1)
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


def _compared(played: Sequence[Played]) -> list[dict[str, Any]]:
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
