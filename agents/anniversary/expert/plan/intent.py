"""Where a plan meant its units to end the turn, kept for the questions of its battles."""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.expert.plan import jobs, pulls, start
from warboard.agents.anniversary.expert.plan.record import Plan
from warboard.engine.anniversary.state import (
    MAX_REGIONS,
    Mask,
    Numbers,
    State,
    Tables,
    Unit,
    record_dtype,
)
from warboard.engine.anniversary.terms import AIRCRAFT, KINDS, NONE, NOWHERE, POWERS, Status
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import units_in
from warboard.engine.compile.sets import each, empty, has, only


class Intent(Protocol):
    turn: Mask  # 0 for none
    ending: Annotated[Numbers, np.int16, (MAX_REGIONS, KINDS)]  # but for troops and ships in battle


INTENT = record_dtype(Intent)


@rule
def _turn(s: State) -> int:
    return 1 + s.turns * POWERS + s.power


@rule
def note(t: Tables, s: State, p: Plan, intent: Intent) -> None:
    intent.turn = _turn(s)
    for region in range(t.region_count):
        for kind in range(KINDS):
            intent.ending[region, kind] = p.spots[region].ending[kind]


@rule
def _has_set_out(unit: Unit) -> bool:
    return unit.spent > 0 or unit.status & Status.DONE != 0 or unit.target != NOWHERE


@rule
def resume(t: Tables, s: State, p: Plan, intent: Intent) -> None:
    """A plan without pieces, between two rounds of a battle: it fights each battle that is left.

    After another player's move, the other units stand still, and those that have no place yet
    count as money.
    """
    start.look_around(t, s, p)
    battle, known, p.fighting, p.buying = s.battle, intent.turn == _turn(s), True, False
    p.money = s.cash[p.power] + s.aid[p.power]
    for kind in range(0 if known else KINDS):
        p.money += s.unplaced[p.power, kind] * t.cost[kind]
    for region in each((t.sea | s.friendly) & t.everywhere if known else empty()):
        for kind in range(KINDS):
            if intent.ending[region, kind]:
                jobs.count_ending(t, p, region, kind, wide(intent.ending[region, kind]))
    for region in each(s.present[p.power]):
        for unit in units_in(s, region):
            flies, away = has(AIRCRAFT, unit.kind), _has_set_out(unit)
            if unit.owner != p.power or (known and not away and not has(s.attacks, region)):
                continue
            p.money += t.cost[unit.kind] * (flies and away and not known)
            if unit.status & Status.FIGHTING:
                jobs.count_sent(t, p, region, unit.kind, 1)
            elif region == battle.region and unit.aboard == NONE:
                continue  # it has left the battle
            elif not (flies and away) or has(s.attacks, region):
                start.add_fixed(t, s, p, unit)
    p.targets |= only(battle.region)
    p.spots[battle.region].flak, p.spots[battle.region].storming = False, battle.fortified
    pulls.find(t, s, p)
    p.roads = empty()
