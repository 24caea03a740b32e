"""A template: playing a game's actions again, and keeping its ledger."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.engine.compile.casts import wide
from warboard.engine.compile.jit import borrow, jit
from warboard.engine.compile.program import hot_rule
from warboard.engine.compile.templates import given, instantiate
from warboard.engine.core.state import Ending, Indices, Records
from warboard.engine.play import loop as template
from warboard.engine.play import stepping as stepping_template
from warboard.engine.play.interface import Rules
from warboard.engine.play.ledger import Accounts, Book, Ledger
from warboard.engine.play.places import NO_ACTION, UNLIMITED

rules: Rules = given(globals(), "rules")
accounts: Accounts = given(globals(), "accounts")
loop = instantiate(template, rules=rules)
stepping = instantiate(stepping_template, rules=rules)


@hot_rule
def _count(t: Any, s: Any, book: Book, ledger: Ledger) -> None:
    book.incomplete = not accounts.post(t, s, book, ledger)
    if book.incomplete:
        return
    book.period = s.round_number - 1
    while book.closed < book.period + (s.ending != Ending.NONE):
        accounts.take_stock(t, s, ledger, book.closed)
        book.closed += 1


@hot_rule
def _next_action(t: Any, s: Any, context: Any) -> int:
    actions, book, ledger = context
    _count(t, s, book, ledger)
    if book.incomplete or book.played == len(actions):
        return NO_ACTION
    if not rules.is_legal(t, s, actions[book.played]):
        return NO_ACTION
    book.played += 1
    return wide(actions[book.played - 1])


@jit
def count(
    tables: Records, states: Records, actions: Indices, books: Records, ledger: Ledger
) -> None:
    """Play on until the actions end, one is illegal, or a step's entries are incomplete."""
    t, s, book = rules.working_tables(tables), states[0], books[0]
    rules.fit(t, s)
    loop.play(_next_action, t, s, (borrow(actions), book, borrow(ledger)), UNLIMITED)
    if s.ending != Ending.NONE:
        _count(t, s, book, ledger)


@jit
def count_all(
    tables: Records,
    starts: Records,
    states: Records,
    seeds: Indices,
    actions: Indices,
    bounds: Indices,
    books: Records,
    ledgers: Ledger,
    results: NDArray[np.float32],
    rounds: Indices,
) -> None:
    """Count whole games in `states[0]`. Game `g` has the actions from `bounds[g]` to the next.

    `rounds[g]` is left alone if `count` stopped early, or the game did not end.
    """
    t, s = rules.working_tables(tables), states[0]
    for g in range(len(seeds)):
        stepping.begin(t, s, borrow(starts), seeds[g])
        own = actions[bounds[g] : bounds[g + 1]]
        count(tables, states, own, books[g : g + 1], ledgers[g])
        if s.ending != Ending.NONE and books[g].played == len(own) and not books[g].incomplete:
            rounds[g] = s.round_number
            for seat in range(results.shape[1]):
                results[g, seat] = s.results[seat]
