"""The suite from start to results."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from warboard.benchmarks.study.playing import Progress, Settings, arm_player
from warboard.benchmarks.suite import playing, results
from warboard.benchmarks.suite.page import page
from warboard.benchmarks.suite.playing import SIDES
from warboard.benchmarks.suite.runs import Agents, Run, plan
from warboard.benchmarks.suite.tasks import TEST
from warboard.benchmarks.tournament.description import MAX_GAMES
from warboard.benchmarks.tournament.runner import Runner
from warboard.configs.errors import InputError, brief
from warboard.configs.files import write_atomically
from warboard.configs.outputs import make_folders, writes
from warboard.configs.schema import validate
from warboard.engine import checks

FilePath = str | os.PathLike[str]

_POINTS_ON_A_PAGE, _MOST_POINTS = 8, 1000


@writes("html", continues=["db"])
def run_suite(
    agents: Agents,
    *,
    tasks: Sequence[str] = (),
    seeds: int | None = None,
    name: str | None = None,
    games: int = 400,
    seed: int = 0,
    curves: int | None = None,
    compare: Sequence[FilePath | Mapping[str, Any]] = (),
    db: FilePath | None = None,
    html: FilePath | None = None,
    threads: int | None = None,
    ray: str | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Score the runs of one method, and return the results as JSON-ready data.

    `agents` are specs, folders of runs or objects: one, a list, or those of each task by its name.
    A spec's `{task}` and `{seed}` are filled in with each task and each number below `seeds`.
    `games` is for each run, task and split. `curves` is how many of each run's snapshots play too.
    `compare` has other methods' results, or their files.
    """
    settings = validate(
        Settings, {"games": games, "seed": seed, "db": db, "time_limit": time_limit}
    )
    games = SIDES * math.ceil(settings.games / SIDES)
    if curves is None:
        curves = 0 if html is None else _POINTS_ON_A_PAGE
    curves = checks.whole_number("curves", curves, 0, _MOST_POINTS)
    planned = plan(agents, tasks, seeds)
    name = _name(name, [run for runs in planned.values() for run in runs], agents)
    listed: Any = [compare] if isinstance(compare, str | os.PathLike | Mapping) else compare
    others = [results.read_results(each, list(planned)) for each in listed]
    snapshots = {run.name: run.snapshots(curves) for runs in planned.values() for run in runs}
    total = games * sum(
        len(task.splits) + len(snapshots[run.name]) for task in planned for run in planned[task]
    )
    if total > MAX_GAMES:
        raise InputError(f"{total:,} games are past the limit of {MAX_GAMES:,}")
    runner = Runner(threads, ray, time_limit=settings.time_limit)
    for task, runs in planned.items():  # refuse what cannot be played before anything is written
        task.references()
        for run in runs:
            runner.check(playing.arm_of(task, TEST, run).entrants)
    make_folders(html)

    found = []
    with arm_player(settings.db, runner, total, progress) as player:
        for task, runs in planned.items():
            rows, tests = [], []
            for number, run in enumerate(runs):
                terms = games, settings.seed, number
                matches = [playing.play(player, task, split, run, *terms) for split in task.splits]
                earlier = {
                    each.steps or 0: playing.play(player, task, TEST, each, *terms, each.steps or 0)
                    for each in snapshots[run.name]
                }
                rows.append(results.run_result(task, run, matches, earlier))
                tests.append(matches[0])
            found.append(results.task_result(task, rows, tests))
    summary = results.summarise(name, settings.seed, found, others)
    if html is not None:
        write_atomically(Path(html), page(summary, others, settings.db))
    return summary.model_dump(mode="json")


def _name(given: str | None, runs: Sequence[Run], agents: Agents) -> str:
    """By default the one agent as it was named, or else how all their names begin."""
    if given is None:
        alone = agents[0] if isinstance(agents, list | tuple) and len(agents) == 1 else agents
        names = [os.fspath(alone)] if isinstance(alone, str | os.PathLike) else []
        names = [run.name for run in runs] if len(runs) == 1 or not names else names
        shared = os.path.commonprefix(names)  # noqa: RUF071 (they need not be paths)
        return shared.rstrip("/\\-_#") or "these runs"
    if not isinstance(given, str) or not given.strip() or not given.isprintable():
        raise InputError(f"a method's name must be printable text, not {brief(given)}")
    return given
