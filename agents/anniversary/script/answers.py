"""Handing each question of the rules to the part of the script that answers it."""

from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.script import (
    battles,
    changes,
    diplomacy,
    economy,
    moves,
    planning,
    spending,
)
from warboard.agents.anniversary.weights import Strategies, Weights, weights_of
from warboard.engine.anniversary.machinery.questions import action_of
from warboard.engine.anniversary.stages import Part, part_of
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    NONE,
    Kind,
    Phase,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.linking import separate
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import first, has


@rule
def _takes_thought(s: State) -> bool:
    """Whether the answer depends on the whole board."""
    if s.stage == Stage.WHICH:
        return s.resume == Stage.MISSION
    match s.stage:
        case Stage.FROM | Stage.TO | Stage.WHAT | Stage.MISSION | Stage.MOVE_AMOUNT | Stage.VOYAGE:
            return True
        case Stage.BUY | Stage.BUY_AMOUNT | Stage.PLACE_WHERE:
            return True
    return False


@rule
def _considered(t: Tables, s: State, w: Weights, m: Memory) -> int:
    planning.think(t, s, w, m)
    if s.phase == Phase.PURCHASE:
        return spending.buy(t, s, w, m)
    if s.phase == Phase.MOBILISE:
        return economy.place_for(t, s, w, m, s.order.kind)
    return moves.answer(t, s, m)


@rule
def _at_a_glance(t: Tables, s: State, w: Weights) -> int:
    match s.stage:
        case Stage.WHICH if s.resume == Stage.TRANSPORT_CHOSEN:
            return moves.which_transport(s)
        case Stage.ROUTE:
            return moves.route(t, s)
        case Stage.PLACE:
            return spending.next_to_place(t, s)
        case Stage.TOKENS:
            return spending.tokens(t, s)
        case Stage.MEND_AMOUNT:
            return spending.mending(t, s)
        case Stage.LEND_TO | Stage.LEND_AMOUNT:
            return spending.lending(t, s, w)
        case Stage.RECRUIT:
            return FIRST_KIND + Kind.ARTILLERY
    match part_of(s.stage):
        case Part.POLITICS:
            return diplomacy.answer(t, s, w)
        case Part.COMMITMENTS | Part.SEQUENCE | Part.BATTLE | Part.CASUALTIES | Part.DECKS:
            return battles.answer(t, s, w)
    return wide(Verb.ALL)


@rule
def _legal(s: State, choice: int) -> int:
    """The preferred answer if it is legal, as it may not be in an order that another began."""
    if choice >= FIRST_KIND:
        if has(s.choices, choice - FIRST_KIND):
            return choice
    elif choice != NONE and has(s.places, choice):
        return choice
    if has(s.choices, Verb.DONE - FIRST_KIND):
        return wide(Verb.DONE)
    return first(s.places) if s.places else FIRST_KIND + first(s.choices)


@separate
def choose(t: Tables, s: State, strategies: Strategies, m: Memory, seed: int, identity: int) -> int:
    """The script as a policy."""
    changes.note_step(t, s, m.hashes, identity)
    w = weights_of(strategies, s.asked)
    preferred = _considered(t, s, w, m) if _takes_thought(s) else _at_a_glance(t, s, w)
    return action_of(t, _legal(s, preferred))
