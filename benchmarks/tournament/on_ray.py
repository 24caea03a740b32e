"""Playing scheduled games on Ray's workers. Only the driver writes to the store."""

import time
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from warboard.agents.registry import Spec
from warboard.benchmarks import cluster
from warboard.benchmarks.tournament import referee
from warboard.benchmarks.tournament.entrants import Entrant, load_entrant
from warboard.benchmarks.tournament.referee import Played
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.configs.errors import InputError
from warboard.engine.ruleset import Ruleset

# A task's games grow in number until it takes about this long.
_TASK_SECONDS = 5.0
_FEWEST_GAMES, _MOST_GAMES = 8, 8192

# In a worker: the agents that earlier tasks loaded, by config and fingerprint.
_loaded: dict[tuple[Ruleset, str], Entrant] = {}


def play(
    ruleset: Ruleset, entrants: Sequence[Entrant], fixtures: Iterator[Fixture], address: str
) -> Generator[list[Played], None, None]:
    """Like `referee.play`. A game depends only on its fixture, so a lost task is just run again."""
    specs = [(entrant.spec, entrant.fingerprint) for entrant in entrants]
    games = _FEWEST_GAMES

    def tasks() -> Iterator[tuple[Any, ...]]:
        while part := list(islice(fixtures, games)):
            yield ruleset, specs, part

    with cluster.connect(address):
        for played, seconds in cluster.spread(_play_part, tasks()):
            growth = min(_TASK_SECONDS / seconds, 4)
            games = max(_FEWEST_GAMES, min(int(len(played) * growth), _MOST_GAMES))
            yield played


def _play_part(
    ruleset: Ruleset, specs: Sequence[tuple[Spec, str]], fixtures: Sequence[Fixture]
) -> tuple[list[Played], float]:
    for spec, fingerprint in specs:
        if (ruleset, fingerprint) not in _loaded:
            entrant = load_entrant(spec, ruleset)
            if entrant.fingerprint != fingerprint:
                raise InputError(f"agent {spec.name} is not the same on a worker as it is here")
            _loaded[ruleset, fingerprint] = entrant
    agents = [_loaded[ruleset, fingerprint].agent for _, fingerprint in specs]
    started = time.perf_counter()
    played = list(chain.from_iterable(referee.play(ruleset, agents, fixtures, threads=1)))
    return played, time.perf_counter() - started
