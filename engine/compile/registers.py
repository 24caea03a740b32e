"""numba types for values that compiled code keeps in vector registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable


class Register(types.Type):
    def __init__(self, name: str, vector: ir.VectorType) -> None:
        super().__init__(name)
        self.vector = vector


@register_model(Register)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Register) -> None:
        super().__init__(manager, kind, kind.vector)


def place(context: Any, builder: Any, kind: Any, numbers: Any, start: Any, count: int) -> Any:
    """A pointer to `count` numbers of a contiguous array, as a vector."""
    array = context.make_array(kind)(context, builder, numbers)
    for index in (start, builder.add(start, start.type(count - 1))) * context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def arithmetic(kind: Register, instruction: str, *operators: Any) -> None:
    """Let `operators` on two values of a kind be an LLVM instruction."""
    for function in operators:
        type_callable(function)(lambda _: lambda a, b: kind if a == b == kind else None)
        lower_builtin(function, kind, kind)(
            lambda context, builder, signature, args: getattr(builder, instruction)(*args)
        )
