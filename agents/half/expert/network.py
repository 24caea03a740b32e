"""The weights of the value, and their rounding into the record that compiled code reads.

The value is each seat's chance of winning once a turn has ended, seen by the seat that played it:

    sums     a row for each force on the board, and one for the context     (FIRST)
    first    relu(sums)
    second   relu(middle @ first + middle_bias)                             (SECOND)
    logits   direct @ first + last @ second + a lead in armies + tempo      (a place each)

The lead includes what each force's contacts with enemies are worth.

A *place* counts seats in order of play from that seat. The sums hold one *view* of the board for
each place, made with the same weights. The last lane of a view is fixed, and counts its armies.
The layers above mostly share their weights among the places too.

Among four, a view has few lanes. It tells apart only the squares round its own capital, and feeds
only its own logit.
"""

from collections.abc import Mapping
from functools import cache
from itertools import permutations
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.core.state import Indices, Records, allocate, record_type
from warboard.engine.half.state import MOST_ARMIES, MOST_SEATS, OWNER_SHIFT, SQUARES

FIRST, SECOND = 128, 32
ARMIES_IN_ONE = 32  # in the lane that counts them
UNIT = 512  # 1.0 in the sums. Whole numbers add exactly, and in any order

# The most rounds left in each horizon but the last.
_ROUNDS = (0, 1, 2, 3, 5, 8, 12, 20, 32, 56, 100)
HORIZONS = len(_ROUNDS) + 1
HORIZON_OF = np.searchsorted(_ROUNDS, np.arange(_ROUNDS[-1] + 2))

CONTACT_SCALE = 0.3  # armies for each 1.0 of a weight
_CELLS = MOST_SEATS << OWNER_SHIFT
_RINGS = 4  # round a capital, which is the first
_APART = 0.4  # how far a weight may differ from those that do its job for the other places
# How fast a far spot learns. Were it as fast as a near one, its noise would outweigh an invasion.
_FAR_DETAIL = 0.1
_FIRST_LEAD = 0.1  # logits for each army, before any learning

Lanes = NDArray[np.int16]
Floats = NDArray[np.float64]
Tensors = dict[str, NDArray[np.float32]]


class Network(Protocol):
    """Whole numbers are in `UNIT`s."""

    # [owner's place, square, armies]. No armies add nothing.
    rows: Annotated[Lanes, np.int16, (MOST_SEATS, SQUARES, MOST_ARMIES + 1, FIRST)]
    context: Annotated[Lanes, np.int16, (HORIZONS, MOST_SEATS, FIRST)]  # [horizon, seat]
    middle: Annotated[Lanes, np.int16, (SECOND, FIRST)]
    direct: Annotated[Lanes, np.int16, (HORIZONS, MOST_SEATS, FIRST)]  # [horizon, place]
    contacts: Annotated[NDArray[np.float32], np.float32, (_CELLS, _CELLS)]  # armies, to the first
    lead: Annotated[Floats, np.float64, (HORIZONS,)]  # logits for each army
    middle_bias: Annotated[Floats, np.float64, (HORIZONS, SECOND)]
    last: Annotated[Floats, np.float64, (SECOND, MOST_SEATS)]
    tempo: Annotated[Floats, np.float64, (HORIZONS, MOST_SEATS, MOST_SEATS)]  # [., seat, place]


NETWORK = record_type(Network)


