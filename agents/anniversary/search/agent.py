"""The player that tries out its plans: `general`, with weights chosen anew for each move."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from warboard.agents.anniversary.bots import GeneralAgent, Source
from warboard.agents.anniversary.memory import WEIGHTS
from warboard.agents.anniversary.search.rollouts import Leads, Rollout
from warboard.agents.anniversary.strategy import DEFAULT
from warboard.engine import checks, threads
from warboard.engine.anniversary.terms import AXIS, POWERS, Phase, Stage
from warboard.engine.batch import Batch
from warboard.engine.core.state import Indices, Records, allocate
from warboard.engine.view import View

# What a lead is worth, in IPCs.
_INCOME, _CITY, _VICTORY = 2.0, 10.0, 1000.0
_MARGIN = 1.0  # that a plan must gain to replace the best so far
_SETBACK = 6  # the IPCs lost in a region that call for more care there

# Changes a side's weights, given its gains by region in the best rollout so far.
Change = Callable[[Any, Indices], None]


def _scaled(**factors: float) -> Change:
    def change(weights: Any, gains: Indices) -> None:
        for key, factor in factors.items():
            weights[key] *= factor

    return change


def _heed_setbacks(weights: Any, gains: Indices) -> None:
    dread = weights["dread"]
    dread[gains[: len(dread)] <= -_SETBACK] += 0.6


# Those that most often pay come first.
_CHANGES = (
    _heed_setbacks,
    _scaled(odds=0.8, caution=0.3, sea_caution=0.5),
    _heed_setbacks,
    _scaled(alarm=0.6, sea_alarm=0.6),
    _scaled(thrift=0.3),
    _scaled(odds=1.3, caution=1.8),
    _scaled(alarm=1.35, sea_alarm=1.2),
    _heed_setbacks,
)


class _Plans:
    """A pair of weights for each game of a batch, and after them the strategies' own."""

    def __init__(self, size: int, usual: Records) -> None:
        self.weights = allocate(WEIGHTS, 2 * size + 2)
        self.weights[-2:] = usual
        self.moves = np.full((size, 2), -1)  # the game's seed, and the move that its plan is for


class SearchAgent(GeneralAgent):
    """Before each combat and noncombat move, plays up to `plans` ways of making it a round on."""

    def __init__(self, plans: int = 4, axis: Source = DEFAULT, allies: Source = DEFAULT) -> None:
        super().__init__(axis, allies)
        self.plans = checks.whole_number("plans", plans, 1, len(_CHANGES) + 1)

    def _forget(self) -> None:
        super()._forget()
        self._plans: WeakKeyDictionary[Batch, _Plans] = WeakKeyDictionary()

    def _plan(self, view: View, minds: Records) -> tuple[Records, Indices]:
        batch, games, states = view._batch, view._games, view._states
        plans = self._plans.get(batch)
        if plans is None:
            plans = self._plans[batch] = _Plans(len(batch), self._weights)
        turns = states["round_number"][games] * POWERS + states["power"][games]
        moves = np.stack([batch.seeds[games], turns * len(Phase) + states["phase"][games]], axis=1)
        planned = (plans.moves[games] == moves).all(axis=1)
        due = (~planned & (states["stage"][games] == Stage.FROM)).nonzero()[0]

        def search(part: slice) -> None:
            for row in due[part]:
                game = games[row]
                best = self._best(view.ruleset.tables, states[game : game + 1], view.seeds[row])
                plans.weights[2 * game : 2 * game + 2] = best
                plans.moves[game], minds["plan"][game], planned[row] = moves[row], -1, True

        threads.split(search, len(due), view.threads)
        return plans.weights, np.where(planned, games, len(batch))

    def _best(self, tables: Records, state: Records, seed: int) -> Records:
        """Hill climbing: each change is made to the best plan so far."""
        side = 0 if AXIS >> int(state["power"][0]) & 1 else 1
        sign = 1 - 2 * side
        weights = allocate(WEIGHTS, 4)
        weights[:2] = weights[2:] = self._weights
        rollout = Rollout(tables, state, weights, int(seed))
        best, most, gains = self._weights, -np.inf, rollout.ledger
        plans_tried, layouts_tried = set(), set()
        for change in (_scaled(), *_CHANGES)[: self.plans]:
            weights[:2] = best
            change(weights[side], gains)
            if (plan := weights.tobytes()) in plans_tried:
                continue
            plans_tried.add(plan)
            if (layout := rollout.play_turn().layout) in layouts_tried:
                continue
            layouts_tried.add(layout)
            worth = sign * _worth(rollout.finish_round())
            if worth > most + _MARGIN:
                best, most, gains = weights[:2].copy(), worth, sign * rollout.ledger
        return best


def _worth(leads: Leads) -> float:
    return leads.material + _INCOME * leads.income + _CITY * leads.cities + _VICTORY * leads.result
