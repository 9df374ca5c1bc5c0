"""Asking the processor for memory before a kernel needs it. A big batch is in no near cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from fusewire.jit.compiler import inlined_rule

_LINE = 64  # bytes that the processor fetches at once


def prefetch(start: Any, offset: int) -> None:
    """`start` is a record or an address. It never faults, and changes no result, so uncompiled it does nothing."""


@overload(prefetch, inline="always")
def _compiled_prefetch(start: Any, offset: int) -> Any:
    def compiled(start: Any, offset: int) -> None:
        _instruction(start, offset)

    return compiled


@intrinsic
def _instruction(_: Any, start: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        cast = builder.inttoptr if isinstance(start, types.Integer) else builder.bitcast
        address = builder.gep(cast(arguments[0], byte), [arguments[1]])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [byte], kind), [address, word(0), word(2), word(1)]
        )

    return types.void(start, types.intp), emit


@inlined_rule
def prefetch_span(start: Any, offset: int, size: int) -> None:
    for line in range(offset, offset + size + _LINE - 1, _LINE):
        prefetch(start, line)
