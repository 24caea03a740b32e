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
from warboard.benchmarks.tournament.referee import Update
from warboard.benchmarks.tournament.schedule import Scheduled
from warboard.benchmarks.tournament.starts import Start

# A task's games grow in number until it takes about this long.
_TASK_SECONDS = 5.0
_FEWEST_GAMES, _MOST_GAMES = 8, 8192

# In a worker: the agents of the run that it last played for. Another run may have the same seeds.
_loaded: dict[uuid.UUID, list[Entrant]] = {}


def play(
    start: Start,
    entrants: Sequence[Entrant],
    schedule: Iterator[Scheduled],
    address: str,
    timed: bool,
    time_limit: float | None,
) -> Generator[Update, None, None]:
    """Like `referee.play`. A task that is lost is run again, and gives the same games."""
    unloaded = [replace(entrant, agent=cast(Any, None)) for entrant in entrants]
    run = uuid.uuid4()
    games = _FEWEST_GAMES

    def tasks() -> Iterator[tuple[Any, ...]]:
        while part := list(islice(schedule, games)):
            yield run, start, unloaded, part, timed, time_limit

    with cluster.connect(address):
        for updates, seconds in cluster.spread(_play_part, tasks()):
            played = sum(len(update.games) for update in updates)
            growth = min(_TASK_SECONDS / seconds, 4)
            games = max(_FEWEST_GAMES, min(int(played * growth), _MOST_GAMES))
            yield from updates


def _play_part(
    run: uuid.UUID,
    start: Start,
    unloaded: Sequence[Entrant],
    schedule: Sequence[Scheduled],
    timed: bool,
    time_limit: float | None,
) -> tuple[list[Update], float]:
    if run not in _loaded:
        _loaded.clear()
        _loaded[run] = [
            replace(each, agent=load_again(cast(Spec, each.spec), each.identity, start.ruleset))
            for each in unloaded
        ]
    started = time.perf_counter()
    updates = list(referee.play(start, _loaded[run], schedule, 1, timed, time_limit))
    return updates, time.perf_counter() - started
