"""The regions' network, and the chance of winning of a value that has no board's network."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.expert.value.board import Board
from warboard.agents.anniversary.expert.value.features import (
    EVALUATION,
    INPUTS,
    STAKES,
    Evaluation,
    describe,
)
from warboard.agents.anniversary.forces import Force, Real
from warboard.agents.networks import kernels
from warboard.agents.networks.graph import Graph
from warboard.agents.networks.kernels import PROGRAM, Program
from warboard.agents.networks.layers import dense, read
from warboard.engine.anniversary.state import Numbers, Tables, record_dtype
from warboard.engine.compile.addresses import bytes_of
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import temporary

HIDDEN_NAMES = ("first", "second", "third", "fourth", "fifth", "sixth")
MOST_WIDTH = 1024
OWNERSHIP = STAKES  # the last output. Each of the others is the share of a stake
_MOST_LOGIT = 30.0
# A checkpoint stores `RESULT_GRAPH` as one tensor: its bias, and then a weight for each field of
# `Summary`. This is that tensor's name in every checkpoint, so it cannot change.
RESULT_TENSOR = "signs"


class Summary(Protocol):
    """The Axis's leads, from which its chance of winning is read."""

    material: Real
    income: Real
    value: Real  # the sum over the regions
    cities: Real  # or the territories of a scenario's goal
    victory: Real  # in nearness to the cities that win
    late: Real  # 1 in the last round, and less the earlier it is
    late_material: Real
    late_income: Real
    late_value: Real
    late_cities: Real
    early: Real  # 1 in the first round, when armies have yet to meet and neutrals to join
    early_material: Real
    early_value: Real


SUMMARY = record_dtype(Summary)
SUMMARY_SIZE = len(SUMMARY.names or ())


def region_graph(hidden: Sequence[int]) -> Graph:
    x = read("inputs", INPUTS)
    for name, width in zip(HIDDEN_NAMES, hidden, strict=False):
        x = dense(name, x, width, "relu")
    return Graph(EVALUATION, outputs=dense("last", x, STAKES + 1, gain=0))


RESULT_GRAPH = Graph(
    np.dtype([("summary", SUMMARY)]), logit=dense("result", read("summary", SUMMARY_SIZE), 1)
)


def layer_tensors(graph: Graph, stored: Mapping[str, Any]) -> dict[str, Any]:
    """From a checkpoint's arrays or tensors, which have a layer's inputs on the first axis."""
    if graph is RESULT_GRAPH:
        result = stored[RESULT_TENSOR]
        stored = {"result_bias": result[:1], "result": result[1:, None]}
    return {name: stored[name.removesuffix("_weight")].swapaxes(0, -1) for name in graph.shapes()}


class Networks(Protocol):
    region: Annotated[Program, PROGRAM]
    # A value has either the first of these or the other two, which are the board's network.
    result: Annotated[Program, PROGRAM]
    judging: Annotated[Program, PROGRAM]
    pricing: Annotated[Program, PROGRAM]


class _Room(Protocol):
    """For the layers of the largest network."""

    work: Annotated[Numbers, np.float32, (MOST_WIDTH * (len(HIDDEN_NAMES) + 1),)]


NETWORKS, _ROOM = record_dtype(Networks), record_dtype(_Room)


@hot_rule
def _forward(program: Program, sample: Any, room: _Room) -> Numbers:
    kernels.forward(program, bytes_of(sample), room.work[:])
    return room.work[program.outputs[0] :]


@rule
def value_of_holding(
    t: Tables,
    b: Board,
    net: Networks,
    region: int,
    holder: int,
    guard: Force,
    shared: bool,
    found: Evaluation,
) -> float:
    """What a region will yield to the side that holds it with `guard`, in IPCs."""
    describe(t, b, region, holder, guard, shared, found)
    outputs = _forward(net.region, found, temporary(_ROOM))
    battles = 0.0
    for stake in range(STAKES):
        battles += outputs[stake] * found.stakes[stake]
    odds = found.prior_odds * math.exp(min(-real(outputs[OWNERSHIP]), _MOST_LOGIT))
    found.battles, found.ownership = battles, (1 - odds) / (1 + odds)
    plunder = b.plunder[region] * found.surprise * (holder == b.owner[region])
    return battles + b.worth[region] * found.ownership - plunder


@rule
def axis_chance(net: Networks, summary: Summary) -> float:
    logit = real(_forward(net.result, summary, temporary(_ROOM))[0])
    return 1 / (1 + math.exp(max(min(-logit, _MOST_LOGIT), -_MOST_LOGIT)))
