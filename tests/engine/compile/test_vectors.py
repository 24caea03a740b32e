"""The vector arithmetic gives the very numbers of its plain form."""

import numpy as np
import pytest
from numba import TypingError, njit

from warboard.engine.compile.vectors import accumulate, roots, scaled

THREE = np.dtype([(name, np.float32) for name in "abc"])
RECORD = np.dtype(
    [
        ("one", THREE),
        ("other", THREE),
        ("inputs", np.float32, (3,)),
        ("out", np.float32, (5,)),
    ]
)


def work(records):
    r = records[0]
    accumulate(r.one, r.other, 0.3)
    scaled(r.other, r.one, -1.7)
    roots(r.inputs, r.other)


def test_compiled_and_plain_results_are_the_same_bytes():
    compiled = njit(work)
    for seed in range(20):
        numbers = np.random.default_rng(seed).normal(size=RECORD.itemsize // 4)
        before = numbers.astype(np.float32).view(RECORD)
        one, other = before.copy(), before.copy()
        compiled(one)
        work(other.view(np.recarray))
        assert one.tobytes() == other.tobytes() != before.tobytes()
        assert (one["inputs"] >= 0).all()


def test_vectors_of_two_lengths_do_not_compile():
    with pytest.raises(TypingError):
        njit(lambda records: scaled(records[0].out, records[0].one, 1.0))(np.zeros(1, RECORD))
