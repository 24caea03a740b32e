"""Answering the questions of research, the purchase and placing units."""

from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.script import diplomacy, economy
from warboard.agents.anniversary.script.amounts import amount
from warboard.agents.anniversary.weights import Weights
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_POWER,
    KINDS,
    NONE,
    SHIPS,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, has

_KINDS = (1 << KINDS) - 1


@rule
def buy(t: Tables, s: State, w: Weights, m: Memory) -> int:
    if s.stage == Stage.BUY:
        if has(s.choices, Verb.REPAIR - FIRST_KIND) and economy.surplus(t, s, s.power) > 0:
            return wide(Verb.REPAIR)
        may_lend = has(s.choices, Verb.LEND_LEASE - FIRST_KIND) and not s.lent
        if may_lend and diplomacy.loan(t, s, w)[1] > 0:
            return wide(Verb.LEND_LEASE)
    kind, count = economy.shopping_list(t, s, w, m)
    if s.stage == Stage.BUY:
        return wide(Verb.DONE) if kind == NONE else FIRST_KIND + kind
    return amount(s, count if kind == s.order.kind else 1)


@rule
def next_to_place(t: Tables, s: State) -> int:
    """Ships first, since few sites can launch them, and then whatever is hardest to fit."""
    best, most = wide(Verb.REPAIR), -1
    for kind in each(s.choices & _KINDS):
        score = t.cap[kind] + 16 * has(SHIPS, kind)
        if score > most:
            best, most = FIRST_KIND + kind, score
    return best


@rule
def tokens(t: Tables, s: State) -> int:
    """With the money that the factories cannot use."""
    capacity = economy.capacity(t, s, s.power)
    idle = economy.surplus(t, s, s.power) - capacity - 20
    return amount(s, idle // t.token_cost if capacity else 0)


@rule
def mending(t: Tables, s: State) -> int:
    return amount(s, max((economy.surplus(t, s, s.power) + 3) // 4, 1))


@rule
def lending(t: Tables, s: State, w: Weights) -> int:
    ally, ipcs = diplomacy.loan(t, s, w)
    return FIRST_POWER + ally if s.stage == Stage.LEND_TO else amount(s, max(ipcs, 1))
