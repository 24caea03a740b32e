"""A region's `Holding` under a plan, and what that is worth at the plan's prices."""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.agents.anniversary.expert.value.board import garrison, powers_of
from warboard.agents.anniversary.expert.value.features import Evaluation, Stake, peril
from warboard.agents.anniversary.expert.value.sample import HOLDING_SIZE, IPCS, Arms, Holding
from warboard.agents.anniversary.expert.value.standing import UNJUDGED
from warboard.agents.anniversary.forces import FORCE, Force
from warboard.engine.anniversary.state import Numbers, Tables, record_dtype
from warboard.engine.anniversary.terms import (
    AIRCRAFT,
    BOMBARDERS,
    LAND_UNITS,
    NONE,
    OWNERS,
    SHIPS,
    TAKEN_LAST,
    Kind,
    Power,
)
from warboard.engine.compile.addresses import address, array_at, bytes_of
from warboard.engine.compile.casts import real
from warboard.engine.compile.lanes import LANES, load, repeat, store
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.records import clear_record, copy_record, temporary
from warboard.engine.compile.sets import Regions, each, has
from warboard.engine.compile.vectors import accumulate, scaled

TURNS_OF_INCOME = 4.0  # that a lead counts beside the units
_HITS, _PIPS, _FEW = 5.0, 12.0, 3.0  # what counts as 1


class _Lanes(Protocol):
    sums: Annotated[Numbers, np.float32, (LANES,)]


_LANES = record_dtype(_Lanes)


@rule
def describe_kind(t: Tables, arms: Arms, kind: int) -> None:
    clear_record(arms)
    arms.worth = t.cost[kind] / IPCS
    fights = has(t.combatants & ~TAKEN_LAST, kind)
    hits = fights * (1 if t.after_hit[kind] == NONE else 2) / _HITS
    attack, defence = fights * t.attack[kind] / _PIPS, fights * t.defence[kind] / _PIPS
    if has(LAND_UNITS, kind):
        arms.troops, arms.troop_attack, arms.troop_defence = hits, attack, defence
        arms.fast_troops = hits * (t.move[kind] > 1)
    elif has(AIRCRAFT, kind):
        arms.aircraft, arms.air_attack, arms.air_defence = hits, attack, defence
    elif has(SHIPS, kind):
        arms.ships, arms.ship_attack, arms.ship_defence = hits, attack, defence
    arms.artillery, arms.guns = (kind == Kind.ARTILLERY) / _HITS, (kind == Kind.AA_GUN) / _FEW
    arms.rockets, arms.bombers = (kind == Kind.V1_ROCKET) / _FEW, (kind == Kind.BOMBER) / _FEW
    arms.airborne = (kind == Kind.PARATROOPER or kind == Kind.TRANSPORT_PLANE) / _HITS
    arms.submarines = (kind == Kind.SUBMARINE) / _FEW
    arms.destroyers = (kind == Kind.DESTROYER) / _FEW
    arms.transports = (kind == Kind.TRANSPORT) / _FEW
    arms.decks, arms.bombarders = t.aircraft[kind] / _HITS, has(BOMBARDERS, kind) / _FEW


@hot_rule
def decisive(t: Tables) -> Regions:
    """The territories that decide the game."""
    return t.goal & t.everywhere if t.goal_side else t.cities & t.everywhere


@rule
def chance_to_keep(t: Tables, p: Plan, territory: int) -> float:
    """That the mover's side has it as this round ends."""
    b, spot = p.board, p.spots[territory]
    guard: Force = temporary(FORCE)
    if spot.enemy == NONE:
        garrison(b, territory, powers_of(p.side), guard)
        return 1 - peril(t, b, territory, b.owner[territory], guard, p.late)
    kept = 0.0
    if spot.chance > 0:
        kept = spot.chance * (1 - peril(t, b, territory, p.power, spot.victors, p.late))
    if spot.enemy != Power.NEUTRAL:
        scaled(guard, spot.defence, spot.remnant if spot.fought else 1.0)
        kept += (1 - spot.chance) * peril(t, b, territory, spot.enemy, guard, p.late)
    return kept


