"""What each noted reading should have said: TD(λ) over rounds, region by region.

The round after a position counts in full, whoever moves when in it, and each later one for less.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.agents.training.value.recipe import Samples
from warboard.engine.anniversary.terms import POWERS
from warboard.engine.core.state import Records


def _returns(
    rewards: NDArray[Any],
    expected: NDArray[Any],
    later: NDArray[Any],
    discount: float,
    trust: float,
) -> NDArray[Any]:
    """For each turn that has a position a round `later`. `trust` is 1 - λ."""
    sums = np.concatenate([np.zeros_like(rewards[:1]), rewards.cumsum(axis=0)])
    returns = expected.copy()
    for index in np.flatnonzero(later < len(later))[::-1]:
        then = later[index]
        onward = trust * expected[then] + (1 - trust) * returns[then]
        returns[index] = sums[then] - sums[index] + discount * onward
    return returns


def samples(turns: Records, rows: Records, result: float, discount: float, trust: float) -> Samples:
    """`result` is the Axis's, from -1 to 1, or NaN if the game was not played out."""
    moments = turns["round_number"] * POWERS + turns["place"]
    later = np.searchsorted(moments, moments + POWERS)
    battles = _returns(turns["gains"], turns["battles"], later, discount, trust)
    tenure = _returns((1 - discount) * turns["collected"], turns["tenure"], later, discount, trust)
    rows = rows[later[rows["turn"]] < len(turns)]
    reading, places = rows["reading"], (rows["turn"], rows["region"])
    return {
        "inputs": reading["inputs"].astype(np.float16),
        "stakes": reading["stakes"].copy(),
        "odds": reading["odds"].copy(),
        "worth": rows["worth"].copy(),
        "battles": (rows["sign"] * battles[places]).astype(np.float32),
        "tenure": np.clip(rows["sign"] * tenure[places], -1, 1).astype(np.float32),
        # The last round has no rows, so the positions are spread evenly over all of them.
        "signs": turns["signs"][np.arange(len(rows)) * len(turns) // max(len(rows), 1)],
        "result": np.full(len(rows), (1 + result) / 2, np.float32),
    }
