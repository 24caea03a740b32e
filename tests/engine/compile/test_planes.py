"""The compiled byte and bit operations agree with the plain functions that define them."""

import numba
import numpy as np

from warboard.engine.compile import bits, planes


def use_all(cells, word, low, out):
    planes.write_bits(word, out, 1)
    planes.write_excess(cells, low, out, 70)
    planes.write_word(planes.read_word(cells, 3), out, 140)
    return planes.between(cells, low, low + 40), bits.count(word), bits.lowest(word)


def test_compiled_and_plain_agree():
    compiled, random = numba.njit(use_all), np.random.default_rng(0)
    for _ in range(200):
        cells = random.integers(256, size=64, dtype=np.uint8)
        word, low = random.integers(1, 2**64, dtype=np.uint64), int(random.integers(200))
        ours, plain = np.full((2, 150), 7, np.uint8)
        assert compiled(cells, word, low, ours) == use_all(cells, word, low, plain)
        assert (ours == plain).all()


def test_the_nth_bit():
    word = np.uint64(1 << 63 | 1 << 40 | 0b101)
    assert [bits.nth(word, place) for place in range(4)] == [0, 2, 40, 63]
