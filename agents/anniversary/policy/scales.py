"""How features are scaled, and stored as signed bytes."""

import numpy as np

from warboard.agents.anniversary.policy.forces import Table
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes

ONE = 32
_SIZES = np.log2(1 + np.arange(1024) / 4) / 2


@hot_rule
def size(amount: float) -> float:
    """Half the logarithm, so that a ratio is a difference: 1 for 3, and -2 for -15."""
    scaled = _SIZES[np.uint64(min(4 * abs(amount) + 0.5, 1023.0))]
    return scaled if amount > 0 else -scaled


@rule
def quantise(features: Table, out: Bytes) -> None:
    for place in range(len(features)):
        scaled = min(max(features[place] * np.float32(ONE), np.float32(-127)), np.float32(127))
        out[place] = np.int32(np.rint(scaled))
