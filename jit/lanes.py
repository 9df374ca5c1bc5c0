"""Lanes: running one rule for every item of a sequence at once, in the processor's vector registers.

    for player in lanes(match.players, match.seats):
        player.heat = where(player.health > 0, player.heat - 1, player.heat)

Uncompiled, that is an ordinary loop. Compiled, its body runs once, and `player.heat` holds all sixteen values.
So the body may branch only through `anywhere`, and must leave the items past the count as they are.

Lanes are 32 bits wide. For a larger product, make one factor `wide`: it is then held in doubles, in which whole
numbers below 2**53 multiply, divide and take roots exactly. So lanes give the very integers that plain Python gives.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from fusewire.jit.structs import LANES, LanesType, StructType, declare, pack
from fusewire.protocol.integers import anywhere, divide, root, where, wide

Item = TypeVar("Item")


def lanes(items: Sequence[Item], count: int) -> Sequence[Item]:
    """Loop over the first items of a sequence that is stored in lanes."""
    return items[:count]


def mask(item: Any, condition: int) -> int:
    """Return a bit for each lane in which a condition holds. Joined with `|`, they name those that need more work."""
    return cast(int, bool(condition) << item._place[-1])


def members(bits: int) -> Iterator[int]:
    """Loop over the numbers of a mask's bits, lowest first."""
    return (number for number in range(int(bits).bit_length()) if bits >> number & 1)


# The rest teaches Numba the same. Each `emit` function takes values that are already of one type.

_FLAGS, _INTEGERS, _DOUBLES = map(LanesType, (ir.IntType(1), ir.IntType(32), ir.DoubleType()))
_INT64 = ir.IntType(64)
Emit = Callable[..., Any]


def _convert(builder: Any, value: Any, target: ir.Type) -> Any:
    """Convert between flags, integers and doubles, copying a single number into every lane."""
    if isinstance(target, ir.VectorType) and not isinstance(value.type, ir.VectorType):
        first = builder.insert_element(target(ir.Undefined), _convert(builder, value, target.element), _INT64(0))
        return builder.shuffle_vector(first, first, _INTEGERS.vector([0] * LANES))
    have, want = (getattr(getattr(each, "element", each), "width", 0) for each in (value.type, target))  # 0: doubles
    if have == want:
        return value
    if want == 1:
        return _compare("!=")(builder, value, value.type(None))
    if have == 1:
        return builder.zext(value, target) if want else builder.uitofp(value, target)
    if not have or not want:
        return builder.fptosi(value, target) if want else builder.sitofp(value, target)
    return builder.trunc(value, target) if want < have else builder.sext(value, target)


def _is_double(value: Any) -> bool:
    return bool(getattr(value.type, "element", value.type) == ir.DoubleType())


def _call(builder: Any, name: str, value: Any) -> Any:
    suffix = f"v{LANES}f64" if isinstance(value.type, ir.VectorType) else "f64"
    kind = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), [value])


def _compare(sign: str) -> Emit:
    return lambda builder, a, b: (builder.fcmp_ordered if _is_double(a) else builder.icmp_signed)(sign, a, b)


def _instruction(name: str) -> Emit:
    return lambda builder, *values: getattr(builder, "f" * _is_double(values[0]) + name)(*values)


def _quotient(builder: Any, a: Any, b: Any) -> Any:
    """Divide toward zero. The processor has no integer division for lanes, but LLVM multiplies for a constant."""
    doubles = [_convert(builder, each, _DOUBLES.vector) for each in (a, b)]
    if _is_double(a):
        return builder.fptosi(builder.fdiv(*doubles), _INTEGERS.vector)
    kind = ir.FunctionType(ir.IntType(1), [b.type])
    constant = builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.is.constant.v{LANES}i32"), [b])
    return builder.select(constant, builder.sdiv(a, b), builder.fptosi(builder.fdiv(*doubles), a.type))


def _floored_quotient(builder: Any, a: Any, b: Any) -> Any:
    quotient = _quotient(builder, a, b)
    too_high = builder.icmp_signed(">", builder.mul(quotient, b), a)
    return builder.sub(quotient, builder.zext(too_high, a.type))


def _square_root(builder: Any, square: Any) -> Any:
    exact = _call(builder, "sqrt", _convert(builder, square, _DOUBLES.vector))
    return _call(builder, "floor", exact) if _is_double(square) else builder.fptosi(exact, square.type)


def _choice(sign: str) -> Emit:
    return lambda builder, a, b: builder.select(_compare(sign)(builder, a, b), a, b)


def _remainder(builder: Any, a: Any, b: Any) -> Any:
    rest = builder.sub(a, builder.mul(_quotient(builder, a, b), b))
    return builder.select(_compare("<")(builder, rest, a.type(None)), builder.add(rest, b), rest)


def _negate(builder: Any, value: Any) -> Any:
    return _instruction("sub")(builder, value.type(None), value)


def _numbers(kinds: Sequence[Any]) -> LanesType:
    return _DOUBLES if _DOUBLES in kinds else _INTEGERS


def _bits(kinds: Sequence[Any]) -> LanesType:
    return _FLAGS if all(kind == _FLAGS or isinstance(kind, types.Boolean) for kind in kinds) else _INTEGERS


