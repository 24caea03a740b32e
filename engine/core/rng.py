"""SplitMix64 random streams. A stream is one element of a `uint64` array, stepped in place."""

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.jit import COMPILED, jit

Stream = NDArray[np.uint64]

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

if not COMPILED:
    np.seterr(over="ignore")  # the arithmetic wraps on purpose


@jit
def _scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return word ^ (word >> np.uint64(31))


@jit
def derive(seed: int, salt: int) -> int:
    """A seed below 2**63 that is unrelated to `seed` and to those of other salts."""
    word = _scramble(_scramble(np.uint64(seed) + _GAMMA) + np.uint64(salt) * _GAMMA)
    return int(np.int64(word >> np.uint64(1)))


@jit
def start(stream: Stream, seed: int) -> None:
    stream[0] = _scramble(np.uint64(seed) ^ _SECOND)


@jit
def next_word(stream: Stream) -> np.uint64:
    stream[0] += _GAMMA
    return _scramble(stream[0])


@jit
def below(stream: Stream, bound: int) -> int:
    """A number from 0 to `bound` - 1. Its bias is under `bound` / 2**32."""
    return int(np.int64((next_word(stream) >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32)))


@jit
def mix(key: np.uint64, value: int) -> np.uint64:
    """A hash with one more value in it."""
    return _scramble(np.uint64(key) + _GAMMA ^ np.uint64(np.int64(value)))
