"""The value's network, and the record of rounded weights with which the search runs it.

The value is each seat's chance of winning once a turn has ended, seen by the seat that played it.
A *place* counts seats in order of play from that seat.

It is an NNUE: its first layer, the accumulator, is a sum of rows that the search updates a force at
a time. The search therefore has a compiled form of its own, in `value.py`, which adds in 16 bits.
The record's type has the network's size in it, so each size is compiled once.
"""

from functools import cache
from typing import Annotated, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert import deck
from warboard.agents.half.expert.patterns import CELLS, POOLED, cells_of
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
from warboard.engine.compile.shorts import Shorts
from warboard.engine.core.state import Bytes, Records, allocate, record_type
from warboard.engine.half.state import MOST_ARMIES, MOST_SEATS, SQUARES

UNIT = 512  # 1.0 in the first layer. Whole numbers add exactly, and in any order
FINE = 2048  # 1.0 in the weights that read it
# In a shape, for `sized` to fill in. The first layer is the accumulator and then the patterns.
WIDTH, PATTERNS, FIRST, LAYERS, UNITS = "width", "patterns", "first", "layers", "units"
_FORCES = Rows("force_count", SQUARES)
_ZONES = 4 * MOST_SEATS + 1

Floats = NDArray[np.float64]


class Sample(Protocol):
    """A board, as rows of the network's tables."""

    army_leads: Annotated[NDArray[np.float32], np.float32, (MOST_SEATS,)]  # over the mean, by place
    horizon: Annotated[int, np.int16]
    context: Annotated[int, np.int16]  # [horizon, seat]
    force_count: Annotated[int, np.int16]
    forces: Annotated[Shorts, np.int16, (_FORCES.most,)]  # [place, spot, armies]


SAMPLE = record_type(Sample)


@cache
def graph(size: Size) -> Graph:
    """Besides the logits, by place, its outputs are each layer's sums before its ReLU.

    `loss.forward` gives it the inputs `patterns` and `deck`, which have weights of their own.
    """
    seats, horizon, context = size.seats, Index("horizon", ONE_ROW), Index("context", ONE_ROW)
    rows = seats * (int(spot_of(seats).max()) + 1) * MOST_ARMIES
    accumulator = table_sum("rows", Index("forces", _FORCES), rows, size.width)
    accumulator += table_sum("context", context, HORIZONS * seats, size.width)
    accumulator += read("deck", size.width)
    first = x = relu(accumulator)
    patterns, sums = read("patterns", size.pooled), {}
    for name, width in size.layers().items():
        sums[name] = dense(name, x, width) + table_sum(f"{name}_horizon", horizon, HORIZONS, width)
        if x is first:
            sums[name] += dense("from_patterns", patterns, width)
        x = relu(sums[name])
    leads = read("army_leads", seats) + dense("worths", patterns, seats)
    logits = dense("direct", first, seats) + dense("last", x, seats)
    logits += leads * table_sum("lead", horizon, HORIZONS, seats)
    logits += table_sum("tempo", context, HORIZONS * seats, seats)
    return Graph(SAMPLE, logits=logits, accumulator=accumulator, patterns=patterns, **sums)


class Network(Protocol):
    """A layer that is narrower than the widest is filled with 0. So are the rows of no force."""

    rows: Annotated[Shorts, np.int16, (SQUARES, CELLS, WIDTH)]
    context: Annotated[Shorts, np.int16, (HORIZONS, MOST_SEATS, WIDTH)]  # [horizon, seat]
    messages: Annotated[Shorts, np.int16, (CELLS, CELLS, PATTERNS)]  # [the square's, a neighbour's]
    homes: Annotated[Shorts, np.int16, (_ZONES, CELLS, PATTERNS)]
    middle: Annotated[Shorts, np.int16, (UNITS, FIRST)]  # the first hidden layer
    direct: Annotated[Shorts, np.int16, (MOST_SEATS, FIRST)]  # by place
    worths: Annotated[Shorts, np.int16, (MOST_SEATS, FIRST)]  # likewise, in `UNIT`s of an army
    deck: Annotated[NDArray[np.float32], np.float32, (deck.FACTS, FIRST)]
    zones: Annotated[Bytes, np.uint8, (SQUARES,)]
    lead: Annotated[Floats, np.float64, (HORIZONS,)]  # logits for each army
    biases: Annotated[Floats, np.float64, (HORIZONS, LAYERS, UNITS)]
    last: Annotated[Floats, np.float64, (UNITS, MOST_SEATS)]
    tempo: Annotated[Floats, np.float64, (HORIZONS, MOST_SEATS, MOST_SEATS)]  # [., seat, place]
    deeper: Annotated[Floats, np.float64, (LAYERS, UNITS, UNITS)]  # the others: [layer, out, in]


@cache
def sized(protocol: type, size: Size) -> np.dtype[np.void]:
    """`record_type` for one whose shapes depend on the size, or that holds another such."""
    lengths = {WIDTH: size.width, PATTERNS: size.pooled, FIRST: size.width + size.pooled}
    lengths |= {LAYERS: len(size.hidden), UNITS: max(size.hidden)}
    fields = []
    for name, hint in get_type_hints(protocol, include_extras=True).items():
        kind, shape = (*hint.__metadata__, ())[:2]
        kind = sized(kind, size) if Protocol in getattr(kind, "__bases__", ()) else kind
        fields.append((name, kind, tuple(lengths.get(length, length) for length in shape)))
    return np.dtype(fields, align=True)


def _rounded(weights: NDArray[np.float32], unit: float) -> NDArray[np.float32]:
    return np.rint(weights * unit).clip(-(2**15), 2**15 - 1)


def write(size: Size, weights: Tensors, records: Records) -> Records:
    """Fill one record of `Network`."""
    seats, c, net = size.seats, constants(size), records[0]
    w, cells, a_square = unfold(size, weights, c), cells_of(seats), UNIT * POOLED
    rows = _rounded(w["rows"], UNIT).reshape(seats, -1, MOST_ARMIES, size.width).swapaxes(0, 1)
    net["rows"][:, cells[1:]] = rows[spot_of(seats)].reshape(SQUARES, -1, size.width)
    net["context"][:, :seats] = _rounded(w["context"], UNIT).reshape(HORIZONS, seats, -1)
    net["messages"][cells[:, None], cells] = _rounded(w["messages"], a_square)
    net["homes"][: len(w["homes"]), cells] = _rounded(w["homes"], a_square)
    net["deck"] = w["deck"] * np.repeat([UNIT, a_square], [size.width, size.pooled])
    middle = np.hstack([w["middle_weight"], w["from_patterns_weight"]])
    net["middle"][: size.hidden[0]] = _rounded(middle, FINE)
    net["direct"][:seats, : size.width] = _rounded(w["direct_weight"], FINE)
    counted = (c["lanes"] - c["lanes"].mean(0)) * ARMIES_IN_ONE
    net["worths"][:seats] = _rounded(np.hstack([counted, w["worths_weight"]]), UNIT)
    net["zones"], net["lead"] = c["home"], w["lead"][:, 0]
    for layer, (name, width) in enumerate(size.layers().items()):
        net["biases"][:, layer, :width] = w[f"{name}_horizon"]
        if layer:
            net["deeper"][layer, :width, : size.hidden[layer - 1]] = w[f"{name}_weight"]
    net["last"][: size.hidden[-1], :seats] = w["last_weight"].T
    net["tempo"][:, :seats, :seats] = w["tempo"].reshape(HORIZONS, seats, seats)
    return records


def compiled(size: Size, weights: Tensors) -> Records:
    return write(size, weights, allocate(sized(Network, size), 1))
