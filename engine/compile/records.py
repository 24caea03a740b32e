"""Operations on records that numba cannot express by itself.

The plain functions say what they do, and are what runs when compilation is off.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Unit = TypeVar("Unit", covariant=True)

_END = -1


class Pool(Protocol[Unit]):
    """A record of `units`, linked by their 16-bit field `next` into lists that start at `head`."""

    head: NDArray[Any]

    @property
    def units(self) -> Sequence[Unit]: ...


def units_in(s: Pool[Unit], region: int) -> Iterator[Unit]:
    """The units in a region, cargo included. The loop may move or destroy only its current unit."""
    number = s.head[region]
    while number != _END:
        unit: Any = s.units[number]
        number = unit.next
        yield unit


def temporary(dtype: np.dtype[np.void]) -> Any:
    """An uninitialised record on the stack, valid until the caller returns."""
    return np.recarray(1, dtype)[0]


def copy_record(target: Any, source: Any) -> None:
    for name in source.dtype.names:
        target[name] = source[name]


def clear_record(record: Any) -> None:
    for name in record.dtype.names:
        record[name] = np.zeros((), record.dtype[name].base)


def copy_before(target: Any, source: Any, field: str) -> None:
    """Copy the fields that come before `field`, which must be a constant."""
    for name in source.dtype.names[: source.dtype.names.index(field)]:
        target[name] = source[name]


def copy_first(target: Any, source: Any, count: int) -> None:
    """Copy the first elements of a flat, contiguous array."""
    target[:count] = source[:count]


def same_bytes(one: Any, other: Any) -> bool:
    """Compares padding too, so clear both before filling them. They must hold no sets."""
    return bool(one.tobytes() == other.tobytes())


def prefetch_before(record: Any, field: str) -> None:
    """Start loading the fields that come before `field`, which must be a constant."""


class _UnitsType(types.SimpleIteratorType):
    def __init__(self, state: Any) -> None:
        self.state = state
        super().__init__(f"units[{state.name}]", state.typeof("units").dtype)


@register_model(_UnitsType)
class _UnitsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("state", kind.state), ("number", types.EphemeralPointer(types.int16))]
        super().__init__(manager, kind, members)


type_callable(units_in)(lambda _: lambda s, region: _UnitsType(s)(s, types.int64))
type_callable(copy_record)(
    lambda _: lambda target, source: types.void if target == source else None
)


def _element(context: Any, builder: Any, kind: Any, record: Any, field: str, index: Any) -> Any:
    """The address of `record.field[index]`."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, index.type(kind.typeof(field).shape[0]))
    element = context.get_data_type(kind.typeof(field).dtype)
    start = cgutils.get_record_member(builder, record, kind.offset(field), element)
    return builder.gep(start, [index])


@lower_builtin(units_in, types.Record, types.int64)
def _begin(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    walk = context.make_helper(builder, signature.return_type)
    walk.state = args[0]
    head = _element(context, builder, signature.args[0], args[0], "head", args[1])
    walk.number = cgutils.alloca_once_value(builder, builder.load(head))
    return walk._getvalue()


@lower_builtin("getiter", _UnitsType)
def _iterator(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return args[0]


@lower_builtin("iternext", _UnitsType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0]
    walk = context.make_helper(builder, kind, args[0])
    number = builder.load(walk.number)
    exists = builder.icmp_signed("!=", number, number.type(_END))
    result.set_valid(exists)
    with builder.if_then(exists):
        unit = _element(context, builder, kind.state, walk.state, "units", number)
        link = cgutils.get_record_member(builder, unit, kind.yield_type.offset("next"), number.type)
        builder.store(builder.load(link), walk.number)
        result.yield_(unit)


@lower_builtin(copy_record, types.Record, types.Record)
def _copy(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cgutils.raw_memcpy(builder, *args, cgutils.intp_t(signature.args[0].size), 1)
    return context.get_dummy_value()


type_callable(clear_record)(lambda _: lambda record: types.void)


@lower_builtin(clear_record, types.Record)
def _clear(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cgutils.memset(builder, args[0], cgutils.intp_t(signature.args[0].size), 0)
    return context.get_dummy_value()


def _with_field_name(function: Any) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        prefer_literal = True

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return types.void(*arguments)


_with_field_name(copy_before)
_with_field_name(prefetch_before)


@lower_builtin(copy_before, types.Record, types.Record, types.StringLiteral)
def _copy_before(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, _, field = signature.args
    cgutils.raw_memcpy(builder, *args[:2], cgutils.intp_t(kind.offset(field.literal_value)), 1)
    return context.get_dummy_value()


type_callable(copy_first)(
    lambda _: lambda target, source, count: types.void(target, target, types.int64)
)


@lower_builtin(copy_first, types.Array, types.Array, types.int64)
def _copy_first(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, count = signature.args[0], args[2]
    target, source = (context.make_array(kind)(context, builder, array) for array in args[:2])
    for array in (target, source) if context.enable_boundscheck else ():
        cgutils.do_boundscheck(context, builder, count, builder.add(array.nitems, count.type(1)))
    cgutils.raw_memcpy(builder, target.data, source.data, count, target.itemsize)
    return context.get_dummy_value()


type_callable(same_bytes)(lambda _: lambda one, other: types.boolean if one == other else None)


@lower_builtin(same_bytes, types.Record, types.Record)
def _same_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pointers = [builder.bitcast(record, cgutils.voidptr_t) for record in args]
    kind = ir.FunctionType(cgutils.int32_t, [cgutils.voidptr_t, cgutils.voidptr_t, cgutils.intp_t])
    compare = cgutils.get_or_insert_function(builder.module, kind, "memcmp")
    size = cgutils.intp_t(signature.args[0].size)
    return cgutils.is_null(builder, builder.call(compare, [*pointers, size]))


@lower_builtin(prefetch_before, types.Record, types.StringLiteral)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (kind, field), word = signature.args, cgutils.int32_t
    hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    prefetch = cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0")
    for offset in range(0, kind.offset(field.literal_value), 64):
        line = cgutils.pointer_add(builder, args[0], offset, cgutils.voidptr_t)
        builder.call(prefetch, [line, word(0), word(2), word(1)])  # to read, as data, into L2
    return context.get_dummy_value()


type_callable(temporary)(lambda _: lambda dtype: dtype.dtype)


@lower_builtin(temporary, types.DType)
def _temporary(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    words = cgutils.alloca_once(builder, cgutils.intp_t, size=signature.return_type.size // 8 + 1)
    if signature.return_type.size >= 256:  # a state is laid out by cache lines
        words.align = 64
    return builder.bitcast(words, context.get_value_type(signature.return_type))
