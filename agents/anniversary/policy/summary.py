"""The features that belong to no one region: the question, the economy and how the war stands."""

from enum import IntEnum

from warboard.agents.anniversary.policy.atlas import Atlas, Travel
from warboard.agents.anniversary.policy.forces import (
    NOBODY,
    Table,
    all_hits,
    fight,
    plus,
    price,
    read,
)
from warboard.agents.anniversary.policy.scales import put, size
from warboard.agents.anniversary.policy.situation import Odds, Situation, Way, at, troops
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import AXIS, KINDS, POWERS, Kind, Phase
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.jit import inlined, jit
from warboard.engine.core.state import Bytes

_EARLY_ROUNDS = 5


class Summary(IntEnum):
    QUESTION = 0  # the observation's facts, up to the battle
    ROUND = Fact.BATTLE_ROUND
    LEDGER = ROUND + _EARLY_ROUNDS + 2
    OWNED = LEDGER + Ledger.END
    INCOMES = OWNED + PIECES
    BATTLE = INCOMES + POWERS
    NEEDS = BATTLE + 8
    STANDING = NEEDS + 14
    PLANS = STANDING + 9
    END = PLANS + 12


@inlined
def _lead(own: float, other: float) -> float:
    return (own - other) / max(own + other, 1.0)


