"""Reading and writing the engine's records from Python."""

from typing import Any

import numpy as np

from warboard.engine.compile import sets
from warboard.engine.core.state import Records


class Fields:
    """The first of some records, with its fields as attributes and its sets of regions as ints."""

    _records: Records

    def __init__(self, records: Records) -> None:
        object.__setattr__(self, "_records", records.view(np.ndarray)[:1])

    def __getattr__(self, name: str) -> Any:
        field = self._records[name]
        if field.dtype == sets.STORED:
            return sets.read(field[0]) if field.ndim == 1 else _Sets(field[0])
        if field.dtype.names:
            return Fields(field) if field.ndim == 1 else _Rows(field[0])
        return field.item() if field.ndim == 1 else field[0]

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._records[name]
        field[0] = sets.storable(value) if field.dtype == sets.STORED else value


class _ReadOnce(Fields):
    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        self.__dict__[name] = value = value.listed() if isinstance(value, _Sets) else value
        return value


class _Sets:
    def __init__(self, stored: Records) -> None:
        self._stored = stored

    def __getitem__(self, index: int) -> int:
        return sets.read(self._stored[index])

    def listed(self) -> list[int]:
        return list(map(sets.read, self._stored))

    def __setitem__(self, index: int, regions: int) -> None:
        self._stored[index] = sets.storable(regions)


class _Rows:
    def __init__(self, records: Records) -> None:
        self.records = records

    def __getitem__(self, index: int) -> Fields:
        return Fields(self.records[index : index + 1])


def fields(records: Records) -> Any:
    """Typed as anything, so that it can stand for a `State` or for `Tables`."""
    return Fields(records)


def settled(records: Records) -> Any:
    """`fields` for a record that will not change while they are in use, which is much faster."""
    return _ReadOnce(records)
