"""From a game's description of its graph to the spans and cells that the kernel follows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.linking import start_of
from warboard.engine.compile.sets import only, storable
from warboard.engine.core.state import Records, allocate
from warboard.engine.graph.columns import Block, Description, Floats
from warboard.engine.graph.records import (
    CELL,
    GRAPHS,
    MAX_BLOCKS,
    MAX_OTHER_SPANS,
    NEVER_CLOSES,
    NO_CELL,
    SPAN,
    SPAN_BYTES,
)


class _Wire(NamedTuple):
    """From a byte to a number of a block. The last two are as in `Span`."""

    byte: int
    place: int
    scale: int
    moved: bool
    recoded: bool


_Wires = dict[int, list[_Wire]]  # by byte


class Wiring:
    """`record` is a `Graphs` of no games. It is valid while this object lives."""

    def __init__(self, description: Description, width: int) -> None:
        self._blocks, self._width = list(description.blocks.values()), width
        self._scales: dict[bytes, int] = {}
        self._cells: list[tuple[int, int, int]] = [(0, 0, NO_CELL)]
        blanks = list(map(_blank, self._blocks))
        self.starts = [0, *accumulate([*map(len, blanks), *[0] * (MAX_BLOCKS - len(blanks))])]

        rows = description.actions.tolist() if description.row_bytes else []
        by_block = [
            self._row_spans(rows, description.row_bytes) if rows else self._other_spans(0),
            *map(self._other_spans, range(1, len(blanks))),
        ]
        spans = np.concatenate(by_block, axis=1)
        viewers, count = spans.shape
        in_rows = by_block[0].shape[1] if rows else 0
        assert count - in_rows <= MAX_OTHER_SPANS

        self.kept_bytes = count * SPAN_BYTES
        self._arrays: dict[str, NDArray[Any]] = {
            "spans": spans,
            "cells": np.array(self._cells, CELL),
            "scales": np.frombuffer(b"".join(self._scales), np.float32),
            "blank": np.concatenate(blanks),
            "borders": np.ascontiguousarray(description.borders, np.int8),
        }
        fields = {
            "region_count": len(description.actions),
            "rows": storable(sum(map(only, rows))),
            "closer": NEVER_CLOSES if description.closer is None else description.closer,
            "row_spans": description.row_bytes // SPAN_BYTES,
            "other_spans": in_rows,
            "gated_spans": count - description.last_is_gated * by_block[-1].shape[1],
            "span_count": count,
            "viewer_count": viewers,
            "starts": self.starts,
            "cell_count": len(self._cells),
            "scale_count": len(self._scales),
            "kept_bytes": self.kept_bytes,
        }
        self.record: Records = allocate(GRAPHS, 1)
        self.record["viewers"][0, : len(description.viewers)] = description.viewers
        for name, value in (fields | {k: start_of(v) for k, v in self._arrays.items()}).items():
            self.record[name][0] = value

    def _row_spans(self, rows: list[int], row_bytes: int) -> Records:
        """(viewers, spans), for every row of the observation. All rows share their cells."""
        block = self._blocks[0]
        one_row = self._spans(0, self._wires(block, [0]), range(0, row_bytes, SPAN_BYTES))
        every = np.arange(max(rows) + 1)[:, np.newaxis]
        spans = one_row[:, np.newaxis].repeat(len(every), axis=1)
        spans["start"] = spans["start"] + every * row_bytes
        spans["place"] = spans["place"] + np.searchsorted(rows, every) * shape_of(block)[-1]
        return spans.reshape(len(spans), -1)

    def _other_spans(self, number: int) -> Records:
        """(viewers, spans): the fewest that hold the bytes of a block."""
        block = self._blocks[number]
        wires = self._wires(block, [0] if block.rows is None else block.rows.tolist())
        starts: list[int] = []
        for byte in sorted(set[int]().union(*wires)):
            if not starts or byte >= starts[-1] + SPAN_BYTES:
                starts.append(min(byte, self._width - SPAN_BYTES))
        return self._spans(number, wires, starts)

    def _wires(self, block: Block, rows: list[int]) -> list[_Wires]:
        """By viewer. A constant that differs between them hangs on a byte, which it ignores."""
        found: list[_Wires] = [defaultdict(list) for _ in block.by_viewer]
        columns = shape_of(block)[-1]
        any_byte = next(f.offset for f in block.by_viewer[0] if f.offset is not None)
        for column, alike in enumerate(zip(*block.by_viewer, strict=True)):
            moved = len({(f.offset, np.float32(f.constant).tobytes()) for f in alike}) > 1
            recoded = len({f.values.tobytes() for f in alike if f.values is not None}) > 1
            for feature, own in zip(alike, found, strict=True):
                if feature.offset is not None and feature.values is not None:
                    offset, values = feature.offset, feature.values
                elif moved:
                    offset, values = any_byte, np.full(256, feature.constant, np.float32)
                else:
                    continue
                scale = self._scales.setdefault(values.tobytes(), len(self._scales))
                for number, row in enumerate(rows):
                    place = number * columns + column
                    own[row + offset].append(_Wire(row + offset, place, scale, moved, recoded))
        return found

    def _spans(self, block: int, wires: list[_Wires], starts: Sequence[int]) -> Records:
        return np.array(
            [[self._span(block, start, own) for start in starts] for own in wires], SPAN
        )

    def _span(self, block: int, start: int, waiting: _Wires) -> tuple[int, ...]:
        """The fields of a `Span`. It adds its cells, and takes their wires out of `waiting`."""
        wires = [wire for byte in range(SPAN_BYTES) for wire in waiting.pop(start + byte, ())]
        place = min((wire.place for wire in wires), default=0)
        cells, first = self._cells, len(self._cells)
        cells += [(0, 0, NO_CELL)] * SPAN_BYTES
        read = moved = recoded = 0
        for wire in wires:
            byte, following = wire.byte - start, NO_CELL
            if read >> byte & 1:
                following = len(cells)
                cells.append(cells[first + byte])
            cells[first + byte] = wire.place - place, wire.scale, following
            read |= 1 << byte
            moved |= wire.moved << byte
            recoded |= wire.recoded << byte
        before, after = self.starts[block : block + 2]
        return start, first, before, after - before, place, read, moved, recoded


def shape_of(block: Block) -> tuple[int, ...]:
    return (*(() if block.rows is None else block.rows.shape), len(block.by_viewer[0]))


def _blank(block: Block) -> Floats:
    blank = np.zeros(shape_of(block), np.float32)
    for column, feature in enumerate(block.by_viewer[0]):
        blank[..., column] = feature.constant
    return blank.ravel()
