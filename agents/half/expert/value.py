"""The search's form of `network.graph`: exact, and as a quick estimate near a given board.

The estimate keeps the accumulator and its ReLU exact, and takes all above them to be linear.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half.expert import contacts
from warboard.agents.half.expert.contacts import CONTACTS, Contacts
from warboard.agents.half.expert.network import LAYERS, UNIT, UNITS, WIDTH, Floats, Lanes, Network
from warboard.agents.half.expert.weights import HORIZON_OF
from warboard.agents.half.worth import place_of
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import each
from warboard.engine.core.state import Ending
from warboard.engine.half import board, ending
from warboard.engine.half.state import ARMIES_MASK, MOST_SEATS, OWNER_SHIFT, State, Tables

NO_VICTIMS = 0

_PRODUCT = 1 / UNIT**2
_FARTHEST = len(HORIZON_OF) - 1
_SUREST = 30.0  # logits. Beyond this, chances could no longer be told apart


class Activations(Protocol):
    """A board as the network sees it, in the frame of `seat`."""

    accumulator: Annotated[Lanes, np.int16, (WIDTH,)]
    gradient: Annotated[Lanes, np.int16, (WIDTH,)]  # of one seat's log odds, after the ReLU
    contacts: Annotated[Contacts, CONTACTS]
    hidden: Annotated[Floats, np.float64, (LAYERS, UNITS)]
    logits: Annotated[Floats, np.float64, (MOST_SEATS,)]  # by place
    shares: Annotated[Floats, np.float64, (MOST_SEATS,)]  # room for `linearise`
    offset: Annotated[float, np.float64]  # of the log odds that `gradient` is for
    seat: Annotated[int, np.int64]
    horizon: Annotated[int, np.int64]


@hot_rule
def row(net: Network, place: int, square: int, armies: int) -> Lanes:
    return net.rows[np.uint64(place), np.uint64(square), np.uint64(armies)]


@hot_rule
def row_on(t: Tables, s: State, net: Network, seat: int, square: int, more: int) -> Lanes:
    """The row of the force on a square of `seat`'s frame, with `more` armies. If none, its own."""
    cell = wide(s.boards[seat, square])
    place = place_of(t, seat, cell >> OWNER_SHIFT) if cell else 0
    return row(net, place, square, (cell & ARMIES_MASK) + more)


@hot_rule
def change(out: Lanes, sums: Lanes, new: Lanes, old: Lanes) -> None:
    for lane in range(len(sums)):
        out[lane] = sums[lane] + new[lane] - old[lane]


@hot_rule
def add(sums: Lanes, more: Lanes, times: int) -> None:
    for lane in range(len(sums)):
        sums[lane] += more[lane] * times


@hot_rule
def _relu_dot(sums: Lanes, weights: Lanes) -> float:
    """The casts keep the arithmetic narrow, so that it is done on many lanes at once."""
    total = np.int32(0)
    for lane in range(len(sums)):
        total = np.int32(total + np.int32(max(sums[lane], np.int16(0))) * np.int32(weights[lane]))
    return real(total) * _PRODUCT


@hot_rule
def estimate(a: Activations, sums: Lanes, new: Lanes, old: Lanes) -> float:
    """The log odds last given to `linearise`, for `sums` with one row in place of another.

    The caller adds the change in contacts.
    """
    total, gradient = np.int32(0), a.gradient
    for lane in range(len(sums)):
        first = max(np.int16(sums[lane] + new[lane] - old[lane]), np.int16(0))
        total = np.int32(total + np.int32(first) * np.int32(gradient[lane]))
    return a.offset + real(total) * _PRODUCT


@hot_rule
def horizon_of(t: Tables, s: State) -> int:
    """Without a tiebreak, nothing is decided at the round limit."""
    left = wide(t.max_rounds) - wide(s.round_number)
    return wide(HORIZON_OF[min(left, _FARTHEST) if t.tiebreak else _FARTHEST])


@rule
def read(t: Tables, s: State, net: Network, seat: int, horizon: int, a: Activations) -> None:
    """The board as if `seat`'s turn had just ended."""
    a.seat, a.horizon = seat, horizon
    nothing = row(net, 0, 0, 0)
    change(a.accumulator, net.context[horizon, seat], nothing, nothing)
    for square in each(wide(~board.empty_squares(s, seat))):
        add(a.accumulator, row_on(t, s, net, seat, square, 0), 1)
    contacts.read(t, s, net, seat, a.contacts)


@rule
def add_raise(t: Tables, net: Network, a: Activations, square: int, times: int) -> None:
    add(a.accumulator, row(net, 0, square, 1), times)
    contacts.add_raise(t, net, a.contacts, square, times)


@rule
def _forward(t: Tables, net: Network, a: Activations) -> None:
    layers, units = a.hidden.shape
    for unit in range(units):
        total = _relu_dot(a.accumulator, net.middle[unit]) + net.biases[a.horizon, 0, unit]
        a.hidden[0, unit] = max(total, 0.0)
    for layer in range(1, layers):
        for unit in range(units):
            total = net.biases[a.horizon, layer, unit]
            for lower in range(units):
                total += a.hidden[layer - 1, lower] * net.deeper[layer, unit, lower]
            a.hidden[layer, unit] = max(total, 0.0)
    for place in range(t.seats):
        logit = _relu_dot(a.accumulator, net.direct[a.horizon, place])
        logit += net.tempo[a.horizon, a.seat, place]
        for unit in range(units):
            logit += a.hidden[layers - 1, unit] * net.last[unit, place]
        a.logits[place] = logit + net.lead[a.horizon] * a.contacts.totals[place]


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
def linearise(t: Tables, s: State, net: Network, a: Activations, seat: int, victims: int) -> float:
    """Make `estimate` give `seat`'s log odds near these activations, and return them here."""
    # 1. The log odds, and how much each seat's logit lowers them.
    _forward(t, net, a)
    victim, shares = victim_of(t, s, victims, seat), a.shares
    others = ~(1 << seat) if victim == seat else 1 << victim
    odds = a.logits[place_of(t, a.seat, seat)] - _softmax(t, s, a, others, shares)
    shares[seat] = -1.0

    # 2. Their gradient by the paths that pass no hidden layer.
    for lane in range(len(a.gradient)):
        a.gradient[lane] = 0
    for other in range(t.seats):
        place = place_of(t, a.seat, other)
        _add_scaled(a.gradient, net.direct[a.horizon, place], -shares[other])
        a.contacts.gradient[place] = -shares[other] * net.lead[a.horizon]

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
                    _add_scaled(a.gradient, net.middle[unit], slope)
    a.offset = odds - _relu_dot(a.accumulator, a.gradient)
    return odds


@hot_rule
def _add_scaled(gradient: Lanes, weights: Lanes, factor: float) -> None:
    scale = np.int32(factor * 4096)
    for lane in range(len(gradient)):
        gradient[lane] += np.int32(np.int32(weights[lane]) * scale + 2048) >> 12
