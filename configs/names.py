"""Names as people type them: `Tank Destroyer`, `sz 5`, `soviet-union`."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from warboard.configs.errors import InputError, unknown


def fold(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def lookup(table: Mapping[str, Any], key: str, default: Any = None) -> Any:
    """The value of `key`, however the table spells it."""
    return next((table[typed] for typed in table if fold(str(typed)) == fold(key)), default)


class Names(tuple[str, ...]):
    """The names of one kind of thing, in index order."""

    kind: str
    _indices: dict[str, int]

    def __new__(
        cls, kind: str, names: Iterable[str], aliases: Mapping[str, str] | None = None
    ) -> "Names":
        self = super().__new__(cls, names)
        self.kind = kind
        self._indices = {}
        for index, name in enumerate(self):
            first = self._indices.setdefault(fold(name), index)
            if first != index:
                raise InputError(f"{self[first]!r} and {name!r} name the same {kind}")
        for alias, name in (aliases or {}).items():
            self._indices.setdefault(fold(alias), self.index(name))
        return self

    def find(self, name: str) -> int:
        """The index of `name`, or an InputError with the nearest match."""
        index = self._indices.get(fold(name))
        if index is None:
            raise InputError(unknown(self.kind, name, self))
        return index

    def spelt(self, name: str) -> str:
        """`name` as it is listed."""
        return self[self.find(name)]

    def knows(self, name: str) -> bool:
        return fold(name) in self._indices
