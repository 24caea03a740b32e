"""A hint: the whole order that an adviser would give next."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from warboard.engine import Event, EventKind, Game
from warboard.web import narration, story
from warboard.web.desks.base import Desk
from warboard.web.guides import guide_of

_ORDERED = {
    *story.MOVES,
    *(EventKind.BOUGHT, EventKind.PLACED, EventKind.MENDED, EventKind.LENT, EventKind.REPAIRING),
    *(EventKind.RAISED, EventKind.SENT),
}


class Advice(NamedTuple):
    actions: list[int]
    entries: list[dict[str, Any]]  # as in the log


class _Part(NamedTuple):
    """One run of questions, such as those that move one kind of unit."""

    actions: list[int]
    labels: list[str]
    events: list[Event]
    open_ended: bool  # more of the same order may follow


def advise(game: Game, desk: Desk, ask: Callable[[Game], int]) -> Advice:
    trial = game.clone()
    first = part = _next_part(trial, desk, ask)
    actions, events = first.actions[:], first.events[:]
    while part.open_ended:
        part = _next_part(trial, desk, ask)
        if not part.events or story.order_of(part.events[0]) != story.order_of(first.events[0]):
            break
        actions += part.actions
        events += part.events
    told = story.entries(guide_of(game.ruleset), [story.Happening(0, event) for event in events])
    return Advice(actions, told or [{"text": ": ".join(first.labels)}])


def _next_part(trial: Game, desk: Desk, ask: Callable[[Game], int]) -> _Part:
    seat, turns = trial.seat, trial.turns
    actions, labels = [], []
    events: list[Event] = []
    while True:
        before, action = trial.clone(), ask(trial)
        step = narration.take(trial, action)
        wording = desk.word(before, action, trial)
        actions.append(action)
        labels.append(wording.label)
        # The copy has the game's own dice, so nothing may be told from the first of them on.
        known = takewhile(lambda e: not e.rolls and e.kind != EventKind.TURN, step.events)
        events += [] if wording.closes and len(actions) == 1 else filter(None, map(_order, known))
        mine = not (trial.done or step.rolled) and (trial.seat, trial.turns) == (seat, turns)
        if not mine or not desk.half_entered(trial):
            return _Part(actions, labels, events, mine and bool(events))


def _order(event: Event) -> Event | None:
    if event.kind == EventKind.ATTACKERS and event.origin:  # in WWII 1/2, a move that invades
        return event._replace(kind=EventKind.MOVED)
    return event if event.kind in _ORDERED else None