def _define(functions: Sequence[Any], emit: Emit, operands: Any, result: LanesType | None = None) -> None:
    """Define functions of lanes. `operands` is the type that they are worked out in, or chooses it."""

    def common(kinds: Sequence[Any]) -> Any:
        return operands if isinstance(operands, LanesType) else operands(kinds)

    def typer(*kinds: Any) -> Any:
        return result or common(kinds) if any(isinstance(kind, LanesType) for kind in kinds) else None

    def lower(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_convert(builder, value, common(signature.args).vector) for value in values))

    for function in functions:
        declare(function, typer)
        for kinds in ([LanesType], [LanesType, types.Any], [types.Integer, LanesType], [types.Boolean, LanesType]):
            extending.lower_builtin(function, *kinds)(lower)


_define([operator.add, operator.iadd], _instruction("add"), _numbers)
_define([operator.sub, operator.isub], _instruction("sub"), _numbers)
_define([operator.neg], _negate, _numbers)
_define([abs], lambda builder, a: _choice(">")(builder, a, _negate(builder, a)), _numbers)
_define([min], _choice("<"), _numbers)
_define([max], _choice(">"), _numbers)
_define([operator.mul], _instruction("mul"), _numbers)
_define([operator.floordiv], _floored_quotient, _INTEGERS)
_define([operator.mod], _remainder, _INTEGERS)
_define([divide], _quotient, _numbers, _INTEGERS)
_define([root], _square_root, _numbers)
_define([wide], lambda _, number: number, _DOUBLES)
_define([operator.and_, operator.iand], _instruction("and_"), _bits)
_define([operator.or_, operator.ior], _instruction("or_"), _bits)
_define([operator.xor], _instruction("xor"), _bits)
_define([operator.lshift], _instruction("shl"), _INTEGERS)
_define([operator.rshift], _instruction("ashr"), _INTEGERS)
for _sign, _name in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items():
    _define([getattr(operator, _name)], _compare(_sign), _numbers, _FLAGS)
for _kind in (LanesType, types.Integer, types.Boolean):
    imputils.lower_cast(_kind, LanesType)(lambda _, builder, __, to, value: _convert(builder, value, to.vector))


def _intrinsic(function: Any, typer: Emit, *kinds: Any) -> Callable[[Emit], Emit]:
    declare(function, typer)
    return cast(Callable[[Emit], Emit], extending.lower_builtin(function, *kinds))


def _type_where(condition: Any, chosen: Any, other: Any) -> Any:
    kinds = condition, chosen, other
    return _numbers(kinds[1:]) if any(isinstance(kind, LanesType) for kind in kinds) else types.int64


@_intrinsic(where, _type_where, types.Any, types.Any, types.Any)
def _where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target = context.get_value_type(signature.return_type)
    condition = _convert(builder, values[0], ir.IntType(1) if target == _INT64 else _FLAGS.vector)
    return builder.select(condition, *(_convert(builder, value, target) for value in values[1:]))


def _to_mask(builder: Any, condition: Any) -> Any:
    return builder.zext(builder.bitcast(_convert(builder, condition, _FLAGS.vector), ir.IntType(LANES)), _INT64)


@_intrinsic(anywhere, lambda condition: types.boolean, types.Any)
def _anywhere(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    in_lanes = isinstance(signature.args[0], LanesType)
    return _convert(builder, _to_mask(builder, values[0]) if in_lanes else values[0], ir.IntType(1))


@_intrinsic(mask, lambda item, condition: types.int64, StructType, LanesType)
def _mask(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return _to_mask(builder, values[1])


@_intrinsic(lanes, lambda items, count: types.UniTuple(StructType(items.layout.item, True), 1), StructType, types.Any)
def _lanes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    every = pack(context, builder, signature.return_type.dtype, builder.extract_value(values[0], 0))
    return context.make_tuple(builder, signature.return_type, [every])


def _type_whole(a: Any, b: Any = types.int64) -> Any:
    return types.int64 if isinstance(a, types.Integer) and isinstance(b, types.Integer) else None


@_intrinsic(divide, _type_whole, types.Integer, types.Integer)
def _divide(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return builder.sdiv(*(_convert(builder, value, _INT64) for value in values))


@_intrinsic(root, _type_whole, types.Integer)
def _root(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return builder.fptosi(_call(builder, "sqrt", _convert(builder, values[0], ir.DoubleType())), _INT64)


_intrinsic(wide, _type_whole, types.Integer)(lambda _, builder, __, values: _convert(builder, values[0], _INT64))


class _MembersType(types.SimpleIteratorType):  # type: ignore[misc]
    """The loop over a mask holds the address of the bits that are left."""


extending.register_model(_MembersType)(
    lambda models, kind: extending.models.PrimitiveModel(models, kind, _INT64.as_pointer())
)


@_intrinsic(members, lambda bits: _MembersType("Members", types.int64), types.Integer)
def _members(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return cgutils.alloca_once_value(builder, _convert(builder, values[0], _INT64))


@extending.lower_builtin("iternext", _MembersType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_member(_: Any, builder: Any, __: Any, values: Any, result: Any) -> None:
    bits = builder.load(values[0])
    result.set_valid(builder.icmp_signed("!=", bits, _INT64(0)))
    result.yield_(builder.cttz(bits, ir.IntType(1)(0)))
    builder.store(builder.and_(bits, builder.sub(bits, _INT64(1))), values[0])
