"""Writing graphs. Only the features of bytes that have changed are written again."""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.comparing import differing
from warboard.engine.compile.jit import borrow, inlined, jit
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Bytes, Indices, Records, record_type

Floats = NDArray[np.float32]
Flags = NDArray[np.int8]

NO_REGION = NO_VIEWER = -1
SPAN = 64  # the bytes that are compared at once. No observation is shorter


class Cell(Protocol):
    """A number of the graph that depends on a byte."""

    place: Annotated[int, np.uint32]  # in its block
    block: Annotated[int, np.uint16]
    scale: Annotated[int, np.uint16]  # its row of `scales`


CELL = record_type(Cell)


@inlined
def _lay_out(borders: Flags, closers: Indices, seen: Bytes, exists: Flags, edges: Flags) -> None:
    for region in range(len(exists)):
        exists[region] = len(closers) == 0 or seen[closers[region]] == 0
    for region in range(len(exists)):
        row, bordering, present = edges[region], borders[region], exists[region]
        for other in range(len(exists)):
            row[other] = bordering[other] & exists[other] & present


@jit
def write(
    # What `Features` has worked out from a game's description.
    cells: Records,
    first_cells: NDArray[np.uint32],  # (viewers, bytes + 1)
    scales: Floats,  # (scales, 256)
    blanks: Floats,  # (viewers, numbers): the graph of an observation of zeros
    starts: Indices,  # of each block in a blank, and last its length
    spans: Indices,  # (spans, 2): its first byte, and the region that must be in play
    borders: Flags,
    viewers: Indices,
    closers: Indices,
    # The games.
    observations: Bytes,
    shown: Bytes,  # the observations that the graphs show now. With one row, it is only scratch
    seen_by: Indices,  # their viewers, or NO_VIEWER for a graph that has yet to be written
    watched: NDArray[np.uint32],  # by game: how many spans are in play, and their first bytes
    numbers: Floats,  # the first block of every game, then the second, and so on
    exists: Flags,
    edges: Flags,
) -> None:
    observations, shown, numbers = borrow(observations), borrow(shown), borrow(numbers)
    first_cells, blanks, watched = borrow(first_cells), borrow(blanks), borrow(watched)
    exists, edges, borders, closers = (
        borrow(exists),
        borrow(edges),
        borrow(borders),
        borrow(closers),
    )
    games, block_at = len(observations), np.empty(len(starts) - 1, np.uint64)
    changed = np.empty(len(spans), np.int64)
    for game in range(games):
        new, old, own_spans = observations[game], shown[min(game, len(shown) - 1)], watched[game]
        for block in range(len(block_at)):
            block_at[block] = starts[block] * games + (starts[block + 1] - starts[block]) * game

        # 1. Another board has other regions and edges.
        another_board, in_play = seen_by[game] == NO_VIEWER, exists[game]
        for region in range(len(closers)):
            another_board |= (new[np.uint64(closers[region])] == 0) != (in_play[region] != 0)
        if another_board:
            _lay_out(borders, closers, new, in_play, edges[game])
            own_spans[0] = 0
            for span in range(len(spans)):
                own_spans[1 + own_spans[0]] = spans[span, 0]
                own_spans[0] += spans[span, 1] == NO_REGION or in_play[spans[span, 1]] != 0

        # 2. It begins from a blank, and so does another viewer's graph.
        viewer = 0
        for index in range(len(viewers)):
            viewer = index if new[np.uint64(viewers[index])] else viewer
        if another_board or viewer != seen_by[game]:
            seen_by[game] = viewer
            old[:] = 0
            for block in range(len(block_at)):
                blank = blanks[viewer, starts[block] : starts[block + 1]]
                target = numbers[block_at[block] :]
                for place in range(len(blank)):
                    target[place] = blank[place]

        # 3. List the spans that differ. Without a branch, their loads overlap.
        count = np.uint64(0)
        for start in own_spans[1 : 1 + own_spans[0]]:
            changed[count] = start
            count += np.uint64(differing(new, old, start) != 0)

        # 4. Each byte that differs rewrites its cells.
        first = first_cells[viewer]
        for entry in range(count):
            for step in each(differing(new, old, changed[entry])):
                byte = np.uint64(changed[entry] + step)
                value = old[byte] = new[byte]
                for number in range(first[byte], first[byte + np.uint64(1)]):
                    cell = cells[number]
                    numbers[block_at[cell.block] + cell.place] = scales[cell.scale, value]
