"""Fighting one battle many times over, with the game's own battle steps."""

import numpy as np
from numpy.typing import NDArray

from warboard.engine.anniversary.combat import battle, casualties
from warboard.engine.anniversary.machinery.questions import candidate
from warboard.engine.anniversary.state import MAX_EVENTS, State, Tables
from warboard.engine.anniversary.terms import (
    ATTACKER,
    DEFENDER,
    FIRST_KIND,
    LAND_UNITS,
    NOWHERE,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.records import copy_record
from warboard.engine.compile.sets import empty, first, has
from warboard.engine.core import rng
from warboard.engine.core.state import Records

# The first three add up to the runs. A stalemate is also a draw, and a capture is also a win.
ATTACKER_WINS, DEFENDER_WINS, DRAW, STALEMATE, CAPTURE = range(5)

Counts = NDArray[np.int64]


@rule
def _stand_firm(s: State) -> int:
    """Nobody submerges, and nobody retreats unless they must."""
    for verb in (Verb.FIGHT, Verb.DONE, Verb.RETREAT):
        if has(s.choices, verb - FIRST_KIND):
            return wide(verb)
    return first(s.places)


@rule
def fight_out(t: Tables, s: State, region: int) -> None:
    """Take up the battle under way, or at BEGIN_BATTLE begin it, and fight it to its end."""
    if s.stage == Stage.BEGIN_BATTLE:
        battle.begin(t, s, region)
    s.battle.automatic[ATTACKER] = s.battle.automatic[DEFENDER] = 1
    while s.stage != Stage.BATTLE_OVER:
        s.places, s.choices, s.skipped = empty(), 0, 0
        if s.stage == Stage.CASUALTY:
            casualties.ask(t, s)
            continue
        battle.ask(t, s)
        if s.choices and s.stage == Stage.BOMBARD:
            best = 0
            for index in range(s.candidate_count):
                if t.attack[candidate(s, index).kind] > t.attack[candidate(s, best).kind]:
                    best = index
            s.candidates[0] = s.candidates[best]
            battle.commit_to_bombard(s, 1)
        elif s.choices or s.places:
            battle.answer(t, s, _stand_firm(s))


@rule
def _rewind(t: Tables, s: State, before: State) -> None:
    """Restore all that a battle reads and changes, which is much less than the whole state."""
    for number in range(before.unit_top):
        copy_record(s.units[number], before.units[number])
    for region in range(t.region_count):
        s.head[region] = before.head[region]
    copy_record(s.battle, before.battle)
    s.stage, s.free_unit, s.unit_count = before.stage, before.free_unit, before.unit_count
    s.fought_at_sea, s.blocked = before.fought_at_sea, before.blocked
    s.event_count = MAX_EVENTS  # nobody reads the log


@jit
def simulate(
    tables: Records,
    states: Records,
    region: int,
    sides: Counts,
    seed: int,
    runs: int,
    outcomes: Counts,
    survivors: Counts,
    swing: Counts,
) -> None:
    """Fight the battle of `states[0]` again and again in `states[1]`.

    `sides` has rows of a unit's number, its side and whether it counts as holding the field.
    `swing` gets the sum, and the sum of squares, of the defender's loss less the attacker's.
    """
    t, before, s = tables[0], states[0], states[1]
    copy_record(s, before)
    rng.start(s.stream, seed)
    s.dice_scripted = 0
    for _ in range(runs):
        _rewind(t, s, before)
        fight_out(t, s, region)
        standing = gain = 0
        for row in range(len(sides)):
            unit, side = s.units[sides[row, 0]], sides[row, 1]
            lost = wide(t.cost[before.units[unit.number].kind])
            if unit.region != NOWHERE:
                survivors[side, unit.kind] += 1
                standing |= sides[row, 2] << side
                lost -= t.cost[unit.kind]
            gain += lost if side == DEFENDER else -lost
        if standing == 1 << ATTACKER:
            outcomes[ATTACKER_WINS] += 1
            outcomes[CAPTURE] += s.battle.alive[ATTACKER] & LAND_UNITS != 0
        elif standing == 1 << DEFENDER:
            outcomes[DEFENDER_WINS] += 1
        else:
            outcomes[DRAW] += 1
            outcomes[STALEMATE] += standing != 0
        swing[0] += gain
        swing[1] += gain * gain
