"""The first layer for training, forwards and backwards. Boards are too sparse for a product."""

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert.network import FIRST
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Bytes
from warboard.engine.half.state import ARMIES_MASK, OWNER_SHIFT, SQUARES

Singles = NDArray[np.float32]


@jit
def add_rows(boards: Bytes, rows: Singles, sums: Singles) -> None:
    """`rows` is [place, square, armies - 1], and a cell's owner is a place."""
    for sample in range(len(boards)):
        total = sums[sample]
        for square in range(SQUARES):
            cell = wide(boards[sample, square])
            if cell:
                row = rows[cell >> OWNER_SHIFT, square, (cell & ARMIES_MASK) - 1]
                for lane in range(FIRST):
                    total[lane] += row[lane]


@jit
def add_gradients(boards: Bytes, rows: Singles, sums: Singles) -> None:
    """The same in reverse, from the gradient of the sums to that of the rows."""
    for sample in range(len(boards)):
        total = sums[sample]
        for square in range(SQUARES):
            cell = wide(boards[sample, square])
            if cell:
                row = rows[cell >> OWNER_SHIFT, square, (cell & ARMIES_MASK) - 1]
                for lane in range(FIRST):
                    row[lane] += total[lane]
