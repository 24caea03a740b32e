"""A template: games that one learner plays against seated opponents, from question to question."""

from typing import Any

import numpy as np

from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.interrupts import listen
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core import rng
from warboard.engine.core.state import Bytes, Indices, Records
from warboard.engine.play import loop as loop_template
from warboard.engine.play import stepping as stepping_template
from warboard.engine.play.episodes import REFUSED, Learner, Terms, give, next_episode_seed
from warboard.engine.play.interface import Observer, Rules
from warboard.engine.play.places import CALLER, NO_ACTION, OVER, Log, Place
from warboard.engine.play.slots import Mark, clear_report

rules: Rules = given(globals(), "rules")
observer: Observer = given(globals(), "observer")
loop = instantiate(loop_template, rules=rules)
stepping = instantiate(stepping_template, rules=rules)

_OPPONENT_DRAW = 200
_DELEGATE = 0  # its place among the seating's agents


@rule
def _draw_opponents(terms: Terms, learner: Learner, shares: Any, candidates: Indices) -> None:
    for side in range(terms.sides):
        point, drawn = (rng.derive(learner.seed, _OPPONENT_DRAW + side) >> 10) / 2**53, 0
        while shares[drawn] <= point:
            drawn += 1
        learner.players[side] = CALLER if side == learner.side else candidates[drawn]


@rule
def _seat(terms: Terms, learner: Learner, place: Place) -> None:
    for topic in range(terms.topics):
        owner = learner.players[terms.side_of_topic[topic]]
        place.owners[topic] = _DELEGATE if owner == CALLER and terms.delegated[topic] else owner
    place.leaving, place.answer = 1 << learner.seat, NO_ACTION


@jit
def begin(
    tables: Records,
    states: Records,
    slots: Records,
    marks: Bytes,
    masks: Bytes,
    starts: Records,
    places: Records,
    all_terms: Records,
    learners: Records,
    shares: Any,
    candidates: Indices,
    games: Indices,
    seeds: Indices,
) -> None:
    """Deal and seat new episodes: from `seeds`, or if there are none, each game's next."""
    t, terms = rules.working_tables(tables), all_terms[0]
    for k in range(len(games)):
        game = games[k]
        learner: Learner = learners[game]
        learner.live = learner.length = 0
        learner.total = 0
        learner.seed = seeds[k] if len(seeds) else next_episode_seed(learner.seed)
        turn = learner.seed if len(seeds) else wide(learner.side) + 1
        learner.side = turn % terms.sides if terms.fixed_side < 0 else terms.fixed_side
        learner.seat = terms.first_seat[learner.side]
        stepping.start_afresh(t, states[game], slots[game], borrow(starts), learner.seed)
        rules.write_mask(t, states[game], masks[game])
        marks[game] |= Mark.STALE
        _draw_opponents(terms, learner, borrow(shares), borrow(candidates))
        _seat(terms, learner, places[game])


@hot_rule
def _reach_question(t: Any, s: Any, terms: Terms, learner: Learner) -> None:
    """The learner is asked. Shaping pays it for the change in potential since it last was."""
    if terms.by_round and learner.length:
        learner.elapsed = s.round_number - learner.last_round
    learner.live, learner.last_round = 1, s.round_number
    if terms.shaping:
        before = learner.potential
        learner.potential = rules.potential(t, s, learner.seat)
        if learner.length:
            discount = np.float32(terms.gamma ** real(learner.elapsed))
            gain: Any = discount * learner.potential - before
            learner.reward += np.float32(terms.shaping) * gain
            learner.total += learner.reward
    if learner.length == terms.max_steps:
        learner.live, learner.result, learner.truncated, learner.seat = 0, 0, 1, s.seat


@rule
def _reach_end(t: Any, last: Any, terms: Terms, learner: Learner) -> None:
    """A result has no potential, unless the lead is kept. A truncated position keeps its own."""
    learner.result = last.results[learner.seat]
    learner.truncated = not last.paid >> learner.seat & 1
    learner.reward = learner.result
    if terms.shaping:
        keeps = learner.truncated or terms.keep_lead
        rules.fit(t, last)
        kept = rules.potential(t, last, learner.seat) if keeps else 0.0
        learner.reward += np.float32(terms.shaping * terms.gamma) * np.float32(kept)
        learner.reward -= np.float32(terms.shaping) * learner.potential
    learner.total += learner.reward


@jit
def play(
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
    observations: Bytes,
    all_terms: Records,
    learners: Records,
    actions: Indices,
    games: Indices,
    answering: bool,
) -> tuple[int, int, int, int]:
    """Play each game until the learner is asked, and write its observation. As `play_seats`.

    With `answering` it first gives `actions`, or else does nothing and returns REFUSED last.
    """
    if answering and not give(masks, places, all_terms, learners, actions, games):
        return 0, 0, 0, REFUSED
    t, terms = rules.working_tables(tables), all_terms[0]
    log_rows, mask_rows, observation_rows = borrow(logs), borrow(masks), borrow(observations)
    decisions = turns = ended = stopped = heard = 0
    for index in games:
        game = np.uint64(index)
        s, place, slot, learner = states[game], places[game], slots[game], learners[game]
        if marks[game] & Mark.REPORTED:
            marks[game] &= Mark.BEHIND | Mark.STALE
            clear_report(slot)
        context = index, place, slot, borrow(policies), log_rows[game]
        counts = loop.play_place(
            t, s, context, borrow(marks), mask_rows[game], borrow(starts), final_states[game], False
        )
        decisions, turns, ended = decisions + counts[0], turns + counts[1], ended + counts[2]
        if place.status == CALLER:
            if marks[game] & (Mark.BEHIND | Mark.STALE):
                observer.update(t, s, marks[game] & Mark.STALE != 0, observation_rows[game])
                marks[game] &= Mark.REPORTED
            _reach_question(t, s, terms, learner)
            if not learner.live:
                place.status = OVER
        elif place.status == OVER and learner.length:
            _reach_end(t, final_states[game] if slot.done else s, terms, learner)
        stopped += place.status != CALLER
        if decisions - heard >= loop.LISTEN_EVERY:
            heard = decisions
            listen()
    return decisions, turns, ended, stopped
