"""What a run keeps of its games while it lasts: rows to learn from, and positions to start from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warboard.agents.training import settings
from warboard.configs.errors import InputError

_MOST_BYTES = 16 * 2**30

Rows = Mapping[str, NDArray[Any]]


class Ring:
    """The newest `size` rows of some arrays. `name` is the setting that gives that size."""

    def __init__(self, name: str, size: int) -> None:
        self._name, self._size = name, size
        self._arrays: dict[str, NDArray[Any]] = {}
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self._size)

    def add(self, rows: Rows) -> int:
        """Returns how many rows there were."""
        (count,) = {len(array) for array in rows.values()} or {0}
        if not count:
            return 0
        if not self._arrays:
            self._allocate(rows)
        kept = min(count, self._size)
        places = np.arange(self._added + count - kept, self._added + count) % self._size
        for key, array in self._arrays.items():
            array[places] = rows[key][count - kept :]
        self._added += count
        return count

    def draw(self, generator: np.random.Generator, count: int) -> dict[str, NDArray[Any]]:
        places = generator.integers(len(self), size=count)
        return {key: array.take(places, axis=0) for key, array in self._arrays.items()}

    def _allocate(self, rows: Rows) -> None:
        each = sum(array[:1].nbytes for array in rows.values())
        if each * self._size > _MOST_BYTES:
            most = f"{_MOST_BYTES // each:,} rows, or {_MOST_BYTES >> 30} GB"
            raise InputError(f"{self._name}: {self._size:,} is past the limit of {most}")
        for key, array in rows.items():
            self._arrays[key] = np.zeros((self._size, *array.shape[1:]), array.dtype)


class Archive:
    """Starts for games. Each stratum is drawn alike, however rarely games pass through it."""

    def __init__(self, given: settings.Archive) -> None:
        self._settings = given
        self._strata: dict[int, Ring] = {}

    def __len__(self) -> int:
        return sum(map(len, self._strata.values()))

    def add(self, states: NDArray[Any], strata: NDArray[Any] | None = None) -> None:
        if not self._settings.size:
            return
        strata = np.zeros(len(states), np.int64) if strata is None else strata
        for stratum in np.unique(strata).tolist():
            ring = self._strata.setdefault(stratum, Ring("archive.size", self._settings.size))
            ring.add({"state": states[strata == stratum]})

    def draw(self, generator: np.random.Generator, games: int) -> NDArray[Any] | None:
        """Starts for the archive's share of `games`. None if that comes to none."""
        rings = list(self._strata.values())
        count = generator.binomial(games, self._settings.share) if rings else 0
        if not count:
            return None
        drawn = [rings[k].draw(generator, 1)["state"] for k in generator.choice(len(rings), count)]
        # Without `dtype`, numpy would pack a record's fields anew.
        return np.concatenate(drawn, dtype=drawn[0].dtype)
