"""The value's network, and the record of rounded weights with which the search runs it.

The value is each seat's chance of winning once a turn has ended, seen by the seat that played it.
A *place* counts seats in order of play from that seat.

It is an NNUE: its first layer, the accumulator, is a sum of rows that the search updates a force at
a time. The search therefore has a compiled form of its own, in `value.py`, which adds in 16 bits.
The record's type has the network's size in it, so each size is compiled once.
"""

from functools import cache
from itertools import permutations
from typing import Annotated, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert.weights import (
    ARMIES_IN_ONE,
    HORIZONS,
    Size,
    Tensors,
    constants,
    spot_of,
    unfold,
)
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import ONE_ROW, Index, Rows, dense, read, relu, table_sum
from warboard.engine.core.state import Records, allocate, record_type
from warboard.engine.half.state import MOST_ARMIES, MOST_SEATS, OWNER_SHIFT, SQUARES

UNIT = 512  # 1.0 in the accumulator. Whole numbers add exactly, and in any order
WIDTH, LAYERS, UNITS = "width", "layers", "units"  # in a shape, for `sized` to fill in
_CELLS = MOST_SEATS << OWNER_SHIFT
_FORCES, _CONTACTS = Rows("force_count", SQUARES), Rows("contact_count", 8 * SQUARES)

Lanes = NDArray[np.int16]
Floats = NDArray[np.float64]


class Sample(Protocol):
    """A board, as rows of the network's tables."""

    army_leads: Annotated[NDArray[np.float32], np.float32, (MOST_SEATS,)]  # over the mean, by place
    horizon: Annotated[int, np.int16]
    context: Annotated[int, np.int16]  # [horizon, seat]
    force_count: Annotated[int, np.int16]
    contact_count: Annotated[int, np.int16]
    forces: Annotated[Lanes, np.int16, (_FORCES.most,)]  # [place, spot, armies]
    # For each force and each enemy beside it: [place, whether it moves first, armies, theirs].
    contacts: Annotated[Lanes, np.int16, (_CONTACTS.most,)]


SAMPLE = record_type(Sample)


@cache
def graph(size: Size) -> Graph:
    """Besides the logits, by place, its outputs are each layer's sums before its ReLU."""
    seats, horizon, context = size.seats, Index("horizon", ONE_ROW), Index("context", ONE_ROW)
    rows = seats * (int(spot_of(seats).max()) + 1) * MOST_ARMIES
    accumulator = table_sum("rows", Index("forces", _FORCES), rows, size.width)
    accumulator += table_sum("context", context, HORIZONS * seats, size.width)
    first = x = relu(accumulator)
    sums = {}
    for name, width in size.layers().items():
        sums[name] = dense(name, x, width) + table_sum(f"{name}_horizon", horizon, HORIZONS, width)
        x = relu(sums[name])
    pairs = seats * 2 * MOST_ARMIES**2
    leads = read("army_leads", seats) + table_sum(
        "pairs", Index("contacts", _CONTACTS), pairs, seats
    )
    logits = dense("direct", first, seats) + dense("last", x, seats)
    logits += leads * table_sum("lead", horizon, HORIZONS, seats)
    logits += table_sum("tempo", context, HORIZONS * seats, seats)
    return Graph(SAMPLE, logits=logits, accumulator=accumulator, **sums)


