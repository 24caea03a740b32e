"""The network that all regions share, and the value of holding one."""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.assessment.forces import Force
from warboard.agents.anniversary.expert.value.board import Board
from warboard.agents.anniversary.expert.value.features import INPUTS, STAKES, Reading, read
from warboard.engine.anniversary.state import Numbers, Tables, record_dtype
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.vectors import layer

FIRST, SECOND = 64, 32
OUTPUTS = STAKES + 1  # the last is for the tenure
SIGNS = 14  # of the whole board, from which the chance of winning is read


class Network(Protocol):
    first: Annotated[Numbers, np.float32, (INPUTS, FIRST)]
    first_bias: Annotated[Numbers, np.float32, (FIRST,)]
    second: Annotated[Numbers, np.float32, (FIRST, SECOND)]
    second_bias: Annotated[Numbers, np.float32, (SECOND,)]
    last: Annotated[Numbers, np.float32, (SECOND, OUTPUTS)]
    last_bias: Annotated[Numbers, np.float32, (OUTPUTS,)]
    signs: Annotated[Numbers, np.float32, (SIGNS,)]


class _Layers(Protocol):
    first: Annotated[Numbers, np.float32, (FIRST,)]
    second: Annotated[Numbers, np.float32, (SECOND,)]
    last: Annotated[Numbers, np.float32, (OUTPUTS,)]


NETWORK = record_dtype(Network)
_LAYERS = record_dtype(_Layers)


@rule
def holding(
    t: Tables,
    b: Board,
    net: Network,
    region: int,
    holder: int,
    guard: Force,
    shared: bool,
    reading: Reading,
) -> float:
    """What a region will yield to the side that holds it with `guard`, in IPCs."""
    read(t, b, region, holder, guard, shared, reading)
    layers: _Layers = temporary(_LAYERS)
    layer(layers.first, reading.inputs, net.first, net.first_bias, 0.0)
    layer(layers.second, layers.first, net.second, net.second_bias, 0.0)
    layer(layers.last, layers.second, net.last, net.last_bias, -30.0)
    battles = 0.0
    for index in range(STAKES):
        battles += layers.last[index] * reading.stakes[index]
    odds = reading.odds * math.exp(-real(layers.last[STAKES]))
    reading.battles, reading.tenure = battles, (1 - odds) / (1 + odds)
    plunder = b.plunder[region] * reading.surprise * (holder == b.owner[region])
    return battles + b.worth[region] * reading.tenure - plunder
