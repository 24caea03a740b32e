"""A game's graph: the names of its columns, and turning observations into it."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine.compile.jit import bind, entry_point
from warboard.engine.compile.linking import start_of
from warboard.engine.compile.sets import STORED
from warboard.engine.core.state import (
    Bytes,
    Indices,
    Records,
    aligned_bytes,
    allocate,
    duplicate,
    frozen,
)
from warboard.engine.graph import writing
from warboard.engine.graph.columns import Description, Feature
from warboard.engine.graph.records import SHOWN
from warboard.engine.graph.wiring import Wiring, shape_of

Graph = dict[str, NDArray[Any]]

_STEP = np.dtype([("number", np.int64), ("decisions", np.uint32), ("changed", STORED)], align=True)


class Features:
    """`regions`, `globals` and `options` name the columns of those arrays of a graph.

    `actions` has the action that names each row of `regions`.
    """

    def __init__(self, observation_shape: tuple[int, ...], description: Description) -> None:
        self._observation_shape, self._description = observation_shape, description
        self._width = math.prod(observation_shape)
        blocks = description.blocks
        names = {key: tuple(f.name for f in block.by_viewer[0]) for key, block in blocks.items()}
        self.regions, self.globals = names["regions"], names["globals"]
        self.options = names.get("options", ())
        self.actions = frozen(description.actions)
        self._shapes = {key: shape_of(block) for key, block in blocks.items()}
        self._wiring = Wiring(description, self._width)

    def graph(self, observations: ArrayLike) -> Graph:
        """New arrays for a plain observation, or for any array of them, flat or not."""
        seen, shape = np.asarray(observations), self._observation_shape
        axes = len(shape) if seen.shape[-len(shape) :] == shape else 1
        if seen.dtype != np.uint8 or seen.shape[-axes:] not in (shape, (self._width,)):
            given = f"{seen.dtype} of shape {seen.shape}"
            raise InputError(f"observations must be uint8 and end in shape {shape}, not {given}")
        rows = np.ascontiguousarray(seen).reshape(-1, self._width)
        graph, arrays = self._allocate(seen.shape[:-axes])
        self._write_new(_read_only(rows), *arrays)
        return graph

    def follow(self, rows: Bytes, states: Records, identities: Indices) -> Callable[[], Graph]:
        """For a batch's flat observations: a function that keeps one graph up to date.

        Whenever it is called, the observations must be those of `states`.
        """
        wiring, games = self._wiring, len(rows)
        graph, (numbers, exists, edges) = self._allocate((games,))
        kept, shown = aligned_bytes(games * wiring.kept_bytes), allocate(SHOWN, games)
        arrays = {"numbers": numbers, "exists": exists, "edges": edges, "kept": kept}
        record = duplicate(wiring.record)
        record["games"] = games
        for name, array in arrays.items():
            record[name][0] = start_of(array)

        # The kernel takes fields of records, even where one game's would be contiguous.
        spare, seen = np.zeros(games + 1, _STEP), _read_only(rows)
        fields = spare["number"], spare["decisions"], spare["changed"]
        changed = states["changed"] if self._description.row_bytes else spare["changed"]
        kernel = entry_point(writing.update, record, shown, seen, *fields)
        update = partial(kernel, record, shown, seen, identities, states["decisions"], changed)
        shared = {key: _read_only(array) for key, array in graph.items()}

        def current(_held: object = (wiring, arrays)) -> Graph:  # the record has only addresses
            update()
            return shared.copy()

        return current

    @property
    def high(self) -> Graph:
        """An upper bound, of at least 1, for each entry. None is below 0."""
        bounds = self.graph(np.zeros(self._observation_shape, np.uint8))
        bounds["exists"][:] = bounds["edges"][:] = 1
        for key, block in self._description.blocks.items():
            bounds[key][:] = np.max([list(map(_most, each)) for each in block.by_viewer], axis=0)
        return bounds

    def _allocate(self, shape: tuple[int, ...]) -> tuple[Graph, tuple[NDArray[Any], ...]]:
        """A graph that has yet to be written, and its arrays as the kernels take them."""
        games, regions, starts = math.prod(shape), len(self.actions), self._wiring.starts
        numbers = np.empty(games * starts[-1], np.float32)
        exists = np.empty(games * regions, np.int8)
        edges = np.empty(games * regions * regions, np.int8)
        graph: Graph = {
            key: numbers[games * start : games * end].reshape(shape + own)
            for (key, own), (start, end) in zip(
                self._shapes.items(), pairwise(starts), strict=False
            )
        }
        graph["edges"] = edges.reshape(*shape, regions, regions)
        graph["exists"] = exists.reshape(*shape, regions)
        return graph, (numbers, exists, edges)

    @cached_property
    def _write_new(self) -> Callable[..., None]:
        rows = _read_only(np.empty((0, self._width), np.uint8))
        return bind(writing.write_new, (self._wiring.record,), (rows, *self._allocate((0,))[1]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Features, (self._observation_shape, self._description)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """The kernel takes observations so, as a caller's may be."""
    view = array.view()
    view.flags.writeable = False
    return view


def _most(feature: Feature) -> float:
    values = feature.constant if feature.values is None else feature.values
    return max(float(np.max(values)), 1)