def shapes(seats: int) -> dict[str, tuple[int, ...]]:
    """A force's row is the sum of what its spot, its zone and the whole board give it."""
    force = (seats, MOST_ARMIES, FIRST // seats - 1)
    return {
        "spots": (int(spot_of(seats).max()) + 1, *force),
        "zones": (_RINGS * seats + 1, *force),
        "anywhere": force,
        "bias": (FIRST,),
        "horizons": (HORIZONS, FIRST),
        "seats": (seats, FIRST),
        "middle": (SECOND, FIRST),
        "middle_bias": (HORIZONS, SECOND),
        "direct": (seats, FIRST),
        "last": (SECOND, seats),
        "lead": (HORIZONS,),
        "contacts": (2, MOST_ARMIES, MOST_ARMIES),  # [whether it moves first, its armies, theirs]
        "tempo": (HORIZONS, seats, seats),
    }


def first_weights(seats: int, seed: int) -> Tensors:
    """A value that knows only that more armies are better."""
    rng = np.random.default_rng(seed)
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes(seats).items()}
    spreads = {"zones": 0.1, "anywhere": 0.01, "middle": 0.1, "direct": 0.005, "last": 0.01}
    for name, spread in spreads.items():
        weights[name][:] = rng.normal(0, spread, weights[name].shape)
    # Most forces are far from any capital, and would drown the rest.
    weights["zones"][_RINGS - 1 :: _RINGS] = weights["zones"][-1] = 0
    for name, orbits in _orbits(seats).items():
        weights[name][:] = weights[name].take(orbits.min(0))
    weights["bias"][:] = weights["middle_bias"][:] = 0.1
    weights["lead"][:] = _FIRST_LEAD
    return weights


