"""A network laid out for `kernels.forward`: a step for each layer, and the weights in one array."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.agents.networks import kernels
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.kernels import NO_COUNT, PROGRAM, STEP
from warboard.agents.networks.layers import ONE_ROW, Layer, Node, Rows
from warboard.engine.compile.lanes import LANES
from warboard.engine.compile.linking import start_of
from warboard.engine.core.state import aligned_bytes, allocate

_HOLDS = {"uint8": kernels.UNSIGNED, "int8": kernels.SIGNED, "float32": kernels.REAL}
_Matrix = tuple[int, int, int, int]  # as `kernels.Matrix`
_NOTHING: _Matrix = 0, 0, 0, NO_COUNT


class CompiledGraph:
    """`program` is one record of PROGRAM. It points into this object, which must outlive it."""

    def __init__(self, graph: Graph, weights: Mapping[str, NDArray[np.float32]]) -> None:
        self.graph = graph
        self._matrices: dict[Node, _Matrix] = {}
        self._weight_starts: dict[Node, int] = {}
        self._room = self._weight_count = 0
        self._free: defaultdict[int, list[int]] = defaultdict(list)  # starts, by length
        steps, finished = [], _finished_by(graph)
        for node in graph.nodes:
            steps += self._lay_out(node)
            for done in finished[node]:
                start, stride = self._matrices[done][:2]
                self._free[done.rows.most * stride].append(start)
        self._steps = np.array(steps, STEP)
        self._weights = aligned_bytes(4 * self._weight_count).view(np.float32)
        self.program = program = allocate(PROGRAM, 1)
        program[0]["steps"], program[0]["weights"] = map(start_of, (self._steps, self._weights))
        program["step_count"], program["weight_count"] = len(steps), self._weight_count
        program["room"] = self._room + LANES  # the last lanes of a slice may pass the last row
        for place, node in enumerate(graph.outputs.values()):
            program["outputs"][0, place], program["output_strides"][0, place] = self._matrices[
                node
            ][:2]
        self.set_weights(weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledGraph, (self.graph, self._given)

    def set_weights(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        """In place, so not while a thread is running the network."""
        self._given = dict(weights)
        for node, start in self._weight_starts.items():
            if node.layer == Layer.DENSE:
                rows = np.vstack([weights[f"{node.name}_bias"], weights[f"{node.name}_weight"].T])
            else:
                rows = weights[node.name]
            stride = _padded(node.width)
            self._weights[start:][: len(rows) * stride].reshape(-1, stride)[:, : node.width] = rows

    def _lay_out(self, node: Node) -> list[tuple[Any, ...]]:
        """Give a node its place, and return the steps that fill it."""
        x, other = [*(self._matrices[given] for given in node.inputs), _NOTHING, _NOTHING][:2]
        count = self._count(node.rows)
        if node.layer == Layer.COLUMNS:
            self._matrices[node] = x[0] + node.start, x[1], node.width, count
            return []
        # The second part of a join is stored in whole lanes too, from wherever the first ends.
        stride = _padded(x[2] + _padded(other[2]) if node.layer == Layer.JOIN else node.width)
        out = self._matrices[node] = self._place(node.rows.most * stride), stride, node.width, count

        def step(layer: Layer, *places: _Matrix, weights: int = 0, option: int = 0) -> Any:
            return layer, *places, weights, option, node.times, node.plus, node.least

        if node.index is not None:
            other = self.graph.field(node.index.field)[1] // 2, 1, 1, self._count(node.index.rows)
        match node.layer:
            case Layer.INPUT:
                number, offset, row = self.graph.field(node.name)
                x = offset // number.itemsize, row, node.width, count
                return [step(node.layer, out, x, other, option=_HOLDS[number.name])]
            case Layer.DENSE:
                return [step(node.layer, out, x, other, weights=self._reserve(node, 1 + x[2]))]
            case Layer.TABLE_SUM:
                x = self._reserve(node, node.size), stride, node.width, NO_COUNT
            case Layer.JOIN:
                left, right = (
                    (out[0], stride, x[2], count),
                    (out[0] + x[2], stride, other[2], count),
                )
                return [step(Layer.AFFINE, left, x, x), step(Layer.AFFINE, right, other, other)]
            case Layer.POOL:
                other = x
            case Layer.NEIGHBOURS if node.targets:
                targets = self.graph.field(node.targets.field)[1] // 2
                return [step(node.layer, out, x, other, option=targets)]
            case Layer.ADD | Layer.MULTIPLY | Layer.GATE if node.inputs[1].rows == ONE_ROW:
                other = other[0], 0, *other[2:]
        return [step(node.layer, out, x, other, option=node.start)]

    def _place(self, length: int) -> int:
        """In `work`. A place that is used again is likely to be in the processor's cache."""
        if self._free[length]:
            return self._free[length].pop()
        self._room += length
        return self._room - length

    def _reserve(self, node: Node, rows: int) -> int:
        self._weight_starts[node] = start = self._weight_count
        self._weight_count += rows * _padded(node.width)
        return start

    def _count(self, rows: Rows) -> int:
        return NO_COUNT if rows == ONE_ROW else self.graph.field(rows.counted_by)[1] // 2


def _finished_by(graph: Graph) -> defaultdict[Node, list[Node]]:
    """For each node, those that nothing reads after it. A slice lies in its input's place."""

    def whole(node: Node) -> Node:
        return whole(node.inputs[0]) if node.layer == Layer.COLUMNS else node

    last = {whole(given): node for node in graph.nodes for given in node.inputs}
    outputs, finished = set(map(whole, graph.outputs.values())), defaultdict(list)
    for given, reader in last.items():
        if given not in outputs:
            finished[reader].append(given)
    return finished


def _padded(width: int) -> int:
    return -(-width // LANES) * LANES
