"""What each noted evaluation should have said, by TD(λ).

For a region, the round after a position counts in full, whoever moves when in it, and each later
one for less. For the whole board, each verdict learns from the next.
"""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from warboard.agents.training.value.recipe import Samples
from warboard.engine.anniversary.terms import POWERS
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Records

Floats = NDArray[np.float32]

_VICTORY = 0.2  # added to the winner's lead at the end, so that it prefers to win sooner


@jit
def _returns(
    rewards: Floats, expected: Floats, later: NDArray[Any], discount: float, td_lambda: float
) -> Floats:
    """For each turn that has a position a round `later`. The others keep what was expected."""
    returns = expected.copy()
    for index in range(len(later) - 1, -1, -1):
        then = later[index]
        for region in range(rewards.shape[1] if then < len(later) else 0):
            onward = (1 - td_lambda) * expected[then, region] + td_lambda * returns[then, region]
            total = discount * onward
            for turn in range(index, then):
                total += rewards[turn, region]
            returns[index, region] = total
    return returns


def _later(turns: Records) -> NDArray[Any]:
    moments = turns["round_number"] * POWERS + turns["place"]
    return np.searchsorted(moments, moments + POWERS)


def by_region(turns: Records, discount: float, td_lambda: float) -> tuple[Floats, Floats]:
    """The Axis's gains in battle and its ownership, by turn and region."""
    later, collected = _later(turns), (1 - discount) * turns["collected"]
    gains, battles, ownership = (turns[key].copy() for key in ("gains", "battles", "ownership"))
    return (
        _returns(gains, battles, later, discount, td_lambda),
        _returns(collected, ownership, later, discount, td_lambda).clip(-1, 1),
    )


def of_regions(turns: Records, rows: Records, discount: float, td_lambda: float) -> Samples:
    """For the regions' network."""
    battles, ownership = by_region(turns, discount, td_lambda)
    kept = np.flatnonzero(_later(turns)[rows["turn"]] < len(turns))
    found, signs = rows["evaluation"], rows["sign"][kept].astype(np.float32)
    places = rows["turn"][kept], rows["region"][kept]
    return {
        "inputs": found["inputs"][kept].astype(np.float16),
        "stakes": found["stakes"][kept],
        "prior_odds": found["prior_odds"][kept],
        "worth": rows["worth"][kept],
        "battles": signs * battles[places],
        "ownership": signs * ownership[places],
    }


def of_summaries(turns: Records, count: int, result: float) -> Samples:
    """`count` rows, spread evenly. `result` is the Axis's, or NaN for an unfinished game."""
    chosen = np.arange(count) * len(turns) // max(count, 1)
    return {
        "summary": structured_to_unstructured(turns["summary"])[chosen],
        "result": np.full(count, (1 + result) / 2, np.float32),
    }


@jit
def of_verdicts(
    notes: Records, result: float, lead: float, discount: float, td_lambda: float
) -> Floats:
    """The result and the margin for each note, for the side that it was said to.

    `result` and `lead` are the Axis's at the end; with a result of NaN, the last note stands for
    them. `discount` and `td_lambda` are for one turn.
    """
    targets = np.empty((len(notes), 2), np.float32)
    margin = lead + _VICTORY * result
    if np.isnan(result):
        result, margin = notes[-1].result, notes[-1].margin
    for index in range(len(notes) - 1, -1, -1):
        note = notes[index]
        targets[index, 0], targets[index, 1] = note.sign * result, note.sign * margin
        # A turn has about four notes.
        result += (1 - td_lambda**0.25) * (note.result - result)
        margin += (1 - td_lambda**0.25) * (note.margin - margin)
        if not np.isnan(note.lead):
            margin += (1 - discount) * (note.lead - margin)
    return targets
