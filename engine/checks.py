"""Checks on what callers pass in. Compiled code has no bounds checks, so nothing skips these."""

from typing import Any

import numpy as np

from warboard.configs.errors import InputError
from warboard.engine.compile.jit import jit
from warboard.engine.core.state import Indices

MAX_SEED = 2**63 - 1
PLAIN_INTEGERS = frozenset({int, np.int64, np.int32})  # the usual types, for a quick first check
_WHOLE = int, np.integer
_INT64 = np.dtype(np.int64)


class IllegalActionError(InputError):
    """An action that cannot be played now. No game has changed."""


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, _WHOLE)):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def integers(
    name: str, values: Any, length: int | None, error: type[InputError] = InputError
) -> Indices:
    """`values` as a flat, writable int64 array, which is the one type that kernels compile for."""
    if type(values) is np.ndarray and values.dtype is _INT64 and values.shape == (length,):
        return values.copy()
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        raise error(f"{name} must be a flat array of integers") from None
    if array.ndim != 1 or (length is not None and len(array) != length):
        expected = "one dimension" if length is None else f"shape ({length},)"
        raise error(f"{name} must have {expected}, not shape {array.shape}")
    if array.dtype.kind not in "iu" and array.size:
        raise error(f"{name} must be integers, not {array.dtype}")
    return array.astype(np.int64)


def indices(name: str, values: Any, length: int | None, bound: int) -> Indices:
    array = integers(name, values, length)
    if not _all_up_to(array, bound - 1):
        raise InputError(f"{name} must be from 0 to {bound - 1}")
    return array


def listed(values: Any) -> Any:
    """A lone integer as a list of one."""
    return [values] if isinstance(values, _WHOLE) else values


@jit
def _all_up_to(numbers: Indices, most: int) -> bool:
    inside = True
    for k in range(len(numbers)):
        inside &= 0 <= numbers[k] <= most
    return inside
