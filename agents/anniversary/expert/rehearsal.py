"""Giving orders in a copy of a game, and keeping the answers for the real one."""

from typing import Annotated, Protocol

import numpy as np

from warboard.agents.anniversary.memory import MEMORY, Memory, forget
from warboard.agents.anniversary.movement import orders
from warboard.agents.anniversary.script import answers, moves
from warboard.agents.anniversary.script.changes import moment_of
from warboard.agents.anniversary.weights import STRATEGIES, Strategies
from warboard.engine.anniversary import rules
from warboard.engine.anniversary.machinery.questions import action_of, likeness
from warboard.engine.anniversary.state import STATE, Mask, Numbers, State, Tables, record_dtype
from warboard.engine.anniversary.terms import FIRST_NUMBER, KINDS, NONE, NUMBERS, Stage, Verb
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import has
from warboard.engine.core.state import Ending

MAX_ANSWERS = 2000


class Answers(Protocol):
    """A phase's answers, each with the key of the position that it is for."""

    first: Mask  # `State.decisions` at the first of them
    count: Mask
    actions: Annotated[Numbers, np.int16, (MAX_ANSWERS,)]
    keys: Annotated[Numbers, np.uint64, (MAX_ANSWERS,)]


ANSWERS = record_dtype(Answers)


class Rehearsal(Protocol):
    game: Annotated[State, STATE]
    spare: Annotated[State, STATE]  # to go back to
    moment: Mask  # the turn, power and phase in which orders are being given
    answers: Annotated[Answers, ANSWERS]
    weights: Annotated[Strategies, STRATEGIES]
    memory: Annotated[Memory, MEMORY]


REHEARSAL = record_dtype(Rehearsal)


@rule
def begin(t: Tables, s: State, r: Rehearsal, seed: int) -> None:
    """The copy has dice of its own, so that nothing is learned of the real ones."""
    rules.copy(t, r.game, s)
    rules.reseed(t, r.game, seed)
    r.game.dice_scripted = 0
    r.moment, r.answers.first, r.answers.count = moment_of(s), s.decisions, 0
    forget(r.memory)


@rule
def is_open(r: Rehearsal) -> bool:
    """Whether the phase is still going on."""
    live = r.game.ending == Ending.NONE and r.answers.count < MAX_ANSWERS
    return live and moment_of(r.game) == r.moment


@rule
def _act(t: Tables, r: Rehearsal, action: int) -> bool:
    if r.answers.count == MAX_ANSWERS or not rules.is_legal(t, r.game, action):
        return False
    r.answers.actions[r.answers.count] = action
    r.answers.keys[r.answers.count] = rules.key(t, r.game)
    r.answers.count += 1
    rules.step(t, r.game, action)
    r.game.decisions += 1
    return True


@rule
def say(t: Tables, r: Rehearsal, answer: int) -> bool:
    """False if it is not allowed."""
    return answer != NONE and _act(t, r, action_of(t, answer))


@rule
def scripted(t: Tables, r: Rehearsal) -> int:
    """The action that the script would take."""
    return answers.choose(t, r.game, r.weights, r.memory, 0, 0)


@rule
def follow_script(t: Tables, r: Rehearsal) -> bool:
    return _act(t, r, scripted(t, r))


@rule
def say_or_follow_script(t: Tables, r: Rehearsal, answer: int) -> None:
    """For a loop over questions: it always uses up one of the answers, so the loop must end."""
    if not say(t, r, answer):
        follow_script(t, r)


@rule
def mark(t: Tables, r: Rehearsal) -> int:
    rules.copy(t, r.spare, r.game)
    return wide(r.answers.count)


@rule
def go_back(t: Tables, r: Rehearsal, marked: int) -> None:
    rules.copy(t, r.game, r.spare)
    r.answers.count = marked
    forget(r.memory)


@rule
def _which_transport(s: State, ship: int) -> int:
    for option in range(NUMBERS):
        offered = has(s.choices, KINDS + option)
        if offered and likeness(s, s.units[s.options[option]]) == likeness(s, s.units[ship]):
            return FIRST_NUMBER + option
    return moves.which_transport(s)


@rule
def order(
    t: Tables, r: Rehearsal, unit: int, destination: int, count: int, mission: int, ship: int
) -> bool:
    """Move `count` units like one, onto `ship` unless that is NONE. False if that is illegal."""
    s, m = r.game, r.memory
    m.taking_over = True  # the rules answer for themselves a question with one answer
    if not is_open(r) or not orders.give_mission(t, s, m, unit, destination, count, mission):
        return False
    m.groups_key = 0  # the script must not take this order for its own
    while True:
        if s.stage == Stage.WHICH and s.resume == Stage.TRANSPORT_CHOSEN:
            answer = moves.which_transport(s) if ship == NONE else _which_transport(s, ship)
        else:
            answer = moves.route(t, s) if s.stage == Stage.ROUTE else moves.answer(t, s, m)
        if not say(t, r, answer):
            return False
        if s.event_count or not is_open(r):
            break
    while is_open(r):
        if s.stage == Stage.FOLLOWERS:
            say_or_follow_script(t, r, wide(Verb.DONE))
        elif s.stage == Stage.WHICH and s.resume == Stage.PASSENGER_CHOSEN:
            say_or_follow_script(t, r, FIRST_NUMBER)
        else:
            break
    return True
