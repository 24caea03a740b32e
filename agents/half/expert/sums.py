"""Reading a batch of boards for training. They are too sparse for a product."""

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert.contacts import DIRECTIONS, STEPS, facing, held_by
from warboard.agents.half.expert.network import FIRST
from warboard.engine.compile import bits, planes
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Bytes, Indices
from warboard.engine.half.board import without_lowest
from warboard.engine.half.state import ARMIES_MASK, OWNER_SHIFT, SQUARES

Singles = NDArray[np.float32]


@jit
def add_rows(boards: Bytes, spots: Indices, rows: Singles, sums: Singles) -> None:
    """`rows` is [place, spot, armies - 1], and a cell's owner is a place."""
    for sample in range(len(boards)):
        total = sums[sample]
        for square in range(SQUARES):
            cell = wide(boards[sample, square])
            if cell:
                row = rows[cell >> OWNER_SHIFT, spots[square], (cell & ARMIES_MASK) - 1]
                for lane in range(FIRST):
                    total[lane] += row[lane]


@jit
def add_gradients(boards: Bytes, spots: Indices, rows: Singles, sums: Singles) -> None:
    """The same in reverse, from the gradient of the sums to that of the rows."""
    for sample in range(len(boards)):
        total = sums[sample]
        for square in range(SQUARES):
            cell = wide(boards[sample, square])
            if cell:
                row = rows[cell >> OWNER_SHIFT, spots[square], (cell & ARMIES_MASK) - 1]
                for lane in range(FIRST):
                    row[lane] += total[lane]


@jit
def count_contacts(boards: Bytes, counts: Singles) -> None:
    """`counts` is [sample, place], and then as the weights `contacts` are."""
    last = counts.shape[1] - 1  # also a mask
    for sample in range(len(boards)):
        cells = boards[sample]
        for place in range(last + 1):
            own = held_by(cells, place)
            foes = ~(own | planes.between(cells, 0, 0))
            for direction in range(DIRECTIONS):
                forces = facing(own, foes, direction)
                while forces:
                    square = bits.lowest(forces)
                    forces = without_lowest(forces)
                    cell, other = wide(cells[square]), wide(cells[(square + STEPS[direction]) % 64])
                    first = wide((place - 1) & last < ((other >> OWNER_SHIFT) - 1) & last)
                    ours, theirs = (cell & ARMIES_MASK) - 1, (other & ARMIES_MASK) - 1
                    counts[sample, place, first, ours, theirs] += 1