def _frames(seats: int) -> Indices:
    """[place, square in that place's frame]: the square in the first place's."""
    board = np.arange(SQUARES).reshape(8, 8)
    return np.array([np.rot90(board, -place * 4 // seats).ravel() for place in range(seats)])


def _zone_of(seats: int) -> Indices:
    """By square: the rings round each place's capital, and then the rest of the board."""
    ring = np.maximum(*divmod(np.argsort(_frames(seats)), 8))  # [place, square]
    return np.where(ring.min(0) < _RINGS, _RINGS * ring.argmin(0) + ring.min(0), _RINGS * seats)


def _is_near(zone: Indices, seats: int) -> NDArray[np.bool_]:
    return (zone < _RINGS * seats) & (zone % _RINGS < _RINGS - 1)


@cache
def spot_of(seats: int) -> Indices:
    """By square. One near a capital is a spot by itself.

    Another shares its spot with its mirror image, or among four with the rest of its zone.
    """
    zone, squares = _zone_of(seats), np.arange(SQUARES)
    shared = np.minimum(squares, squares.reshape(8, 8).T.ravel()) if seats == 2 else SQUARES + zone
    return np.unique(np.where(_is_near(zone, seats), squares, shared), return_inverse=True)[1]


def _orbits(seats: int) -> dict[str, Indices]:
    """For each weight, the flat indices of it and its like, on a new first axis."""
    by_place: dict[str, tuple[int, ...]] = {"bias": (0,), "horizons": (1,), "middle_bias": (1,)}
    by_place |= dict.fromkeys(["middle", "direct", "last"], (0, 1))
    orbits = {}
    for name, axes in by_place.items():
        shape = shapes(seats)[name]
        index, steps = np.arange(np.prod(shape)).reshape(shape), np.take(shape, axes) // seats
        orbits[name] = np.array([np.roll(index, turn * steps, axes) for turn in range(seats)])
    for name in ("spots", "zones", "anywhere") if seats > 2 else ():  # one enemy is like another
        index = np.arange(np.prod(shapes(seats)[name])).reshape(shapes(seats)[name])
        owners = [[0, *np.roll(range(1, seats), turn)] for turn in range(seats - 1)]
        orbits[name] = np.array([index.take(order, axis=-3) for order in owners])
    return orbits


@cache
def constants(seats: int) -> dict[str, NDArray[Any]]:
    """What `unfold` needs besides the weights."""
    width, spots = FIRST // seats, spot_of(seats)
    squares = np.unique(spots, return_index=True)[1]  # one of each spot
    zone = _zone_of(seats)[squares]
    owner, spot, armies, view = np.indices((seats, len(squares), MOST_ARMIES, seats))
    seen = spots[np.argsort(_frames(seats))[view, squares[spot]]] * seats + (owner - view) % seats
    lanes = np.eye(FIRST)[width - 1 :: width]
    counted = np.zeros((seats, MOST_ARMIES, width))
    counted[0, :, -1] = np.arange(1, MOST_ARMIES + 1) / ARMIES_IN_ONE
    near = _is_near(zone, seats)[:, None, None, None]
    heed = ((zone < _RINGS) | (seats == 2))[:, None, None, None]
    linked = np.ones((2, 2)) if seats == 2 else np.eye(seats)  # [place, view]
    floats = {
        "links middle": np.kron(linked, np.ones((SECOND // seats, width))),
        "links direct": np.kron(linked, np.ones((1, width))),
        "links last": np.kron(linked, np.ones((SECOND // seats, 1))),
        "zoning": np.where(near, 1.0, 0.4) * heed,
        "steps": np.array([1.0] + [0.5] * (MOST_ARMIES - 1))[:, None],  # each army adds to a row
        "detail": np.where(near, 0.35 * heed, _FAR_DETAIL * (seats == 2)),
        "widen": np.eye(width)[:-1],
        "counted": counted,
        "lanes": lanes,
        "learned": 1 - lanes.sum(0),
    }
    places = {"zone": zone, "views": (seen * MOST_ARMIES + armies).ravel()}
    places |= {f"like {name}": orbits.ravel() for name, orbits in _orbits(seats).items()}
    return places | {name: array.astype(np.float32) for name, array in floats.items()}


def unfold(weights: Mapping[str, Any], c: Mapping[str, Any], take: Any) -> dict[str, Any]:
    """The weights as they act, with `rows` by spot and `context`.

    They may be arrays or tensors. `take` picks on axis 0.
    """
    seats, w = len(weights["seats"]), dict(weights)
    for name, own in weights.items():
        if f"like {name}" in c:
            shared = take(own.reshape(-1), c[f"like {name}"]).reshape(-1, *own.shape).mean(0)
            w[name] = shared + _APART * (own - shared)
    for name in ("middle", "direct", "last"):
        w[name] = w[name] * c[f"links {name}"]
    steps = w["spots"] * c["detail"] + take(w["zones"], c["zone"]) * c["zoning"]
    steps = steps + w["anywhere"] * 0.3
    view = (steps * c["steps"]).cumsum(2).reshape(-1, FIRST // seats - 1) @ c["widen"]
    view = view.reshape(-1, *c["counted"].shape) + c["counted"]
    rows = take(view.reshape(-1, FIRST // seats), c["views"])
    context = (w["bias"] + w["horizons"][:, None] + w["seats"]) * c["learned"]
    return w | {"rows": rows.reshape(seats, -1, MOST_ARMIES, FIRST), "context": context}


def _by_cells(contacts: NDArray[np.float32]) -> NDArray[np.float32]:
    """The first place has just moved, so it is the last to move again."""
    table = np.zeros((MOST_SEATS, 1 << OWNER_SHIFT) * 2, np.float32)
    for place, other in permutations(range(MOST_SEATS), 2):
        first = (place - 1) % MOST_SEATS < (other - 1) % MOST_SEATS
        table[place, 1 : MOST_ARMIES + 1, other, 1 : MOST_ARMIES + 1] = contacts[int(first)]
    return table.reshape(_CELLS, _CELLS) * np.float32(CONTACT_SCALE)


def _rounded(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.rint(weights * UNIT).clip(-(2**15), 2**15 - 1)


def write(weights: Tensors, record: Records) -> Records:
    """Fill one record that begins as `Network` does."""
    seats = len(weights["seats"])
    weights = unfold(weights, constants(seats), np.ndarray.__getitem__)
    lanes = constants(seats)["lanes"] * ARMIES_IN_ONE
    direct = weights["direct"] + weights["lead"][:, None, None] * (lanes - lanes.mean(0))
    record["rows"][0, :seats, :, 1:] = _rounded(weights["rows"])[:, spot_of(seats)]
    record["context"][0, :, :seats] = _rounded(weights["context"])
    record["middle"][0] = _rounded(weights["middle"])
    record["direct"][0, :, :seats] = _rounded(direct)
    record["contacts"][0] = _by_cells(weights["contacts"])
    record["lead"][0] = weights["lead"]
    record["middle_bias"][0] = weights["middle_bias"]
    record["last"][0, :, :seats] = weights["last"]
    record["tempo"][0, :, :seats, :seats] = weights["tempo"]
    return record


def compiled(weights: Tensors) -> Records:
    return write(weights, allocate(NETWORK, 1))
