"""The gradient of a network's output as more layers, so that compiled code can compute it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import add

import numpy as np

from warboard.agents.networks import layers
from warboard.agents.networks.graph import Tensors, in_order
from warboard.agents.networks.layers import Layer, Node

_BACK = "_back"  # ends the name of a dense layer's transpose


def gradients(output: Node, wanted: Sequence[Node]) -> list[Node]:
    """Of `output`, which is one number, by each of `wanted`. They need `with_transposes`."""
    nodes, depends = list(in_order([output])), set(wanted)
    for node in nodes:
        if depends.intersection(node.inputs):
            depends.add(node)
    parts: defaultdict[Node, list[Node]] = defaultdict(list)
    parts[output].append(output * 0 + 1)
    found = {}
    for node in reversed([node for node in nodes if node in depends]):
        # A part with one row stands for the same in every row, and is added last.
        terms = sorted(parts[node], key=lambda part: part.rows != node.rows)
        found[node] = reduce(add, terms if terms[0].rows == node.rows else [node * 0, *terms])
        if depends.intersection(node.inputs):
            for given, part in zip(node.inputs, _backwards(node, found[node]), strict=False):
                parts[given].append(part)
            if node.layer == Layer.SCALE and node.inputs[1] in depends:
                raise NotImplementedError("SCALE has no gradient by its factor")
    return [found[node] for node in wanted]


def _backwards(node: Node, outer: Node) -> Iterator[Node]:
    """The gradient by each of a node's inputs, from that by the node."""
    x, other = node.inputs[0], node.inputs[-1]
    if node.least == 0:
        outer = layers.gate(outer, node)
    match node.layer:
        case Layer.DENSE:
            yield layers.dense(node.name + _BACK, outer, x.width)
        case Layer.AFFINE if node.least in (0, -np.inf):
            yield outer if node.times == 1 else outer * node.times
        case Layer.TANH:
            yield outer * (node * node * -1 + 1)
        case Layer.ADD | Layer.MULTIPLY:
            yield outer if node.layer == Layer.ADD else outer * other
            part = outer if node.layer == Layer.ADD else outer * x
            yield part if other.rows == x.rows else layers.pool(part)
        case Layer.SCALE:
            yield outer * other
        case Layer.JOIN:
            yield from (outer[: x.width], outer[x.width :])
        case Layer.POOL:
            yield outer
        case Layer.NEIGHBOURS if node.index and node.targets:
            yield layers.neighbour_sum(outer, node.targets, node.index)
        case _:
            raise NotImplementedError(f"{node.layer.name} has no gradient")


def with_transposes(weights: Mapping[str, np.ndarray]) -> Tensors:
    found = dict(weights)
    for name, tensor in weights.items():
        if name.endswith("_weight"):
            back = name.removesuffix("_weight") + _BACK
            found[f"{back}_weight"] = tensor.T
            found[f"{back}_bias"] = np.zeros(tensor.shape[1], np.float32)
    return found
