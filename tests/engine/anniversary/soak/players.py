"""The soak's players. A choice depends only on the position, the game's seed and the decision."""

import numpy as np

from tests.engine.anniversary.soak.compiled import kernel
from warboard.engine.anniversary.terms import (
    AXIS,
    CHOICES,
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    KINDS,
    NONE,
    Kind,
    Phase,
    Power,
    Stage,
    Verb,
)
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has
from warboard.engine.core import rng

# Who plays, by the seed's remainder.
LINE_UPS = ("both attack", "the Axis attacks", "the Allies attack", "both random")


@rule
def _attacks(seed, power):
    return seed % 4 == 0 or seed % 4 == (1 if has(AXIS, power) else 2)


@rule
def _strength(t, s, region, powers):
    total, number = 0, s.head[region] + 0
    while number != NONE:
        unit = s.units[number]
        total += has(powers, unit.owner) * max(t.attack[unit.kind], t.defence[unit.kind])
        number = unit.next + 0
    return total


@rule
def _weigh_place(t, s, region):
    stage = s.stage
    if stage == Stage.FROM:
        return 12 if s.phase == Phase.COMBAT_MOVE else 2
    if stage == Stage.TO and s.phase == Phase.COMBAT_MOVE:
        weight = (3 if has(s.attacks, region) else 1) * (4 if has(t.cities, region) else 1)
        ours = _strength(t, s, s.order.origin, 1 << s.power) + _strength(t, s, region, s.friends)
        return weight * (8 if ours >= _strength(t, s, region, ~s.friends) else 1)
    if stage == Stage.TO:
        if has(s.claimable, region):
            return 60
        front = 12 if t.borders[region] & s.hostile else 2
        return front + 6 * has(s.present[s.power], region)
    if stage == Stage.VOYAGE:
        return 12 if has(s.hostile, region) else 4
    return 1 if stage == Stage.RETREAT else 4


@rule
def _weigh_purchase(s, answer):
    if answer == Verb.DONE:
        waiting = 0
        for kind in range(KINDS):
            waiting += s.unplaced[s.power, kind]
        return 1 if waiting < 12 else 200
    if answer > Verb.DONE:
        return 30
    kind = answer - FIRST_KIND
    if kind == Kind.INFANTRY or kind == Kind.TANK or kind == Kind.SUBMARINE:
        return 10
    return 2 if kind == Kind.FACTORY else 5


@rule
def _weigh_choice(s, answer):
    stage, number = s.stage, answer - FIRST_NUMBER + 1
    if stage == Stage.BUY:
        return _weigh_purchase(s, answer)
    if stage == Stage.TOKENS or stage == Stage.BUY_AMOUNT:
        count = s.most + 0 if answer == Verb.ALL else number
        return 12 if answer == Verb.DONE else max(4 - count, 0)
    if stage == Stage.DECLARE:
        if answer == Verb.DONE:
            return 16 if s.round_number < 3 else 4
        return 1 if answer == FIRST_POWER + Power.UNITED_STATES else 4
    if answer == Verb.DONE:
        return 0 if stage == Stage.PLACE else 8 if stage == Stage.SUBMERGE else 2
    if answer == Verb.ALL:
        return 2 if stage == Stage.SUBMERGE else 16
    if answer == Verb.FIGHT or answer == Verb.REPAIR:
        return 12
    return 1 if FIRST_NUMBER <= answer < FIRST_POWER else 4


@kernel
def choose(tables, states, slots, actions):
    t = tables[0]
    legal = np.empty(t.region_count + CHOICES, np.int64)
    bounds = np.empty_like(legal)
    for game in range(len(states)):
        s, slot = states[game], slots[game]
        keen, count, total = _attacks(slot.seed, s.asked), 0, 0
        for region in each(s.places):
            total += _weigh_place(t, s, region) if keen else 1
            legal[count], bounds[count] = region, total
            count += 1
        for choice in each(s.choices):
            total += _weigh_choice(s, FIRST_KIND + choice) if keen else 1
            legal[count], bounds[count] = t.region_count + choice, total
            count += 1
        draw, index = rng.derive(slot.seed, s.decisions + 1000) % total, 0
        while bounds[index] <= draw:
            index += 1
        actions[game] = legal[index]
