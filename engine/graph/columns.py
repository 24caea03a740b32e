"""How a game describes its graph: each feature is a function of one byte of the observation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.engine.core.state import Indices

Floats = NDArray[np.float32]

_BYTE = np.arange(256)


def scaled(amount: ArrayLike) -> Floats:
    """The one scale of all amounts: 1 becomes 0.25, 3 is 0.5, 15 is 1, and 255 is 2."""
    return np.asarray(np.log2(1 + np.asarray(amount, np.float64)) / 4, np.float32)


class Feature(NamedTuple):
    """One column. `offset` is its byte's place in the first row."""

    name: str
    offset: int | None = None
    values: Floats | None = None  # for each value of the byte. The first is 0
    constant: ArrayLike = 0  # without a byte: its value, which may differ by row or else by viewer


def amount(name: str, offset: int | None) -> Feature:
    return Feature(name, offset, scaled(_BYTE))


def flag(name: str, offset: int | None) -> Feature:
    return Feature(name, offset, np.asarray(_BYTE > 0, np.float32))


def equals(name: str, offset: int, code: int | None) -> Feature:
    """Always 0 if there is no `code`."""
    return Feature(name, offset, np.asarray(code == _BYTE, np.float32))


def bit(name: str, offset: int, mask: int) -> Feature:
    return Feature(name, offset, np.asarray(_BYTE & mask > 0, np.float32))


def constant(name: str, value: ArrayLike) -> Feature:
    return Feature(name, constant=value)


class Block(NamedTuple):
    """One array of the graph."""

    by_viewer: Sequence[Sequence[Feature]]  # the same names for each
    rows: Indices | None = None  # how far each one's bytes lie after `offset`. None is a vector


class Description(NamedTuple):
    blocks: Mapping[str, Block]  # the first is "regions"
    actions: Indices  # the one that names each region
    borders: NDArray[np.bool_]  # (regions, regions)
    viewers: Sequence[int] = ()  # the place of each one's flag. None, if all see alike
    # Unless this is 0, the observation begins with a row of so many bytes for each action that
    # names a region, and a state's `changed` has the rows that its last step may have changed.
    row_bytes: int = 0
    closer: int | None = None  # the byte of such a row that takes its region out of play
    last_is_gated: bool = False  # all bytes of the last block are 0 while its first is
