"""The board's network: a graph network that predicts the result and the lead to come."""

from enum import IntEnum
from typing import NamedTuple

from warboard.agents.anniversary.expert.value.sample import (
    FACTS_SIZE,
    HOLDING_SIZE,
    MAX_EDGES,
    PLACE_SIZE,
    SAMPLE,
)
from warboard.agents.networks.gradients import gradients
from warboard.agents.networks.graph import Graph, Tensors
from warboard.agents.networks.layers import (
    Index,
    Rows,
    dense,
    join,
    neighbour_sum,
    pool,
    read,
    relu,
    tanh,
)
from warboard.engine.anniversary.state import MAX_REGIONS

REGIONS = Rows("regions", MAX_REGIONS)
EDGES = {sort: Rows(f"{sort}s", MAX_EDGES) for sort in ("lane", "coast")}
_PER_NEIGHBOUR = 0.3
_LOCAL = 0.1  # the scale of what each region adds to a sum over them all
_SLOPE = 5.0  # of the result's inverse tanh by the lead, before any learning


class Output(IntEnum):
    """Of `Graphs.pricing`, and the first two of `Graphs.judging`."""

    RESULT = 0  # the expected one, from 1 to -1
    MARGIN = 1  # the lead to come, as a share of all that both sides have
    # The gradients of the result plus so many times the margin.
    BY_HOLDINGS = 2
    BY_SAVINGS = 3
    BY_WINS = 4
    BY_LOSES = 5
    BY_LEAD = 6


class Future(IntEnum):
    """For each region: twice what will come of it, less what the regions' network expects."""

    BATTLES = 0
    OWNERSHIP = 1
    INCOME = 2
    CITIES = 3


class Graphs(NamedTuple):
    learning: Graph
    judging: Graph
    pricing: Graph


def graphs(width: int, depth: int, margin_weight: float) -> Graphs:
    # 1. Each region hears from its neighbours and from the whole board, `depth` times.
    holdings, facts = read("holdings", HOLDING_SIZE, REGIONS), read("facts", FACTS_SIZE)
    wins, loses, savings = read("wins", 1), read("loses", 1), read("savings", 1)
    per_wealth, per_region = read("per_wealth", 1), read("per_region", 1)
    x = dense("board_holdings", holdings, width, gain=1.5)
    x = relu(x + dense("board_places", read("places", PLACE_SIZE, REGIONS), width))
    for number in range(depth):
        heard, quiet = x, x * _PER_NEIGHBOUR
        for sort, rows in EDGES.items():
            ends = (Index(f"{sort}_{end}", rows, REGIONS) for end in ("sources", "targets"))
            heard = join(heard, neighbour_sum(quiet, *ends))
        overall = dense(
            f"board_overall{number}", join(pool(x) * per_region, facts), width, gain=0.5
        )
        heard = relu(dense(f"board_heard{number}", heard, width) + overall)
        x += dense(f"board_update{number}", heard, width, gain=0.5 / depth**0.5)

    # 2. The lead is the holdings' own, and what the regions add to it.
    total, futures = pool(x), dense("board_futures", x, len(Future), gain=0)
    lead = dense("board_skip", pool(holdings), 1, gain=0) + read("funds", 1) + savings
    lead += dense("board_future_lead", pool(futures), 1, gain=0)
    lead = (lead + dense("board_lead", total, 1, gain=0) * _LOCAL) * per_wealth
    stake = dense("board_stake", total, 1, gain=0) * _LOCAL * per_wealth
    leads = join(join(lead * _SLOPE, stake * _SLOPE), join(wins, loses))
    overall = dense("board_head", join(join(total * per_region, facts), leads), 2 * width, "relu")

    # 3. The outputs. What is sure to end the game is not left to learning.
    margin = lead + dense("board_margin", overall, 1, gain=0) * _LOCAL
    slope = (dense("board_slope", overall, 1, gain=0) + 1) * _SLOPE
    half_logit = (lead + stake) * slope + dense("board_result", overall, 1, gain=0)
    sure = read("sure", 1)
    undecided = (wins + loses) * sure * -1 + 1
    result = tanh(half_logit) * undecided + (wins + loses * -1) * sure
    wanted = {"holdings": holdings, "savings": savings, "wins": wins, "loses": loses, "lead": lead}
    slopes = gradients(result + margin * margin_weight, list(wanted.values()))
    return Graphs(
        Graph(SAMPLE, half_logit=half_logit, margin=margin, futures=futures),
        Graph(SAMPLE, result=result, margin=margin),
        Graph(SAMPLE, result=result, margin=margin, **dict(zip(wanted, slopes, strict=True))),
    )


def first_weights(graph: Graph, seed: int) -> Tensors:
    weights = graph.first_weights(seed)
    weights["board_skip_weight"][0, 0] = 1  # `Holding.lead`
    weights["board_future_lead_weight"][0, [Future.BATTLES, Future.INCOME]] = 0.4, 0.3
    return weights
