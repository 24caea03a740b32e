"""The weights that are learned and stored, and how the network's layers share them.

- A *place* is a seat, counted in order of play from the one whose turn has ended.
- A *lane* is one number of the accumulator, which is the network's first layer.
- A *view* is the lanes that show the board as one place sees it. All views come from the same
  weights. The last lane of each is fixed, and counts that place's armies.
- A *zone* is a ring of squares round one capital, or else the rest of the board.
- A *spot* is the squares that share a row of weights: a single one, if it is near a capital.
- An *orbit* is the weights that trade jobs when the places are rotated. Each is drawn towards
  the mean of its orbit, so that what is learned for one place serves the others.

Among four, a view has few lanes. It tells apart only the squares round its own capital, and feeds
only its own logit.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert import deck, patterns
from warboard.engine.compile.shorts import BLOCK
from warboard.engine.core.state import Indices
from warboard.engine.half.state import MOST_ARMIES, SQUARES

ARMIES_IN_ONE = 32  # in the lane that counts them

# A horizon is a class of the rounds that are left. These are the most in each but the last.
_ROUNDS = (0, 1, 2, 3, 5, 8, 12, 20, 32, 56, 100)
HORIZONS = len(_ROUNDS) + 1
HORIZON_OF = np.searchsorted(_ROUNDS, np.arange(_ROUNDS[-1] + 2))

_RINGS = 4  # round a capital, which is the first
_APART = 0.4  # the share that a weight keeps of its difference from its orbit's mean
# How fast a far spot learns. Were it as fast as a near one, its noise would outweigh an invasion.
_FAR_DETAIL = 0.1
_FIRST_LEAD = 0.1  # logits for each army, before any learning

Tensors = dict[str, NDArray[np.float32]]


class Size(NamedTuple):
    seats: int
    width: int  # of the accumulator
    hidden: tuple[int, ...]
    patterns: int  # their lanes. With 0 only the contacts are left, and the deck is not seen

    @property
    def pooled(self) -> int:
        return max(self.patterns, BLOCK)

    def layers(self) -> dict[str, int]:
        """The width of each hidden layer, by the name of its weights."""
        return {f"middle{k + 1 if k else ''}": width for k, width in enumerate(self.hidden)}


def shapes(size: Size) -> dict[str, tuple[int, ...]]:
    """A force's row is the sum of what its spot, its zone and the whole board give it."""
    seats, width, hidden, lanes = size
    force, layers = (seats, MOST_ARMIES, width // seats - 1), dict[str, tuple[int, ...]]()
    for (name, units), inputs in zip(size.layers().items(), (width, *hidden), strict=False):
        layers |= {name: (units, inputs), f"{name}_bias": (HORIZONS, units)}
    if lanes:
        layers |= patterns.shapes(seats, lanes, _RINGS * seats + 1)
        layers |= {"from_patterns": (hidden[0], lanes), "deck": (deck.FACTS, width + lanes)}
    return {
        "spots": (int(spot_of(seats).max()) + 1, *force),
        "zones": (_RINGS * seats + 1, *force),
        "anywhere": force,
        "bias": (width,),
        "horizons": (HORIZONS, width),
        "seats": (seats, width),
        **layers,
        "direct": (seats, width),
        "last": (hidden[-1], seats),
        "lead": (HORIZONS,),
        "contacts": (2, MOST_ARMIES, MOST_ARMIES),  # [whether it moves first, its armies, theirs]
        "tempo": (HORIZONS, seats, seats),
    }


def first_weights(size: Size, seed: int) -> Tensors:
    """A value that knows only that more armies are better."""
    rng = np.random.default_rng(seed)
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes(size).items()}
    spreads = {name: 0.1 * (128 / weights[name].shape[1]) ** 0.5 for name in size.layers()}
    spreads = {"zones": 0.1, "anywhere": 0.01, **spreads, "direct": 0.005, "last": 0.01}
    for name, spread in spreads.items():
        weights[name][:] = rng.normal(0, spread, weights[name].shape)
    # Most forces are far from any capital, and would drown the rest.
    weights["zones"][_RINGS - 1 :: _RINGS] = weights["zones"][-1] = 0
    for name, orbits in _orbits(size).items():
        weights[name][:] = 0.1 if name.endswith("bias") else weights[name].take(orbits.min(0))
    weights["lead"][:] = _FIRST_LEAD
    # The contacts pass through a ReLU, which has no gradient at 0.
    weights["contacts"][:] = rng.normal(0, 0.003, weights["contacts"].shape)
    if size.patterns:
        patterns.fill_first(weights, rng)
        weights["from_patterns"][:] = rng.normal(0, 0.02, weights["from_patterns"].shape)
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


def _orbits(size: Size) -> dict[str, Indices]:
    """By tensor: the flat indices of each weight's orbit, along a new first axis."""
    seats, orbits = size.seats, {}
    indices = {
        name: np.arange(np.prod(shape)).reshape(shape) for name, shape in shapes(size).items()
    }
    by_place: dict[str, tuple[int, ...]] = {"bias": (0,), "horizons": (1,)}
    by_place |= dict.fromkeys([*size.layers(), "direct", "last"], (0, 1))
    by_place |= {f"{name}_bias": (1,) for name in size.layers()}
    for name, axes in by_place.items():
        steps = np.take(indices[name].shape, axes) // seats
        orbits[name] = np.array([np.roll(indices[name], k * steps, axes) for k in range(seats)])
    for name in ("spots", "zones", "anywhere") if seats > 2 else ():  # one enemy is like another
        owners = [[0, *np.roll(range(1, seats), turn)] for turn in range(seats - 1)]
        orbits[name] = np.array([indices[name].take(order, axis=-3) for order in owners])
    return orbits


