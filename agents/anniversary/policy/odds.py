"""The situation's odds: of taking each hostile region, and of losing each other one."""

from warboard.agents.anniversary.policy.atlas import Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    HITS,
    NOBODY,
    Force,
    Outcome,
    all_hits,
    fight,
    plus,
    price,
    read,
    surface,
)
from warboard.agents.anniversary.policy.situation import LANDING_PARTY, Odds, Situation, Way, at
from warboard.agents.anniversary.policy.ways import draw
from warboard.engine.anniversary.layout import Column
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes

THRIFT = 0.08  # the share of its price that using a unit costs, as it could attack elsewhere


@hot_rule
def risk(a: Atlas, s: Situation, region: int, force: Force) -> Outcome:
    """How the other side's attack would go, if `force` ended the turn in a region."""
    threat, on_land = read(s.threat, region), s.worth[region] > 0
    if on_land and threat.air_hits > threat.hits + 1:  # few aircraft are spared to help a handful
        ground = surface(threat)
        threat = plus(ground, plus(threat, ground, -1.0), (threat.hits + 1) / threat.air_hits)
    if on_land and not threat.hits:
        return Outcome(0.0, 0.0, 0.0)
    outcome = fight(threat, force, on_land, a.one_round[region] > 0)
    return Outcome(outcome.chance, outcome.lost, max(outcome.gain, 0.0))


@rule
def venture(a: Atlas, s: Situation, region: int, force: Force) -> Outcome:
    """How an attack would go. The gain counts the territory, and half of the counter-attack."""
    on_land = s.worth[region] > 0
    chance, lost, gain = fight(force, read(s.foes, region), on_land, a.one_round[region] > 0)
    gain += chance * (s.worth[region] if on_land else 2.0)
    if force.hits > lost:
        left = plus(NOBODY, surface(force), 1 - lost / force.hits)
        dug_in = Force(left.hits, max(left.pips, 2 * left.hits), left.worth, 0.0, 0.0, 0.0, 0.0)
        gain -= 0.5 * chance * risk(a, s, region, dug_in).gain
    return Outcome(chance, lost, gain)


@rule
def weigh_attack(a: Atlas, s: Situation, region: int) -> None:
    sent, odds = read(s.sent, region), s.odds[region]
    now = venture(a, s, region, sent)
    odds[Odds.CHANCE] = odds[Odds.BEST_CHANCE] = now.chance
    odds[Odds.STAKE] = odds[Odds.BEST_STAKE] = now.gain
    ready = plus(read(s.ready, region), read(s.lifted, region), 1.0)
    if not all_hits(ready):
        return
    if s.lifted[region, HITS]:
        backed = plus(sent, read(s.ready, region), 0.0 if all_hits(sent) else 1.0)
        landed = venture(a, s, region, plus(backed, LANDING_PARTY, 2.0))
        odds[Odds.LANDED] = landed.gain - venture(a, s, region, backed).gain
    enough = max(1.6 * all_hits(read(s.foes, region)) + 1 - all_hits(sent), 1.0)
    share = 1.0
    for _ in range(2):  # with everything, and with just enough
        outcome = venture(a, s, region, plus(sent, ready, share))
        profit = outcome.gain - THRIFT * share * price(ready)
        odds[Odds.BEST_CHANCE] = max(odds[Odds.BEST_CHANCE], outcome.chance)
        if profit > odds[Odds.BEST_STAKE] or (share == 1 and not all_hits(sent)):
            odds[Odds.BEST_STAKE] = profit
        share = enough / max(ready.hits, 1.0)
        if share >= 1:
            break


@rule
def weigh_defence(a: Atlas, s: Situation, seen: Bytes, region: int) -> None:
    held, odds = read(s.held, region), s.odds[region]
    now = helped = risk(a, s, region, held)
    if s.ready[region, HITS]:
        helped = risk(a, s, region, plus(held, read(s.ready, region), 1.0))
    odds[Odds.CHANCE], odds[Odds.STAKE] = now.chance, now.gain
    odds[Odds.BEST_CHANCE], odds[Odds.BEST_STAKE] = helped.chance, helped.gain
    prized = at(seen, region, Column.CITY) or a.goal[region]
    if prized and s.friendly[region] and now.chance > 0.15:
        draw(a, s, Way.DANGER, Travel.LAND, region, wide(0))
