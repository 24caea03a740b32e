"""Each layer's compiled form, and `forward`, which runs them for one sample.

Sizes are data, so a network of a new shape needs no compiling. Every node has a place in a flat
array, `work`, with rows that are a whole number of `LANES` long. What lies past a row's width
means nothing. Sums are taken in a fixed order, so the outputs are the same on every processor.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.networks.layers import Layer
from warboard.engine.compile import bits
from warboard.engine.compile.addresses import address, array_at
from warboard.engine.compile.casts import wide
from warboard.engine.compile.lanes import LANES, at_least, load, nonzero, repeat, store
from warboard.engine.compile.linking import ADDRESS, Address, separate
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes, Indices, record_type

Floats = NDArray[np.float32]
_Whole = Annotated[int, np.int64]
_Real = Annotated[float, np.float32]

MOST_OUTPUTS = 8
NO_COUNT = -1  # in the place of a count: there is one row
UNSIGNED, SIGNED, REAL = range(3)  # what an input's field holds
_LINKED = tuple(map(int, (Layer.TABLE_SUM, Layer.SCATTER, Layer.POOL)))
_ELEMENTWISE = tuple(map(int, (Layer.AFFINE, Layer.ADD, Layer.MULTIPLY, Layer.SCALE, Layer.GATE)))
_HUGE = 1e30


class Matrix(Protocol):
    """A node in `work`, or an input in the sample."""

    start: _Whole
    stride: _Whole  # from one row to the next. 0 serves one row to all
    width: _Whole
    count: _Whole  # where the sample has the number of its rows, counting in `int16`


MATRIX = record_type(Matrix)


class Step(Protocol):
    layer: _Whole
    out: Annotated[Matrix, MATRIX]
    x: Annotated[Matrix, MATRIX]
    other: Annotated[Matrix, MATRIX]  # a second node, or an index in the sample
    weights: _Whole  # where they begin. A dense layer has its biases, and then a row for each input
    option: _Whole  # what an input holds, the first column of PICK, or the targets of NEIGHBOURS
    times: _Real
    plus: _Real
    least: _Real


class Program(Protocol):
    """A network with its weights, as `compiled.CompiledGraph` makes it."""

    steps: Annotated[Address, ADDRESS]
    step_count: _Whole
    weights: Annotated[Address, ADDRESS]
    weight_count: _Whole
    room: _Whole  # the length of `work`
    outputs: Annotated[Indices, np.int64, (MOST_OUTPUTS,)]  # where each begins in `work`
    output_strides: Annotated[Indices, np.int64, (MOST_OUTPUTS,)]


STEP, PROGRAM = record_type(Step), record_type(Program)


@hot_rule
def _read(step: Step, rows: int, numbers: NDArray[Any], work: Floats) -> None:
    """It reads nothing past a row, where the sample may end."""
    width, scale = step.out.width, repeat(step.times)
    for row in range(rows):
        source, target = step.x.start + row * step.x.stride, step.out.start + row * step.out.stride
        if width < LANES:
            for column in range(width):
                work[target + column] = np.float32(numbers[source + column]) * step.times
            continue
        for first in range(0, width, LANES):
            column = min(first, width - LANES)
            store(work, target + column, load(numbers, source + column) * scale)


@hot_rule
def _dense_row(step: Step, weights: Floats, work: Floats, column: int, blocks: int) -> int:
    """So many blocks of `LANES` outputs, which must be a constant. Returns the next column.

    Each weight is used only once, so the time goes on fetching them. Most inputs are zero, and
    their weights are passed over.
    """
    stride, at, zero = step.out.stride, step.weights + column, repeat(0)
    a, b = load(weights, at), load(weights, at + LANES) if blocks > 1 else zero
    c = load(weights, at + 2 * LANES) if blocks > 2 else zero
    d = load(weights, at + 3 * LANES) if blocks > 2 else zero
    e = load(weights, at + 4 * LANES) if blocks > 4 else zero
    f = load(weights, at + 5 * LANES) if blocks > 4 else zero
    for first in range(0, step.x.width, 64):
        inputs, count, waiting = step.x.start + first, min(step.x.width - first, 64), np.uint64(0)
        for lane in range(0, count, LANES):
            waiting |= nonzero(load(work, inputs + lane)) << np.uint64(lane)
        waiting &= ~np.uint64(0) >> np.uint64(64 - count)
        while waiting:
            place = wide(bits.lowest(waiting))
            waiting &= waiting - np.uint64(1)
            x, row = repeat(work[np.uint64(inputs + place)]), at + (1 + first + place) * stride
            a += x * load(weights, row)
            if blocks > 1:
                b += x * load(weights, row + LANES)
            if blocks > 2:
                c += x * load(weights, row + 2 * LANES)
                d += x * load(weights, row + 3 * LANES)
            if blocks > 4:
                e += x * load(weights, row + 4 * LANES)
                f += x * load(weights, row + 5 * LANES)
    sums, least = (a, b, c, d, e, f), repeat(step.least)
    for block in range(blocks):
        store(work, step.out.start + column + block * LANES, at_least(sums[block], least))
    return column + blocks * LANES


@hot_rule
def _dense_rows(
    step: Step, weights: Floats, work: Floats, rows: int, column: int, blocks: int
) -> int:
    """The same for one block or two of every row. Four rows share each weight that is fetched."""
    stride, at, least = step.out.stride, step.weights + column, repeat(step.least)
    second = (blocks - 1) * LANES
    for top in range(0, rows, 4):
        r1, r2, r3 = min(top + 1, rows - 1), min(top + 2, rows - 1), min(top + 3, rows - 1)
        x0, x1 = step.x.start + top * step.x.stride, step.x.start + r1 * step.x.stride
        x2, x3 = step.x.start + r2 * step.x.stride, step.x.start + r3 * step.x.stride
        a0 = a1 = a2 = a3 = load(weights, at)
        b0 = b1 = b2 = b3 = load(weights, at + second)
        for place in range(step.x.width):
            row = at + (1 + place) * stride
            a, b = load(weights, row), load(weights, row + second)
            x = repeat(work[np.uint64(x0 + place)])
            a0, b0 = a0 + x * a, b0 + x * b
            x = repeat(work[np.uint64(x1 + place)])
            a1, b1 = a1 + x * a, b1 + x * b
            x = repeat(work[np.uint64(x2 + place)])
            a2, b2 = a2 + x * a, b2 + x * b
            x = repeat(work[np.uint64(x3 + place)])
            a3, b3 = a3 + x * a, b3 + x * b
        for row, a, b in ((top, a0, b0), (r1, a1, b1), (r2, a2, b2), (r3, a3, b3)):
            store(work, step.out.start + row * stride + column, at_least(a, least))
            if blocks > 1:
                store(work, step.out.start + row * stride + column + LANES, at_least(b, least))
    return column + blocks * LANES


@hot_rule
def _dense(step: Step, rows: int, weights: Floats, work: Floats) -> None:
    column = 0
    while column < step.out.width:
        left = (step.out.stride - column) // LANES
        if rows != 1 and left > 1:
            column = _dense_rows(step, weights, work, rows, column, 2)
        elif rows != 1:
            column = _dense_rows(step, weights, work, rows, column, 1)
        elif left >= 6 and left != 8:
            column = _dense_row(step, weights, work, column, 6)
        elif left >= 4:
            column = _dense_row(step, weights, work, column, 4)
        elif left >= 2:
            column = _dense_row(step, weights, work, column, 2)
        else:
            column = _dense_row(step, weights, work, column, 1)


@hot_rule
def _elementwise(step: Step, rows: int, work: Floats) -> None:
    out, x, other, layer = step.out, step.x, step.other, step.layer
    times, plus, least = repeat(step.times), repeat(step.plus), repeat(step.least)
    if layer == Layer.SCALE:
        times = repeat(work[other.start])
    for row in range(rows):
        for column in range(0, out.width, LANES):
            lanes = load(work, x.start + row * x.stride + column)
            if layer == Layer.AFFINE or layer == Layer.SCALE:
                lanes = at_least(lanes * times + plus, least)
            else:
                second = load(work, other.start + row * other.stride + column)
                if layer == Layer.GATE:
                    second = at_least(second * repeat(-_HUGE), repeat(-1)) * repeat(-1)
                lanes = lanes + second if layer == Layer.ADD else lanes * second
            store(work, out.start + row * out.stride + column, lanes)


@rule
def _curve(step: Step, rows: int, work: Floats) -> None:
    for row in range(rows):
        x, out = work[step.x.start + row * step.x.stride :], work[step.out.start :]
        out = out[row * step.out.stride :]
        if step.layer == Layer.SQRT:
            for column in range(step.out.width):
                out[column] = np.sqrt(x[column])
        else:
            for column in range(step.out.width):
                out[column] = math.tanh(x[column])


@rule
def _linked(
    step: Step, rows: int, links: int, index: NDArray[np.int16], source: Floats, work: Floats
) -> None:
    """The layers that add each of `links` rows of `source` to a row of the output."""
    out, x, layer = step.out, step.x, step.layer
    for start in range(out.start, out.start + rows * out.stride, LANES):
        store(work, start, repeat(0))
    for link in range(links):
        named = 0 if layer == Layer.POOL else wide(index[step.other.start + link])
        backwards = layer == Layer.TABLE_SUM
        origin = x.start + x.stride * (named if backwards else link)
        target = out.start + out.stride * (0 if backwards else named)
        for column in range(0, out.width, LANES):
            total = load(work, target + column) + load(source, origin + column)
            store(work, target + column, total)


@rule
def _neighbours(step: Step, rows: int, edges: int, index: NDArray[np.int16], work: Floats) -> None:
    out, x = step.out, step.x
    for start in range(out.start, out.start + rows * out.stride, LANES):
        store(work, start, repeat(0))
    for edge in range(edges):
        origin = x.start + x.stride * index[np.uint64(step.other.start + edge)]
        target = out.start + out.stride * index[np.uint64(step.option + edge)]
        for column in range(0, out.width, LANES):
            store(work, target + column, load(work, target + column) + load(work, origin + column))


@rule
def _pick(step: Step, rows: int, index: NDArray[np.int16], work: Floats) -> None:
    for row in range(rows):
        column = index[step.other.start + row] - step.option
        found = work[step.x.start + column] if 0 <= column < step.x.width else np.float32(0)
        work[step.out.start + row * step.out.stride] = found


@hot_rule
def _rows(matrix: Matrix, counts: NDArray[np.int16]) -> int:
    return 1 if matrix.count == NO_COUNT else wide(counts[matrix.count])


@separate
def forward(program: Program, given: Bytes, room: Floats) -> None:
    """Run a network on the bytes of a sample. `room` is best aligned to 64 bytes."""
    sample, size = address(given), len(given)
    work = array_at(address(room), np.float32, len(room))
    integers = array_at(sample, np.int16, size // 2)  # for the sample's counts and indices
    weights = array_at(program.weights, np.float32, program.weight_count)
    for step in array_at(program.steps, STEP, program.step_count):
        layer, rows = step.layer, _rows(step.out, integers)
        if layer == Layer.DENSE:
            _dense(step, rows, weights, work)
        elif layer == Layer.INPUT and step.option == UNSIGNED:
            _read(step, rows, array_at(sample, np.uint8, size), work)
        elif layer == Layer.INPUT and step.option == SIGNED:
            _read(step, rows, array_at(sample, np.int8, size), work)
        elif layer == Layer.INPUT:
            _read(step, rows, array_at(sample, np.float32, size // 4), work)
        elif layer in _ELEMENTWISE:
            _elementwise(step, rows, work)
        elif layer == Layer.NEIGHBOURS:
            _neighbours(step, rows, _rows(step.other, integers), integers, work)
        elif layer == Layer.TANH or layer == Layer.SQRT:
            _curve(step, rows, work)
        elif layer == Layer.PICK:
            _pick(step, rows, integers, work)
        elif layer in _LINKED:
            source = weights if layer == Layer.TABLE_SUM else work
            _linked(step, rows, _rows(step.other, integers), integers, source, work)
        else:
            raise NotImplementedError("a layer has no compiled form")


@hot_rule
def new_work(program: Program) -> Floats:
    """Room for `forward`. A caller that knows a bound on `program.room` may use the stack."""
    spare = np.empty(program.room + LANES, np.float32)
    return spare[-np.int64(spare.ctypes.data) % (4 * LANES) // 4 :]
