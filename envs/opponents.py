"""Who plays the seats that the learner does not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine.play import players
from warboard.engine.play.players import Named, Player
from warboard.engine.play.policies import Uniform
from warboard.engine.ruleset import Ruleset

Opponents = Named | Sequence[Named] | None


def resolve(opponents: Opponents, ruleset: Ruleset) -> list[Player]:
    """One or several agents, or their names or paths, as a list of agents. None is random play."""
    if opponents is None:
        return [Uniform()]
    several = isinstance(opponents, Sequence) and not isinstance(opponents, str)
    listed: Any = opponents if several else [opponents]
    resolved = [players.resolve(one, ruleset, "an opponent") for one in listed]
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
