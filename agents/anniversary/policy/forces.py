"""Forces as a few sums, and a quick estimate of a battle between two.

The bots' `fight` cannot serve: it has another strength and another bell curve, and trained weights
depend on these. What the two have in common comes from there.
"""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from warboard.agents.anniversary.assessment.forces import cheapest_first, winner_loses
from warboard.engine.compile.casts import real
from warboard.engine.compile.jit import inlined, jit

Table = NDArray[Any]


class Force(NamedTuple):
    # Of land units or warships.
    hits: float
    pips: float
    worth: float
    # Of aircraft, which are lost after those.
    air_hits: float
    air_pips: float
    air_worth: float
    baggage: float  # the worth of what cannot fight, and is lost with the battle


NOBODY = Force(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
PARTS = len(NOBODY)


class Outcome(NamedTuple):
    chance: float  # of winning; on land, with a land unit left
    lost: float  # the attacker's hits
    gain: float  # the defender's loss in IPCs, less the attacker's


@inlined
def read(table: Table, row: int) -> Force:
    return Force(
        real(table[row, 0]),
        real(table[row, 1]),
        real(table[row, 2]),
        real(table[row, 3]),
        real(table[row, 4]),
        real(table[row, 5]),
        real(table[row, 6]),
    )


@inlined
def add(table: Table, row: int, force: Force) -> None:
    if force.hits:
        table[row, 0] += force.hits
        table[row, 1] += force.pips
        table[row, 2] += force.worth
    if force.air_hits:
        table[row, 3] += force.air_hits
        table[row, 4] += force.air_pips
        table[row, 5] += force.air_worth
    if force.baggage:
        table[row, 6] += force.baggage


@inlined
def plus(force: Force, other: Force, times: float) -> Force:
    return Force(
        max(force.hits + times * other.hits, 0.0),
        max(force.pips + times * other.pips, 0.0),
        max(force.worth + times * other.worth, 0.0),
        max(force.air_hits + times * other.air_hits, 0.0),
        max(force.air_pips + times * other.air_pips, 0.0),
        max(force.air_worth + times * other.air_worth, 0.0),
        max(force.baggage + times * other.baggage, 0.0),
    )


@inlined
def surface(force: Force) -> Force:
    return Force(force.hits, force.pips, force.worth, 0.0, 0.0, 0.0, force.baggage)


@inlined
def all_hits(force: Force) -> float:
    return force.hits + force.air_hits


@inlined
def price(force: Force) -> float:
    return force.worth + force.air_worth + force.baggage


@inlined
def _strength(force: Force) -> float:
    """The fire that a force delivers until its last hit is taken: Lanchester's square law."""
    air = (force.hits + (force.air_hits + 1) / 2) * force.air_pips
    return max((1.12 * force.hits + 0.88) * force.pips / 2 + air, 1e-3)


@inlined
def _likely(deviations: float) -> float:
    """Close to the normal distribution function, and cheaper."""
    x = 0.8 * deviations * (1 + 0.25 * deviations * deviations)
    return 0.5 + 0.5 * x / math.sqrt(1 + x * x)


@inlined
def _cost(force: Force, hits: float) -> float:
    return cheapest_first(hits, force.hits, force.worth, force.air_hits, force.air_worth)


@jit
def fight(attack: Force, defence: Force, on_land: bool, one_round: bool) -> Outcome:
    attackers, defenders = all_hits(attack), all_hits(defence)
    if attackers < 0.01:
        return Outcome(0.0, 0.0, 0.0)
    if defenders < 0.01:
        return Outcome(min(attack.hits, 1.0) if on_land else 1.0, 0.0, defence.baggage)
    fire, return_fire = attack.pips + attack.air_pips, defence.pips + defence.air_pips
    if one_round:  # V-CBT-2
        wins = _likely((fire / 6 - defenders + 0.5) / math.sqrt(fire / 10 + 0.01))
        toll = lost = min(return_fire / 6, attackers)
        killed = min(fire / 6, defenders)
    else:
        own, other = _strength(attack), _strength(defence)
        blur = 0.33 * math.sqrt(fire + return_fire + 0.01)
        wins = _likely((math.sqrt(own) - math.sqrt(other)) / blur)
        toll = winner_loses(attackers, other / own, return_fire)
        lost = wins * toll + (1 - wins) * attackers
        killed = wins * defenders + (1 - wins) * winner_loses(defenders, own / other, fire)
    gain = _cost(defence, killed) + wins * defence.baggage - _cost(attack, lost)
    if on_land and attack.air_hits > 0:
        spare = attack.hits - 0.4 - toll
        wins = min(wins, _likely(spare / math.sqrt(0.7 * toll + 0.05)), attack.hits)
    return Outcome(wins, lost, gain)
