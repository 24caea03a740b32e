"""The search's form of `network.graph`: exact, and as a quick estimate near a given board.

The estimate keeps the first layer exact, and takes all above it to be linear. Squares are in the
frame of the seat whose turn has ended, and the owner in a cell is a place.
"""

import math
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.agents.half.expert import deck
from warboard.agents.half.expert.network import (
    FINE,
    FIRST,
    LAYERS,
    PATTERNS,
    UNIT,
    UNITS,
    Floats,
    Network,
)
from warboard.agents.half.expert.patterns import NEIGHBOURS
from warboard.agents.half.expert.weights import HORIZON_OF
from warboard.agents.half.worth import place_of
from warboard.engine.compile import lanes
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.compile.shorts import BLOCK, Shorts, load, products, relu, store, total
from warboard.engine.core.state import Bytes, Ending
from warboard.engine.half import board, ending
from warboard.engine.half.state import (
    ARMIES_MASK,
    MOST_SEATS,
    OWNER_SHIFT,
    SQUARES,
    State,
    Tables,
)

NO_VICTIMS = 0

_FARTHEST = len(HORIZON_OF) - 1
_SUREST = 30.0  # logits. Beyond this, chances could no longer be told apart
_OFF_THE_BOARD = ARMIES_MASK  # a cell that no force has, so its rows are zeros
_GRADIENT_UNIT = 8192.0  # where an army is worth nothing. It falls as the gradient grows


class Activations(Protocol):
    """A board as the network sees it. Its rows of lanes come first, to lie on cache lines."""

    # The accumulator, and then the patterns, summed over the board.
    first: Annotated[Shorts, np.int16, (FIRST,)]
    gradient: Annotated[Shorts, np.int16, (FIRST,)]  # of one seat's log odds, after the ReLU
    context: Annotated[Shorts, np.int16, (FIRST,)]  # what the deck adds to each sum
    sums: Annotated[Shorts, np.int16, (SQUARES + 1, PATTERNS)]  # the last is for off the board
    spare: Annotated[NDArray[np.float32], np.float32, (FIRST,)]
    cells: Annotated[Bytes, np.uint8, (SQUARES + 8,)]
    hidden: Annotated[Floats, np.float64, (LAYERS, UNITS)]
    logits: Annotated[Floats, np.float64, (MOST_SEATS,)]  # by place
    shares: Annotated[Floats, np.float64, (MOST_SEATS,)]  # room for `linearise`
    # The estimate is `odds`, and `rate` for each of `moved`. Equal boards thus get equal estimates.
    odds: Annotated[float, np.float64]
    rate: Annotated[float, np.float64]
    moved: Annotated[int, np.int64]
    seat: Annotated[int, np.int64]
    horizon: Annotated[int, np.int64]


@hot_rule
def _message(net: Network, cell: int, neighbour: int, lane: int) -> Shorts:
    return load(net.messages[np.uint64(cell), np.uint64(neighbour)], lane)


@hot_rule
def _own_sums(net: Network, a: Activations, square: int, cell: int, lane: int) -> Shorts:
    """A block of a square's patterns, were `cell` on it."""
    sums = load(net.homes[net.zones[np.uint64(square)], np.uint64(cell)], lane)
    sums += load(a.context, net.rows.shape[-1] + lane)
    for direction in range(8):
        sums += _message(net, cell, a.cells[NEIGHBOURS[np.uint64(square), direction]], lane)
    return sums


@hot_rule
def _change(net: Network, a: Activations, square: int, cell: int, kept: bool) -> int:
    """What `cell` on a square would add to `a.moved`. The change is made if `kept`, a constant."""
    at, width = np.uint64(square), net.rows.shape[-1]
    old = wide(a.cells[at])
    nothing = load(a.first, 0) - load(a.first, 0)
    moved = products(nothing, nothing)
    for lane in range(0, width, BLOCK):
        before = load(a.first, lane)
        after = before + load(net.rows[at, np.uint64(cell)], lane)
        after = after - load(net.rows[at, np.uint64(old)], lane)
        moved += products(relu(after) - relu(before), load(a.gradient, lane))
        if kept:
            store(a.first, lane, after)
    for lane in range(0, a.sums.shape[1], BLOCK):
        after = _own_sums(net, a, square, cell, lane)
        pooled = relu(after) - relu(load(a.sums[at], lane))
        if kept:
            store(a.sums[at], lane, after)
        for direction in range(8):
            near = NEIGHBOURS[at, direction]
            before, other = load(a.sums[near], lane), a.cells[near]
            after = before + _message(net, other, cell, lane) - _message(net, other, old, lane)
            pooled += relu(after) - relu(before)
            if kept:
                store(a.sums[near], lane, after)
        moved += products(pooled, load(a.gradient, width + lane))
        if kept:
            store(a.first, width + lane, load(a.first, width + lane) + pooled)
    return total(moved)


