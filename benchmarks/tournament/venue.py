"""Where and under what clock games are played. No game's moves depend on it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from warboard.benchmarks.tournament import confinement, on_ray, referee
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.referee import Report
from warboard.benchmarks.tournament.schedule import Fixture
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.engine import checks

Play = Callable[[Iterator[Fixture]], Generator[Report, None, None]]


@dataclass(frozen=True)
class Venue:
    threads: int | None = None
    ray: str | None = None
    timed: bool = False
    time_limit: float | None = None

    def receive(self, start: Start, entrants: Sequence[Entrant]) -> Play:
        """What plays these agents' fixtures. Those that cannot play here are refused now."""
        if self.threads is not None:
            checks.whole_number("threads", self.threads, 1, 1024)
        if self.ray is None:
            for entrant in entrants:
                if self.time_limit is not None and not entrant.shipped:
                    confinement.packed_agent(entrant)
            play = partial(referee.play, start, entrants, threads=self.threads)
            return partial(play, timed=self.timed, time_limit=self.time_limit)
        if any(entrant.spec is None for entrant in entrants):
            raise InputError("on Ray an agent is a spec, not an object")
        clock = self.timed, self.time_limit
        address = self.ray
        return lambda fixtures: on_ray.play(start, entrants, fixtures, address, *clock)
