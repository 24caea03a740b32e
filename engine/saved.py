"""Games set aside, to be loaded into a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from warboard.configs.errors import InputError, brief
from warboard.engine import checks
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.game import Game
from warboard.engine.play.slots import SLOT, seed_slots
from warboard.engine.play.stepping import KEEP_SEED
from warboard.engine.ruleset import Ruleset


class Saved:
    """Copies of live games, from `Batch.save` or `View.save`. `saved[rows]` is some of them."""

    def __init__(self, ruleset: Ruleset, states: Records, slots: Records, rows: Indices) -> None:
        self.ruleset = ruleset
        self._states, self._slots, self._rows = states, slots, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: ArrayLike | slice) -> "Saved":
        if not isinstance(rows, slice):
            rows = checks.indices("rows", checks.listed(rows), None, len(self))
        return Saved(self.ruleset, self._states, self._slots, self._rows[rows].copy())

    __iter__ = None  # or Python would index it until an IndexError

    def __repr__(self) -> str:
        return f"<Saved: {len(self)} of {self.ruleset.name}>"


def save(
    ruleset: Ruleset, states: Records, slots: Records, games: Indices, seeds: Indices | None = None
) -> Saved:
    rows = np.arange(len(games))
    saved = Saved(ruleset, allocate(states.dtype, len(rows)), allocate(SLOT, len(rows)), rows)
    seeds = np.full(len(rows), KEEP_SEED) if seeds is None else seeds
    copy = ruleset.kernels.stepping.copy
    copy(ruleset.tables, states, slots, games, saved._states, saved._slots, rows, seeds)
    return saved


def from_games(given: Any) -> Saved:
    """From one live `Game`, or several of one ruleset."""
    games = [given] if isinstance(given, Game) else given
    if not isinstance(games, Sequence) or not games or not all(isinstance(g, Game) for g in games):
        raise InputError(f"expected a Game or a list of them, not {brief(given)}")
    ruleset = games[0].ruleset
    states, slots = allocate(ruleset.state_type, len(games)), allocate(SLOT, len(games))
    for row, game in enumerate(games):
        check_same_rules(ruleset, game.ruleset)
        with game._guard:
            if game.done:
                raise InputError(f"{ruleset.name}: the game is over")
            states[row], slots["identity"][row] = game._state[0], game._identity
    seed_slots(slots, np.array([game.seed for game in games], np.int64))
    return Saved(ruleset, states, slots, np.arange(len(games)))


def check_same_rules(wanted: Ruleset, given: Ruleset) -> None:
    if given is not wanted and given._config_json != wanted._config_json:
        other = "other options" if given.name == wanted.name else given.name
        raise InputError(f"these games are of {other}, and cannot be played as {wanted.name}")
