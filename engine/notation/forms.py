"""How an order is written. One form gives its printer, its reader and its JSON schema.

A form is a row of words and fields, as in "place {force}? in|at {region} [from {site}]".
`a|b` is either word, and prints as the first. What ends in `?` may be left out. A part in brackets
ends with a field, and is left out when that is None.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from warboard.configs.errors import InputError, brief


class Slot(NamedTuple):
    """A sort of field: a name, a number, a force."""

    schema: Mapping[str, Any]
    read: Callable[[str], Any] = str
    say: Callable[[Any], str] = str
    words: str = ""  # as `a|b`, if it is one of a few words
    store: Callable[[Any], Any] = lambda value: value  # as JSON


NO_BREAK = "\u00a0"  # a space within a name, which reads back as a plain one
NAME = Slot({"type": "string"})


def number(one: str = "", many: str = "", none: str = "") -> Slot:
    """A whole number, after which its unit may be written. `none` is the word for None."""
    written = re.compile(rf"([0-9]{{1,9}}) ?(?:{one}|{many})?", re.I)

    def read(text: str) -> int | None:
        if text.lower() == none:
            return None
        if not (found := written.fullmatch(text)):
            raise InputError(f"{brief(text)} is not a number such as {say(3)!r}")
        return int(found[1])

    def say(count: int | None) -> str:
        return none if count is None else f"{count} {one if count == 1 else many}".strip()

    return Slot({"type": "integer", "minimum": 0}, read, say)


def choice(**meanings: Any) -> Slot:
    """One of a few words. The first for each meaning is the one that is printed."""
    words = {meaning: word for word, meaning in reversed(meanings.items())}
    return Slot(
        {"enum": list(dict.fromkeys(meanings.values()))},
        lambda text: meanings[text.casefold()],
        lambda meaning: words[meaning],
        "|".join(meanings),
    )


def names() -> Slot:
    """Several names, with commas between them."""
    return Slot(
        {"type": "array", "items": {"type": "string"}},
        lambda text: tuple(filter(None, map(str.strip, text.split(",")))),
        ", ".join,
        store=list,
    )


class _Token(NamedTuple):
    words: str  # or "" for a field
    field: str
    optional: bool


class Form:
    def __init__(self, template: str, slots: Mapping[str, Slot]) -> None:
        self._slots = slots
        self._parts = [
            (bool(bracketed), [_token(text) for text in (bracketed or bare).split()])
            for bracketed, bare in re.findall(r"\[(.*?)\]|(\S+)", template)
        ]
        tokens = [token for _, part in self._parts for token in part]
        self.verbs = (tokens[0].words or slots[tokens[0].field].words).split("|")
        self.keywords = {word for token in tokens[1:] for word in token.words.split("|") if word}
        # A field stops at the next keyword, so that a line is read in one pass.
        word = rf"(?!(?:{'|'.join(sorted(self.keywords))})(?: |$))\S+"
        self._free = rf"{word}(?: {word})*+"
        self._pattern = re.compile(
            "".join(
                f"(?:{''.join(map(self._regex, part))}){'?' * bracketed}"
                for bracketed, part in self._parts
            ),
            re.I | re.A,
        )

    def _regex(self, token: _Token) -> str:
        words = token.words or f"(?P<{token.field}>{self._slot(token).words or self._free})"
        return f"(?: (?:{words})(?= |$)){'?' * token.optional}"

    def _slot(self, token: _Token) -> Slot:
        return self._slots.get(token.field, NAME)

    def read(self, line: str) -> dict[str, Any] | None:
        """The fields of a line that has single spaces, or None if it has another form."""
        if not (found := self._pattern.fullmatch(f" {line}")):
            return None
        given = {k: text.replace(NO_BREAK, " ") for k, text in found.groupdict().items() if text}
        return {field: self._slots.get(field, NAME).read(text) for field, text in given.items()}

    def say(self, values: Mapping[str, Any]) -> str:
        return " ".join(
            self._slot(token).say(values[token.field]) if token.field else _first(token.words)
            for bracketed, part in self._parts
            if not bracketed or values[part[-1].field] is not None
            for token in part
        )

    def __str__(self) -> str:
        """For a person: "place FORCE in REGION [from SITE]"."""
        shown = []
        for bracketed, part in self._parts:
            text = " ".join(
                _first(token.words) or self._slot(token).words or token.field.upper()
                for token in part
            )
            shown.append(f"[{text}]" if bracketed else text)
        return " ".join(shown)


def _token(text: str) -> _Token:
    bare = text.removesuffix("?")
    field = bare[1:-1] if bare.startswith("{") else ""
    return _Token("" if field else bare, field, bare != text)


def _first(words: str) -> str:
    return words.partition("|")[0]
