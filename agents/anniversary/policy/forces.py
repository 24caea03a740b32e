"""Forces as tuples, which stay in registers, and tables of them.

Their battles are the bots' estimate, but with the strength and the curve that trained weights know.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warboard.agents.anniversary.forces import estimate, gain
from warboard.engine.compile.casts import real
from warboard.engine.compile.jit import inlined
from warboard.engine.compile.program import hot_rule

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
HITS, PIPS, WORTH, AIR_HITS, AIR_PIPS, AIR_WORTH, BAGGAGE = range(PARTS)  # in a table


class Outcome(NamedTuple):
    chance: float  # of winning; on land, with a land unit left
    lost: float  # the attacker's hits
    gain: float  # the defender's loss in IPCs, less the attacker's


@hot_rule
def read(table: Table, row: int) -> Force:
    sums = table[np.uint64(row)]
    return Force(
        real(sums[HITS]),
        real(sums[PIPS]),
        real(sums[WORTH]),
        real(sums[AIR_HITS]),
        real(sums[AIR_PIPS]),
        real(sums[AIR_WORTH]),
        real(sums[BAGGAGE]),
    )


@hot_rule
def add(table: Table, row: int, force: Force) -> None:
    sums = table[np.uint64(row)]
    if force.hits:
        sums[HITS] += force.hits
        sums[PIPS] += force.pips
        sums[WORTH] += force.worth
    if force.air_hits:
        sums[AIR_HITS] += force.air_hits
        sums[AIR_PIPS] += force.air_pips
        sums[AIR_WORTH] += force.air_worth
    if force.baggage:
        sums[BAGGAGE] += force.baggage


@hot_rule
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


@hot_rule
def surface(force: Force) -> Force:
    return Force(force.hits, force.pips, force.worth, 0.0, 0.0, 0.0, force.baggage)


@hot_rule
def all_hits(force: Force) -> float:
    return force.hits + force.air_hits


@hot_rule
def all_pips(force: Force) -> float:
    return force.pips + force.air_pips


@hot_rule
def price(force: Force) -> float:
    return force.worth + force.air_worth + force.baggage


@hot_rule
def _strength(force: Force) -> float:
    """The fire that a force delivers until its last hit is taken: Lanchester's square law."""
    air = (force.hits + (force.air_hits + 1) / 2) * force.air_pips
    return max((1.12 * force.hits + 0.88) * force.pips / 2 + air, 1e-3)


@inlined
def fight(attack: Force, defence: Force, on_land: bool, one_round: bool) -> Outcome:
    fires = all_pips(attack), all_pips(defence)
    strengths = _strength(attack), _strength(defence)
    battle = estimate(attack, defence, fires, strengths, one_round, True)
    wins, captures, lost, _ = battle
    captures = min(captures, attack.hits) if attack.air_hits > 0 else captures
    return Outcome(captures if on_land else wins, lost, gain(attack, defence, battle))
