"""Records: one fixed-size value holds a whole game, and another holds its rules' tables."""

from enum import IntEnum
from typing import Annotated, Any, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.jit import COMPILED

MAX_SEATS = 8
CACHE_LINE = 64

Records = NDArray[Any]
Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]


class Ending(IntEnum):
    """Whether a game is over, and why."""

    NONE = 0
    RULES = 1
    TIEBREAK = 2  # the round limit, with a result
    TRUNCATED = 3  # the round limit, with none


class GameState(Protocol):
    """The fields that every game's state begins with."""

    stream: Annotated[NDArray[np.uint64], np.uint64, (1,)]  # the only hidden part of a game
    results: Annotated[NDArray[np.float32], np.float32, (MAX_SEATS,)]  # 0 until a seat is paid
    turns: Annotated[int, np.int32]  # player turns completed
    round_number: Annotated[int, np.int32]  # from 1
    decisions: Annotated[int, np.uint32]  # made since the game began
    seat: Annotated[int, np.uint8]  # who answers the question; once the game is over, who last did
    paid: Annotated[int, np.uint8]  # a bit for each seat that has its result and plays no more
    ending: Annotated[int, np.uint8]


def record_type(protocol: type) -> np.dtype[np.void]:
    """The numpy dtype that a Protocol of `Annotated[type, dtype, shape]` fields declares."""
    hints = get_type_hints(protocol, include_extras=True)
    return np.dtype([(name, *hint.__metadata__) for name, hint in hints.items()], align=True)


def aligned_bytes(count: int) -> Bytes:
    """Zeros that start on a cache line, so that no vector store to a row straddles two."""
    spare = np.zeros(count + CACHE_LINE, np.uint8)
    start = -spare.ctypes.data % CACHE_LINE
    return spare[start : start + count]


def allocate(dtype: np.dtype[np.void], size: int) -> Records:
    """Zeroed records, in the form that the rules take whether they are compiled or not."""
    if not COMPILED:
        return np.zeros(size, dtype).view(np.recarray)
    return aligned_bytes(size * dtype.itemsize).view(dtype)


def duplicate(records: Records) -> Records:
    """A copy made byte for byte, which is much faster than numpy's copy by field."""
    if not COMPILED:
        return records.copy().view(np.recarray)
    return records.view(np.uint8, np.ndarray).copy().view(records.dtype)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A copy to share: it lies in `bytes`, so that numpy will not make it writable again.

    numba compiles a kernel once more for it, so give a kernel only frozen tables.
    """
    if array.dtype.hasobject:  # sets of regions, with compilation off
        owner = array.copy()
        owner.flags.writeable = False
        return owner.view()
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape).view(type(array))
