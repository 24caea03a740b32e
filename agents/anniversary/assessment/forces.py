"""Forces as a few sums, and battles between them in closed form.

A side's strength is the fire that it delivers until its last hit is taken (Lanchester's square
law). The dice blur the difference of the strengths' roots by a nearly normal error.
"""

import math
from typing import Annotated, Protocol

import numpy as np

from warboard.engine.anniversary.state import Tables, record_dtype
from warboard.engine.anniversary.terms import AIRCRAFT, ATTACKER, FOOT, NONE, TAKEN_LAST, Kind
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.sets import has

Real = Annotated[float, np.float32]

_SUPPORTED = FOOT | 1 << Kind.MECHANIZED  # V-UNIT-1
_ENTRENCHED = FOOT | 1 << Kind.ARTILLERY  # V-CBT-1


class Force(Protocol):
    # Of land units or warships.
    hits: Real
    pips: Real
    squares: Real  # of the pips of each hit, which tells how much fodder there is
    worth: Real
    # Of aircraft, which are lost after those.
    air_hits: Real
    air_pips: Real
    air_worth: Real
    baggage: Real  # the worth of what cannot fight, and is lost with the battle
    # The lesser of these two is added to the pips.
    supported: Real
    support: Real


FORCE = record_dtype(Force)


@rule
def clear(force: Force) -> None:
    force.hits = force.pips = force.squares = force.worth = force.baggage = 0.0
    force.air_hits = force.air_pips = force.air_worth = force.supported = force.support = 0.0


@rule
def add(force: Force, other: Force, times: float) -> None:
    force.hits += times * other.hits
    force.pips += times * other.pips
    force.squares += times * other.squares
    force.worth += times * other.worth
    force.air_hits += times * other.air_hits
    force.air_pips += times * other.air_pips
    force.air_worth += times * other.air_worth
    force.baggage += times * other.baggage
    force.supported += times * other.supported
    force.support += times * other.support


@rule
def describe(t: Tables, force: Force, kind: int, side: int) -> None:
    """Make `force` one unit of a kind."""
    clear(force)
    pips = t.attack[kind] if side == ATTACKER else t.defence[kind]
    if has(TAKEN_LAST, kind) or not has(t.combatants, kind):
        force.baggage = t.cost[kind]
    elif has(AIRCRAFT, kind):
        force.air_hits, force.air_pips, force.air_worth = 1.0, pips, t.cost[kind]
    else:
        force.hits = 1.0 if t.after_hit[kind] == NONE else 2.0
        force.pips, force.squares, force.worth = pips, pips * pips / force.hits, t.cost[kind]
        force.supported = 1.0 if has(_SUPPORTED if side == ATTACKER else _ENTRENCHED, kind) else 0.0
        force.support = 1.0 if side == ATTACKER and kind == Kind.ARTILLERY else 0.0


@rule
def all_hits(force: Force) -> float:
    return real(force.hits + force.air_hits)


@rule
def firepower(force: Force) -> float:
    return real(force.pips + min(force.supported, force.support) + force.air_pips)


@rule
def strength(force: Force) -> float:
    pips = firepower(force) - force.air_pips
    unevenness = math.sqrt(max(force.hits * force.squares - force.pips * force.pips, 0.0))
    ground = (force.hits + 1) * pips / 2 + force.hits * unevenness / 4
    return max(ground + (force.hits + (force.air_hits + 1) / 2) * force.air_pips, 1e-3)


@rule
def _normal(deviations: float) -> float:
    return 1 / (1 + math.exp(min(-1.7 * deviations, 30.0)))


@rule
def winner_loses(hits: float, ratio: float, enemy_fire: float) -> float:
    """The hits taken in winning against `ratio` times one's own strength."""
    return min(hits * (1 - math.sqrt(max(1 - ratio, 0.15))) + enemy_fire / 10, hits)


@hot_rule
def fight(attack: Force, defence: Force, one_round: bool) -> tuple[float, float, float, float]:
    """The attacker's chances to win and to win with a land unit left, and each side's hits lost."""
    attackers, defenders = all_hits(attack), all_hits(defence)
    if attackers < 0.01:
        return 0.0, 0.0, 0.0, 0.0
    if defenders < 0.01:
        return 1.0, min(real(attack.hits), 1.0), 0.0, 0.0
    fire, return_fire = firepower(attack), firepower(defence)
    if one_round:  # V-CBT-2
        wins = _normal((fire / 6 - defenders + 0.5) / math.sqrt(fire / 10 + 0.01))
        price = lost = min(return_fire / 6, attackers)
        killed = min(fire / 6, defenders)
    else:
        own, other = strength(attack), strength(defence)
        blur = 0.33 * math.sqrt(fire + return_fire + 0.01)
        wins = _normal((math.sqrt(own) - math.sqrt(other)) / blur)
        price = winner_loses(attackers, other / own, return_fire)
        lost = wins * price + (1 - wins) * attackers
        killed = wins * defenders + (1 - wins) * winner_loses(defenders, own / other, fire)
    captures = wins if attack.hits > 0 else 0.0
    if attack.air_hits > 0:
        spare = attack.hits - 0.4 - price
        captures = min(captures, _normal(spare / math.sqrt(0.7 * price + 0.05)))
    return wins, captures, lost, killed


@rule
def chance(attack: Force, defence: Force, one_round: bool) -> float:
    """The first result of `fight`, without the work for the rest."""
    return fight(attack, defence, one_round)[0]


@rule
def cheapest_first(
    taken: float, hits: float, worth: float, air_hits: float, air_worth: float
) -> float:
    """The IPCs that `taken` hits destroy, the cheapest going first."""
    share = min(taken / max(hits, 0.01), 1.0)
    in_the_air = max(taken - hits, 0.0) / max(air_hits, 0.01)
    return worth * share * (0.8 + 0.2 * share) + air_worth * in_the_air


@rule
def cost(force: Force, hits: float) -> float:
    return cheapest_first(hits, force.hits, force.worth, force.air_hits, force.air_worth)


@rule
def exposure(threat: Force, force: Force, one_round: bool) -> float:
    """What the enemy stands to gain, in IPCs, by attacking `force`."""
    if all_hits(threat) < 0.01:
        return 0.0
    wins, _, lost, killed = fight(threat, force, one_round)
    return max(cost(force, killed) + wins * force.baggage - cost(threat, lost), 0.0)
