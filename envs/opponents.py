"""Who plays the seats that the learner does not."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib import metadata
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine.core import stepping
from warboard.engine.core.state import Indices
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View


@runtime_checkable
class Opponent(Protocol):
    def act(self, view: View) -> ArrayLike:
        """One legal action for each row of `view`."""


Named = Opponent | str | os.PathLike[str]
Opponents = Named | Sequence[Named] | None


class _Random:
    def act(self, view: View) -> Indices:
        actions = np.empty(len(view), np.int64)
        stepping.sample_seeded(view.masks.view(np.uint8), view.seeds, actions)
        return actions


@cache
def _loader() -> Callable[[str, Ruleset], Opponent]:
    """Agents lie above this layer, so they offer their names to it through an entry point."""
    for entry in metadata.entry_points(group="warboard.opponents", name="load"):
        loader: Callable[[str, Ruleset], Opponent] = entry.load()
        return loader
    raise InputError("opponents can be named only when warboard is installed; pass an agent")


def resolve(opponents: Opponents, ruleset: Ruleset) -> list[Opponent]:
    """One or several agents, or their names or paths, as a list of agents. None is random play."""
    if opponents is None:
        return [_Random()]
    several = isinstance(opponents, Sequence) and not isinstance(opponents, str)
    resolved = []
    for opponent in opponents if several else [opponents]:  # type: ignore[union-attr]
        if isinstance(opponent, str | os.PathLike):
            opponent = _loader()(os.fspath(opponent), ruleset)
        if isinstance(opponent, type) or not isinstance(opponent, Opponent):
            raise InputError(f"an opponent is a name or an object with act(view), not {opponent!r}")
        resolved.append(opponent)
    if not resolved:
        raise InputError("opponents must not be empty")
    return resolved


def cumulative_shares(weights: ArrayLike | None, count: int) -> NDArray[np.float64]:
    """Where each opponent's part of the interval from 0 to 1 ends."""
    try:
        shares = np.ones(count) if weights is None else np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"weights must be numbers, not {weights!r}") from None
    if shares.shape != (count,):
        raise InputError(f"weights must have one number for each of the {count} opponents")
    if not (np.isfinite(shares).all() and shares.min() >= 0 and shares.max() > 0):
        raise InputError("weights must be finite, not negative and not all 0")
    totals = np.cumsum(shares / shares.max())
    return totals / totals[-1]
