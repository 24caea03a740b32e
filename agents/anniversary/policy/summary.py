"""The features that belong to no one region: the question, the economy and how the war stands."""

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
from warboard.agents.anniversary.policy.scales import size
from warboard.agents.anniversary.policy.situation import Odds, Situation, Way, at, troops
from warboard.agents.anniversary.policy.slots import (
    EARLY_ROUNDS,
    Battle,
    Needs,
    Orders,
    Standing,
    Summary,
)
from warboard.engine.anniversary.layout import PIECES, Column, Fact, Ledger, Option
from warboard.engine.anniversary.terms import AXIS, KINDS, POWERS, Kind, Phase
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.core.state import Bytes


@hot_rule
def _lead(own: float, other: float) -> float:
    return (own - other) / max(own + other, 1.0)


@rule
def _write_battle(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    attack, defence, on_land = NOBODY, NOBODY, False
    for kind in range(PIECES):
        attackers = seen[s.facts + Fact.FORCE + kind]
        defenders = seen[s.facts + Fact.FORCE + PIECES + kind]
        attack = plus(attack, read(a.attack, kind), 1.0 * attackers)
        defence = plus(defence, read(a.defence, kind), 1.0 * defenders)
        on_land |= kind < Kind.TRANSPORT_PLANE and attackers + defenders > 0
    outcome, x = fight(attack, defence, on_land, False), out[wide(Summary.BATTLE) :]
    x[Battle.CHANCE], x[Battle.GAIN] = 2 * outcome.chance, size(outcome.gain)
    x[Battle.ATTACK_HITS], x[Battle.ATTACK_AIR_HITS] = size(attack.hits), size(attack.air_hits)
    x[Battle.DEFENCE_HITS], x[Battle.DEFENCE_AIR_HITS] = size(defence.hits), size(defence.air_hits)
    x[Battle.ON_LAND], x[Battle.ROUND] = on_land, size(1.0 * seen[s.facts + Fact.BATTLE_ROUND])


@rule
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
    x = out[wide(Summary.NEEDS) :]
    x[Needs.ROOM], x[Needs.CAPACITY] = size(1.0 * room), size(1.0 * capacity)
    x[Needs.SPARE_MONEY], x[Needs.MONEY] = size(money - room * a.cost[Kind.INFANTRY]), money / 16
    x[Needs.DAMAGE], x[Needs.CAPITALS_PERIL] = size(1.0 * damage), 2 * peril
    x[Needs.WAITING], x[Needs.HOLDS] = size(1.0 * waiting), size(1.0 * holds)
    x[Needs.STRANDED], x[Needs.THREAT_AT_SEA] = size(1.0 * waiting - holds), size(at_sea)
    x[Needs.NAVY], x[Needs.ARMY] = size(navy), size(army / 8)


@rule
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
    x = out[wide(Summary.STANDING) :]
    x[Standing.CITIES], x[Standing.FOE_CITIES] = cities / 4 - 3, other_cities / 4 - 3
    x[Standing.CITY_LEAD] = 4 * _lead(cities, other_cities)
    x[Standing.INCOME_LEAD] = 6 * _lead(income, other_income)
    x[Standing.MATERIAL_LEAD] = 6 * _lead(material, other_material)
    x[Standing.MATERIAL], x[Standing.FOE_MATERIAL] = material / 600, other_material / 600
    x[Standing.GOAL_HELD], x[Standing.AXIS] = 2 * goals_held / max(goals, 1.0), AXIS >> s.viewer & 1


@rule
def _write_orders(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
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
    x = out[wide(Summary.ORDERS) :]
    x[Orders.PROFIT], x[Orders.LAND], x[Orders.CITIES] = profit / 16, land / 6, cities
    x[Orders.GOAL], x[Orders.UNTAPPED] = 2 * goal_in_reach, size(untapped)
    x[Orders.LOSSES], x[Orders.LAND_AT_RISK] = losses / 40, land_at_risk / 10
    x[Orders.CITIES_AT_RISK], x[Orders.GOAL_AT_RISK] = cities_at_risk, 2 * goal_at_risk
    x[Orders.ADVANCE] = forward / max(army, 1.0) / 16 - 5
    x[Orders.ARMY], x[Orders.AFLOAT] = army / 400, size(afloat)


@rule
def summarise_question(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    """The features that may change while the board and the ledgers stay as they are."""
    for place in range(Summary.ROUND):
        count = 1.0 * seen[s.facts + place]
        out[place] = count if place < Fact.ROUND else size(count)
    out[Fact.VOYAGE + Option.REGION] = 0
    number = wide(seen[s.facts + Fact.ROUND])
    out[Summary.ROUND + min(number, EARLY_ROUNDS) - 1] = 1
    out[Summary.ROUND_NUMBER] = number / 15
    out[Summary.LAST_ROUND] = seen[s.facts + Fact.ROUNDS_LEFT] == 0
    out[Summary.NEEDS + Needs.LENT] = size(1.0 * seen[s.facts + Fact.LENT])
    out[Summary.NEEDS + Needs.DEAL_STRUCK] = seen[s.facts + Fact.JAPANESE_ISLAND] > 0
    if s.phase == Phase.COMBAT:
        _write_battle(a, s, seen, out)


@rule
def summarise_board(a: Atlas, s: Situation, seen: Bytes, out: Table) -> None:
    for place in range(Ledger.END):
        out[Summary.LEDGER + place] = size(1.0 * seen[s.ledger + place])
    for kind in range(PIECES):
        out[Summary.OWNED + kind] = size(1.0 * s.owned[kind])
    _write_needs(a, s, seen, out)
    _write_standing(a, s, seen, out)
    _write_orders(a, s, seen, out)
