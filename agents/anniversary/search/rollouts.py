"""Playing on in a copy of a game, with `general` in every seat and dice that average out."""

from typing import Annotated, Any, Protocol

import numpy as np

from warboard.agents.anniversary.memory import MEMORY, Memory, forget
from warboard.agents.anniversary.script import answers
from warboard.agents.anniversary.weights import Strategies
from warboard.engine.anniversary import relations, rules
from warboard.engine.anniversary.state import (
    MAX_SCRIPTED_DICE,
    STATE,
    Mask,
    Numbers,
    State,
    Tables,
    record_dtype,
)
from warboard.engine.anniversary.terms import (
    ALLIES,
    AXIS,
    KINDS,
    NOWHERE,
    POWERS,
    Event,
    Kind,
    Phase,
    Stage,
)
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has
from warboard.engine.compile.templates import instantiate
from warboard.engine.core import rng
from warboard.engine.play import loop as template
from warboard.engine.play.places import NO_ACTION, UNLIMITED

loop = instantiate(template, rules=rules)

# Any run of these scores within about one hit of its average, whatever it must roll.
_EVEN_DICE = (1, 4, 6, 2, 5, 3)
_EVEN_ROUNDS = 10  # of one battle; then real dice make sure that it ends
# What a lead is worth, in IPCs.
_INCOME, _CITY, _VICTORY = 2.0, 10.0, 1000.0


class Rollout(Protocol):
    """It must be cleared before its first use."""

    game: Annotated[State, STATE]
    memory: Annotated[Memory, MEMORY]
    seed: Mask
    began: Mask  # as `_moment`
    until: Mask
    noted: Mask  # the last decision whose losses are in the ledger
    ledger: Annotated[Numbers, np.int64, (NOWHERE + 1,)]  # by region: the Axis's gains in battle


ROLLOUT = record_dtype(Rollout)


@rule
def sign_of(power: int) -> int:
    """Leads are the Axis's."""
    return has(AXIS, power) - wide(has(ALLIES, power))


@rule
def _moment(s: State) -> int:
    return s.round_number * POWERS + s.turn


@rule
def _note_losses(t: Tables, s: State, rollout: Rollout) -> None:
    """Enter the last step in the ledger, once."""
    ledger, new = rollout.ledger, rollout.noted != s.decisions
    rollout.noted = s.decisions
    for index in range(s.event_count if new else 0):
        entry = s.events[index]
        if entry.event == Event.LOST or entry.event == Event.EXPENDED:
            ledger[entry.region] -= sign_of(entry.power) * t.cost[entry.kind] * entry.amount
        elif entry.event == Event.CAPTURED:
            ledger[entry.region] += sign_of(entry.power) * t.ipc[entry.region]


@rule
def _choose(t: Tables, s: State, context: Any) -> int:
    rollout, plan = context
    _note_losses(t, s, rollout)
    if _moment(s) >= rollout.until:
        return NO_ACTION
    action = answers.choose(t, s, plan, rollout.memory, rollout.seed, 0)
    # So that plans differ only where they differ, a battle's dice depend on nothing before it.
    fighting = s.phase == Phase.COMBAT and s.stage > Stage.NEXT_BATTLE
    battle = wide(s.battle.region) * 256 + s.battle.number if fighting else 0
    s.dice_used = rng.derive(rollout.seed, (battle * POWERS + s.turn) * 512 + action) % 6
    even = s.phase > Phase.PURCHASE and battle % 256 < _EVEN_ROUNDS
    s.dice_scripted = MAX_SCRIPTED_DICE if even else 0
    return action


@rule
def _play_until(t: Tables, rollout: Rollout, plan: Strategies, moment: int) -> None:
    listen()
    forget(rollout.memory)  # the weights have changed
    rollout.ledger[:] = 0
    rollout.until, rollout.noted = moment, rollout.game.decisions
    loop.play(_choose, t, rollout.game, (rollout, plan), UNLIMITED)
    _note_losses(t, rollout.game, rollout)


@rule
def play_turn(t: Tables, s: State, rollout: Rollout, plan: Strategies, seed: int) -> None:
    """Play `s` to the end of its turn, without its own dice, drawn or scripted."""
    rules.copy(t, rollout.game, s)
    rules.reseed(t, rollout.game, seed)
    for index in range(MAX_SCRIPTED_DICE):
        rollout.game.dice[index] = _EVEN_DICE[index % 6]
    rollout.seed, rollout.began = seed, _moment(s)
    _play_until(t, rollout, plan, rollout.began + 1)


@rule
def finish_round(t: Tables, rollout: Rollout, plan: Strategies) -> None:
    """Play until the same power's next turn begins."""
    _play_until(t, rollout, plan, rollout.began + POWERS)


@rule
def _material(t: Tables, s: State) -> int:
    total = 0
    for power in each(t.playing):
        money = s.cash[power] + s.aid[power]
        for kind in range(KINDS):
            money += s.unplaced[power, kind] * t.cost[kind]
        total += sign_of(power) * money
    for site in each(relations.facilities(t, s)):
        worth = t.cost[Kind.FACTORY] * has(s.factories, site) - s.damage[site]
        total += sign_of(s.owner[site]) * worth
    for number in range(s.unit_top):
        unit = s.units[number]
        total += sign_of(unit.owner) * t.cost[unit.kind] * (unit.region != NOWHERE)
    return total


@rule
def lead(t: Tables, s: State) -> float:
    """In IPCs: material, income, cities or a scenario's goal, and the result."""
    income = cities = 0
    for territory in each(t.everywhere & ~t.sea):
        income += sign_of(s.owner[territory]) * t.ipc[territory]
        cities += sign_of(s.owner[territory]) * has(t.goal if t.goal else t.cities, territory)
    result = real(s.results[0]) * sign_of(t.power_of[0])
    return _material(t, s) + _INCOME * income + _CITY * cities + _VICTORY * result


@rule
def layout(s: State) -> int:
    """A hash of where the units stand."""
    hashed = 0
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE:
            hashed += rng.derive(wide(unit.region), wide(unit.kind) * 16 + unit.owner) >> 12
    return hashed