@hot_rule
def estimate(a: Activations) -> float:
    """The log odds last given to `linearise`, after what has been `put` since."""
    return a.odds + a.rate * a.moved


@rule
def estimate_with(net: Network, a: Activations, square: int, cell: int) -> float:
    return a.odds + a.rate * (a.moved + _change(net, a, square, cell, False))


@rule
def put(net: Network, a: Activations, square: int, cell: int) -> None:
    a.moved += _change(net, a, square, cell, True)
    a.cells[np.uint64(square)] = cell


@hot_rule
def horizon_of(t: Tables, s: State) -> int:
    """Without a tiebreak, nothing is decided at the round limit."""
    left = wide(t.max_rounds) - wide(s.round_number)
    return wide(HORIZON_OF[min(left, _FARTHEST) if t.tiebreak else _FARTHEST])


@hot_rule
def _add_scaled(sums: NDArray[np.float32], weights: NDArray[np.generic], factor: float) -> None:
    for lane in range(0, len(sums), lanes.LANES):
        more = lanes.load(weights, lane) * lanes.repeat(factor)
        lanes.store(sums, lane, lanes.load(sums, lane) + more)


@hot_rule
def _round_off(a: Activations, out: Shorts) -> None:
    """Move `a.spare` to `out`, and leave zeros."""
    for lane in range(len(out)):
        out[lane] = np.int32(np.rint(max(min(a.spare[lane], 32767), -32767)))
        a.spare[lane] = 0


@rule
def read(
    t: Tables, s: State, below: Floats, net: Network, seat: int, horizon: int, a: Activations
) -> None:
    """The board as if `seat`'s turn had just ended. `below` stands for the deck."""
    a.seat, a.horizon, width = seat, horizon, net.rows.shape[-1]
    for square in range(SQUARES):
        cell = s.boards[seat, square]
        a.cells[square] = cell - (seat << OWNER_SHIFT) & (t.seats << OWNER_SHIFT) - 1 if cell else 0
    a.cells[SQUARES], a.sums[SQUARES], a.spare[:] = _OFF_THE_BOARD, 0, 0
    for number in range(deck.FACTS):
        _add_scaled(a.spare, net.deck[number], deck.fact(below, number))
    _round_off(a, a.context)
    for lane in range(0, width, BLOCK):
        sums = load(net.context[horizon, seat], lane) + load(a.context, lane)
        for square in each(wide(~board.empty_squares(s, seat))):
            sums += load(net.rows[np.uint64(square), a.cells[np.uint64(square)]], lane)
        store(a.first, lane, sums)
    for lane in range(0, a.sums.shape[1], BLOCK):
        pooled = load(a.sums[SQUARES], lane)
        for square in range(SQUARES):
            sums = _own_sums(net, a, square, a.cells[square], lane)
            store(a.sums[square], lane, sums)
            pooled += relu(sums)
        store(a.first, width + lane, pooled)


@hot_rule
def _relu_dot(sums: Shorts, weights: Shorts) -> float:
    found = products(relu(load(sums, 0)), load(weights, 0))
    for lane in range(BLOCK, len(sums), BLOCK):
        found += products(relu(load(sums, lane)), load(weights, lane))
    return real(total(found)) * (1 / UNIT)


