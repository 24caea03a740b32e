"""The value in compiled code: exactly, and as a quick estimate for boards near a given one.

The estimate keeps the first layer exact, and takes all above it to be linear.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.agents.half.expert import contacts
from warboard.agents.half.expert.contacts import CONTACTS, Contacts
from warboard.agents.half.expert.network import (
    FIRST,
    HORIZON_OF,
    SECOND,
    UNIT,
    Floats,
    Lanes,
    Network,
)
from warboard.agents.half.worth import place_of
from warboard.engine.compile import bits
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Ending, record_type
from warboard.engine.half import board, ending
from warboard.engine.half.state import ARMIES_MASK, MOST_SEATS, OWNER_SHIFT, State, Tables

NO_GRUDGES = 0

_PRODUCT = 1 / UNIT**2
_FARTHEST = len(HORIZON_OF) - 1
_SUREST = 30.0  # logits. Beyond this, chances could no longer be told apart


class Reading(Protocol):
    """A board as the network sees it, in the frame of `seat`."""

    sums: Annotated[Lanes, np.int16, (FIRST,)]
    slopes: Annotated[Lanes, np.int16, (FIRST,)]  # of one seat's log odds, by `first`
    contacts: Annotated[Contacts, CONTACTS]
    second: Annotated[Floats, np.float64, (SECOND,)]
    logits: Annotated[Floats, np.float64, (MOST_SEATS,)]  # by place
    offset: Annotated[float, np.float64]  # of those log odds
    seat: Annotated[int, np.int64]
    horizon: Annotated[int, np.int64]


READING = record_type(Reading)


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
    for lane in range(FIRST):
        out[lane] = sums[lane] + new[lane] - old[lane]


@hot_rule
def add(sums: Lanes, more: Lanes, times: int) -> None:
    for lane in range(FIRST):
        sums[lane] += more[lane] * times


@hot_rule
def _weigh(sums: Lanes, weights: Lanes) -> float:
    """The casts keep the arithmetic narrow, so that it is done on many lanes at once."""
    total = np.int32(0)
    for lane in range(FIRST):
        total = np.int32(total + np.int32(max(sums[lane], np.int16(0))) * np.int32(weights[lane]))
    return real(total) * _PRODUCT


@hot_rule
def estimate(r: Reading, sums: Lanes, new: Lanes, old: Lanes) -> float:
    """The log odds last given to `linearise`, for `sums` with one row in place of another.

    The caller adds the change in contacts.
    """
    total, slopes = np.int32(0), r.slopes
    for lane in range(FIRST):
        first = max(np.int16(sums[lane] + new[lane] - old[lane]), np.int16(0))
        total = np.int32(total + np.int32(first) * np.int32(slopes[lane]))
    return r.offset + real(total) * _PRODUCT


@hot_rule
def horizon_of(t: Tables, s: State) -> int:
    """Without a tiebreak, nothing is decided at the round limit."""
    left = wide(t.max_rounds) - wide(s.round_number)
    return wide(HORIZON_OF[min(left, _FARTHEST) if t.tiebreak else _FARTHEST])


@rule
def read(t: Tables, s: State, net: Network, seat: int, horizon: int, r: Reading) -> None:
    """The board as if `seat`'s turn had just ended."""
    r.seat, r.horizon = seat, horizon
    nothing = row(net, 0, 0, 0)
    change(r.sums, net.context[horizon, seat], nothing, nothing)
    forces = ~board.empty_squares(s, seat)
    while forces:
        add(r.sums, row_on(t, s, net, seat, bits.lowest(forces), 0), 1)
        forces = board.without_lowest(forces)
    contacts.read(t, s, net, seat, r.contacts)


@rule
def add_raise(t: Tables, net: Network, r: Reading, square: int, times: int) -> None:
    add(r.sums, row(net, 0, square, 1), times)
    contacts.add_raise(t, net, r.contacts, square, times)


@rule
def _forward(t: Tables, net: Network, r: Reading) -> None:
    for unit in range(SECOND):
        total = _weigh(r.sums, net.middle[unit]) + net.middle_bias[r.horizon, unit]
        r.second[unit] = max(total, 0.0)
    for place in range(t.seats):
        logit = _weigh(r.sums, net.direct[r.horizon, place]) + net.tempo[r.horizon, r.seat, place]
        for unit in range(SECOND):
            logit += r.second[unit] * net.last[unit, place]
        r.logits[place] = logit + net.lead[r.horizon] * r.contacts.totals[place]


@rule
def _share_out(t: Tables, s: State, r: Reading, among: int, shares: Floats) -> float:
    """The softmax over the living seats with a bit in `among`. Returns the log of its divisor."""
    most, total = -math.inf, 0.0
    for seat in range(t.seats):
        if s.armies[seat] and among >> seat & 1:
            most = max(most, r.logits[place_of(t, r.seat, seat)])
    for seat in range(MOST_SEATS):
        shares[seat] = 0.0
        if s.armies[seat] and among >> seat & 1:
            shares[seat] = math.exp(max(r.logits[place_of(t, r.seat, seat)] - most, -_SUREST))
            total += shares[seat]
    for seat in range(MOST_SEATS):
        shares[seat] /= total
    return most + math.log(total)


@rule
def evaluate(t: Tables, s: State, net: Network, r: Reading, chances: Floats) -> None:
    """Each seat's chance of winning, for a reading of `s`."""
    _forward(t, net, r)
    _share_out(t, s, r, -1, chances)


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
def victim_of(t: Tables, s: State, grudges: int, seat: int) -> int:
    """The one opponent whom a seat plays to beat, or the seat itself if it plays to beat all.

    `grudges` has two bits for each seat, which hold the victim's place.
    """
    victim = (seat + (grudges >> 2 * seat)) & (wide(t.seats) - 1)
    return victim if s.armies[victim] else seat


@rule
def linearise(
    t: Tables, s: State, net: Network, r: Reading, seat: int, grudges: int, pull: Floats
) -> float:
    """Make `estimate` give `seat`'s log odds near this reading, and return them here.

    `pull` is room for how much each seat's logit lowers them.
    """
    _forward(t, net, r)
    victim = victim_of(t, s, grudges, seat)
    others = ~(1 << seat) if victim == seat else 1 << victim
    odds = r.logits[place_of(t, r.seat, seat)] - _share_out(t, s, r, others, pull)
    pull[seat] = -1.0
    for lane in range(FIRST):
        r.slopes[lane] = 0
    for other in range(t.seats):
        place = place_of(t, r.seat, other)
        _add_scaled(r.slopes, net.direct[r.horizon, place], -pull[other])
        r.contacts.stakes[place] = -pull[other] * net.lead[r.horizon]
    for unit in range(SECOND):
        if r.second[unit] > 0:
            weight = 0.0
            for other in range(t.seats):
                weight -= pull[other] * net.last[unit, place_of(t, r.seat, other)]
            _add_scaled(r.slopes, net.middle[unit], weight)
    r.offset = odds - _weigh(r.sums, r.slopes)
    return odds


@hot_rule
def _add_scaled(slopes: Lanes, weights: Lanes, factor: float) -> None:
    scale = np.int32(factor * 4096)
    for lane in range(FIRST):
        slopes[lane] += np.int32(np.int32(weights[lane]) * scale + 2048) >> 12
