"""Playing scheduled games on Ray's workers. Only the driver writes to the store."""

import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from warboard.agents.identity.fingerprint import load_again
from warboard.agents.registry import Spec
from warboard.benchmarks import cluster
from warboard.benchmarks.tournament import referee
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.referee import Report
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.benchmarks.tournament.starts import Start

# A task's games grow in number until it takes about this long.
_TASK_SECONDS = 5.0
_FEWEST_GAMES, _MOST_GAMES = 8, 8192

# In a worker: the agents of the run that it last played for. Another run may have the same seeds.
_loaded: dict[uuid.UUID, list[Entrant]] = {}


def play(
    start: Start,
    entrants: Sequence[Entrant],
    fixtures: Iterator[Fixture],
    address: str,
    timed: bool,
    time_limit: float | None,
) -> Generator[Report, None, None]:
    """Like `referee.play`. A game depends only on its fixture, so a lost task is just run again."""
    unloaded = [replace(entrant, agent=cast(Any, None)) for entrant in entrants]
    run = uuid.uuid4()
    games = _FEWEST_GAMES

    def tasks() -> Iterator[tuple[Any, ...]]:
        while part := list(islice(fixtures, games)):
            yield run, start, unloaded, part, timed, time_limit

    with cluster.connect(address):
        for reports, seconds in cluster.spread(_play_part, tasks()):
            played = sum(len(report.games) for report in reports)
            growth = min(_TASK_SECONDS / seconds, 4)
            games = max(_FEWEST_GAMES, min(int(played * growth), _MOST_GAMES))
            yield from reports


def _play_part(
    run: uuid.UUID,
    start: Start,
    unloaded: Sequence[Entrant],
    fixtures: Sequence[Fixture],
    timed: bool,
    time_limit: float | None,
) -> tuple[list[Report], float]:
    if run not in _loaded:
        _loaded.clear()
        _loaded[run] = [
            replace(each, agent=load_again(cast(Spec, each.spec), each.identity, start.ruleset))
            for each in unloaded
        ]
    started = time.perf_counter()
    reports = list(referee.play(start, _loaded[run], fixtures, 1, timed, time_limit))
    return reports, time.perf_counter() - started
