"""`rule`: compiling some hundreds of small functions as one program.

numba optimises each function together with everything below it, and generates machine code for all
of that, so deep rules are compiled dozens of times over. A `rule` is instead only translated to
LLVM. The entry point that reaches it optimises the whole program once, and is what gets cached.
Every integer argument but a `uint64` is widened to `int64`, so that each rule is translated once.

A rule is for compiled code to call. From Python it runs only with compilation off.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import llvmlite.binding as llvm
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from warboard.engine.compile.cache import links_of
from warboard.engine.compile.jit import COMPILED
from warboard.engine.compile.sets import widened

F = TypeVar("F", bound=Callable[..., Any])

_SYMBOLS: set[str] = set()


class _Fragment(JITCodeLibrary):
    """One function's LLVM, which is neither optimised nor run by itself."""

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """This function with everything that it calls."""
        whole = self._final_module.clone()
        seen, waiting, others = {self}, list(self._linking_libraries), []
        while waiting:
            library = waiting.pop()
            if library in seen:
                continue
            seen.add(library)
            if isinstance(library, _Fragment):
                whole.link_in(library._final_module, preserve=True)
                waiting += library._linking_libraries
            else:
                others.append(library)
        for library in others:  # last, since only what is referred to gets linked
            whole.link_in(library._get_module_for_linking(), preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return whole


class _Translation(NamedTuple):
    """The parts of numba's result that a call needs. The rest would hold on to much memory."""

    signature: Any
    fndesc: Any
    library: _Fragment


@cache
def _translate(function: Any, arguments: tuple[Any, ...], inline: bool) -> _Translation:
    flags = compiler.Flags()
    flags.nrt = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.forceinline = "numpy", inline
    context = cpu_target.target_context
    library = _Fragment(context.codegen(), function.__qualname__)
    result = compiler.compile_extra(
        cpu_target.typing_context, context, function, arguments, None, flags, {}, library
    )
    library.finalize()
    _SYMBOLS.add(result.fndesc.llvm_func_name)
    return _Translation(result.signature, result.fndesc, library)


def join_program(context: Any) -> None:
    """Called at each call of a rule or a `separate` function, to set up how a kernel is finished.

    LLVM is told that it sees every call of every rule, so that it may reshape them freely. The
    `separate` functions are loaded last, which leaves other processes time to compile them.
    """
    kernel = context.active_code_library
    if isinstance(kernel, _Fragment):
        return

    def optimise() -> None:
        for function in kernel._final_module.functions:
            if function.name in _SYMBOLS:
                function.linkage = "internal"
        type(kernel)._optimize_final_module(kernel)
        for link in sorted(links_of(kernel), key=lambda link: link.busy()):
            link.load()

    kernel._optimize_final_module = optimise


def rule(function: F) -> F:
    """A function that becomes part of each kernel that calls it."""
    return _declare(function, inline=False)


def hot_rule(function: F) -> F:
    """A rule in an innermost loop, whose code is copied into its callers."""
    return _declare(function, inline=True)


def _declare(function: F, inline: bool) -> F:
    if not COMPILED:
        return function

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _translate(function, tuple(map(widened, arguments)), inline).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = _translate(function, signature.args, inline)
        context.add_linking_libs([result.library])
        join_program(context)
        return context.call_internal(builder, result.fndesc, signature, arguments)

    return function
