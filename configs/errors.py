"""The error for bad input, and help with wording it."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and nothing has changed."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is none of `known`, with the nearest match."""
    names = list(known)
    folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    if nearest:
        return f"unknown {kind} {name!r}; did you mean {folded[nearest[0]]!r}?"
    if 0 < len(names) <= 25:
        return f"unknown {kind} {name!r}; choose from {', '.join(names)}"
    return f"unknown {kind} {name!r}"
