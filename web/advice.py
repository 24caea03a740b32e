"""A hint: the whole order that an adviser would give next."""

from collections.abc import Callable
from typing import Any, NamedTuple

from warboard.engine import Event, EventKind, Game
from warboard.engine.notation.order import Answer
from warboard.envs.orders import orders_of
from warboard.web import narration, story
from warboard.web.desks.base import Desk, Wording, before_dice
from warboard.web.guides import guide_of

_ORDERED = {
    *story.MOVES,
    *(EventKind.BOUGHT, EventKind.PLACED, EventKind.MENDED, EventKind.LENT, EventKind.REPAIRING),
    *(EventKind.RAISED, EventKind.SENT),
}


class Advice(NamedTuple):
    actions: list[int]
    lines: list[str]
    entries: list[dict[str, Any]]  # as in the log, to be marked on the board
    odds: dict[str, Any] | None  # if it is an attack
    irreversible: bool  # it rolls dice or turns a card
    warning: str  # to be confirmed first


class _Part(NamedTuple):
    """One run of questions, such as those that move one kind of unit."""

    actions: list[int]
    wordings: list[Wording]
    events: list[Event]
    rolled: bool
    open_ended: bool  # more of the same order may follow


def advise(game: Game, desk: Desk, ask: Callable[[Game], int]) -> Advice:
    trial = game.clone()
    parts = [_next_part(trial, desk, ask)]
    while parts[-1].open_ended:
        part = _next_part(trial, desk, ask)
        if not part.events or story.order_of(part.events[0]) != story.order_of(parts[0].events[0]):
            break
        parts.append(part)
    actions = [action for part in parts for action in part.actions]
    wordings = [wording for part in parts for wording in part.wordings]
    events = [event for part in parts for event in part.events]
    entries = story.entries(guide_of(game.ruleset), [story.TimedEvent(0, e) for e in events])
    lines = [entry["text"] for entry in entries] or [": ".join(w.label for w in wordings)]
    orders = orders_of(game, actions) if events else []
    if orders and not any(isinstance(order, Answer) for order in orders):
        lines = [str(order) for order in orders]
    attacks = [event for event in events if event.kind in (EventKind.MOVED, EventKind.ASSAULT)]
    return Advice(
        actions,
        lines,
        entries,
        desk.odds_after(game, actions, str(attacks[-1].region)) if attacks else None,
        parts[-1].rolled,
        " ".join(wording.warning for wording in wordings if wording.warning),
    )


def _next_part(trial: Game, desk: Desk, ask: Callable[[Game], int]) -> _Part:
    seat, turns = trial.seat, trial.turns
    actions, wordings = [], []
    events: list[Event] = []
    while True:
        before, action = trial.clone(), ask(trial)
        step = narration.take(trial, action, quote=False)
        actions.append(action)
        wordings.append(desk.word(before, action, trial))
        if len(actions) > 1 or not wordings[0].closes:
            events += filter(None, map(_order, before_dice(step.events)))
        mine = not (trial.done or step.rolled) and (trial.seat, trial.turns) == (seat, turns)
        if not mine or not desk.half_entered(trial):
            return _Part(actions, wordings, events, step.rolled, mine and bool(events))


def _order(event: Event) -> Event | None:
    if event.kind == EventKind.ATTACKERS and event.origin:  # in WWII 1/2, a move that invades
        return event._replace(kind=EventKind.MOVED)
    return event if event.kind in _ORDERED else None