@cache
def constants(size: Size) -> dict[str, NDArray[Any]]:
    """What `unfold` needs besides the weights."""
    seats, width, spots = size.seats, size.width // size.seats, spot_of(size.seats)
    squares = np.unique(spots, return_index=True)[1]  # one of each spot
    zone = _zone_of(seats)[squares]
    owner, spot, armies, view = np.indices((seats, len(squares), MOST_ARMIES, seats))
    seen = spots[np.argsort(_frames(seats))[view, squares[spot]]] * seats + (owner - view) % seats
    lanes = np.eye(size.width)[width - 1 :: width]
    counted = np.zeros((seats, MOST_ARMIES, width))
    counted[0, :, -1] = np.arange(1, MOST_ARMIES + 1) / ARMIES_IN_ONE
    near = _is_near(zone, seats)[:, None, None, None]
    told_apart = ((zone < _RINGS) | (seats == 2))[:, None, None, None]
    floats = {
        "zone_scale": np.where(near, 1.0, 0.4) * told_apart,
        "spot_scale": np.where(near, 0.35 * told_apart, _FAR_DETAIL * (seats == 2)),
        "army_scale": np.array([1.0] + [0.5] * (MOST_ARMIES - 1))[:, None],
        "widen": np.eye(width)[:-1],  # makes room for the lane that counts
        "counted": counted,
        "lanes": lanes,
        "learned": 1 - lanes.sum(0),
        "places": np.eye(seats),
        "facts": np.ones((deck.FACTS, 1)),
        "units": np.ones((size.hidden[0], 1)),
    }
    # A mask for each dense layer, of the views that may feed each place's units.
    linked = np.ones((2, 2)) if seats == 2 else np.eye(seats)  # [place, view]
    for name in (*size.layers(), "direct", "last"):
        floats[f"links {name}"] = np.kron(linked, np.ones(np.array(shapes(size)[name]) // seats))
    indices = {"zone": zone, "views": (seen * MOST_ARMIES + armies).ravel()}
    floats |= patterns.constants(seats, size.patterns)
    floats["deck_lanes"] = np.append(floats["learned"], floats["learned_lanes"].sum(0))
    indices["home"] = _zone_of(seats) * bool(size.patterns)
    indices |= {f"orbit {name}": orbits.ravel() for name, orbits in _orbits(size).items()}
    return indices | {name: array.astype(np.float32) for name, array in floats.items()}


def _take(array: NDArray[Any], axis: int, indices: Indices) -> NDArray[Any]:
    return array.take(indices, axis)


def unfold(
    size: Size, weights: Mapping[str, Any], c: Mapping[str, Any], take: Any = _take
) -> dict[str, Any]:
    """The tensors of `network.graph`. For torch's tensors, `take` is `torch.index_select`."""
    # 1. Draw each weight towards its orbit's mean.
    seats, w = size.seats, dict(weights)
    for name, own in weights.items():
        if f"orbit {name}" in c:
            shared = take(own.reshape(-1), 0, c[f"orbit {name}"]).reshape(-1, *own.shape).mean(0)
            w[name] = shared + _APART * (own - shared)

    # 2. In one view, each army adds a step to its force's row. A whole row is every place's view.
    steps = w["spots"] * c["spot_scale"] + take(w["zones"], 0, c["zone"]) * c["zone_scale"]
    steps = (steps + w["anywhere"] * 0.3) * c["army_scale"]
    view = steps.cumsum(2).reshape(-1, size.width // seats - 1) @ c["widen"]
    view = view.reshape(-1, *c["counted"].shape) + c["counted"]
    context = (w["bias"] + w["horizons"][:, None] + w["seats"]) * c["learned"]
    layers = patterns.unfold(w, c) | {
        "rows": take(view.reshape(-1, size.width // seats), 0, c["views"]).reshape(-1, size.width),
        "context": context.reshape(-1, size.width),
        "lead": w["lead"][:, None] * c["places"].sum(0),
        "tempo": w["tempo"].reshape(-1, seats),
    }

    # 3. The dense layers. Their biases depend on the horizon, and so are tables.
    for name in (*size.layers(), "direct", "last"):
        links = c[f"links {name}"].T if name == "last" else c[f"links {name}"]
        layers[f"{name}_weight"] = (w[name].T if name == "last" else w[name]) * links
        layers[f"{name}_bias"] = 0 * links[:, 0]
    blank = 0 * c["deck_lanes"]
    layers["deck"] = w.get("deck", blank * c["facts"]) * c["deck_lanes"]
    layers["from_patterns_weight"] = w.get("from_patterns", blank[size.width :] * c["units"])
    layers["from_patterns_bias"] = layers["middle_bias"]
    layers["worths_bias"] = layers["direct_bias"]
    return layers | {f"{name}_horizon": w[f"{name}_bias"] for name in size.layers()}
