"""The layers with which a network is described. `compiled.py` plays it, and `learning.py` learns.

A network reads one *sample*: a record of the facts of a position. Each layer gives a `Node`, which
stands for rows of numbers. A node has one row, or else as many as a field of the sample counts: a
row for each legal action, say, or for each region. An `Index` links one sort of row to another.

To add a layer, give it a member of `Layer` and a function here, a kernel in `kernels.py`, and a
case in `learning.py`. The test of layers then holds its two forms together.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Literal, NamedTuple

Activation = Literal["relu", "tanh"] | None

RELU_GAIN = math.sqrt(2)


class Layer(IntEnum):
    INPUT = auto()
    DENSE = auto()
    TABLE_SUM = auto()
    AFFINE = auto()  # `times` the input plus `plus`, and at least `least`
    TANH = auto()
    SQRT = auto()
    ADD = auto()
    MULTIPLY = auto()
    COLUMNS = auto()
    JOIN = auto()
    SCATTER = auto()
    POOL = auto()
    PICK = auto()
    NEIGHBOURS = auto()
    SCALE = auto()  # by one number
    GATE = auto()


class Rows(NamedTuple):
    """A sort of row. `counted_by` names the sample's `int16` field that says how many there are."""

    counted_by: str
    most: int


ONE_ROW = Rows("", 1)


class Index(NamedTuple):
    """The sample's `int16` array `field`, which holds a number for each of `rows`."""

    field: str
    rows: Rows
    target: Rows | None = None  # if the numbers are those of other rows of the sample


@dataclass(frozen=True, eq=False)
class Node:
    """`+` and `*` take a number, or a node of the same width with the same rows or just one.

    `*` also takes a node that is one number.
    """

    layer: Layer
    rows: Rows
    width: int
    inputs: tuple["Node", ...] = ()
    name: str = ""  # of its weights, or of an input's field
    index: Index | None = None
    targets: Index | None = None  # of NEIGHBOURS, whose sources are `index`
    start: int = 0  # the first of COLUMNS or of PICK
    size: int = 0  # the rows of a table
    gain: float = 0.0  # how large its first weights are
    times: float = 1.0
    plus: float = 0.0
    least: float = -math.inf

    def __add__(self, other: "Node | float") -> "Node":
        return (
            _paired(Layer.ADD, self, other) if isinstance(other, Node) else _affine(self, 1, other)
        )

    def __mul__(self, other: "Node | float") -> "Node":
        if not isinstance(other, Node):
            return _affine(self, other, 0)
        if other.rows == ONE_ROW and other.width == 1 < self.width:
            return Node(Layer.SCALE, self.rows, self.width, (self, other))
        return _paired(Layer.MULTIPLY, self, other)

    def __getitem__(self, columns: slice) -> "Node":
        start, stop, _ = columns.indices(self.width)
        return Node(Layer.COLUMNS, self.rows, stop - start, (self,), start=start)


def _affine(x: Node, times: float, plus: float) -> Node:
    return Node(Layer.AFFINE, x.rows, x.width, (x,), times=times, plus=plus)


def _paired(layer: Layer, x: Node, other: Node) -> Node:
    _require(x.width == other.width and other.rows in (x.rows, ONE_ROW), layer)
    return Node(layer, x.rows, x.width, (x, other))


def _require(fits: bool, layer: Layer) -> None:
    if not fits:
        raise ValueError(f"the rows or widths given to {layer.name} do not fit")


def read(field: str, width: int, rows: Rows = ONE_ROW, scale: float = 1.0) -> Node:
    """The first `width` numbers in each row of a field of `uint8`, `int8` or `float32`."""
    return Node(Layer.INPUT, rows, width, name=field, times=scale)


def dense(
    name: str, x: Node, width: int, activation: Activation = None, gain: float | None = None
) -> Node:
    """Its tensors are `NAME_weight`, by output and input, and `NAME_bias`."""
    gain = (RELU_GAIN if activation else 1.0) if gain is None else gain
    node = Node(Layer.DENSE, x.rows, width, (x,), name, gain=gain)
    if activation == "tanh":
        return tanh(node)
    return replace(node, least=0.0) if activation else node


def mlp(names: Iterable[str], x: Node, width: int) -> Node:
    """A dense layer and a ReLU for each name."""
    for name in names:
        x = dense(name, x, width, "relu")
    return x


def table_sum(name: str, index: Index, size: int, width: int, gain: float = 0.1) -> Node:
    """One row: the sum of the rows that `index` names in the tensor `name`, which has `size`."""
    return Node(Layer.TABLE_SUM, ONE_ROW, width, name=name, index=index, size=size, gain=gain)


def relu(x: Node, least: float = 0.0) -> Node:
    return Node(Layer.AFFINE, x.rows, x.width, (x,), least=least)


def gate(x: Node, other: Node) -> Node:
    """`x` where `other`, the output of a ReLU, is above zero."""
    return _paired(Layer.GATE, x, other)


def tanh(x: Node) -> Node:
    return Node(Layer.TANH, x.rows, x.width, (x,))


def sqrt(x: Node) -> Node:
    """For inputs, as it has no gradient at zero."""
    return Node(Layer.SQRT, x.rows, x.width, (x,))


def join(x: Node, other: Node) -> Node:
    """Side by side."""
    _require(x.rows == other.rows, Layer.JOIN)
    return Node(Layer.JOIN, x.rows, x.width + other.width, (x, other))


def scatter(x: Node, index: Index) -> Node:
    """For each of the index's target rows, the sum of the rows of `x` that name it."""
    _require(x.rows == index.rows and index.target is not None, Layer.SCATTER)
    return Node(Layer.SCATTER, index.target or ONE_ROW, x.width, (x,), index=index)


def neighbour_sum(x: Node, sources: Index, targets: Index) -> Node:
    """Each edge adds the row of `x` at its source to the row at its target."""
    _require(x.rows == sources.target and sources.rows == targets.rows, Layer.NEIGHBOURS)
    rows = targets.target or ONE_ROW
    return Node(Layer.NEIGHBOURS, rows, x.width, (x,), index=sources, targets=targets)


def pool(x: Node) -> Node:
    """One row: the sum of all."""
    return Node(Layer.POOL, ONE_ROW, x.width, (x,))


def pick(x: Node, index: Index, start: int = 0) -> Node:
    """A score for each row of `index`: the column of `x` at its number less `start`, or 0."""
    _require(x.rows == ONE_ROW, Layer.PICK)
    return Node(Layer.PICK, index.rows, 1, (x,), index=index, start=start)
