"""The last part of every refusal: the answers that would do."""

from collections.abc import Sequence
from itertools import groupby

_MOST_LISTED = 15


def with_remedy(reason: str, legal: Sequence[str]) -> str:
    """`legal` has the names of the legal actions. A run of numbers is shortened to "1 to 9"."""
    answers: list[str] = []
    for numbers, run in groupby(legal, lambda name: name.partition(" ")[0].isdecimal()):
        names = list(run)
        answers += [f"{names[0].split()[0]} to {names[-1]}"] if numbers and names[2:] else names
    if len(answers) > _MOST_LISTED + 1:  # the last is often "done" or "pass", so it stays
        answers[_MOST_LISTED - 1 : -1] = [f"{len(answers) - _MOST_LISTED} others"]
    *others, last = answers
    return f"{reason}; you can answer {', '.join(others)}{' or ' if others else ''}{last}"
