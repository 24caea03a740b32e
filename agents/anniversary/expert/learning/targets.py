"""What each noted evaluation should have said: TD(λ) over rounds, region by region.

The round after a position counts in full, whoever moves when in it, and each later one for less.
"""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from warboard.agents.training.value.recipe import Samples
from warboard.engine.anniversary.terms import POWERS
from warboard.engine.core.state import Records


def _returns(
    rewards: NDArray[Any],
    expected: NDArray[Any],
    later: NDArray[Any],
    discount: float,
    td_lambda: float,
) -> NDArray[Any]:
    """For each turn that has a position a round `later`."""
    sums = np.concatenate([np.zeros_like(rewards[:1]), rewards.cumsum(axis=0)])
    returns = expected.copy()
    for index in np.flatnonzero(later < len(later))[::-1]:
        then = later[index]
        onward = (1 - td_lambda) * expected[then] + td_lambda * returns[then]
        returns[index] = sums[then] - sums[index] + discount * onward
    return returns


def samples(
    turns: Records, rows: Records, result: float, discount: float, td_lambda: float
) -> Samples:
    """`result` is the Axis's, from -1 to 1, or NaN if the game was not played out."""
    moments = turns["round_number"] * POWERS + turns["place"]
    later = np.searchsorted(moments, moments + POWERS)
    battles = _returns(turns["gains"], turns["battles"], later, discount, td_lambda)
    collected = (1 - discount) * turns["collected"]
    ownership = _returns(collected, turns["ownership"], later, discount, td_lambda)
    rows = rows[later[rows["turn"]] < len(turns)]
    found, places = rows["evaluation"], (rows["turn"], rows["region"])
    return {
        "inputs": found["inputs"].astype(np.float16),
        "stakes": found["stakes"].copy(),
        "prior_odds": found["prior_odds"].copy(),
        "worth": rows["worth"].copy(),
        "battles": (rows["sign"] * battles[places]).astype(np.float32),
        "ownership": np.clip(rows["sign"] * ownership[places], -1, 1).astype(np.float32),
        # The last round has no rows, so the positions are spread evenly over all of them.
        "summary": structured_to_unstructured(turns["summary"])[
            np.arange(len(rows)) * len(turns) // max(len(rows), 1)
        ],
        "result": np.full(len(rows), (1 + result) / 2, np.float32),
    }
