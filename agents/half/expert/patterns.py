"""The weights of the patterns, which let the value see how neighbouring forces bear on each other.

Each square has its own lanes. Their sums are a row for what stands on it, by its zone, and a
*message* from each neighbour, which depends on what stands on both. After a ReLU they are added up
over the board. So a lane can tell that a force is both attacked and backed, wherever it stands.

A *kind* is what stands on a square: 0 for nothing, and then each place's 1 to 10 armies.

The first lanes are fixed, two for each place. They carry what its *contacts* gain and cost it: a
number of armies for each force and each enemy beside it, by one table.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.shorts import BLOCK
from warboard.engine.half.state import MOST_ARMIES, MOST_SEATS, OWNER_SHIFT, SQUARES

POOLED = 0.25  # what a square's lane counts for in the sum over the board
CELLS = (MOST_SEATS - 1 << OWNER_SHIFT) + MOST_ARMIES + 1

_RANK, _FILE = divmod(np.arange(SQUARES)[:, None], 8)
_UP, _RIGHT = np.array([(up, right) for up in (-1, 0, 1) for right in (-1, 0, 1) if up or right]).T
# [square, direction]. SQUARES stands for what is off the board.
NEIGHBOURS = np.where(
    (_RANK + _UP | _FILE + _RIGHT) & ~7, SQUARES, 8 * (_RANK + _UP) + _FILE + _RIGHT
).astype(np.uint8)

_CONTACT_SCALE = 0.3  # armies for each 1.0 of a weight
_FURTHER_ARMY = 0.35  # how much a step from one number of armies to the next counts

Tensors = dict[str, NDArray[np.float32]]


def cells_of(seats: int) -> NDArray[np.int64]:
    """By kind: the cell of a board, with a place for its owner."""
    forces = (np.arange(seats)[:, None] << OWNER_SHIFT) + np.arange(1, MOST_ARMIES + 1)
    return np.append(0, forces)


def shapes(seats: int, lanes: int, zones: int) -> dict[str, tuple[int, ...]]:
    kinds, learned = len(cells_of(seats)), lanes - 2 * seats
    return {
        "pairs": (kinds, kinds, learned),  # [the square's kind, its neighbour's]
        "pair_steps": (kinds, kinds, learned),  # each also counts for all larger forces
        "homes": (zones, kinds, learned),
        "home_steps": (kinds, learned),
        "worths": (seats, learned),  # in armies, to each place
    }


def fill_first(weights: Tensors, rng: np.random.Generator) -> None:
    for name, spread in {"pair_steps": 0.5, "home_steps": 0.3, "homes": 0.1}.items():
        weights[name][:] = rng.normal(0, spread, weights[name].shape)
    weights["pair_steps"][:, 0] = 0


@cache
def constants(seats: int, lanes: int) -> Tensors:
    """What `unfold` needs besides the weights."""
    place, armies = divmod(cells_of(seats), 1 << OWNER_SHIFT)
    force, fixed, lanes = armies > 0, 2 * seats, max(lanes, BLOCK)
    alike = (place[:, None] == place) & (force[:, None] == force)
    # The first place has just moved, so it is the last to move again.
    first = (place[:, None] - 1) % seats < (place - 1) % seats
    signs = np.kron(np.eye(seats), [1, -1]) @ np.eye(fixed, lanes)  # [place, lane]
    enemies = (place[:, None] != place) & force[:, None] & force
    floats = {
        "ladder": alike * (armies[:, None] >= armies) * np.where(armies > 1, _FURTHER_ARMY, 1),
        "by_armies": armies[:, None] == np.arange(1, MOST_ARMIES + 1),
        "in_order": np.stack([enemies & ~first, enemies & first]),
        "contact_lanes": signs[place][:, None] * _CONTACT_SCALE,
        "contact_worths": signs / POOLED,
        "learned_lanes": np.eye(lanes)[fixed:],
    }
    return {name: array.astype(np.float32) for name, array in floats.items()}


def unfold(w: Mapping[str, Any], c: Mapping[str, Any]) -> dict[str, Any]:
    """`messages` by two kinds, `homes` by zone and kind, and the lanes' worth to each place."""
    contacts = (c["by_armies"] @ w["contacts"] @ c["by_armies"].T * c["in_order"]).sum(0)
    messages, worths = contacts[:, :, None] * c["contact_lanes"], c["contact_worths"]
    homes = 0 * c["contact_lanes"][None, :, 0]
    if "pairs" in w:
        ladder, widen = c["ladder"], c["learned_lanes"]
        steps = ladder @ (ladder @ w["pair_steps"]).swapaxes(0, 1)
        messages = messages + (0.3 * steps.swapaxes(0, 1) + 0.5 * w["pairs"]) @ widen
        homes = (ladder @ w["home_steps"] + w["homes"]) @ widen
        worths = worths + w["worths"] @ widen
    return {"messages": messages, "homes": homes, "worths_weight": worths}
