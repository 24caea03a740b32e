"""A template: the one loop that plays a game, and the seating of policies at many."""

from collections.abc import Callable
from typing import Annotated, Any, Protocol

import numpy as np

from warboard.engine.compile.casts import wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.jit import borrow, generic, jit
from warboard.engine.compile.linking import call, element, separate
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.records import temporary
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Ending, Indices, Records, record_type
from warboard.engine.play import stepping as template
from warboard.engine.play.interface import Rules
from warboard.engine.play.places import LOG_FULL, NO_ACTION, OVER, SPENT, Log, Seated
from warboard.engine.play.slots import Mark, Slot, decision_seed

rules: Rules = given(globals(), "rules")
stepping = instantiate(template, rules=rules)

LISTEN_EVERY = 8192  # decisions between two calls of `listen`. A slow policy calls it itself


class _Chance(Protocol):
    stream: Annotated[rng.Stream, np.uint64, (1,)]


_CHANCE = record_type(_Chance)


@generic
def play(choose: Callable[..., int], t: Any, s: Any, context: Any, most: int) -> int:
    """Play what `choose(t, s, context)` answers, and return the number of decisions.

    It stops when the game ends, after `most` decisions, or at an answer of NO_ACTION.
    """
    decisions = 0
    while decisions < most and s.ending == Ending.NONE:
        action = choose(t, s, context)
        if action == NO_ACTION:
            break
        if not rules.is_legal(t, s, action):
            raise RuntimeError("a compiled policy chose an illegal action")
        stepping.advance(t, s, action)
        decisions += 1
        if decisions % LISTEN_EVERY == 0:
            listen()
    return decisions


@separate
def uniform(t: Any, s: Any, settings: Any, memory: Any, seed: int, identity: int) -> int:
    """The policy of random play."""
    chance: _Chance = temporary(_CHANCE)
    rng.start(chance.stream, seed)
    return stepping.random_action(t, s, chance.stream)


@hot_rule
def _ask(policy: Seated, t: Any, s: Any, slot: Slot, game: int, seed: int) -> int:
    settings = element(policy.settings, 0, 0)
    memory = element(policy.memory, policy.memory_size, game)
    return call(policy.function, (t, s, settings, memory, seed, slot.identity))


@jit
def answer(
    tables: Records,
    states: Records,
    slots: Records,
    policies: Records,
    games: Indices,
    seeds: Indices,
    out: Indices,
) -> None:
    """What the first of `policies` would play in each of `games`."""
    t = rules.working_tables(tables)
    for k in range(len(games)):
        game = games[k]
        rules.fit(t, states[game])
        out[k] = _ask(policies[0], t, states[game], slots[game], game, seeds[k])
        if k % LISTEN_EVERY == LISTEN_EVERY - 1:
            listen()


@hot_rule
def _seated(t: Any, s: Any, context: Any) -> int:
    """The answer of whoever owns the question, or else NO_ACTION and why in `place.status`."""
    game, place, slot, policies, log = context
    action, place.answer = wide(place.answer), NO_ACTION
    if s.paid & place.leaving:
        place.status = OVER
        return NO_ACTION
    if action == NO_ACTION:
        owner = wide(place.owners[rules.topic(t, s)])
        if owner < 0 or not policies[owner].function:
            place.status = owner
            return NO_ACTION
        action = _ask(policies[owner], t, s, slot, game, decision_seed(slot, s))
        if action == NO_ACTION:  # the policy wants to play no more for now
            place.status = SPENT
            return NO_ACTION
    if len(log):
        log[place.logged] = action
        place.logged += 1
    return action


@hot_rule
def play_place(
    t: Any, s: Any, context: Any, marks: Bytes, mask: Bytes, starts: Any, final: Any, restart: bool
) -> tuple[int, int, int]:
    """Play a seated game as far as compiled code can. Returns its decisions, turns and endings."""
    game, place, slot, _, log = context
    rules.fit(t, s)
    mark = wide(marks[game])
    decisions = turns = ended = heard = 0
    while True:
        most = min(place.allowance, len(log) - place.logged) if len(log) else place.allowance
        place.status = SPENT if most == place.allowance else LOG_FULL
        turns_before, paid_before = wide(s.turns), wide(s.paid)
        played = play(_seated, t, s, context, most)
        place.allowance -= played
        decisions += played
        turns += s.turns - turns_before
        over = s.ending != Ending.NONE
        if over or s.paid != paid_before:
            stepping.settle(t, s, slot, paid_before, starts, final)
            mark |= Mark.REPORTED | Mark.STALE
        ended += over
        if over and not restart:
            place.status = OVER
        if not (over and restart):
            break
        if decisions - heard >= LISTEN_EVERY:
            heard = decisions
            listen()
    if decisions:
        one_step = decisions == 1 and not mark & Mark.BEHIND
        marks[game] = mark | (wide(Mark.BEHIND) if one_step else wide(Mark.STALE))
        rules.write_mask(t, s, mask)
    return decisions, turns, ended


@jit
def play_seats(
    tables: Records,
    states: Records,
    slots: Records,
    marks: Bytes,
    masks: Bytes,
    starts: Records,
    final_states: Records,
    places: Records,
    policies: Records,
    logs: Log,
    games: Indices,
    restart: bool,
) -> tuple[int, int, int, int]:
    """`play_place` for each game. The last count is of the games that Python must attend to."""
    t, log_rows, mask_rows = rules.working_tables(tables), borrow(logs), borrow(masks)
    decisions = turns = ended = stopped = heard = 0
    for game in games:
        s, place, final = states[game], places[game], final_states[game]
        context = game, place, slots[game], borrow(policies), log_rows[game]
        counts = play_place(
            t, s, context, borrow(marks), mask_rows[game], borrow(starts), final, restart
        )
        decisions, turns, ended = decisions + counts[0], turns + counts[1], ended + counts[2]
        stopped += place.status >= 0 or place.status == LOG_FULL
        if decisions - heard >= LISTEN_EVERY:
            heard = decisions
            listen()
    return decisions, turns, ended, stopped