@rule
def _forward(t: Tables, net: Network, a: Activations) -> None:
    layers, units = a.hidden.shape
    for unit in range(units):
        sums = _relu_dot(a.first, net.middle[unit]) * (1 / FINE) + net.biases[a.horizon, 0, unit]
        a.hidden[0, unit] = max(sums, 0.0)
    for layer in range(1, layers):
        for unit in range(units):
            sums = net.biases[a.horizon, layer, unit]
            for lower in range(units):
                sums += a.hidden[layer - 1, lower] * net.deeper[layer, unit, lower]
            a.hidden[layer, unit] = max(sums, 0.0)
    for place in range(t.seats):
        logit = _relu_dot(a.first, net.direct[place]) / FINE + net.tempo[a.horizon, a.seat, place]
        for unit in range(units):
            logit += a.hidden[layers - 1, unit] * net.last[unit, place]
        a.logits[place] = logit + net.lead[a.horizon] * _relu_dot(a.first, net.worths[place]) / UNIT


@rule
def _softmax(t: Tables, s: State, a: Activations, among: int, shares: Floats) -> float:
    """The softmax over the living seats with a bit in `among`. Returns the log of its divisor."""
    most, total = -math.inf, 0.0
    for seat in range(t.seats):
        if s.armies[seat] and among >> seat & 1:
            most = max(most, a.logits[place_of(t, a.seat, seat)])
    for seat in range(MOST_SEATS):
        shares[seat] = 0.0
        if s.armies[seat] and among >> seat & 1:
            shares[seat] = math.exp(max(a.logits[place_of(t, a.seat, seat)] - most, -_SUREST))
            total += shares[seat]
    for seat in range(MOST_SEATS):
        shares[seat] /= total
    return most + math.log(total)


@rule
def evaluate(t: Tables, s: State, net: Network, a: Activations, chances: Floats) -> None:
    """Each seat's chance of winning, for the activations of `s`."""
    _forward(t, net, a)
    _softmax(t, s, a, -1, chances)


@rule
def shares_at_end(t: Tables, s: State, chances: Floats) -> None:
    """H-18 as shares of one win. The survivors of a truncated game share alike."""
    for seat in range(MOST_SEATS):
        if s.armies[seat] == 0:
            chances[seat] = 0.0
        elif s.ending == Ending.TRUNCATED:
            chances[seat] = 1 / ending.survivors(s)
        else:
            chances[seat] = max((real(s.results[seat]) * (t.seats - 1) + 1) / t.seats, 0.0)


@hot_rule
def victim_of(t: Tables, s: State, victims: int, seat: int) -> int:
    """The one opponent whom a seat plays to beat, or the seat itself if it plays to beat all.

    `victims` has two bits for each seat, which hold the victim's place.
    """
    victim = (seat + (victims >> 2 * seat)) & (wide(t.seats) - 1)
    return victim if s.armies[victim] else seat


@rule
def linearise(t: Tables, s: State, net: Network, a: Activations, seat: int, victims: int) -> None:
    """Make `estimate` give `seat`'s log odds near these activations."""
    # 1. The log odds, and how much each seat's logit lowers them.
    _forward(t, net, a)
    victim, shares, lead = victim_of(t, s, victims, seat), a.shares, net.lead[a.horizon]
    others = ~(1 << seat) if victim == seat else 1 << victim
    a.odds = a.logits[place_of(t, a.seat, seat)] - _softmax(t, s, a, others, shares)
    shares[seat], scale = -1.0, _GRADIENT_UNIT / (1 + 16 * abs(lead))
    a.rate, a.moved = 1 / (scale * UNIT), 0

    # 2. Their gradient by the paths that pass no hidden layer.
    for other in range(t.seats):
        place = place_of(t, a.seat, other)
        _add_scaled(a.spare, net.direct[place], -shares[other] * scale / FINE)
        _add_scaled(a.spare, net.worths[place], -shares[other] * scale * lead / UNIT)

    # 3. Back through the hidden layers. Each unit that is on takes its gradient for its value.
    layers, units = a.hidden.shape
    for layer in range(layers - 1, -1, -1):
        for unit in range(units):
            if a.hidden[layer, unit] > 0:
                slope = 0.0
                for other in range(t.seats if layer == layers - 1 else 0):
                    slope -= shares[other] * net.last[unit, place_of(t, a.seat, other)]
                for upper in range(units if layer < layers - 1 else 0):
                    slope += a.hidden[layer + 1, upper] * net.deeper[layer + 1, upper, unit]
                a.hidden[layer, unit] = slope
                if layer == 0:
                    _add_scaled(a.spare, net.middle[unit], slope * scale / FINE)
    _round_off(a, a.gradient)
