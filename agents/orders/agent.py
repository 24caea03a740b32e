"""The base class of agents that give whole orders."""

from collections import OrderedDict
from functools import cached_property
from typing import Any

import numpy as np

from warboard.agents.base import Agent
from warboard.agents.orders.spelling import check_method_names
from warboard.agents.registry import load_agent
from warboard.configs.errors import InputError, brief, within
from warboard.engine import checks
from warboard.engine.anniversary.orders.plans import (
    PHASE_METHODS,
    Occasion,
    Orders,
    Plan,
    occasions,
)
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.core.state import Indices
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View

# An agent is not told when a game ends, so the plans that have gone longest unused make way.
_MOST_PLANS = 2**16


class OrderAgent(Agent):
    """Override the methods of the phases that it is to decide, and yield orders from them.

    Each order is carried out before the method goes on, or else `RefusedOrderError` is raised at
    its `yield`. When the phase ends the method is abandoned. If the method ends first, `delegate`
    plays the rest of the phase, as it answers every question for which there is no order.
    """

    delegate: str | Agent = "general"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_method_names(cls, PHASE_METHODS)

    def __init__(self, delegate: str | Agent | None = None, ruleset: Ruleset | None = None) -> None:
        if delegate is not None:
            self.delegate = delegate
        if ruleset is not None:
            self._delegate_for(ruleset)

    def research(self, situation: Situation) -> Orders:
        """`Research`."""
        return None

    def breakthrough(self, situation: Situation) -> Orders:
        """`Chart`."""
        return None

    def purchase(self, situation: Situation) -> Orders:
        """`Buy`, `Mend` and `Lend`."""
        return None

    def recruit(self, situation: Situation) -> Orders:
        """`Buy` the one unit that comes to China over the Burma Road."""
        return None

    def diplomacy(self, situation: Situation) -> Orders:
        """`OfferDeal` and `Declare`."""
        return None

    def deal(self, situation: Situation) -> Orders:
        """`AnswerDeal`, when Japan asks for the island `situation.focus`."""
        return None

    def combat_move(self, situation: Situation) -> Orders:
        """`Move`, `Land`, `Raid`, `Barrage` and `Airlift`."""
        return None

    def battle(self, situation: Situation) -> Orders:
        """`Fight` or `Retreat`, after each round of its attack on `situation.focus`."""
        return None

    def noncombat_move(self, situation: Situation) -> Orders:
        """`Move`, `Land` and `Airlift`."""
        return None

    def mobilise(self, situation: Situation) -> Orders:
        """`Place` and `Repair`."""
        return None

    def act(self, view: View) -> Indices:
        delegate = self._delegate_for(view.ruleset)
        actions, left = np.empty(len(view), np.int64), []
        for row, (game, occasion) in enumerate(
            zip(view.ids.tolist(), occasions(view), strict=True)
        ):
            plan = self._plan_for(game, occasion)
            if plan is None or (action := plan.answer(view, row)) is None:
                left.append(row)
            else:
                actions[row] = action
        if left:
            answers = delegate.act(view.select(left))
            actions[left] = checks.integers("its delegate's actions", answers, len(left))
        return actions

    def _plan_for(self, game: int, occasion: Occasion) -> Plan | None:
        method = getattr(self, occasion.name, None)
        if method is None or getattr(method, "__func__", None) is vars(OrderAgent)[occasion.name]:
            return None
        plans, key = self._plans, (game, occasion.power)
        plan = plans.pop(key, None)
        if plan is None or plan.occasion != occasion:
            plan = Plan(occasion, method, {} if plan is None else plan.notes)
        plans[key] = plan
        if len(plans) > _MOST_PLANS:
            plans.popitem(last=False)
        return plan

    # Made on first use, so that a subclass's `__init__` need not call ours.
    @cached_property
    def _plans(self) -> OrderedDict[tuple[int, int], Plan]:
        return OrderedDict()

    @cached_property
    def _delegates(self) -> dict[Ruleset, Agent]:
        return {}

    def _delegate_for(self, ruleset: Ruleset) -> Agent:
        if ruleset not in self._delegates:
            anniversary_rules(ruleset)
            with within("delegate"):
                agent = self.delegate
                agent = load_agent(agent, ruleset) if isinstance(agent, str) else agent
                if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
                    raise InputError(f"must be an agent or its name, not {brief(agent)}")
            self._delegates[ruleset] = agent
        return self._delegates[ruleset]

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_plans", "_delegates")}
