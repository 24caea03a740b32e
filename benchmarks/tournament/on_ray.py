"""Playing scheduled games on Ray's workers. Only the driver writes to the store."""

import time
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any

from warboard.agents.registry import Spec
from warboard.benchmarks import cluster
from warboard.benchmarks.tournament import referee
from warboard.benchmarks.tournament.entrants import Entrant, load_entrant
from warboard.benchmarks.tournament.referee import Report
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.benchmarks.tournament.stand_ins import StandIns
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.engine.ruleset import Ruleset

# A task's games grow in number until it takes about this long.
_TASK_SECONDS = 5.0
_FEWEST_GAMES, _MOST_GAMES = 8, 8192

# In a worker: the agents that earlier tasks loaded, by config, fingerprint and time limit. They
# know which seeds each of their objects has met.
_loaded: dict[tuple[Ruleset, str, float | None], StandIns] = {}


def play(
    start: Start,
    entrants: Sequence[Entrant],
    fixtures: Iterator[Fixture],
    address: str,
    timed: bool,
    time_limit: float | None,
) -> Generator[Report, None, None]:
    """Like `referee.play`. A game depends only on its fixture, so a lost task is just run again."""
    specs = [(entrant.spec, entrant.fingerprint) for entrant in entrants]
    games = _FEWEST_GAMES

    def tasks() -> Iterator[tuple[Any, ...]]:
        while part := list(islice(fixtures, games)):
            yield start, specs, part, timed, time_limit

    with cluster.connect(address):
        for reports, seconds in cluster.spread(_play_part, tasks()):
            played = sum(len(report.games) for report in reports)
            growth = min(_TASK_SECONDS / seconds, 4)
            games = max(_FEWEST_GAMES, min(int(played * growth), _MOST_GAMES))
            yield from reports


def _play_part(
    start: Start,
    specs: Sequence[tuple[Spec, str]],
    fixtures: Sequence[Fixture],
    timed: bool,
    time_limit: float | None,
) -> tuple[list[Report], float]:
    ruleset, agents = start.ruleset, []
    for spec, fingerprint in specs:
        key = ruleset, fingerprint, time_limit
        if key not in _loaded:
            entrant = load_entrant(spec, ruleset)
            if entrant.fingerprint != fingerprint:
                raise InputError(f"agent {spec.name} is not the same on a worker as it is here")
            _loaded[key] = StandIns(entrant, ruleset, time_limit)
        agents.append(_loaded[key])
    started = time.perf_counter()
    reports = list(referee.play(start, agents, fixtures, threads=1, timed=timed))
    return reports, time.perf_counter() - started
