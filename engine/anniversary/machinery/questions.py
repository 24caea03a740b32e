"""Offering answers, and choosing among units.

A stage's `ask` either offers answers or moves on to another stage. To pick units it lists them as
the candidates and offers their kinds. `pick` then narrows them to one kind and, through the stage
WHICH, to units that are alike in every way that matters.
"""

from warboard.engine.anniversary.state import State, Tables, Unit
from warboard.engine.anniversary.terms import (
    FIRST_KIND,
    FIRST_NUMBER,
    FIRST_POWER,
    NONE,
    NOWHERE,
    NUMBERS,
    Stage,
    Status,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule


@rule
def action_of(t: Tables, answer: int) -> int:
    return answer if answer < FIRST_KIND else answer - FIRST_KIND + t.region_count


@rule
def offer(s: State, answer: int) -> None:
    s.choices |= 1 << (answer - FIRST_KIND)


@rule
def offer_powers(s: State, powers: int) -> None:
    s.choices |= powers << (FIRST_POWER - FIRST_KIND)


@rule
def offer_numbers(s: State, count: int) -> None:
    """Offer this page of the numbers from 1 to `count`."""
    shown = min(count - s.skipped, NUMBERS)
    s.choices |= ((1 << shown) - 1) << (FIRST_NUMBER - FIRST_KIND)
    if count > s.skipped + NUMBERS:
        offer(s, Verb.MORE)


@rule
def offer_amounts(s: State, most: int) -> None:
    """Offer 1 to `most`, the last of them as ALL."""
    s.most = most
    offer_numbers(s, most - 1)
    offer(s, Verb.ALL)


@rule
def amount(s: State, answer: int) -> int:
    if answer == Verb.DONE:
        return 0
    return s.most if answer == Verb.ALL else s.skipped + answer - FIRST_NUMBER + 1


@rule
def nominate(s: State, unit: Unit) -> None:
    s.candidates[s.candidate_count] = unit.number
    s.candidate_count += 1


@rule
def candidate(s: State, index: int) -> Unit:
    return s.units[s.candidates[index]]


@rule
def offer_kinds(s: State) -> None:
    for index in range(s.candidate_count):
        s.choices |= 1 << candidate(s, index).kind


@rule
def pick(s: State, answer: int, then: int) -> None:
    """Keep the candidates of the kind answered, ask which if they differ, and go on to `then`."""
    count, s.candidate_count = s.candidate_count, 0
    for index in range(count):
        if candidate(s, index).kind == answer - FIRST_KIND:
            nominate(s, candidate(s, index))
    s.order.kind = answer - FIRST_KIND
    s.stage, s.resume = Stage.WHICH, then


@rule
def _passengers(s: State, holder: Unit) -> int:
    """What is aboard, in 20 bits, whatever the order of boarding."""
    low = high = 0
    for number in (holder.first, holder.second):
        if number != NONE:
            unit = s.units[number]
            flags = (unit.status & Status.LOADED != 0) + 2 * (unit.status & Status.BARRED != 0)
            key = 1 + unit.kind + 32 * (unit.owner + 8 * flags)
            low, high = min(key, high), max(key, high)
    return low << 10 | high


@rule
def likeness(s: State, unit: Unit) -> int:
    """Equal for units between which there is nothing to choose, and only for those."""
    holder = unit if unit.aboard == NONE else s.units[unit.aboard]
    place = wide(unit.region)
    if unit.status & Status.FIGHTING:  # all in one region, but bound for or come from others
        place = unit.came_from if unit.status & Status.SCRAMBLED else unit.target
    key = (unit.kind << 4 | unit.owner) << 8 | place
    key = (key << 15 | unit.status) << 1 | (unit.aboard != NONE)
    key = (key << 4 | holder.owner) << 4 | holder.spent
    key = key << 1 | (holder.target != NOWHERE)
    return key << 20 | (0 if holder.first == NONE else _passengers(s, holder))


@rule
def ask(s: State) -> None:
    """WHICH: a number for each sort of candidate, in order of likeness."""
    sorts, last, again = 0, -1, True
    while again:
        least, again = -1, False
        for index in range(s.candidate_count):
            key = likeness(s, candidate(s, index))
            if key > last and key != least:
                again = again or least >= 0
                if least < 0 or key < least:
                    least = key
                    if 0 <= sorts - s.skipped < NUMBERS:
                        s.options[sorts - s.skipped] = s.candidates[index]
        sorts, last = sorts + 1, least
    if sorts == 1:
        s.stage = s.resume
    else:
        offer_numbers(s, sorts)


@rule
def answer(s: State, choice: int) -> None:
    key = likeness(s, s.units[s.options[choice - FIRST_NUMBER]])
    count, s.candidate_count = s.candidate_count, 0
    for index in range(count):
        if likeness(s, candidate(s, index)) == key:
            nominate(s, candidate(s, index))
    s.stage = s.resume
