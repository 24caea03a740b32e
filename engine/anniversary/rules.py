"""The rules as `core.stepping` runs them: each stage goes to the module in charge of it."""

from warboard.engine.anniversary import decks, mobilise, politics, purchase, research, turn, victory
from warboard.engine.anniversary.combat import battle, casualties, commitments, raids, sequence
from warboard.engine.anniversary.machinery import questions
from warboard.engine.anniversary.movement import orders
from warboard.engine.anniversary.observation import observe, update_observation
from warboard.engine.anniversary.state import MAX_FORCED, State, Tables
from warboard.engine.anniversary.terms import CHOICES, FIRST_KIND, NUMBERS, Stage, Verb
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import announce, rule
from warboard.engine.compile.records import copy_record, prefetch_next
from warboard.engine.compile.sets import each, empty, first, only, size
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Ending

__all__ = ["observe", "potential", "reset", "step", "update_observation", "write_mask"]

_NO_ANSWER = -1


@rule
def _ask(t: Tables, s: State) -> None:
    stage = s.stage
    if stage < Stage.WHICH:
        turn.ask(t, s)
    elif stage == Stage.WHICH:
        questions.ask(s)
    elif stage < Stage.BUY:
        research.ask(t, s)
    elif stage < Stage.OFFER_DEAL:
        purchase.ask(t, s)
    elif stage < Stage.FROM:
        politics.ask(t, s)
    elif stage < Stage.COMMIT:
        orders.ask(t, s)
    elif stage < Stage.NEXT_BATTLE:
        commitments.ask(t, s)
    elif stage < Stage.BARRAGE:
        sequence.ask(t, s)
    elif stage < Stage.BOMBARD:
        raids.ask(t, s)
    elif stage < Stage.CASUALTY:
        battle.ask(t, s)
    elif stage < Stage.OVERFLOW:
        casualties.ask(t, s)
    elif stage < Stage.PLACE:
        decks.ask(t, s)
    else:
        mobilise.ask(t, s)


@rule
def _answer(t: Tables, s: State, choice: int) -> None:
    stage = s.stage
    if stage < Stage.WHICH:
        turn.answer(t, s, choice)
    elif stage == Stage.WHICH:
        questions.answer(s, choice)
    elif stage < Stage.BUY:
        research.answer(t, s, choice)
    elif stage < Stage.OFFER_DEAL:
        purchase.answer(t, s, choice)
    elif stage < Stage.FROM:
        politics.answer(t, s, choice)
    elif stage < Stage.COMMIT:
        orders.answer(t, s, choice)
    elif stage < Stage.NEXT_BATTLE:
        commitments.answer(t, s, choice)
    elif stage < Stage.BARRAGE:
        sequence.answer(t, s, choice)
    elif stage < Stage.CASUALTY:
        battle.answer(t, s, choice)
    elif stage < Stage.OVERFLOW:
        casualties.answer(t, s, choice)
    elif stage < Stage.PLACE:
        decks.answer(t, s, choice)
    else:
        mobilise.answer(t, s, choice)


@rule
def _touch_focus(s: State) -> None:
    order = s.order
    s.changed |= only(order.origin) | only(order.destination) | only(order.via)
    s.changed |= only(s.battle.region) | only(s.battle.assault) | s.battle.retreats


@rule
def _sole_answer(s: State) -> int:
    """The answer to a question that has only one, noted for scripts that give it anyway."""
    choice = first(s.places) if s.places else FIRST_KIND + first(s.choices)
    if s.forced_count < MAX_FORCED and choice != Verb.DONE:
        s.forced[s.forced_count, 0], s.forced[s.forced_count, 1] = choice, s.most
        s.forced_count += 1
    return choice


@rule
def play_on(t: Tables, s: State, choice: int) -> None:
    """Apply `choice`, and play on to the next question that has two answers or more."""
    viewer = wide(s.asked)
    s.event_count = s.forced_count = 0
    s.changed = empty()
    while s.ending == Ending.NONE:
        if choice == Verb.MORE:
            s.skipped += NUMBERS
        elif choice != _NO_ANSWER:
            _touch_focus(s)
            _answer(t, s, choice)
            _touch_focus(s)
            s.skipped = 0
        s.places, s.choices = empty(), 0
        if s.stage != Stage.WHICH:  # it follows up the last question
            s.asked = s.power
        _ask(t, s)
        answers = size(s.choices) + (size(s.places) if s.places else 0)
        if answers > 1:
            break
        choice = _sole_answer(s) if answers else _NO_ANSWER
    _touch_focus(s)
    if s.ending != Ending.NONE:
        s.asked = viewer
    if s.asked != viewer:
        s.changed = t.everywhere
    s.seat = t.seat_of[s.asked]


announce(play_on, "compiling the Anniversary rules, which takes a minute or two and is then cached")


@rule
def resume(t: Tables, s: State, seed: int) -> None:
    rng.start(s.stream, seed)
    play_on(t, s, _NO_ANSWER)


@rule
def reset(t: Tables, s: State, seed: int) -> None:
    copy_record(s, t.start)
    resume(t, s, seed)


@rule
def step(t: Tables, s: State, action: int) -> None:
    prefetch_next(s)
    play_on(t, s, action if action < t.region_count else action - t.region_count + FIRST_KIND)


@rule
def write_mask(t: Tables, s: State, mask: Bytes) -> None:
    for action in range(t.region_count):
        mask[action] = 0
    for region in each(s.places):
        mask[region] = 1
    for choice in range(CHOICES):
        mask[t.region_count + choice] = s.choices >> choice & 1


@rule
def potential(t: Tables, s: State, seat: int) -> float:
    return victory.standing(t, s, t.power_of[seat])
