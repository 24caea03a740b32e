"""Forces as a few sums, and battles between them in closed form.

A side's strength is the fire that it delivers until its last hit is taken (Lanchester's square
law). The dice blur the difference of the strengths' roots by a nearly normal error.
"""

import math
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.engine.anniversary.state import Tables, record_dtype
from warboard.engine.anniversary.terms import AIRCRAFT, ATTACKER, FOOT, NONE, TAKEN_LAST, Kind
from warboard.engine.compile.casts import real
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record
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
Sums = Any  # a `Force`, or the map policy's tuple of the same hits, worths and baggage
# The attacker's chances to win and to win with a land unit left, and each side's hits lost.
Battle = tuple[float, float, float, float]
_Pair = tuple[float, float]  # the attacker's and the defender's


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
    clear_record(force)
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
def all_hits(force: Sums) -> float:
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


@hot_rule
def _normal(deviations: float, algebraic: bool) -> float:
    """Two curves that are close to the normal distribution function."""
    if algebraic:
        x = 0.8 * deviations * (1 + 0.25 * deviations * deviations)
        return 0.5 + 0.5 * x / math.sqrt(1 + x * x)
    return 1 / (1 + math.exp(min(-1.7 * deviations, 30.0)))


@rule
def _winner_loses(hits: float, ratio: float, enemy_fire: float) -> float:
    """The hits taken in winning against `ratio` times one's own strength."""
    return min(hits * (1 - math.sqrt(max(1 - ratio, 0.15))) + enemy_fire / 10, hits)


@hot_rule
def estimate(
    attack: Sums, defence: Sums, fires: _Pair, strengths: _Pair, one_round: bool, algebraic: bool
) -> Battle:
    """The map policy learned with a `strength` of its own and the algebraic curve."""
    # 1. One side may have nothing that fights.
    attackers, defenders = all_hits(attack), all_hits(defence)
    if attackers < 0.01:
        return 0.0, 0.0, 0.0, 0.0
    if defenders < 0.01:
        return 1.0, min(real(attack.hits), 1.0), 0.0, 0.0

    # 2. Who wins, and at what price in hits.
    (fire, return_fire), (own, other) = fires, strengths
    if one_round:  # V-CBT-2
        wins = _normal((fire / 6 - defenders + 0.5) / math.sqrt(fire / 10 + 0.01), algebraic)
        price = lost = min(return_fire / 6, attackers)
        killed = min(fire / 6, defenders)
    else:
        blur = 0.33 * math.sqrt(fire + return_fire + 0.01)
        wins = _normal((math.sqrt(own) - math.sqrt(other)) / blur, algebraic)
        price = _winner_loses(attackers, other / own, return_fire)
        lost = wins * price + (1 - wins) * attackers
        killed = wins * defenders + (1 - wins) * _winner_loses(defenders, own / other, fire)

    # 3. Aircraft are lost last and take no land, so the price may leave nothing that can.
    captures = wins if attack.hits > 0 else 0.0
    if attack.air_hits > 0:
        spare = attack.hits - 0.4 - price
        captures = min(captures, _normal(spare / math.sqrt(0.7 * price + 0.05), algebraic))
    return wins, captures, lost, killed


@hot_rule
def fight(attack: Force, defence: Force, one_round: bool) -> Battle:
    fires = firepower(attack), firepower(defence)
    return estimate(attack, defence, fires, (strength(attack), strength(defence)), one_round, False)


@rule
def chance(attack: Force, defence: Force, one_round: bool) -> float:
    """The first result of `fight`, without the work for the rest."""
    return fight(attack, defence, one_round)[0]


@rule
def cost(force: Sums, hits: float) -> float:
    """The IPCs that so many hits destroy, the cheapest going first."""
    share = min(hits / max(force.hits, 0.01), 1.0)
    in_the_air = max(hits - force.hits, 0.0) / max(force.air_hits, 0.01)
    return force.worth * share * (0.8 + 0.2 * share) + force.air_worth * in_the_air


@hot_rule
def gain(attack: Sums, defence: Sums, battle: Battle) -> float:
    """The IPCs that the defender can expect to lose, less those of the attacker."""
    wins, _, lost, killed = battle
    return cost(defence, killed) + wins * defence.baggage - cost(attack, lost)


@rule
def exposure(threat: Force, force: Force, one_round: bool) -> float:
    """What the enemy stands to gain, in IPCs, by attacking `force`."""
    if all_hits(threat) < 0.01:
        return 0.0
    return max(gain(threat, force, fight(threat, force, one_round)), 0.0)
