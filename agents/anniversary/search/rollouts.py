"""Playing on in a copy of a game, with `general` in every seat and dice that average out."""

from typing import Any, NamedTuple

import numpy as np

from warboard.agents.anniversary.linking import address_of, call
from warboard.agents.anniversary.memory import MEMORY
from warboard.agents.anniversary.script import answers
from warboard.engine.anniversary import kernels, relations
from warboard.engine.anniversary.state import MAX_SCRIPTED_DICE, Numbers, State, Tables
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
from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import jit
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has
from warboard.engine.core import rng
from warboard.engine.core.state import Ending, Records, allocate

# Any run of these scores within about one hit of its average, whatever it must roll.
_EVEN_DICE = (1, 4, 6, 2, 5, 3)
_EVEN_ROUNDS = 10  # of one battle; then real dice make sure that it ends
_STEP = kernels._STEP


class Leads(NamedTuple):
    """The Axis's, in a rollout's position."""

    material: int  # in IPCs
    income: int
    cities: int  # or the territories of a scenario's goal
    result: float  # 0 until the game ends
    layout: int  # a hash of where the units stand


class Rollout:
    """Plays on from one state, again and again. `weights` are two plans: this turn's, and later."""

    def __init__(self, tables: Records, state: Records, weights: Records, seed: int) -> None:
        self.ledger = np.zeros(NOWHERE + 1, np.int64)  # by region: the Axis's gains in battle
        self._tables, self._state, self._weights, self._seed = tables, state, weights, seed
        self._copy, self._mind = allocate(state.dtype, 1), allocate(MEMORY, 1)
        self._now = int(state["round_number"][0]) * POWERS + int(state["turn"][0])
        row = np.zeros(1, np.int64)
        self._choose = address_of(answers.choose, tables, state, row, weights, row, self._mind, row)
        self._play = address_of(kernels._play, tables, state, 0, 0, 0)

    def play_turn(self) -> Leads:
        """Start again, and play to the end of the turn."""
        self._copy.view(np.uint8, np.ndarray)[:] = self._state.view(np.uint8, np.ndarray)
        self._mind["plan"] = -1  # the weights have changed
        _cut_off(self._copy, self._seed)
        return self._play_until(0, self._now + 1)

    def finish_round(self) -> Leads:
        """Play until the same power's next turn begins."""
        return self._play_until(1, self._now + POWERS)

    def _play_until(self, plan: int, moment: int) -> Leads:
        self.ledger[:] = 0
        game = self._tables, self._copy, self._weights, self._mind
        _play_on(self._choose, self._play, *game, plan, self._seed, moment, self.ledger)
        return Leads(*_leads(self._tables, self._copy))


@rule
def _sign(power: int) -> int:
    return has(AXIS, power) - wide(has(ALLIES, power))


@rule
def _note_losses(t: Tables, s: State, ledger: Numbers) -> None:
    for index in range(s.event_count):
        entry = s.events[index]
        if entry.event == Event.LOST:
            ledger[entry.region] -= _sign(entry.power) * t.cost[entry.kind] * entry.amount
        elif entry.event == Event.CAPTURED:
            ledger[entry.region] += _sign(entry.power) * t.ipc[entry.region]


@jit
def _cut_off(copy: Records, seed: int) -> None:
    """Replace the real game's dice, drawn or scripted."""
    s = copy[0]
    rng.start(s.stream, seed)
    for index in range(MAX_SCRIPTED_DICE):
        s.dice[index] = _EVEN_DICE[index % 6]


@jit
def _play_on(
    choose: Any,
    play: Any,
    tables: Records,
    copy: Records,
    weights: Records,
    mind: Records,
    plan: int,
    seed: int,
    moment: int,
    ledger: Numbers,
) -> None:
    """Play until `round * POWERS + turn` is `moment`."""
    t, s = tables[0], copy[0]
    game, plans, action = np.zeros(1, np.int64), np.full(1, plan), np.zeros(1, np.int64)
    while s.ending == Ending.NONE and s.round_number * POWERS + s.turn < moment:
        call(choose, (tables, copy, game, weights, plans, mind, action))
        # So that plans differ only where they differ, a battle's dice depend on nothing before it.
        fighting = s.phase == Phase.COMBAT and s.stage > Stage.NEXT_BATTLE
        battle = wide(s.battle.region) * 256 + s.battle.number if fighting else 0
        s.dice_used = rng.derive(seed, (battle * POWERS + s.turn) * 512 + action[0]) % 6
        even = s.phase > Phase.PURCHASE and battle % 256 < _EVEN_ROUNDS
        s.dice_scripted = MAX_SCRIPTED_DICE if even else 0
        call(play, (tables, copy, wide(0), wide(_STEP), action[0]))
        _note_losses(t, s, ledger)


@rule
def _material(t: Tables, s: State) -> int:
    total = 0
    for power in each(t.playing):
        money = s.cash[power] + s.aid[power]
        for kind in range(KINDS):
            money += s.unplaced[power, kind] * t.cost[kind]
        total += _sign(power) * money
    for site in each(relations.facilities(t, s)):
        worth = t.cost[Kind.FACTORY] * has(s.factories, site) - s.damage[site]
        total += _sign(s.owner[site]) * worth
    for number in range(s.unit_top):
        unit = s.units[number]
        total += _sign(unit.owner) * t.cost[unit.kind] * (unit.region != NOWHERE)
    return total


@jit
def _leads(tables: Records, copy: Records) -> tuple[int, int, int, float, int]:
    t, s = tables[0], copy[0]
    income = cities = layout = 0
    for territory in each(t.everywhere & ~t.sea):
        income += _sign(s.owner[territory]) * t.ipc[territory]
        cities += _sign(s.owner[territory]) * has(t.goal if t.goal else t.cities, territory)
    for number in range(s.unit_top):
        unit = s.units[number]
        if unit.region != NOWHERE:
            layout += rng.derive(wide(unit.region), wide(unit.kind) * 16 + unit.owner) >> 12
    return _material(t, s), income, cities, s.results[0] * _sign(t.power_of[0]), layout
