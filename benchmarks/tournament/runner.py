"""Where games are played, and how they are timed."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from warboard.benchmarks.tournament import agent_process, on_ray, referee
from warboard.benchmarks.tournament.entrants import Entrant
from warboard.benchmarks.tournament.schedule import Scheduled
from warboard.benchmarks.tournament.starts import Start
from warboard.configs.errors import InputError
from warboard.engine import checks


@dataclass(frozen=True)
class Runner:
    threads: int | None = None
    ray: str | None = None
    timed: bool = False
    time_limit: float | None = None

    def check(self, entrants: Sequence[Entrant]) -> None:
        """Refuse what cannot be played this way, before anything is written."""
        if self.threads is not None:
            checks.whole_number("threads", self.threads, 1, 1024)
        for entrant in entrants:
            if self.ray is not None and entrant.spec is None:
                raise InputError("on Ray an agent is a spec, not an object")
            if self.time_limit is not None and not entrant.shipped:
                agent_process.packed_agent(entrant)

    def play(
        self, start: Start, entrants: Sequence[Entrant], schedule: Iterator[Scheduled]
    ) -> Generator[referee.Update, None, None]:
        if self.ray is not None:
            return on_ray.play(start, entrants, schedule, self.ray, self.timed, self.time_limit)
        return referee.play(start, entrants, schedule, self.threads, self.timed, self.time_limit)
