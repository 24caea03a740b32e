"""Sets as bits: of regions (256 bits), and of kinds, powers or technologies (one word).

With compilation off every set is a plain `int`. Compiled, a set of regions is one vector register,
and a record's field of type `STORED` converts to and from it. Both take `&`, `|`, `~` and `if`.
In compiled code `x = s.field` refers to the field, so `x` sees later changes to it.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast, models, register_model

from warboard.engine.compile.jit import COMPILED

Regions = int
STORED = np.dtype([("words", np.uint64, (4,))], align=True) if COMPILED else np.dtype(object)


def empty() -> Regions:
    return 0


def only(region: int) -> Regions:
    """The set of one region."""
    return 1 << int(region)


def has(members: int, member: int) -> bool:
    """Whether a set of either size holds `member`. No set holds NONE, which is -1."""
    return bool(member >= 0 and int(members) >> int(member) & 1)


def size(members: int) -> int:
    return int(members).bit_count()


def first(members: int) -> int:
    """The lowest member of a set that is not empty."""
    return (int(members) & -int(members)).bit_length() - 1


def each(members: int) -> Iterator[int]:
    """The members, lowest first, as they were when the loop began."""
    members = int(members)
    while members:
        yield first(members)
        members &= members - 1


def read(stored: Any) -> Regions:
    """For Python code: a record's set of regions as an `int`."""
    return int.from_bytes(stored.tobytes(), "little") if COMPILED else int(stored)


def storable(regions: Regions) -> Any:
    """For Python code: what to assign to a record's field."""
    return np.frombuffer(regions.to_bytes(32, "little"), STORED)[0] if COMPILED else regions


_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, 4)
_WHOLE = ir.IntType(256)
_STORED = from_dtype(STORED) if COMPILED else types.Opaque("stored regions")
_INTEGER = (types.Integer, types.IntEnumMember)


class _RegionsType(types.Type):
    def can_convert_to(self, typing: Any, other: Any) -> Any:
        return Conversion.safe if other == _STORED else None

    def can_convert_from(self, typing: Any, other: Any) -> Any:
        return Conversion.safe if other == _STORED else None

    def unify(self, typing: Any, other: Any) -> Any:
        return self if other == _STORED else None


class _EachType(types.SimpleIteratorType):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"each[{words}]", types.int64)


_REGIONS = _RegionsType("Regions")


@register_model(_RegionsType)
class _RegionsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@register_model(types.Record)
def _record_model(manager: Any, kind: Any) -> Any:
    """numba copies a record as an array of bytes, which for a set would be 32 separate stores."""
    model = models.RecordModel(manager, kind)
    if kind == _STORED:
        model._be_type = ir.LiteralStructType([_VECTOR], packed=True)
        model._be_ptr_type = model._be_type.as_pointer()
    return model


@register_model(_EachType)
class _EachModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


def widened(kind: Any) -> Any:
    """The type as which an argument is passed: most integers as `int64`, a stored set by value."""
    if isinstance(kind, _INTEGER) and kind != types.uint64:
        return types.int64
    return _REGIONS if kind == _STORED else types.unliteral(kind)


@lower_cast(types.Record, _RegionsType)
def _load(context: Any, builder: Any, source: Any, target: Any, record: Any) -> Any:
    return builder.load(builder.bitcast(record, _VECTOR.as_pointer()), align=8)


@lower_cast(_RegionsType, types.Record)
def _store(context: Any, builder: Any, source: Any, target: Any, vector: Any) -> Any:
    return builder.bitcast(
        cgutils.alloca_once_value(builder, vector), context.get_value_type(target)
    )


