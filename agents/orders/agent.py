"""The base class of agents that give whole orders."""

from collections import OrderedDict
from functools import cached_property
from typing import Any

from warboard.agents.delegating import Delegating
from warboard.agents.orders.spelling import check_method_names
from warboard.engine.anniversary.orders.calls import (
    PHASE_METHODS,
    MethodCall,
    Orders,
    OrderStream,
    method_calls,
)
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.core.state import Indices
from warboard.engine.play.players import Named
from warboard.engine.ruleset import Ruleset
from warboard.engine.view import View

# An agent is not told when a game ends, so past this the longest unused are forgotten.
_MOST_STREAMS = 2**16


class OrderAgent(Delegating):
    """Override the methods of the phases that it is to decide, and yield orders from them.

    Each order is carried out before the method goes on, or else `RefusedOrderError` is raised at
    its `yield`. When the phase ends the method is abandoned. If the method ends first, `delegate`
    plays the rest of the phase, as it answers every question for which there is no order.
    """

    delegate: Named = "general"
    _not_pickled = ("_streams",)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_method_names(cls, PHASE_METHODS)

    def __init__(self, delegate: Named | None = None, ruleset: Ruleset | None = None) -> None:
        if delegate is not None:
            self.delegate = delegate
        if ruleset is not None:
            self._delegate_for(anniversary_rules(ruleset))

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
        anniversary_rules(view.ruleset)
        calls = zip(view.ids.tolist(), method_calls(view), strict=True)
        streams = (self._stream_for(game, call) for game, call in calls)
        actions = [
            None if one is None else one.answer(view, row) for row, one in enumerate(streams)
        ]
        return self._completed(view, actions)

    def _stream_for(self, game: int, call: MethodCall) -> OrderStream | None:
        method = getattr(self, call.name, None)
        if method is None or getattr(method, "__func__", None) is vars(OrderAgent)[call.name]:
            return None
        streams, key = self._streams, (game, call.power)
        stream = streams.pop(key, None)
        if stream is None or stream.call != call:
            stream = OrderStream(call, method, {} if stream is None else stream.notes)
        streams[key] = stream
        if len(streams) > _MOST_STREAMS:
            streams.popitem(last=False)
        return stream

    @cached_property
    def _streams(self) -> OrderedDict[tuple[int, int], OrderStream]:
        return OrderedDict()
