"""A network in torch, for many samples at once. Rows of one sort lie one sample after another."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from warboard.agents.networks.graph import Graph
from warboard.agents.networks.layers import ONE_ROW, Index, Layer, Node, Rows
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.records import copy_first
from warboard.engine.core.state import Bytes, Indices


class Minibatch(NamedTuple):
    size: int  # the samples
    fields: Mapping[str, Tensor]  # an index of other rows counts through the whole minibatch
    owners: Mapping[Rows, Tensor] = {}  # the sample of each row, in rising order

    def count(self, rows: Rows) -> int:
        return self.size if rows == ONE_ROW else len(self.owners[rows])


def forward(graph: Graph, weights: Mapping[str, Tensor], batch: Minibatch) -> dict[str, Tensor]:
    """Each of the graph's outputs, by row and column."""
    found: dict[Node, Tensor] = {}
    for node in graph.nodes:
        found[node] = _layer(node, [found[given] for given in node.inputs], weights, batch)
    return {name: found[node] for name, node in graph.outputs.items()}


def _layer(
    node: Node, inputs: list[Tensor], weights: Mapping[str, Tensor], batch: Minibatch
) -> Tensor:
    x = inputs[0] if inputs else batch.fields[node.index.field if node.index else node.name]
    index = batch.fields[node.index.field] if node.index else x
    match node.layer:
        case Layer.INPUT:
            return x[:, : node.width].to(torch.float32, copy=True).mul_(node.times)
        case Layer.DENSE:
            x = functional.linear(x, weights[f"{node.name}_weight"], weights[f"{node.name}_bias"])
            return x.relu_() if node.least == 0 else x
        case Layer.TABLE_SUM:
            assert node.index is not None
            table, owners = weights[node.name], batch.owners[node.index.rows]
            if table.is_cpu:
                return _TableSum.apply(table, index.numpy(), owners.numpy(), batch.size)
            starts = torch.searchsorted(owners, torch.arange(batch.size, device=index.device))
            return functional.embedding_bag(index, table, starts, mode="sum")
        case Layer.AFFINE:
            if node.least == -math.inf:
                return x + node.plus if node.times == 1 else x * node.times
            return x.relu() if node.least == 0 else x.clamp(min=node.least)
        case Layer.TANH:
            return x.tanh()
        case Layer.SQRT:
            return x.sqrt()
        case Layer.ADD | Layer.MULTIPLY | Layer.SCALE | Layer.GATE:
            other = inputs[1]
            if node.inputs[1].rows != node.rows:
                other = other.index_select(0, batch.owners[node.rows])
            if node.layer == Layer.GATE:
                other = other > 0
            return x + other if node.layer == Layer.ADD else x * other
        case Layer.COLUMNS:
            return x[:, node.start : node.start + node.width]
        case Layer.JOIN:
            return torch.cat(inputs, dim=1)
        case Layer.SCATTER | Layer.POOL:
            targets = index if node.index else batch.owners[node.inputs[0].rows]
            return x.new_zeros(batch.count(node.rows), node.width).index_add_(0, targets, x)
        case Layer.NEIGHBOURS:
            assert node.targets is not None
            sums = x.new_zeros(batch.count(node.rows), node.width)
            return sums.index_add_(0, batch.fields[node.targets.field], x.index_select(0, index))
        case Layer.PICK:
            columns = index - node.start
            inside = (columns >= 0) & (columns < x.shape[1])
            places = batch.owners[node.rows] * x.shape[1] + columns * inside
            return (x.reshape(-1).index_select(0, places) * inside).unsqueeze(1)


class _TableSum(torch.autograd.Function):
    """On the CPU, the gradient of torch's `embedding_bag` takes as long as the rest of a step."""

    @staticmethod
    def forward(context: Any, table: Tensor, index: Indices, owners: Indices, size: int) -> Tensor:
        context.links = index, owners, len(table)
        return torch.from_numpy(_sums(table.detach().contiguous().numpy(), index, owners, size))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        index, owners, size = context.links
        found = _sums(gradient.contiguous().numpy(), owners, index, size)
        return torch.from_numpy(found), None, None, None


@jit
def _sums(rows: np.ndarray, sources: Indices, targets: Indices, size: int) -> np.ndarray:
    """`size` rows of sums. For each link, `rows[source]` is added to the row `target`."""
    found = np.zeros((size, rows.shape[1]), rows.dtype)
    for link in range(len(sources)):
        source, target = np.uint64(sources[link]), np.uint64(targets[link])
        for column in range(rows.shape[1]):
            found[target, column] += rows[source, column]
    return found


def minibatch(
    graph: Graph,
    samples: Bytes,
    chosen: Indices,
    device: str = "cpu",
    more: Sequence[Index] = (),
    given: Mapping[str, Tensor] = {},
) -> Minibatch:
    """What the graph reads, and `more`, of the `chosen` samples. Each is a row of bytes.

    `given` has the inputs that are not in the samples.
    """
    counts = {ONE_ROW: np.ones(len(chosen), np.int64)}

    def take(field: str, rows: Rows, width: int) -> np.ndarray:
        number, offset, _ = graph.field(field)
        out = np.empty((count(rows).sum(), width), number)
        _copy_rows(samples, chosen, count(rows), offset, out.view(np.uint8))
        return out

    def count(rows: Rows) -> Indices:
        if rows not in counts:
            counts[rows] = take(rows.counted_by, ONE_ROW, 1)[:, 0].astype(np.int64)
        return counts[rows]

    read = (node for node in graph.nodes if node.layer == Layer.INPUT)
    inputs = {node.name: node.rows for node in read if node.name not in given}
    fields = {name: take(name, rows, graph.field(name)[2]) for name, rows in inputs.items()}
    for index in {*more, *graph.indices()}:
        fields[index.field] = take(index.field, index.rows, 1)[:, 0].astype(np.int64)
        if index.target is not None:
            starts = count(index.target).cumsum() - count(index.target)
            fields[index.field] += starts.repeat(count(index.rows))
    owners = {rows: np.arange(len(chosen)).repeat(each) for rows, each in counts.items()}
    return Minibatch(
        len(chosen),
        {name: torch.from_numpy(array).to(device) for name, array in fields.items()} | {**given},
        {rows: torch.from_numpy(array).to(device) for rows, array in owners.items()},
    )


@jit
def _copy_rows(samples: Bytes, chosen: Indices, counts: Indices, offset: int, out: Bytes) -> None:
    """From each chosen sample, its count of the rows that begin at `offset`."""
    sources, target, filled = borrow(samples), borrow(out).reshape(-1), 0
    for k in range(len(chosen)):
        size = counts[k] * out.shape[1]
        copy_first(target[filled:], sources[chosen[k], offset:], size)
        filled += size