def _declare(function: Any, result: Any, *arguments: Any) -> Any:
    """Give `function` compiled code for one signature, written straight into its caller."""

    class Typing(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            matches = tuple(map(widened, args)) == arguments
            return signature(result, *arguments) if matches else None

    infer_global(function)(Typing)

    def register(build: Any) -> Any:
        lower_builtin(function, *arguments)(lambda _c, builder, _s, args: build(builder, *args))
        return build

    return register


for _operator in (operator.and_, operator.iand):
    _declare(_operator, _REGIONS, _REGIONS, _REGIONS)(ir.IRBuilder.and_)
for _operator in (operator.or_, operator.ior):
    _declare(_operator, _REGIONS, _REGIONS, _REGIONS)(ir.IRBuilder.or_)
_declare(operator.invert, _REGIONS, _REGIONS)(lambda b, v: b.xor(v, _VECTOR([-1] * 4)))
for _truth, _test in ((bool, "!="), (operator.truth, "!="), (operator.not_, "==")):
    _declare(_truth, types.boolean, _REGIONS)(
        lambda b, v, test=_test: b.icmp_unsigned(test, b.bitcast(v, _WHOLE), _WHOLE(0))
    )
_declare(empty, _REGIONS)(lambda b: _VECTOR([0] * 4))
_declare(size, types.int64, types.int64)(ir.IRBuilder.ctpop)
_declare(size, types.int64, _REGIONS)(lambda b, v: b.trunc(b.ctpop(b.bitcast(v, _WHOLE)), _WORD))
_declare(first, types.int64, types.int64)(lambda b, word: b.cttz(word, cgutils.false_bit))
_declare(first, types.int64, _REGIONS)(
    lambda b, v: b.trunc(b.cttz(b.bitcast(v, _WHOLE), cgutils.false_bit), _WORD)
)


def _repeat(builder: Any, word: Any) -> Any:
    one = builder.insert_element(_VECTOR(None), word, _WORD(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 4)(None))


@_declare(only, _REGIONS, types.int64)
def _only(builder: Any, region: Any) -> Any:
    bit = _repeat(builder, builder.shl(_WORD(1), builder.and_(region, _WORD(63))))
    word = _repeat(builder, builder.lshr(region, _WORD(6)))
    mine = builder.icmp_unsigned("==", word, _VECTOR([0, 1, 2, 3]))
    return builder.and_(bit, builder.sext(mine, _VECTOR))


@_declare(has, types.boolean, types.int64, types.int64)
def _has_bit(builder: Any, word: Any, member: Any) -> Any:
    # NONE wraps to bit 63, which no set of one word uses.
    return builder.trunc(builder.lshr(word, builder.and_(member, _WORD(63))), ir.IntType(1))


@_declare(has, types.boolean, _REGIONS, types.int64)
def _has_region(builder: Any, vector: Any, region: Any) -> Any:
    lane = builder.and_(builder.lshr(region, _WORD(6)), _WORD(3))
    return _has_bit(builder, builder.extract_element(vector, lane), region)


@_declare(each, _EachType(1), types.int64)
def _each_bit(builder: Any, word: Any) -> Any:
    return cgutils.alloca_once_value(builder, word)


@_declare(each, _EachType(4), _REGIONS)
def _each_region(builder: Any, vector: Any) -> Any:
    words = cgutils.alloca_once(builder, _WORD, size=4)
    for lane in range(4):
        builder.store(
            builder.extract_element(vector, _WORD(lane)), builder.gep(words, [_WORD(lane)])
        )
    return words


@lower_builtin("getiter", _EachType)
def _iterator(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return args[0]


@lower_builtin("iternext", _EachType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    result.set_valid(False)
    found = builder.append_basic_block("found")
    for lane in range(signature.args[0].words):
        address = builder.gep(args[0], [_WORD(lane)])
        word = builder.load(address)
        with builder.if_then(builder.icmp_unsigned("!=", word, _WORD(0))):
            builder.store(builder.and_(word, builder.sub(word, _WORD(1))), address)
            result.set_valid(True)
            result.yield_(builder.add(builder.cttz(word, cgutils.true_bit), _WORD(64 * lane)))
            builder.branch(found)
    builder.branch(found)
    builder.position_at_end(found)
