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

    def __reduce__(self) -> tuple[Any, ...]:
        """Only its own rows, and not all the games that were saved with them."""
        own = save(self.ruleset, self._states, self._slots, self._rows)
        return Saved, (self.ruleset, own._states, own._slots, own._rows)

    def __repr__(self) -> str:
        return f"<Saved: {len(self)} of {self.ruleset.name}>"


def save(
    ruleset: Ruleset, states: Records, slots: Records, games: Indices, seeds: Indices | None = None
) -> Saved:
    saved = _blank(ruleset, len(games))
    _fill(saved, states, slots, games, seeds)
    return saved


def _blank(ruleset: Ruleset, size: int) -> Saved:
    return Saved(ruleset, allocate(ruleset.state_type, size), allocate(SLOT, size), np.arange(size))


def _fill(
    saved: Saved, states: Records, slots: Records, games: Indices, seeds: Indices | None = None
) -> None:
    seeds = np.full(len(games), KEEP_SEED) if seeds is None else seeds
    copy, tables = saved.ruleset.kernels.stepping.copy, saved.ruleset.tables
    copy(tables, states, slots, games, saved._states, saved._slots, saved._rows, seeds)


def joined(given: Any) -> Saved:
    """From a `Saved`, a live `Game`, or a list of either."""
    if isinstance(given, Saved):
        return given
    parts = [given] if isinstance(given, Game) else given
    if not _is_list_of(parts, (Game, Saved)):
        raise InputError(f"expected a Saved, a Game or a list of them, not {brief(given)}")
    if _is_list_of(parts, Game):
        return from_games(parts)
    ruleset, pieces = parts[0].ruleset, [joined(part) for part in parts]
    whole, start = _blank(ruleset, sum(map(len, pieces))), 0
    for piece in pieces:
        check_same_rules(ruleset, piece.ruleset)
        _fill(whole[start : start + len(piece)], piece._states, piece._slots, piece._rows)
        start += len(piece)
    return whole


def _is_list_of(given: Any, kinds: type | tuple[type, ...]) -> bool:
    return isinstance(given, Sequence) and bool(given) and all(isinstance(g, kinds) for g in given)


def from_games(given: Any) -> Saved:
    """From one live `Game`, or several of one ruleset."""
    games = [given] if isinstance(given, Game) else given
    if not _is_list_of(games, Game):
        raise InputError(f"expected a Game or a list of them, not {brief(given)}")
    ruleset = games[0]._source
    saved = _blank(ruleset, len(games))
    states, slots = saved._states, saved._slots
    for row, game in enumerate(games):
        check_same_rules(ruleset, game._source)
        with game._guard:
            if game.done:
                raise InputError(f"{ruleset.name}: the game is over")
            states[row], slots["identity"][row] = game._state[0], game._identity
    seed_slots(slots, np.array([game.seed for game in games], np.int64))
    return saved


def check_same_rules(wanted: Ruleset, given: Ruleset) -> None:
    if given is not wanted and given._config_json != wanted._config_json:
        other = "other options" if given.name == wanted.name else given.name
        raise InputError(f"these games are of {other}, and cannot be played as {wanted.name}")
