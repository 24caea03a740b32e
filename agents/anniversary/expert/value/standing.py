"""The value of the whole board, and the chance of winning."""

import math

from warboard.agents.anniversary.assessment.forces import FORCE, Force
from warboard.agents.anniversary.expert.value.board import Board, garrison, powers_of
from warboard.agents.anniversary.expert.value.features import READING, Reading
from warboard.agents.anniversary.expert.value.network import SIGNS, Network, holding
from warboard.engine.anniversary import victory
from warboard.engine.anniversary.state import Numbers, State, Tables
from warboard.engine.anniversary.terms import ALLIES, AXIS, NONE
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.sets import has, size
from warboard.engine.compile.vectors import scaled

UNREAD = -1.0  # as `Reading.odds`: the network had nothing to judge


@rule
def yield_to(t: Tables, b: Board, net: Network, region: int, side: int, reading: Reading) -> float:
    """What a side will get from a region by holding it, or by having ships there."""
    reading.odds, reading.peril, reading.battles, reading.tenure = UNREAD, 0.0, 0.0, 0.0
    at_sea = has(t.sea, region)
    if not (b.powers[region] & powers_of(side) != 0 if at_sea else has(b.held[side], region)):
        return 0.0
    if not at_sea and not has(b.contested, region):
        reading.tenure = 1.0
        return real(b.worth[region])
    guard: Force = temporary(FORCE)
    chief = garrison(b, region, powers_of(side), guard)
    holder = chief if at_sea else wide(b.owner[region])
    if holder == NONE:
        return 0.0
    scaled(guard, guard, b.left[side, region])
    return holding(t, b, net, region, holder, guard, at_sea, reading)


@rule
def write_signs(t: Tables, s: State, b: Board, yields: float, signs: Numbers) -> None:
    """The Axis's leads, and the same weighed by how near the end is. `yields` is its own too."""
    material, income = b.material[0] + b.material[1] + 1, b.income[0] + b.income[1] + 1
    axis, allies = victory.cities_of(t, s, AXIS), victory.cities_of(t, s, ALLIES)
    cities = (size(t.cities & b.held[0]) - size(t.cities & b.held[1])) / max(size(t.cities), 1)
    if t.goal:
        share = min(size(t.goal & b.held[wide(t.goal_side != AXIS)]) / t.goal_needed, 1.0)
        cities = (2 * share - 1) * (1 if t.goal_side == AXIS else -1)
    worth = 1.0
    for region in range(t.region_count):
        worth += b.worth[region]
    signs[0], signs[1] = 1.0, 4 * (b.material[0] - b.material[1]) / material
    signs[2], signs[3] = 4 * (b.income[0] - b.income[1]) / income, 4 * yields / worth
    signs[4] = 2 * cities
    signs[5] = 0.5 ** real(t.victory_cities - axis) - 0.5 ** real(t.victory_cities - allies)
    signs[5] = 0.0 if t.goal else max(min(signs[5], 2.0), -2.0)
    late = 0.75 ** real(t.max_rounds - s.round_number)
    for index in range(5):
        signs[6 + index] = late * signs[index]
    early = 0.75 ** real(s.round_number - 1)  # armies have yet to meet, and neutrals to join
    signs[11], signs[12], signs[13] = early, early * signs[1], early * signs[3]


@rule
def axis_chance(t: Tables, s: State, b: Board, net: Network, signs: Numbers) -> float:
    """For a board that has been surveyed. It overwrites `signs`."""
    reading: Reading = temporary(READING)
    yields = 0.0
    for region in range(t.region_count):
        yields += yield_to(t, b, net, region, 0, reading) - yield_to(t, b, net, region, 1, reading)
    write_signs(t, s, b, yields, signs)
    logit = 0.0
    for index in range(SIGNS):
        logit += net.signs[index] * signs[index]
    return 1 / (1 + math.exp(max(min(-logit, 30.0), -30.0)))
