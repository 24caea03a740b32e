"""For searches: the outcomes of an invasion, and choosing one in place of chance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, brief
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.records import temporary
from warboard.engine.core.state import Indices, Records
from warboard.engine.game import Game
from warboard.engine.half import rules
from warboard.engine.half.state import LOWEST_RANK, RANKS, STATE, State

__all__ = ["Outcomes", "force", "outcomes"]


class Outcomes(NamedTuple):
    """By card, and for a batch first by game. Without an invasion, no card has a chance."""

    cards: Indices  # 2 to 14, the ace
    chances: NDArray[np.float64]
    succeeds: NDArray[np.bool_]


def outcomes(played: Game | Batch, actions: ArrayLike, games: ArrayLike | None = None) -> Outcomes:
    """What a legal action would lead to, in a game or in each of a batch's `games`."""
    batch = Batch._holding(played) if isinstance(played, Game) else played
    states, chosen = _selected(batch, games)
    name, error = f"{batch.ruleset.name}: actions", checks.IllegalActionError
    numbers = checks.integers(name, checks.listed(actions), len(chosen), error)
    chances, succeeds = np.zeros((len(chosen), RANKS)), np.zeros((len(chosen), RANKS), np.bool_)
    with batch._guard:
        batch._check(chosen, numbers)
        _weigh(batch.ruleset.tables, states, chosen, numbers, chances, succeeds)
    cards = LOWEST_RANK + np.arange(RANKS)
    if isinstance(played, Game):
        return Outcomes(cards, chances[0], succeeds[0])
    return Outcomes(cards, chances, succeeds)


def force(played: Game | Batch, cards: ArrayLike, games: ArrayLike | None = None) -> None:
    """Make the next invasion draw an unseen card, or with 0 leave it to chance.

    Reseeding a copy undoes it. The game has no replay afterwards.
    """
    states, chosen = _selected(played, games)
    ranks = checks.integers("cards", checks.listed(cards), len(chosen))
    forced = ranks != 0
    if ((ranks[forced] < LOWEST_RANK) | (ranks[forced] >= LOWEST_RANK + RANKS)).any():
        raise InputError(f"cards must be from {LOWEST_RANK} to {LOWEST_RANK + RANKS - 1}, or 0")
    with played._guard:
        left = states["unseen"][chosen[forced], ranks[forced] - LOWEST_RANK]
        if not left.all():
            raise InputError(f"cards: no {ranks[forced][left.argmin()]} is left in the deck")
        states["next_card"][chosen] = ranks
        if isinstance(played, Game) and forced.any():
            played._actions = None


def _selected(played: Game | Batch, games: ArrayLike | None) -> tuple[Records, Indices]:
    if not isinstance(played, Game | Batch) or played.ruleset.state_type is not STATE:
        shown = played.ruleset.name if isinstance(played, Game | Batch) else brief(played)
        raise InputError(f"only a Game or a Batch of WWII 1/2 draws cards, not {shown}")
    if isinstance(played, Batch):
        return played._states, played._select(games)
    if games is not None:
        raise InputError("games: a Game is only one")
    return played._state, np.zeros(1, np.int64)


@jit
def _weigh(
    tables: Records,
    states: Records,
    games: Indices,
    actions: Indices,
    chances: NDArray[np.float64],
    succeeds: NDArray[np.bool_],
) -> None:
    """An answer to any of a move's questions may be its last, so it is tried on a copy."""
    t = tables[0]
    trial: State = temporary(STATE)
    for k in range(len(games)):
        s = states[games[k]]
        rules.copy(t, trial, s)
        trial.next_card = LOWEST_RANK + wide(np.argmax(s.unseen))
        rules.step(t, trial, actions[k])
        for rank in range(0 if trial.next_card else RANKS):
            chances[k, rank] = s.unseen[rank] / s.cards_left
            limit = t.chart[trial.move_armies, trial.move_defenders]
            succeeds[k, rank] = LOWEST_RANK + rank < limit  # H-9
