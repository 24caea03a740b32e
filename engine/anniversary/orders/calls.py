"""Turning the orders that an agent yields into its answers, a question at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from warboard.configs.errors import InputError
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.orders.dialogue import Dialogue, between_orders
from warboard.engine.anniversary.orders.language import language
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import Phase, Stage
from warboard.engine.game import Game
from warboard.engine.notation.language import Written
from warboard.engine.notation.order import Order, RefusedOrderError
from warboard.engine.view import View

Orders = Written | Iterable[Written] | None

MOST_IDLE_ORDERS = 10_000  # refused or empty, in a row
_NAMES = {
    stage: name
    for name, first, last in (
        ("research", Stage.TOKENS, Stage.TOKENS),
        ("breakthrough", Stage.CHART, Stage.CHART),
        ("purchase", Stage.BUY, Stage.LEND_AMOUNT),
        ("recruit", Stage.RECRUIT, Stage.RECRUIT),
        ("diplomacy", Stage.OFFER_DEAL, Stage.DECLARE),
        ("deal", Stage.ANSWER_DEAL, Stage.ANSWER_DEAL),
        ("move", Stage.FROM, Stage.VOYAGE),
        ("battle", Stage.RETREAT, Stage.RETREAT),
        ("mobilise", Stage.PLACE, Stage.REPAIR_AMOUNT),
    )
    for stage in range(first, last + 1)
}
PHASE_METHODS = (*sorted({*_NAMES.values()} - {"move"}), "combat_move", "noncombat_move")


class MethodCall(NamedTuple):
    """One call of an agent's method, which answers a run of one power's questions."""

    name: str  # of the agent's method, or "" if no order answers the question
    power: int
    turns: int
    battle: tuple[int, int] | None  # its region and round


def method_calls(view: View) -> list[MethodCall]:
    states, games = view._batch._states, view._games
    columns = [states[name] for name in ("stage", "resume", "phase", "asked", "turns")]
    columns += [states["battle"][name] for name in ("region", "number")]
    found = []
    for stage, resume, phase, asked, turns, *battle in zip(
        *(column[games].tolist() for column in columns), strict=True
    ):
        name = _NAMES.get(resume if stage == Stage.WHICH else stage, "")
        name = Phase(phase).name.lower() if name == "move" else name
        found.append(MethodCall(name, asked, turns, tuple(battle) if name == "battle" else None))
    return found


def _key(view: View, row: int) -> int:
    """`Game.key`, without copying the game."""
    ruleset, game, keys = view.ruleset, view._games[row], np.empty(1, np.uint64)
    ruleset.kernels.stepping.keys(ruleset.tables, view._batch._states[game : game + 1], keys)
    return int(keys[0])


class OrderStream:
    """The orders of one method call, taken from its generator one at a time.

    The same question gets the same answer again. If play takes another course than the answers
    given, as it may after a hint, the orders are asked for afresh.
    """

    def __init__(
        self, call: MethodCall, method: Callable[[Situation], Orders], notes: dict[str, Any]
    ) -> None:
        self.call, self.notes, self._method = call, notes, method
        self._orders: Generator[Written, None, None] | None = None
        self._situation: Situation | None = None
        self._finished = False
        self._steps: deque[tuple[int, int | None]] = deque()  # each position, and its answer
        self._last: tuple[int | None, int | Exception | None] = None, None

    def answer(self, view: View, row: int) -> int | None:
        """The action for a row, or None to leave the question to someone else."""
        if self._finished and self._last[1] is None:
            return None
        if (key := _key(view, row)) != self._last[0]:
            try:
                self._last = key, self._next_action(view, row, key)
            except Exception as error:
                self._finish()
                self._last = key, error
        if isinstance(answer := self._last[1], Exception):
            raise answer
        return answer

    def _next_action(self, view: View, row: int, key: int) -> int | None:
        if self._steps and self._steps[0][0] == key:
            if (action := self._steps.popleft()[1]) is not None:
                return action
        elif self._steps or self._finished:
            self._finish()
            self._steps.clear()
            self._finished = False
        game = view.game(row)
        if self._orders is None and not between_orders(game):
            return None
        dialogue = self._next_order(game)
        if dialogue is None:
            self._finish()
            return None
        trial = game.clone()
        for action in dialogue.actions:
            self._steps.append((trial.key, action))
            trial.step(action)
        if not dialogue.over:
            self._steps.append((trial.key, None))
        elif (trial.turns, fields(trial._state).phase) != (self.call.turns, dialogue.phase):
            self._finish()
        return self._steps.popleft()[1]

    def _next_order(self, game: Game) -> Dialogue | None:
        """The next order that can be carried out. A refusal is raised where the order was given."""
        if self._orders is None or self._situation is None:
            self._situation = Situation(game)
            self._situation.notes = self.notes
            self._orders = _one_by_one(self._method(self._situation))
        self._situation._show(game)
        refusal = None
        for _ in range(MOST_IDLE_ORDERS):
            try:
                order = next(self._orders) if refusal is None else self._orders.throw(refusal)
            except StopIteration:
                return None
            try:
                dialogue, refusal = language(game.ruleset).rehearse_in_phase(game, order), None
            except RefusedOrderError as error:
                refusal = error.with_traceback(None)  # so that it ends at the agent's line
            else:
                if dialogue.actions:
                    return dialogue
        raise InputError(f"{MOST_IDLE_ORDERS:,} orders in a row were refused or did nothing")

    def _finish(self) -> None:
        self._orders = self._situation = None
        self._finished = True


def _one_by_one(orders: Orders) -> Generator[Written, None, None]:
    if isinstance(orders, Order | str | Mapping):
        yield orders
    else:
        yield from orders or ()
