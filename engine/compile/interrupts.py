"""Lets Ctrl-C or another thread stop compiled code, which by itself notices neither."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_SYMBOL = "warboard.listen"
_thread = threading.local()


class Stopped(BaseException):
    """Raised in a thread whose work is no longer wanted."""


def listen() -> None:
    """Raise KeyboardInterrupt or `Stopped` if one is due. Long compiled loops must call this.

    It takes the GIL and runs as Python, which is what lets signals' handlers run.
    """
    stop = getattr(_thread, "stop", None)
    if stop is not None and stop.is_set():
        raise Stopped


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Within this, `listen` on this thread raises `Stopped` once `stop` is set."""
    outer, _thread.stop = getattr(_thread, "stop", None), stop
    try:
        yield
    finally:
        _thread.stop = outer


llvm.add_symbol(_SYMBOL, id(listen))
type_callable(listen)(lambda _: lambda: types.void)


@lower_builtin(listen)
def _listen(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    module, python = builder.module, context.get_python_api(builder)
    function = module.globals.get(_SYMBOL) or ir.GlobalVariable(module, cgutils.int8_t, _SYMBOL)
    gil = python.gil_ensure()
    result = python.call_function_objargs(builder.bitcast(function, python.pyobj), [])
    python.decref(result)
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()
