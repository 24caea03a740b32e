"""A game's graph: the names of its columns, and turning observations into it."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError
from warboard.engine.compile.jit import bind
from warboard.engine.core.state import Bytes, Indices, Records, aligned_bytes, allocate, frozen
from warboard.engine.graph import writing
from warboard.engine.graph.columns import Description, Feature, Floats
from warboard.engine.graph.writing import CELL, NO_REGION, NO_VIEWER, SPAN

Graph = dict[str, NDArray[Any]]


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
        self._shapes = {
            key: (*(() if block.rows is None else block.rows.shape), len(names[key]))
            for key, block in blocks.items()
        }
        self._starts = np.cumsum([0, *map(math.prod, self._shapes.values())]).tolist()

    def graph(self, observations: ArrayLike) -> Graph:
        """New arrays for a plain observation, or for any array of them, flat or not."""
        seen, shape = np.asarray(observations), self._observation_shape
        axes = len(shape) if seen.shape[-len(shape) :] == shape else 1
        if seen.dtype != np.uint8 or seen.shape[-axes:] not in (shape, (self._width,)):
            given = f"{seen.dtype} of shape {seen.shape}"
            raise InputError(f"observations must be uint8 and end in shape {shape}, not {given}")
        rows = np.ascontiguousarray(seen).reshape(-1, self._width)
        graph, buffers = self._allocate(seen.shape[:-axes])
        self._write(_read_only(rows), np.empty((1, self._width), np.uint8), *buffers)
        return graph

    def follow(self, rows: Bytes) -> Callable[[], Graph]:
        """For a buffer of flat observations: a function that keeps one graph up to date."""
        graph, buffers = self._allocate((len(rows),))
        shown = aligned_bytes(rows.size).reshape(rows.shape)
        write = partial(self._write, _read_only(rows), shown, *buffers)
        shared = {key: _read_only(array) for key, array in graph.items()}

        def current() -> Graph:
            write()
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
        """A graph that has yet to be written, and its arrays as the kernel takes them."""
        games, regions = math.prod(shape), len(self.actions)
        numbers = np.empty(games * self._starts[-1], np.float32)
        exists = np.empty((games, regions), np.int8)
        edges = np.empty((games, regions, regions), np.int8)
        graph: Graph = {
            key: numbers[games * start : games * end].reshape(shape + own)
            for (key, own), (start, end) in zip(
                self._shapes.items(), pairwise(self._starts), strict=True
            )
        }
        graph["edges"] = edges.reshape(*shape, regions, regions)
        graph["exists"] = exists.reshape(*shape, regions)
        watched = np.empty((games, 1 + len(self._spans)), np.uint32)
        return graph, (np.full(games, NO_VIEWER), watched, numbers, exists, edges)

    @cached_property
    def _spans(self) -> Indices:
        """The last overlaps the one before. A region that may close has whole spans of its own."""
        firsts = np.minimum(np.arange(0, self._width, SPAN), self._width - SPAN)
        regions = np.full_like(firsts, NO_REGION)
        closing = np.arange(len(self._description.closers))
        owners = closing.repeat(self._description.row_bytes // SPAN)
        regions[: len(owners)] = owners
        return np.stack([firsts, regions], axis=1)

    @cached_property
    def _write(self) -> Callable[..., None]:
        description, scales = self._description, dict[bytes, int]()
        viewers = range(max(len(description.viewers), 1))
        offsets, cells = zip(*(self._cells(viewer, scales) for viewer in viewers), strict=True)
        ends = np.cumsum([0, *map(len, cells)])
        first_cells = [
            ends[viewer] + np.searchsorted(offsets[viewer], np.arange(self._width + 1))
            for viewer in viewers
        ]
        joined = allocate(CELL, ends[-1])
        joined[:] = np.concatenate(cells)
        fixed = (
            joined,
            np.array(first_cells, np.uint32),
            np.array([np.frombuffer(scale, np.float32) for scale in scales]),
            np.array([self._blank(viewer) for viewer in viewers], np.float32),
            np.array(self._starts),
            self._spans,
            np.ascontiguousarray(description.borders, np.int8),
            np.array(description.viewers, np.int64),
            np.array(description.closers, np.int64),
        )
        rows = np.empty((0, self._width), np.uint8)
        return bind(writing.write, fixed, (_read_only(rows), rows, *self._allocate((0,))[1]))

    def _cells(self, viewer: int, scales: dict[bytes, int]) -> tuple[NDArray[np.int64], Records]:
        """In the order of their bytes, whose offsets come first. It adds to `scales`."""
        offsets, found = [], []
        for number, block in enumerate(self._description.blocks.values()):
            features = block.by_viewer[viewer]
            rows = np.zeros(1, np.int64) if block.rows is None else block.rows
            for column, feature in enumerate(features):
                if feature.offset is not None and feature.values is not None:
                    cells = np.empty(len(rows), CELL)
                    cells["place"] = np.arange(len(rows)) * len(features) + column
                    cells["block"] = number
                    cells["scale"] = scales.setdefault(feature.values.tobytes(), len(scales))
                    offsets.append(rows + feature.offset)
                    found.append(cells)
        every = np.concatenate(offsets)
        return np.sort(every), np.concatenate(found)[np.argsort(every, kind="stable")]

    def _blank(self, viewer: int) -> Floats:
        parts = []
        for key, block in self._description.blocks.items():
            parts.append(np.zeros(self._shapes[key], np.float32))
            for column, feature in enumerate(block.by_viewer[viewer]):
                parts[-1][..., column] = feature.constant
        return np.concatenate([part.ravel() for part in parts])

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
