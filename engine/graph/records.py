"""What the kernel that writes graphs works from. `wiring` fills it from a game's description."""

from typing import Annotated, Protocol

import numpy as np

from warboard.engine.compile.linking import ADDRESS, Address
from warboard.engine.compile.sets import STORED, Regions
from warboard.engine.core.state import MAX_SEATS, Indices, record_type

SPAN_BYTES = 64  # that are compared at once. No observation is shorter
MAX_OTHER_SPANS = 63  # that are in no row
MAX_BLOCKS = 3
NO_CELL = 0
NEVER_CLOSES = -1

_Number = Annotated[int, np.int64]
_Index = Annotated[int, np.uint32]
_Bits = Annotated[int, np.uint64]  # one for each byte of a span
_Array = Annotated[Address, ADDRESS]


class Cell(Protocol):
    """A number of the graph that depends on a byte."""

    place: Annotated[int, np.uint16]  # after its span's
    scale: Annotated[int, np.uint16]
    next: _Index  # another of the same byte, or NO_CELL


class Span(Protocol):
    """Bytes of the observation that one viewer reads for one block of the graph."""

    start: _Index
    cells: _Index  # where the first cells of its bytes lie, in a row
    before: _Index  # how many numbers of a graph come before its block
    block: _Index  # how many are in it
    place: _Index  # in it
    read: _Bits  # those that have a cell
    # What a change of viewer rewrites.
    moved: _Bits  # for another viewer, a cell of theirs has another byte
    recoded: _Bits  # or only another scale, so that nothing changes while the byte is 0


class Shown(Protocol):
    """The position that a game's graph shows."""

    begun: Annotated[int, np.uint8]
    viewer: Annotated[int, np.uint8]
    decisions: Annotated[int, np.uint32]
    identity: _Number
    in_play: Annotated[Regions, STORED]  # of `Graphs.rows`


class Graphs(Protocol):
    """The graphs of some games. It holds its arrays by address, as each argument slows a call."""

    # The same in all graphs of one ruleset.
    region_count: _Number
    rows: Annotated[Regions, STORED]  # of the observation, if it has one for each region
    closer: _Number  # the byte of a row that takes its region out of play, or NEVER_CLOSES
    row_spans: _Number  # how many spans each row has. They come first
    other_spans: _Number  # where the rest begin
    gated_spans: _Number  # from here on, all bytes are 0 while the very first is
    span_count: _Number
    viewer_count: _Number
    viewers: Annotated[Indices, np.int64, (MAX_SEATS,)]  # the place of each one's flag
    starts: Annotated[Indices, np.int64, (MAX_BLOCKS + 1,)]  # of the blocks in `blank`, and its end
    cell_count: _Number
    scale_count: _Number
    kept_bytes: _Number  # of one game
    spans: _Array  # by viewer
    cells: _Array
    scales: _Array
    blank: _Array  # the numbers that depend on no byte, and zeros
    borders: _Array

    # By game.
    games: _Number
    kept: _Array  # the spans' bytes as the graph shows them
    numbers: _Array  # the first block of every game, then the second, and so on
    exists: _Array
    edges: _Array


CELL, SPAN, SHOWN, GRAPHS = map(record_type, (Cell, Span, Shown, Graphs))
SCALE = np.dtype([("numbers", np.float32, (256,))])  # one for each value of a byte
