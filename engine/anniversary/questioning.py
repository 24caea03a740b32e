"""From one question to the next: each stage goes to the module in charge of it."""

from warboard.engine.anniversary import decks, mobilise, politics, purchase, research, turn
from warboard.engine.anniversary.combat import battle, casualties, commitments, raids, sequence
from warboard.engine.anniversary.machinery import questions
from warboard.engine.anniversary.movement import orders
from warboard.engine.anniversary.stages import Part, part_of
from warboard.engine.anniversary.state import MAX_FORCED, State, Tables
from warboard.engine.anniversary.terms import FIRST_KIND, NUMBERS, Stage, Verb
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import empty, first, only, size
from warboard.engine.core.state import Ending

NO_ANSWER = -1
_LONGEST_TURN = 2**20  # stages in a row that ask nothing; the longest battle has far fewer


@rule
def _ask(t: Tables, s: State) -> None:
    match part_of(s.stage):
        case Part.TURN:
            turn.ask(t, s)
        case Part.QUESTIONS:
            questions.ask(s)
        case Part.RESEARCH:
            research.ask(t, s)
        case Part.PURCHASE:
            purchase.ask(t, s)
        case Part.POLITICS:
            politics.ask(t, s)
        case Part.ORDERS:
            orders.ask(t, s)
        case Part.COMMITMENTS:
            commitments.ask(t, s)
        case Part.SEQUENCE:
            sequence.ask(t, s)
        case Part.RAIDS:
            raids.ask(t, s)
        case Part.BATTLE:
            battle.ask(t, s)
        case Part.CASUALTIES:
            casualties.ask(t, s)
        case Part.DECKS:
            decks.ask(t, s)
        case Part.MOBILISE:
            mobilise.ask(t, s)


@rule
def _answer(t: Tables, s: State, choice: int) -> None:
    match part_of(s.stage):
        case Part.TURN:
            turn.answer(t, s, choice)
        case Part.QUESTIONS:
            questions.answer(s, choice)
        case Part.RESEARCH:
            research.answer(t, s, choice)
        case Part.PURCHASE:
            purchase.answer(t, s, choice)
        case Part.POLITICS:
            politics.answer(t, s, choice)
        case Part.ORDERS:
            orders.answer(t, s, choice)
        case Part.COMMITMENTS:
            commitments.answer(t, s, choice)
        case Part.SEQUENCE:
            sequence.answer(t, s, choice)
        case Part.BATTLE:
            battle.answer(t, s, choice)
        case Part.CASUALTIES:
            casualties.answer(t, s, choice)
        case Part.DECKS:
            decks.answer(t, s, choice)
        case Part.MOBILISE:
            mobilise.answer(t, s, choice)


@rule
def _touch_focus(s: State) -> None:
    """The observation marks the regions of the order and the battle, so their rows change."""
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


@separate
def play_on(t: Tables, s: State, choice: int) -> None:
    """Apply `choice`, and play on to the next question that has two answers or more."""
    viewer, turns, unasked = wide(s.asked), wide(s.turns), 0
    s.event_count = s.forced_count = 0
    s.changed = empty()
    while s.ending == Ending.NONE:
        if choice == Verb.MORE:
            s.skipped += NUMBERS
        elif choice != NO_ANSWER:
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
        choice = _sole_answer(s) if answers else NO_ANSWER
        unasked, turns = unasked + 1 if s.turns == turns else 0, wide(s.turns)
        if unasked == _LONGEST_TURN:
            raise RuntimeError("the rules have reached a question that has no answers")
    _touch_focus(s)
    if s.ending != Ending.NONE:
        s.asked = viewer
    if s.asked != viewer:
        s.changed = t.everywhere
    s.seat = t.seat_of[s.asked]
