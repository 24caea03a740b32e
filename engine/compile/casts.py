"""Widening numbers. Compiled `int()` and `float()` keep a field's narrow type."""

from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable


def wide(number: Any) -> int:
    """An integer, a truth value or an enum's member as a signed 64-bit integer.

    Use it where a variable would hold both an enum's member and an integer, which numba refuses,
    and for the arguments of a `jit` function, which is compiled again for each type and constant.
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
