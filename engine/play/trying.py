"""A template: playing out the turn in copies of games. `engine/turns.py` is its Python side."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core import rng
from warboard.engine.core.state import Indices, Records, record_type
from warboard.engine.play import loop as template
from warboard.engine.play.interface import Rules
from warboard.engine.play.places import NO_ACTION, Log
from warboard.engine.play.slots import decision_seed

rules: Rules = given(globals(), "rules")
loop = instantiate(template, rules=rules)

Keys = NDArray[np.uint64]


class Trial(Protocol):
    """One copy. The first three fields are those of its state when it was made."""

    stream: Annotated[rng.Stream, np.uint64, (1,)]
    turns: Annotated[int, np.int64]
    seat: Annotated[int, np.int64]
    given: Annotated[int, np.int64]  # how many of its actions were in the log from the start
    played: Annotated[int, np.int64]


TRIAL = record_type(Trial)


@hot_rule
def _next(t: Any, s: Any, context: Any) -> int:
    game, trial, slot, policy, log, keys = context
    if s.turns != trial.turns:
        return NO_ACTION
    if len(keys):
        if s.seat != trial.seat or s.stream[0] != trial.stream[0]:
            return NO_ACTION
        keys[trial.played] = rules.key(t, s)
    if trial.played >= trial.given:
        log[trial.played] = loop._ask(policy, t, s, slot, game, decision_seed(slot, s))
    trial.played += 1
    return wide(log[trial.played - 1])


@jit
def play_on(
    tables: Records,
    states: Records,
    slots: Records,
    trials: Records,
    policies: Records,
    logs: Log,
    keys: Keys,
    games: Indices,
) -> None:
    """Let the first of `policies` play each game until its turn ends or its log is full.

    If `keys` has columns, it gets the key before each action, and a game also stops after dice or
    cards, and where another seat is asked.
    """
    t, log_rows, key_rows = rules.working_tables(tables), borrow(logs), borrow(keys)
    for game in games:
        s, trial = states[game], trials[game]
        rules.fit(t, s)
        context = game, trial, slots[game], policies[0], log_rows[game], key_rows[game]
        loop.play(_next, t, s, context, logs.shape[1] - trial.played)


@jit
def keys_of(tables: Records, states: Records, games: Indices, out: Keys) -> None:
    t = rules.working_tables(tables)
    for k in range(len(games)):
        rules.fit(t, states[games[k]])
        out[k] = rules.key(t, states[games[k]])
