"""Answering the questions of a move with the order that the memory holds."""

from warboard.agents.anniversary import forces
from warboard.agents.anniversary.memory import Memory
from warboard.agents.anniversary.script.amounts import amount
from warboard.engine.anniversary.machinery import questions
from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    KINDS,
    NONE,
    NUMBERS,
    Stage,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import each, first, has


@rule
def _options(s: State) -> int:
    """The numbers offered at WHICH, from bit 0."""
    return s.choices >> KINDS & (1 << NUMBERS) - 1


@rule
def which_transport(s: State) -> int:
    """The mover's own, and a half-full one before an empty one."""
    best, most = NONE, -99
    for option in each(_options(s)):
        ship = s.units[s.options[option]]
        score = 8 * (ship.owner == s.power) + 4 * (ship.first != NONE) - ship.spent
        if score > most:
            best, most = FIRST_NUMBER + option, score
    return best


@rule
def route(t: Tables, s: State) -> int:
    """Through an enemy territory if that takes it, and not across a fortified border."""
    fortified = t.fortified_borders[s.order.destination]
    for routes in (s.places & s.hostile & ~s.taken, s.places & ~fortified):
        if routes:
            return first(routes)
    return NONE


@rule
def _least_harm(t: Tables, s: State, m: Memory) -> int:
    """Where to go with an order that another began, and that the bot would not have given."""
    best, most = NONE, -1e9
    for place in each(s.places):
        score = m.pull[place] - forces.strength(m.foes[place]) - has(m.threatened | t.sea, place)
        score += 20 * has(s.attacks, place)
        if score > most:
            best, most = place, score
    return best


@rule
def _which_unit(s: State, unit: Unit) -> int:
    for option in each(_options(s)):
        if questions.likeness(s, s.units[s.options[option]]) == questions.likeness(s, unit):
            return FIRST_NUMBER + option
    return wide(Verb.MORE)


@rule
def answer(t: Tables, s: State, m: Memory) -> int:
    if m.unit == NONE:
        return _least_harm(t, s, m) if s.stage == Stage.TO or s.stage == Stage.VOYAGE else NONE
    unit = s.units[m.unit]
    match s.stage:
        case Stage.FROM:
            return wide(unit.region)
        case Stage.VOYAGE:  # a shore to load from, or else where the order leads
            return wide(m.destination if has(t.sea, unit.region) else unit.region)
        case Stage.TO:
            return wide(m.destination)
        case Stage.WHAT:
            return FIRST_KIND + unit.kind
        case Stage.MISSION:
            return wide(m.mission)
        case Stage.MOVE_AMOUNT:
            return amount(s, m.count)
    return _which_unit(s, unit)