@hot_rule
def note(p: Plan, own: bool, chance: float, found: Evaluation) -> None:
    """Add what the regions' network has found for one side, in an outcome with this chance."""
    if not p.priced:
        return
    holding = p.holding
    holding.ownership += chance * found.ownership * (1 if own else -1)
    if found.prior_odds != UNJUDGED:
        x, scale = holding.own_prospects if own else holding.enemy_prospects, chance / IPCS
        x.battles += 3 * scale * found.battles
        x.peril += chance * found.peril
        x.attack += scale * found.stakes[Stake.ATTACK]
        x.joint_attack += scale * found.stakes[Stake.JOINT_ATTACK]
        x.counter_attack += scale * found.stakes[Stake.COUNTER_ATTACK]
        x.engaged += 5 * scale * found.stakes[Stake.ENGAGED]


@hot_rule
def finish(t: Tables, p: Plan, region: int) -> None:
    """Fill in the rest of `p.holding`, after `note`."""
    x, spot, b = p.holding, p.spots[region], p.board
    enemy, chance = p.others[2 * region + 1], real(spot.chance)
    neutral = spot.enemy == Power.NEUTRAL

    # 1. The units before the battle, whose losses are in the lead as its gain.
    copy_record(x.own, p.others[2 * region])
    for kind in each(spot.ending_kinds):
        accumulate(x.own, p.arms[kind], spot.ending[kind])
    x.gain = (spot.gain - spot.pull) / IPCS
    x.lead = x.own.worth - enemy.worth * (not neutral) + x.gain

    # 2. Those that it leaves.
    for kind in each(spot.sent_kinds & ~AIRCRAFT):
        x.lead += p.arms[kind].worth * spot.sent[kind]
        survivors = 1.0 if kind == Kind.TRANSPORT else real(spot.survivors)
        accumulate(x.own, p.arms[kind], chance * survivors * spot.sent[kind])
    if spot.fought and not spot.sent_kinds:  # V-NEU-2
        accumulate(x.own, enemy, 1.0)
    else:
        scaled(x.enemy, enemy, b.left[1 - p.side, region])
    x.fought, x.doubt = spot.fought, 4 * chance * (1 - chance)
    x.occupied = min(_HITS * (x.own.troops + x.own.ships + x.own.aircraft), 1.0)
    if has(b.powers[region], p.power):
        guard = b.stacks[region * OWNERS + p.power].guard
        x.mover = (guard.worth + guard.air_worth + guard.baggage) / IPCS

    # 3. The land, and the battles to come.
    if not has(t.sea, region):
        x.held = 1.0 if spot.enemy == NONE else chance - (1 - chance) * (not neutral)
    x.income, x.cities = x.ownership * t.ipc[region] / 5, x.ownership * has(decisive(t), region)
    x.lead += TURNS_OF_INCOME * t.ipc[region] * x.ownership / IPCS
    x.lead += (x.own_prospects.battles - x.enemy_prospects.battles) / 3


@hot_rule
def numbers_of(holding: Holding) -> Numbers:
    """To read."""
    return array_at(address(bytes_of(holding)), np.float32, HOLDING_SIZE)


@hot_rule
def worth(p: Plan, region: int) -> float:
    """Of `p.holding`, in IPCs."""
    numbers, prices, total = numbers_of(p.holding), p.prices[:], repeat(0)
    for start in range(0, HOLDING_SIZE, LANES):
        total += load(numbers, start) * load(prices, region * HOLDING_SIZE + start)
    lanes: _Lanes = temporary(_LANES)
    sums = lanes.sums[:]
    store(sums, 0, total)
    found = 0.0
    for lane in range(0, LANES, 4):
        found += (sums[lane] + sums[lane + 1]) + (sums[lane + 2] + sums[lane + 3])
    return found
