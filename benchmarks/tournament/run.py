"""A tournament from start to results."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from warboard.benchmarks.stats.outputs import page_values
from warboard.benchmarks.stats.summary import summarise
from warboard.benchmarks.tournament import database, export, results, schedule, terms
from warboard.benchmarks.tournament.description import Hypotheses, Settings
from warboard.benchmarks.tournament.entrants import Agents, enter
from warboard.benchmarks.tournament.runner import Runner
from warboard.benchmarks.tournament.schedule import Lineup, Seeds
from warboard.benchmarks.tournament.sequential import SequentialTest
from warboard.benchmarks.tournament.starts import Start
from warboard.benchmarks.tournament.store import Store, check_writable, say_reused
from warboard.configs.errors import InputError, unknown
from warboard.configs.files import write_atomically
from warboard.configs.outputs import make_folders, writes
from warboard.configs.schema import validate
from warboard.engine.positions import Position
from warboard.engine.ruleset import GameSource, load_ruleset, sides_of

FilePath = str | os.PathLike[str]


@writes("html", "csv", "games_csv", continues=["db"])
def run_tournament(
    game: GameSource,
    agents: Agents,
    *,
    format: str = "round-robin",
    games: int | None = None,
    seed: int = 0,
    anchor: str | None = None,
    test: Mapping[str, float] | None = None,
    db: FilePath | None = None,
    html: FilePath | None = None,
    csv: FilePath | None = None,
    games_csv: FilePath | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    position: Position | FilePath | Sequence[Position | FilePath | None] | None = None,
    own_seeds: bool = False,
    time_limit: float | None = None,
    times: bool = False,
) -> dict[str, Any]:
    """Play the games that `db` lacks, and return the results as JSON-ready data.

    `agents` are specs or objects, in a list or by name. `games` is for each line-up, and is
    rounded up to whole sets. `test` has a match's `elo0`, `elo1`, `alpha` and `beta`. `ray` is a
    cluster's address or "local". `progress` is called with the games finished and scheduled.
    With a list as `position`, each game draws its start by its seed.
    `own_seeds` refuses a file of an earlier format whose games share seeds.
    `time_limit` is in seconds for a decision. With it or `times`, the standings have each agent's
    time a turn, which is all that differs from run to run.
    """
    given = {"format": format, "games": games, "seed": seed, "anchor": anchor, "db": db}
    more = {"own_seeds": own_seeds, "time_limit": time_limit}
    settings = validate(Settings, {**given, **more, "test": dict(test) if test else None})
    ruleset = database.rules_to_continue(settings.db, database.TOURNAMENT, load_ruleset(game))
    entrants = enter(agents, ruleset)
    names, sides = [entrant.name for entrant in entrants], sides_of(ruleset)
    if anchor is not None and anchor not in names:
        raise InputError(unknown("anchor", anchor, names))
    start = Start.checked(ruleset, position)
    runner = Runner(threads, ray, bool(times or settings.time_limit), settings.time_limit)
    runner.check(entrants)
    sets = math.ceil(settings.games_per_lineup / len(sides))
    meetings = schedule.meetings(settings.format, len(names), len(sides), sets * len(sides))
    make_folders(db, html, csv, games_csv)
    match = SequentialTest(settings.test or Hypotheses()) if settings.format == "match" else None

    join = partial(
        terms.join, start, settings.seed, settings.own_seeds, settings.time_limit, entrants
    )
    with database.writing(settings.db, database.TOURNAMENT, join) as connection:
        store, seeds = Store(connection, names), terms.seeds_of(connection)
        lineups = terms.tournament_lineups(connection, meetings, names, len(sides))
        total = len(lineups) * sets * len(sides)
        played = {lineup.id: store.played(lineup, sets * len(sides)) for lineup in lineups}
        scheduled = schedule.scheduled_games(lineups, settings.seed, sets, seeds, entrants)
        missing = (game for game in scheduled if not played[game.lineup][game.number])
        finished = reused = sum(int(flags.sum()) for flags in played.values())
        with closing(runner.play(start, entrants, missing)) as updates:
            while not (match and _is_decided(match, store, lineups[0], sets)):
                if progress is not None:
                    progress(finished, total)
                if finished < total:
                    check_writable(settings.db)
                if (update := next(updates, None)) is None:
                    break
                store.add(update)
                finished += len(update.games)

        # Games past the end of a match stay in the store and out of the results, as how many
        # there are depends on timing.
        counted = (match.sets if match else sets) * len(sides)
        say_reused(settings.db, min(reused, len(lineups) * counted), len(lineups) * counted)
        anchored = None if anchor is None else names.index(anchor)
        summary = results.of_game(
            ruleset,
            results.VERSION,
            format=settings.format,
            seed=settings.seed,
            position=start.position,
            own_seeds=seeds == Seeds.OWN,
            time_limit=settings.time_limit,
            **results.summarise(store, lineups, counted, names, sides, anchored),
            test={"agents": names, **match.summary()} if match else None,
        )
        for row in summary["standings"] if runner.timed else ():
            row["seconds_per_turn"] = store.seconds_per_turn(row["agent"])
        ids = [lineup.id for lineup in lineups]
        if games_csv is not None:
            table = export.games_csv(store.games(ruleset, ids, counted), sides)
            write_atomically(Path(games_csv), table)
        if html is not None:
            stats = summarise(start, store.games(ruleset, ids, counted))
            listed = [store.listed(ruleset, each, export.MOST_LISTED, counted) for each in ids]
    if csv is not None:
        write_atomically(Path(csv), export.standings_csv(summary))
    if html is not None:
        write_atomically(
            Path(html), export.report(summary, page_values(stats), listed, settings.db)
        )
    return summary


def _is_decided(match: SequentialTest, store: Store, lineup: Lineup, sets: int) -> bool:
    """Give the test the sets that have been finished, in order. True once it is over."""
    while not match.over and match.sets < sets:
        start, stop = match.sets * lineup.sides, (match.sets + 1) * lineup.sides
        outcomes = store.outcomes(lineup, start, stop)
        if len(outcomes) < lineup.sides:
            break
        shares = results.shares_of(outcomes["winners"], lineup.sides)
        points = shares[results.sides_held(lineup, 0, start, stop)].sum()
        match.add(round(float(points) / lineup.sides, 5), outcomes["digest"].tolist())
    return match.over
