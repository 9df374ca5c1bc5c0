"""Asking the processor for the next match's state while it works on this one. A big batch is in no near cache."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from fusewire.codec.compiled import rule
from fusewire.games.defusal.state import MATCH, MatchState
from fusewire.training.actions import Floats

_LINE = 64  # bytes that the processor fetches at once


def _part(name: str) -> tuple[int, int]:
    """Where an array of a match's record starts, and the size of each entry."""
    assert MATCH.fields
    return MATCH.fields[name][1], MATCH[name].base.itemsize


(_PLAYERS, _PLAYER), (_EVENTS, _LOG), (_EARS, _EAR) = map(_part, ("players", "events", "ears"))
_SOURCE = MATCH["ears"].base["sources"].base.itemsize


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, start: Any, offset: Any) -> Any:
    """`start` is a record or an address. A prefetch never faults, and changes no result."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        cast = builder.inttoptr if isinstance(start, types.Integer) else builder.bitcast
        address = builder.gep(cast(arguments[0], byte), [arguments[1]])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [byte], kind), [address, word(0), word(2), word(1)]
        )

    return types.void(start, types.intp), emit


@rule
def fetch(values: Floats) -> None:
    for offset in range(0, values.nbytes, _LINE):
        _prefetch(values.ctypes.data, offset)


@rule
def fetch_seat(match: MatchState, seat: int) -> None:
    for offset in range(0, _PLAYER, _LINE):
        _prefetch(match, _PLAYERS + seat * _PLAYER + offset)
    for source in range(match.seats):
        _prefetch(match, _EARS + seat * _EAR + source * _SOURCE)
    _prefetch(match, _EVENTS + seat * _LOG)
