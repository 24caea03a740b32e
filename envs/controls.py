"""Which of its side's questions a learner answers, when a delegate answers the rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import Names
from warboard.engine.anniversary.data.tables import side_name
from warboard.engine.anniversary.terms import POWERS, Phase, Power
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices
from warboard.engine.ruleset import Ruleset

DEFAULT_DELEGATE = "greedy"
_PHASES = [phase.name.lower() for phase in Phase if phase != Phase.INCOME]


class Controls:
    """The questions put to the named powers in the named phases. With none named, all count."""

    def __init__(self, ruleset: Ruleset, names: str | Sequence[str]) -> None:
        with within("controls"):
            if ruleset.family != "anniversary":
                raise InputError(f"{ruleset.name} has no powers or phases to choose from")
            names = [names] if isinstance(names, str) else names
            if not isinstance(names, Sequence) or not names:
                raise InputError(f"must name powers or phases, not {brief(names)}")
            playing = [
                power.name.lower() for power in Power if ruleset.tables["playing"][0] >> power & 1
            ]
            known = Names("power or phase", [*playing, *_PHASES])
            chosen = {known.spelt(str(name)) for name in names}
        powers = [name for name in playing if name in chosen] or playing
        phases = [name for name in _PHASES if name in chosen] or _PHASES
        self.sides = {side_name(power) for power in powers}
        self._table = np.zeros((POWERS, len(Phase)), np.bool_)
        rows, columns = [Power[p.upper()] for p in powers], [Phase[p.upper()] for p in phases]
        self._table[np.ix_(rows, columns)] = True

    def cover(self, batch: Batch, games: Indices) -> NDArray[np.bool_]:
        """Whether the open question of each of `games` is the learner's."""
        return self._table[batch._states["asked"][games], batch._states["phase"][games]]
