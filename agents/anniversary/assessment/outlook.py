"""The board apart from the mover's own units: what each place is worth, and where the war is."""

import math

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.assessment import threats
from warboard.agents.anniversary.assessment.distances import flow
from warboard.agents.anniversary.memory import NO_PULL, Memory
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary import relations, victory
from warboard.engine.anniversary.movement import reach
from warboard.engine.anniversary.state import Numbers, State, Tables
from warboard.engine.anniversary.terms import (
    ALLIES,
    AXIS,
    KINDS,
    NONE,
    NOWHERE,
    Kind,
    Power,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import clear_record
from warboard.engine.compile.sets import Regions, each, empty, has, only, size

_AT_PEACE = 0.5  # the share of its pull that land has before it may be attacked
_BEACH_GARRISON = 6.0  # the defenders that halve a shore's pull
_GOAL = 6  # a territory of a scenario's goal is worth so many cities
_SIDESHOW = 16.0  # the most troops that it needs


@rule
def may_declare(t: Tables, power: int, other: int, round_number: int) -> bool:
    """Whether a power could go to war with one of the other side in that round."""
    american = power == Power.UNITED_STATES and round_number >= t.us_entry_round
    return american or 0 < t.declare_from_round[power, other] <= round_number


@rule
def worth_claiming(t: Tables, s: State, claimable: Regions) -> Regions:
    """V-POL-6: the United Kingdom leaves alone the islands that would bring war with Japan."""
    if s.power == Power.UNITED_KINGDOM and not has(s.wars[s.power], Power.JAPAN):
        return claimable & (~t.deal_islands | relations.granted_island(t, s, s.power))
    return claimable & t.everywhere


@rule
def _rivals(t: Tables, s: State) -> int:
    rivals = wide(s.wars[s.power])
    for power in each(t.playing & ~relations.side_of(s.power)):
        rivals |= may_declare(t, power, s.power, s.round_number + (power < s.power)) << power
    return rivals & -(1 << s.power) if s.round_number >= t.max_rounds else rivals


@rule
def _count_others(t: Tables, s: State, m: Memory) -> None:
    for region in range(t.region_count):
        clear_record(m.allies[region])
        clear_record(m.foes[region])
    m.flak = empty()
    side, friends = relations.side_of(s.power), relations.friends_of(s, s.power)
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region == NOWHERE or unit.owner == s.power:
            continue
        at_sea = has(t.sea, unit.region)
        if has(friends, unit.owner):
            force = m.allies[unit.region]
        elif has(s.wars[s.power] if at_sea else ~side, unit.owner):
            force = m.foes[unit.region]
            if unit.kind == Kind.AA_GUN and not at_sea:
                m.flak |= only(unit.region)
        else:
            continue
        if unit.aboard != NONE and unit.kind < Kind.FIGHTER:
            force.baggage += t.cost[unit.kind]
        else:
            forces.add(force, m.profiles[KINDS + unit.kind], 1.0)


@rule
def add_objectives(t: Tables, s: State, weight: float, worth: Numbers) -> None:
    """Each bonus counts for its territories, and less the more of them it takes to move it."""
    for index in range(t.objective_count):
        objective = t.objectives[index]
        held = objective.territories & relations.land_of(s, relations.side_of(objective.power))
        short = objective.needed - size(held)
        at_stake = objective.territories & ~held if short > 0 else held
        steps = short if short > 0 else 1 - short
        for territory in each(at_stake):
            worth[territory] += weight * objective.bonus / (steps * steps)


@rule
def _appraise(t: Tables, s: State, w: Weights, m: Memory) -> None:
    m.cities = t.cities | t.goal
    decisive = t.goal if t.goal else t.cities & t.everywhere
    most = max(victory.cities_of(t, s, AXIS), victory.cities_of(t, s, ALLIES))
    closing = s.round_number >= t.max_rounds - 1 or most >= t.victory_cities - 2  # V-WIN
    city = w.city * (_GOAL if t.goal else 1) * (3 if closing else 1)
    for territory in each(t.everywhere & ~t.sea):
        worth = 0.5 + w.income * t.ipc[territory] + city * has(decisive, territory)
        m.worth[territory] = worth + w.income * 2 * has(s.factories, territory)
    for power in each(t.playing):
        if t.capital[power] != NOWHERE:  # where it ends an economy, it counts double (B-CAP-6)
            m.worth[t.capital[power]] += w.capital * (1 if t.variant else 2)


@rule
def continent(t: Tables, s: State, m: Memory, territory: int) -> Regions:
    land = m.friendly | relations.hostile_land(t, s, s.power)
    return reach.fly(t, territory, 5, land) & land


@rule
def troops_needed(m: Memory, land: Regions) -> float:
    """To take all of `land`."""
    troops = 0.0
    for prize in each(land & ~m.friendly):
        troops += 2 + 2 * forces.all_hits(m.foes[prize])
    return troops


@rule
def _find_fronts(t: Tables, s: State, w: Weights, m: Memory) -> None:
    power = s.power
    hostile = relations.hostile_land(t, s, power)
    others = (AXIS | ALLIES) & ~relations.side_of(power)
    prizes = hostile | m.claims | relations.land_of(s, others)
    land = prizes | m.friendly | s.land[power]
    if power == Power.CHINA:
        land &= t.chinese_territories | hostile
    for region in range(t.region_count):
        m.pull[region] = NO_PULL
    for prize in each(prizes & land):
        island = not t.borders[prize] & ~t.sea
        worth = (m.worth[prize] + w.hold * t.ipc[prize] * island) * w.focus[s.owner[prize]]
        m.pull[prize] = math.log(worth if has(hostile | m.claims, prize) else worth * _AT_PEACE)
    flow(t, s, m.pull, prizes & land, land, real(w.march), False)

    sea = relations.open_sea(t, s, power)
    for zone in each(sea):
        for shore in each(t.borders[zone] & (prizes | m.friendly)):
            garrison = forces.all_hits(m.foes[shore]) / _BEACH_GARRISON
            m.pull[zone] = max(m.pull[zone], m.pull[shore] - math.log(1 + garrison))
    flow(t, s, m.pull, sea, sea, real(w.voyage), False)

    # Troops far from any front walk to a harbour where transports are built.
    harbours = relations.facilities(t, s) & s.land[power]
    m.ports = empty()
    for shore in each(m.friendly):
        best = NO_PULL
        for zone in each(t.borders[shore] & sea):
            best = max(best, m.pull[zone] - w.embark)
        if best > m.pull[shore]:
            m.ports |= only(shore)
            if has(harbours, shore):
                m.pull[shore] = best
    flow(t, s, m.pull, m.ports & harbours, m.friendly, real(w.march), False)
    m.sideshows = empty()
    for harbour in each(harbours & ~m.ports & t.cities):
        if (
            t.borders[harbour] & sea
            and 0 < troops_needed(m, continent(t, s, m, harbour)) <= _SIDESHOW
        ):
            m.sideshows |= only(harbour)
    m.ports |= m.sideshows


@rule
def look(t: Tables, s: State, w: Weights, m: Memory) -> None:
    for side in range(2):
        for kind in range(KINDS):
            forces.describe(t, m.profiles[side * KINDS + kind], kind, side)
    m.friendly = relations.friendly_land(t, s, s.power)
    m.claims = worth_claiming(t, s, relations.claimable_land(t, s, s.power))
    m.rivals = _rivals(t, s)
    _count_others(t, s, m)
    _appraise(t, s, w, m)
    add_objectives(t, s, w.objectives, m.worth)
    _find_fronts(t, s, w, m)
    m.threatened = empty()
    if w.foresight:
        threats.assess(t, s, w, m)
