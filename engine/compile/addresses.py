"""Arrays whose size is known only at run time, which a record can hold as an `Address`.

The plain functions are what runs when compilation is off, where an address is the array itself.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import lower_builtin, overload, type_callable
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from warboard.engine.compile.linking import Address


def address(array: NDArray[Any]) -> Address:
    """In compiled code, as `start_of` is in Python. It is valid while the array lives."""
    return array


def array_at(start: Address, dtype: Any, count: int) -> NDArray[Any]:
    """A flat array of what lies at an address. `dtype` must be a constant."""
    kind = np.dtype(dtype)
    found = np.asarray(start).reshape(-1).view(np.uint8)[: count * kind.itemsize].view(kind)
    return found.view(np.recarray) if kind.names else found


def bytes_of(record: Any) -> NDArray[np.uint8]:
    """A record's memory, to read."""
    return np.frombuffer(record.tobytes(), np.uint8)


overload(address, strict=False, jit_options={"forceinline": True})(
    lambda array: lambda array: np.int64(array.ctypes.data)
)
type_callable(array_at)(
    lambda _: (
        lambda start, dtype, count: types.Array(dtype.dtype, 1, "C")(
            types.int64, dtype, types.int64
        )
    )
)
type_callable(bytes_of)(lambda _: lambda record: types.Array(types.uint8, 1, "C"))


def _array(context: Any, builder: Any, kind: Any, cast: Any, start: Any, count: Any) -> Any:
    """It has no reference count, so handing it on costs nothing."""
    array = context.make_array(kind)(context, builder)
    size = count.type(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    populate_array(array, cast(start, array.data.type), [count], [size], size, None)
    return array._getvalue()


@lower_builtin(array_at, types.int64, types.Any, types.int64)
def _array_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _array(context, builder, signature.return_type, builder.inttoptr, args[0], args[2])


@lower_builtin(bytes_of, types.Record)
def _bytes_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = context.get_constant(types.int64, signature.args[0].size)
    return _array(context, builder, signature.return_type, builder.bitcast, args[0], size)
