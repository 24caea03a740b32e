"""Arithmetic on blocks of `int16` gives the very numbers of its plain form."""

import numpy as np
import pytest
from numba import njit

from warboard.engine.compile.shorts import BLOCK, load, products, relu, store, total


def work(numbers, start):
    one, other = load(numbers, 0), load(numbers, start)
    store(numbers, 0, relu(one + other) - other)
    return total(products(one, other) + products(relu(one), one))


@pytest.mark.parametrize("most", [100, 2**15])  # the larger wraps round
def test_compiled_and_plain_results_are_the_same(most):
    compiled = njit(work)
    for start in range(BLOCK):
        before = np.random.default_rng(start).integers(-most, most, 2 * BLOCK, np.int16)
        one, other = before.copy(), before.copy()
        assert compiled(one, start) == work(other, start)
        assert one.tolist() == other.tolist() != before.tolist()


@pytest.mark.parametrize("start", [-1, BLOCK + 1])
def test_bounds_checks_cover_both_ends_of_a_block(start):
    with pytest.raises(IndexError):
        njit(work, boundscheck=True)(np.zeros(2 * BLOCK, np.int16), start)
