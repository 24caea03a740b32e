"""A few cases of each fuzzer. Without NUMBA_BOUNDSCHECK=1, a bad index may go unnoticed."""

import pytest

from tests.fuzz.cases import LOADERS, run_case

SLOW_CASES = {
    "anniversary-config": 8,
    "anniversary-position": 10,
    "map-file": 6,
    "strategy": 8,
    "value-training": 6,
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # absurd weights overflow
@pytest.mark.parametrize("loader", LOADERS)
def test_spoilt_input_is_refused_or_safe_to_use(loader, tmp_path):
    accepted, number = [], 0
    # A fuzzer whose input is all refused, or all sound, has stopped testing anything.
    while len(accepted) < SLOW_CASES.get(loader, 20) or (len(set(accepted)) < 2 and number < 50):
        accepted.append(run_case(loader, 0, number, tmp_path))
        number += 1
    assert any(accepted)
    assert loader == "actions" or not all(accepted)  # which goes on after each refusal
