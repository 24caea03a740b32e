"""The error for bad input, and help with wording it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LONGEST = 100
_LONGEST_MESSAGE = 1400


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and nothing has changed."""

    def __init__(self, message: str) -> None:
        if len(message) > _LONGEST_MESSAGE:  # the place comes first, and the cause last
            kept = _LONGEST_MESSAGE // 2 - 3
            message = f"{message[:kept]} ... {message[-kept:]}"
        super().__init__(message)


def brief(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is none of `known`, with the nearest match."""
    names = list(known)
    folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(str(name)[:_LONGEST].casefold(), folded, n=1)
    message = f"unknown {kind} {brief(name)}"
    if nearest:
        return f"{message}; did you mean {folded[nearest[0]]!r}?"
    return f"{message}; choose from {', '.join(names)}" if 0 < len(names) <= 25 else message


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put a file's name or a key before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
