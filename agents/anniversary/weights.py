"""A strategy as the numbers that compiled code reads."""

from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.forces import Real
from warboard.engine.anniversary.state import MAX_REGIONS, Byte, Numbers, record_dtype
from warboard.engine.anniversary.terms import AXIS, KINDS, OWNERS
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.sets import has

Field = Annotated[Numbers, np.float32, (MAX_REGIONS,)]


class Weights(Protocol):
    """A strategy as numbers. `configs/strategies/balanced.toml` says what each means."""

    foresight: Byte
    deal: Byte
    income: Real
    city: Real
    capital: Real
    objectives: Real
    hold: Real
    alarm: Real
    sea_alarm: Real
    raids: Real
    picket: Real
    odds: Real
    thrift: Real
    caution: Real
    sea_caution: Real
    retreat: Real
    guard: Real
    march: Real
    voyage: Real
    embark: Real
    navy: Real
    transports: Real
    lend_lease: Real
    focus: Annotated[Numbers, np.float32, (OWNERS,)]
    declare: Annotated[Numbers, np.int16, (OWNERS,)]
    army: Annotated[Numbers, np.float32, (KINDS,)]
    dread: Field  # set by `search` alone: how much more than usual to fear an attack on a region


WEIGHTS = record_dtype(Weights)


class Strategies(Protocol):
    sides: Annotated[Sequence[Weights], WEIGHTS, (2,)]  # the Axis's and the Allies'


STRATEGIES = record_dtype(Strategies)


@hot_rule
def side_number(power: int) -> int:
    return wide(not has(AXIS, power))


@hot_rule
def weights_of(strategies: Strategies, power: int) -> Weights:
    return strategies.sides[side_number(power)]
