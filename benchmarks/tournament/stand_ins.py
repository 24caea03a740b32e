"""Keeping games of one seed, which have the same cards and dice, from one object's memory."""

from collections import Counter
from typing import TYPE_CHECKING

from warboard.agents.base import Agent
from warboard.benchmarks.tournament.entrants import Entrant, load_again
from warboard.engine.ruleset import Ruleset

if TYPE_CHECKING:
    from warboard.benchmarks.tournament.confinement import Confined

_MOST_KEPT = 64  # objects. Any more serve for one game each
_MOST_SEEDS = 2**17  # remembered. Then all the objects make way for new ones


class Local:
    """An object in this process. The games of two of these are never in one view."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent


class StandIns:
    """The objects that play for one entrant. None of them is given a seed twice."""

    def __init__(self, entrant: Entrant, ruleset: Ruleset, time_limit: float | None) -> None:
        self.entrant, self._ruleset = entrant, ruleset
        self._kept: list[Local | Confined] = []
        self._uses: Counter[int] = Counter()
        self._loaded_is_unused = True
        self._confinement = None
        if time_limit is not None and not entrant.shipped:
            from warboard.benchmarks.tournament.confinement import Confinement

            self._confinement = Confinement(entrant, ruleset, time_limit)

    def take(self, seed: int) -> "Local | Confined":
        """Who plays one more game of this seed."""
        if len(self._uses) == _MOST_SEEDS:
            self._kept, self._uses = [], Counter()
        place = self._uses[seed]
        if not self.entrant.shipped:
            self._uses[seed] += 1
        if place >= _MOST_KEPT:
            return self._new()
        if place == len(self._kept):
            self._kept.append(self._new())
        return self._kept[place]

    def close(self) -> None:
        if self._confinement is not None:
            self._confinement.close()

    def _new(self) -> "Local | Confined":
        entrant = self.entrant
        if self._confinement is not None:
            return self._confinement.new_object()
        if entrant.spec is None or self._loaded_is_unused:
            self._loaded_is_unused = False
            return Local(entrant.agent)
        return Local(load_again(entrant.spec, entrant.fingerprint, self._ruleset))
