"""The full soak relies on NUMBA_BOUNDSCHECK=1 reaching the engine's own ways of compiling."""

import os
import subprocess
import sys

_PROBE = """
import numba
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.anniversary.state import MAX_UNITS, STATE
from warboard.engine.core.state import allocate

@rule
def count(s, region, power):
    total = s.cash[power] + 0
    for _ in units_in(s, region):
        total += 1
    return total

probe = numba.njit(lambda states, region, power: count(states[0], region, power))
states = allocate(STATE, 1)
states["head"][0, :3] = -1, MAX_UNITS - 1, MAX_UNITS
states["units"]["next"] = -1
for region, power in (0, 0), (1, 7), (2, 0), (255, 0), (0, 8):
    try:
        print(probe(states, region, power))
    except IndexError:
        print("refused")
"""


def test_rules_and_unit_lists_are_bounds_checked():
    settings = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_DISABLE_JIT": "0"}
    probe = subprocess.run(
        [sys.executable, "-c", _PROBE], env=settings, capture_output=True, text=True, timeout=300
    )
    assert probe.stdout.split() == ["0", "1", "refused", "refused", "refused"], probe.stderr
