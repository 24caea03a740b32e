"""A network's description: its layers in order, and the tensors that they need."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from warboard.agents.networks.layers import Index, Layer, Node
from warboard.configs.errors import InputError

Tensors = dict[str, NDArray[np.float32]]

MOST_WEIGHTS = 200_000_000


class Graph:
    """What computes `outputs` from a record of the type `sample`. It holds no weights."""

    def __init__(self, sample: np.dtype[np.void], **outputs: Node) -> None:
        self.sample, self.outputs = sample, outputs
        self.nodes = list(in_order(outputs.values()))
        count = sum(map(math.prod, self.shapes().values()))
        if count > MOST_WEIGHTS:
            raise InputError(f"its {count:,} weights are past the limit of {MOST_WEIGHTS:,}")

    def only(self, *outputs: str) -> "Graph":
        return Graph(self.sample, **{name: self.outputs[name] for name in outputs})

    def field(self, name: str) -> tuple[np.dtype[np.generic], int, int]:
        """A field's type of number, its place in bytes, and the numbers in one of its rows."""
        assert self.sample.fields is not None
        kind, offset = self.sample.fields[name][:2]
        # A nested record of numbers counts as a row of them, so that each can have a name.
        number = kind.base[0].base if kind.base.names else kind.base
        row = kind.base.itemsize // number.itemsize if kind.base.names else (1, *kind.shape)[-1]
        return number, offset, row

    def indices(self) -> set[Index]:
        return {index for node in self.nodes for index in (node.index, node.targets) if index}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for node in self.nodes:
            if node.layer == Layer.DENSE:
                shapes[f"{node.name}_weight"] = node.width, node.inputs[0].width
                shapes[f"{node.name}_bias"] = (node.width,)
            elif node.layer == Layer.TABLE_SUM:
                shapes[node.name] = node.size, node.width
        return shapes

    def first_weights(self, seed: int) -> Tensors:
        generator = np.random.default_rng(seed)
        weights = {name: np.zeros(shape, np.float32) for name, shape in self.shapes().items()}
        for node in self.nodes:
            if node.layer == Layer.DENSE:
                tensor, inputs = weights[f"{node.name}_weight"], node.inputs[0].width
                tensor[:] = generator.normal(0, node.gain / math.sqrt(inputs), tensor.shape)
            elif node.layer == Layer.TABLE_SUM:
                weights[node.name][:] = generator.normal(0, node.gain, (node.size, node.width))
        return weights


def in_order(nodes: Iterable[Node], done: dict[Node, None] | None = None) -> dict[Node, None]:
    """Each node once, after its inputs."""
    done = {} if done is None else done
    for node in nodes:
        if node not in done:
            in_order(node.inputs, done)[node] = None
    return done