class Network(Protocol):
    """Whole numbers are in `UNIT`s. A layer that is narrower than the widest is filled with 0."""

    # [owner's place, square, armies]. No armies add nothing.
    rows: Annotated[Lanes, np.int16, (MOST_SEATS, SQUARES, MOST_ARMIES + 1, WIDTH)]
    context: Annotated[Lanes, np.int16, (HORIZONS, MOST_SEATS, WIDTH)]  # [horizon, seat]
    middle: Annotated[Lanes, np.int16, (UNITS, WIDTH)]  # the first hidden layer
    direct: Annotated[Lanes, np.int16, (HORIZONS, MOST_SEATS, WIDTH)]  # [horizon, place]
    # [a force, an enemy beside it]: the armies that this contact is worth to the force's owner.
    contacts: Annotated[NDArray[np.float32], np.float32, (_CELLS, _CELLS)]
    lead: Annotated[Floats, np.float64, (HORIZONS,)]  # logits for each army
    biases: Annotated[Floats, np.float64, (HORIZONS, LAYERS, UNITS)]
    last: Annotated[Floats, np.float64, (UNITS, MOST_SEATS)]
    tempo: Annotated[Floats, np.float64, (HORIZONS, MOST_SEATS, MOST_SEATS)]  # [., seat, place]
    deeper: Annotated[Floats, np.float64, (LAYERS, UNITS, UNITS)]  # the others: [layer, out, in]


@cache
def sized(protocol: type, size: Size) -> np.dtype[np.void]:
    """`record_type` for one whose shapes depend on the size, or that holds another such."""
    lengths = {WIDTH: size.width, LAYERS: len(size.hidden), UNITS: max(size.hidden)}
    fields = []
    for name, hint in get_type_hints(protocol, include_extras=True).items():
        kind, shape = (*hint.__metadata__, ())[:2]
        kind = sized(kind, size) if Protocol in getattr(kind, "__bases__", ()) else kind
        fields.append((name, kind, tuple(lengths.get(length, length) for length in shape)))
    return np.dtype(fields, align=True)


def _by_cells(pairs: NDArray[np.float32], seats: int) -> NDArray[np.float32]:
    """The first place has just moved, so it is the last to move again."""
    worths = pairs.reshape(seats, 2, MOST_ARMIES, MOST_ARMIES, seats)[0, ..., 0]
    table = np.zeros((MOST_SEATS, 1 << OWNER_SHIFT) * 2, np.float32)
    for place, other in permutations(range(MOST_SEATS), 2):
        first = (place - 1) % MOST_SEATS < (other - 1) % MOST_SEATS
        table[place, 1 : MOST_ARMIES + 1, other, 1 : MOST_ARMIES + 1] = worths[int(first)]
    return table.reshape(_CELLS, _CELLS)


def _rounded(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.rint(weights * UNIT).clip(-(2**15), 2**15 - 1)


def write(size: Size, weights: Tensors, records: Records) -> Records:
    """Fill one record of `Network`."""
    seats, w, net = size.seats, unfold(size, weights, constants(size)), records[0]
    # The lanes that count armies let `direct` take in the lead in armies too.
    lanes, lead = constants(size)["lanes"] * ARMIES_IN_ONE, w["lead"][:, 0]
    direct = w["direct_weight"] + lead[:, None, None] * (lanes - lanes.mean(0))
    rows = _rounded(w["rows"]).reshape(seats, -1, MOST_ARMIES, size.width)
    net["rows"][:seats, :, 1:] = rows[:, spot_of(seats)]
    net["context"][:, :seats] = _rounded(w["context"]).reshape(HORIZONS, seats, -1)
    net["middle"][: size.hidden[0]] = _rounded(w["middle_weight"])
    net["direct"][:, :seats] = _rounded(direct)
    net["contacts"], net["lead"] = _by_cells(w["pairs"], seats), lead
    for layer, (name, width) in enumerate(size.layers().items()):
        net["biases"][:, layer, :width] = w[f"{name}_horizon"]
        if layer:
            net["deeper"][layer, :width, : size.hidden[layer - 1]] = w[f"{name}_weight"]
    net["last"][: size.hidden[-1], :seats] = w["last_weight"].T
    net["tempo"][:, :seats, :seats] = w["tempo"].reshape(HORIZONS, seats, seats)
    return records


def compiled(size: Size, weights: Tensors) -> Records:
    return write(size, weights, allocate(sized(Network, size), 1))
