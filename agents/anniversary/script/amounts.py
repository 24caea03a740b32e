"""From a count to the answer that gives it."""

from warboard.engine.anniversary.state import State
from warboard.engine.anniversary.terms import (
    FIRST_NUMBER,
    NUMBERS,
    Verb,
)
from warboard.engine.compile.casts import wide
from warboard.engine.compile.program import rule


@rule
def amount(s: State, count: int) -> int:
    """The nearest that is offered, or MORE on the way to it."""
    if count <= 0:
        return wide(Verb.DONE)
    if count >= s.most:
        return wide(Verb.ALL)
    if count > s.skipped + NUMBERS:
        return wide(Verb.MORE)
    return FIRST_NUMBER + max(count - s.skipped - 1, 0)
