"""The deck as the search keeps it: `below[rank]` is the unseen cards expected below a rank."""

from typing import Any

from warboard.engine.compile.program import hot_rule, rule
from warboard.engine.half.state import LOWEST_RANK, RANKS, SUITS, State

ACE = LOWEST_RANK + RANKS - 1
LENGTH = ACE + 2  # of `below`, whose last is all the cards
FACTS = RANKS  # that the value is told


@rule
def count(s: State, below: Any) -> None:
    for rank in range(LENGTH):
        lower = rank - 1 - LOWEST_RANK
        below[rank] = below[rank - 1] + s.unseen[lower] if lower >= 0 else 0.0


@rule
def turn_card(below: Any, limit: int, is_lower: bool) -> None:
    """Take one card, shared among the ranks that are lower than `limit`, or among the others."""
    lower, cards = below[limit], below[-1]
    for rank in range(LENGTH):
        if cards < 1.5:  # H-10
            below[rank] = SUITS * max(rank - LOWEST_RANK, 0)
        elif is_lower:
            below[rank] -= min(below[rank], lower) / max(lower, 1.0)
        else:
            below[rank] -= max(below[rank] - lower, 0.0) / max(cards - lower, 1.0)


@hot_rule
def fact(below: Any, number: int) -> float:
    """How few the cards are, and then how much likelier than in a full deck one below each rank."""
    if number == 0:
        return float(1 / below[-1] ** 0.5)
    return float(below[LOWEST_RANK + number] / below[-1] - number / RANKS)