@jit
def _write_battle(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    attack, defence, on_land = NOBODY, NOBODY, False
    for kind in range(PIECES):
        attackers = seen[s.facts + Fact.FORCE + kind]
        defenders = seen[s.facts + Fact.FORCE + PIECES + kind]
        attack = plus(attack, read(a.attack, kind), 1.0 * attackers)
        defence = plus(defence, read(a.defence, kind), 1.0 * defenders)
        on_land |= kind < Kind.TRANSPORT_PLANE and attackers + defenders > 0
    outcome = fight(attack, defence, on_land, False)
    battle = (
        *(2 * outcome.chance, size(outcome.gain), 1.0 * on_land),
        *(size(attack.hits), size(attack.air_hits), size(defence.hits), size(defence.air_hits)),
        size(1.0 * seen[s.facts + Fact.BATTLE_ROUND]),
    )
    put(out, Summary.BATTLE, battle)


@jit
def _write_needs(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    """What a purchase depends on."""
    room = waiting = holds = damage = 0
    peril = at_sea = navy = army = 0.0
    for region in range(a.regions):
        if at(seen, region, Column.FACTORY) and at(seen, region, Column.OWN_LAND):
            damage += at(seen, region, Column.DAMAGE)
            room += max(at(seen, region, Column.IPC) - at(seen, region, Column.DAMAGE), 0)
            if at(seen, region, Column.CITY) == 2:
                peril = max(peril, s.odds[region, Odds.CHANCE])
            if s.port[region]:
                waiting += troops(seen, region, Column.OWN)
                for index in range(1, a.within[Travel.SEA, region, 1]):
                    zone = wide(a.nearest[Travel.SEA, region, index])
                    holds += at(seen, zone, Column.FREE_HOLDS)
                    at_sea = max(at_sea, all_hits(read(s.threat, zone)))
        elif at(seen, region, Column.OWN + Kind.TRANSPORT):
            at_sea = max(at_sea, all_hits(read(s.threat, region)))
    capacity = room
    for kind in range(KINDS):
        count = wide(seen[s.ledger + Ledger.UNPLACED + kind])
        room -= count * a.cap[kind] * (kind < PIECES)
        count += s.owned[kind] if kind < PIECES else 0
        if Kind.SUBMARINE <= kind < PIECES:
            navy += count * all_hits(read(a.defence, kind))
        else:
            army += count * a.cost[kind]
    money = seen[s.ledger + Ledger.CASH] + 1.0 * seen[s.ledger + Ledger.AID]
    excess = money - room * a.cost[Kind.INFANTRY]
    needs = (
        *(size(1.0 * room), size(1.0 * capacity), size(excess), money / 16, size(1.0 * damage)),
        *(size(1.0 * waiting), size(1.0 * holds), size(1.0 * waiting - holds), 2 * peril),
        *(size(at_sea), size(navy), size(army / 8)),
        size(1.0 * seen[s.facts + Fact.LENT]),
        1.0 * (seen[s.facts + Fact.JAPANESE_ISLAND] > 0),
    )
    put(out, Summary.NEEDS, needs)


@jit
def _write_standing(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    cities = other_cities = income = other_income = material = other_material = 0.0
    goals = goals_held = 0.0
    for power in range(POWERS):
        ledger = s.facts + Fact.LEDGERS + power * Ledger.END
        worth = real(seen[ledger + Ledger.CASH])
        for kind in range(KINDS):
            worth += seen[ledger + Ledger.UNPLACED + kind] * a.cost[kind]
        out[Summary.INCOMES + power] = seen[ledger + Ledger.INCOME] / 24
        if AXIS >> power & 1 == AXIS >> s.viewer & 1:
            cities += seen[ledger + Ledger.CITIES]
            income += seen[ledger + Ledger.INCOME]
            material += worth
        else:
            other_cities += seen[ledger + Ledger.CITIES]
            other_income += seen[ledger + Ledger.INCOME]
            other_material += worth
    for region in range(a.regions):
        material += price(read(s.held, region))
        other_material += price(read(s.foes, region))
        goals += a.goal[region]
        goals_held += a.goal[region] * s.friendly[region]
    standing = (
        *(cities / 4 - 3, other_cities / 4 - 3, 4 * _lead(cities, other_cities)),
        *(6 * _lead(income, other_income), 6 * _lead(material, other_material)),
        *(material / 600, other_material / 600, 2 * goals_held / max(goals, 1.0)),
        1.0 * (AXIS >> s.viewer & 1),
    )
    put(out, Summary.STANDING, standing)


@jit
def _write_plans(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    """What the turn's orders so far should gain and risk, by which a critic can judge each."""
    profit = land = cities = untapped = 0.0
    losses = land_at_risk = cities_at_risk = goal_at_risk = goal_in_reach = 0.0
    forward = army = afloat = 0.0
    for region in range(a.regions):
        chance, stake = real(s.odds[region, Odds.CHANCE]), real(s.odds[region, Odds.STAKE])
        city, ipc = at(seen, region, Column.CITY) > 0, at(seen, region, Column.IPC)
        if s.hostile[region] and s.phase <= Phase.COMBAT:
            profit += stake - chance * s.worth[region]
            land += chance * ipc
            cities += chance * city
            goal_in_reach += chance * a.goal[region]
            untapped += max(s.odds[region, Odds.BEST_STAKE] - stake, 0.0)
        elif s.friendly[region] or s.present[region]:
            losses += stake
            land_at_risk += chance * ipc
            cities_at_risk += chance * city
            goal_at_risk += chance * a.goal[region]
        if s.friendly[region] or s.present[region]:
            worth = price(read(s.held, region))
            if at(seen, region, Column.SEA):
                afloat += troops(seen, region, Column.OWN)
            else:
                forward += worth * (160.0 - min(s.ways[Way.PULL, region], 160))
                army += worth
    plans = (
        *(profit / 16, land / 6, cities, 2 * goal_in_reach, size(untapped)),
        *(losses / 40, land_at_risk / 10, cities_at_risk, 2 * goal_at_risk),
        *(forward / max(army, 1.0) / 16 - 5, army / 400, size(afloat)),
    )
    put(out, Summary.PLANS, plans)


@jit
def summarise(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    for place in range(Summary.ROUND):
        count = 1.0 * seen[s.facts + place]
        out[place] = count if place < Fact.ROUND else size(count)
    out[Fact.VOYAGE + Option.REGION] = 0
    number = wide(seen[s.facts + Fact.ROUND])
    out[Summary.ROUND + min(number, _EARLY_ROUNDS) - 1] = 1
    out[Summary.ROUND + _EARLY_ROUNDS] = number / 15
    out[Summary.ROUND + _EARLY_ROUNDS + 1] = seen[s.facts + Fact.ROUNDS_LEFT] == 0
    for place in range(Ledger.END):
        out[Summary.LEDGER + place] = size(1.0 * seen[s.ledger + place])
    for kind in range(PIECES):
        out[Summary.OWNED + kind] = size(1.0 * s.owned[kind])
    if s.phase == Phase.COMBAT:
        _write_battle(a, s, seen, out)
    _write_needs(a, s, seen, out)
    _write_standing(a, s, seen, out)
    _write_plans(a, s, seen, out)
