"""Widening numbers. Compiled `int()` and `float()` keep a field's narrow type."""

from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable


def wide(number: Any) -> int:
    """An integer, a truth value or an enum's member as a signed 64-bit integer.

    A variable cannot hold both a member and an integer, and every other type or constant that a
    function is called with compiles another copy of it.
    """
    return int(number)


def real(number: Any) -> float:
    """A number as a 64-bit float."""
    return float(number)


def _declare(function: Any, result: Any) -> None:
    type_callable(function)(lambda _: lambda number: result)

    @lower_builtin(function, types.Any)
    def cast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (kind,) = signature.args
        return context.cast(builder, args[0], getattr(kind, "dtype", kind), result)


_declare(wide, types.int64)
_declare(real, types.float64)
