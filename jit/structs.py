"""Structs: named fields over the memory of a NumPy array, which read the same compiled and uncompiled.

Whatever its stored width, a whole number is read as an ordinary integer, so no arithmetic on it can wrap.
Compiled, a struct is only an address, and passing one to a rule costs nothing.
"""

import operator
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Annotated, Any, Generic, TypeVar, cast, get_args, get_origin, get_type_hints, overload

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numpy.typing import NDArray

Shape = TypeVar("Shape")
LANES = 16
IN_LANES = "in lanes"  # in place of a sequence's length: LANES items, stored field by field

# A field is a signed 32-bit `int`, or one of these.
Int8 = Annotated[int, np.int8]
UInt8 = Annotated[int, np.uint8]
Int16 = Annotated[int, np.int16]
UInt16 = Annotated[int, np.uint16]
UInt32 = Annotated[int, np.uint32]
Int64 = Annotated[int, np.int64]
Float32 = Annotated[float, np.float32]
Float64 = Annotated[float, np.float64]


@dataclass(frozen=True, eq=False)
class MemoryLayout(Generic[Shape]):
    """How a value lies in memory. It is a number, a sequence of one layout, or a struct with fields."""

    size: int  # in bytes
    letter: str = ""  # a number's type, as the `struct` module writes it
    item: "MemoryLayout[Any] | None" = None
    length: int = 0
    fields: Mapping[str, tuple[int, "MemoryLayout[Any]"]] = field(default_factory=dict)  # each with its offset
    in_lanes: bool = False  # whether each number inside is one of LANES side by side
    number: int = field(default_factory=count().__next__)  # it names the compiled type

    @property
    def has_lanes(self) -> bool:
        """Whether this is a sequence whose index picks a lane."""
        return bool(self.item and self.item.in_lanes and not self.in_lanes)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The same layout for NumPy, so that Python can work on many at once. It cannot express lanes."""
        if self.item:
            return np.dtype((self.item.dtype, (self.length,)))
        return np.dtype(self.letter or [(name, each.dtype) for name, (_, each) in self.fields.items()])

    def offset(self, name: str) -> int:
        return self.fields[name][0]

    def zeros(self, rows: int = 1) -> NDArray[np.uint8]:
        """Return an array with room for one of these in each row."""
        return np.zeros((rows, self.size), np.uint8)


@overload
def layout_of(declared: type[Shape]) -> MemoryLayout[Shape]: ...
@overload
def layout_of(declared: object) -> MemoryLayout[Any]: ...
def layout_of(declared: Any) -> MemoryLayout[Any]:
    """Return the layout of a class's annotations, of one such annotation, or of a NumPy dtype."""
    return _of_dtype(declared) if isinstance(declared, np.dtype) else _of_hint(declared, False)


@cache
def _of_dtype(dtype: np.dtype[Any]) -> MemoryLayout[Any]:
    if dtype.subdtype:
        return MemoryLayout(dtype.itemsize, item=_of_dtype(dtype.base), length=dtype.shape[0])
    if dtype.fields:
        return MemoryLayout(
            dtype.itemsize, fields={name: (at, _of_dtype(its)) for name, (its, at, *_) in dtype.fields.items()}
        )
    return MemoryLayout(dtype.itemsize, dtype.char)


@cache
def _of_hint(hint: Any, in_lanes: bool) -> MemoryLayout[Any]:
    if hint is int or get_origin(hint) is Annotated:
        inner, detail = (int, None) if hint is int else get_args(hint)[:2]
        if inner in (int, float):
            number = np.dtype(detail if isinstance(detail, type) else np.int32)
            return MemoryLayout(number.itemsize * (LANES if in_lanes else 1), number.char, in_lanes=in_lanes)
        item = _of_hint(get_args(inner)[0], in_lanes or detail == IN_LANES)
        if detail == IN_LANES:
            return MemoryLayout(item.size, item=item, length=LANES)
        return MemoryLayout(item.size * detail, item=item, length=detail, in_lanes=in_lanes)
    fields, size = {}, 0
    for name, each in get_type_hints(hint, include_extras=True).items():
        fields[name] = size, _of_hint(each, in_lanes)
        size += fields[name][1].size
    return MemoryLayout(size, fields=fields, in_lanes=in_lanes)


def view(layout: MemoryLayout[Shape], source: Any, index: int) -> Shape:
    """Read the memory at `source[index]` with a layout. The source is an array, or a sequence in a struct."""
    if isinstance(source, Struct):
        _, memory, at, _ = source.locate(index)
        return cast(Shape, Struct(layout, memory, at, 0))
    return cast(Shape, Struct(layout, source[index:].reshape(-1).view(np.uint8).data, 0, 0))


def column(item: Any, key: int | str) -> list[int]:
    """Return one number of an item that is stored in lanes, for every lane. It is for plain Python only."""
    layout, memory, at, _ = item.locate(key)
    return cast(list[int], memory[at : at + layout.size].cast(layout.letter).tolist())


class Struct:
    """A struct or a sequence in plain Python. It refuses a number that does not fit its field."""

    _place: tuple[MemoryLayout[Any], memoryview, int, int]  # the layout, the memory, the offset and the lane

    def __init__(self, *place: Any) -> None:
        self.__dict__["_place"] = place

    def locate(self, key: int | str) -> tuple[MemoryLayout[Any], memoryview, int, int]:
        """Return a field's or an item's layout, memory, offset and lane."""
        layout, memory, at, lane = self._place
        if isinstance(key, str):
            if key not in layout.fields:
                raise AttributeError(key)
            return layout.fields[key][1], memory, at + layout.fields[key][0], lane
        index = range(layout.length)[key]
        assert layout.item
        at, lane = (at, index) if layout.has_lanes else (at + index * layout.item.size, lane)
        return layout.item, memory, at, lane

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[index] for index in range(len(self))[key]]
        layout, memory, at, lane = self.locate(key)
        if layout.letter:
            return struct.unpack_from(layout.letter, memory, at + lane * layout.size // LANES)[0]
        return Struct(layout, memory, at, lane)

    def __setitem__(self, key: Any, value: Any) -> None:
        layout, memory, at, lane = self.locate(key)
        if layout.letter:
            number = value if layout.letter in "fd" else int(value)
            struct.pack_into(layout.letter, memory, at + lane * layout.size // LANES, number)
        else:  # from a sequence, or from anything that has the same fields
            for part in layout.fields or range(min(len(value), layout.length)):
                self[key][part] = getattr(value, part) if isinstance(part, str) else value[part]

    __getattr__, __setattr__ = __getitem__, __setitem__

    def __len__(self) -> int:
        return self._place[0].length

    def __bool__(self) -> bool:
        return True


# The rest teaches Numba the same.


class StructType(types.Type):  # type: ignore[misc]
    """A compiled struct or sequence. A wide one stands for all the lanes at once."""

    def __init__(self, layout: MemoryLayout[Any], wide: bool = False) -> None:
        self.layout, self.wide = layout, wide
        super().__init__(f"{'Wide' * wide}Struct{layout.number}")

    def part(self, layout: MemoryLayout[Any]) -> Any:
        """Return the type that a field or an item is read as."""
        if not layout.letter:
            return StructType(layout, self.wide)
        if self.wide:
            return LanesType(ir.IntType(32))
        return {"f": types.float32, "d": types.float64}.get(layout.letter, types.int64)


class LanesType(types.Type):  # type: ignore[misc]
    """A value for each lane, in vector registers. `fusewire.jit.lanes` gives it arithmetic."""

    def __init__(self, element: ir.Type) -> None:
        self.element, self.vector = element, ir.VectorType(element, LANES)
        super().__init__(f"Lanes_{element}")

    def unify(self, _: Any, other: Any) -> Any:
        if isinstance(other, LanesType):
            return max(self, other, key=lambda each: getattr(each.element, "width", 64))
        return self if isinstance(other, types.Integer) else None


class _LayoutType(types.Dummy):  # type: ignore[misc]
    def __init__(self, layout: MemoryLayout[Any]) -> None:
        self.layout = layout
        super().__init__(f"MemoryLayout{layout.number}")


_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
extending.typeof_impl.register(MemoryLayout)(lambda layout, _: _LayoutType(layout))
extending.register_model(_LayoutType)(extending.models.OpaqueModel)
extending.register_model(LanesType)(lambda models, kind: extending.models.PrimitiveModel(models, kind, kind.vector))


@extending.register_model(StructType)
def _model(models: Any, kind: StructType) -> Any:
    lane = [("lane", types.int64)] * (kind.layout.in_lanes and not kind.wide)
    return extending.models.StructModel(models, kind, [("address", types.voidptr), *lane])


def declare(function: Any, typer: Callable[..., Any]) -> None:
    """Tell Numba the type that a function returns for some argument types. `typer` gives None for any others."""

    def generic(_: Any, arguments: Any, __: Any) -> Any:
        result = typer(*arguments)
        return None if result is None else templates.signature(result, *arguments)

    templates.infer_global(function)(type(function.__name__, (templates.AbstractTemplate,), {"generic": generic}))


def pack(context: Any, builder: Any, kind: StructType, address: Any, lane: Any = None) -> Any:
    """Emit a struct from its address and its lane."""
    made = context.get_value_type(kind)(ir.Undefined)
    for place, part in enumerate([address, lane][: len(made.type.elements)]):
        made = builder.insert_value(made, part, place)
    return made


def _locate(context: Any, builder: Any, kind: StructType, value: Any, key: Any) -> tuple[MemoryLayout[Any], Any, Any]:
    layout, address = kind.layout, builder.extract_value(value, 0)
    lane = builder.extract_value(value, 1) if len(value.type.elements) > 1 else _INDEX(0)
    if isinstance(key, str):
        offset, part = _INDEX(layout.offset(key)), layout.fields[key][1]
    else:
        assert layout.item
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, key, _INDEX(layout.length))
        part = layout.item
        offset, lane = (_INDEX(0), key) if layout.has_lanes else (builder.mul(key, _INDEX(part.size)), lane)
    return part, builder.gep(address, [offset], inbounds=True), lane


def _pointer(builder: Any, kind: StructType, layout: MemoryLayout[Any], address: Any, lane: Any) -> tuple[Any, Any]:
    number = {"f": ir.FloatType(), "d": ir.DoubleType()}.get(layout.letter)
    number = number or ir.IntType(8 * struct.calcsize(layout.letter))
    stored = ir.VectorType(number, LANES) if kind.wide else number
    return builder.gep(builder.bitcast(address, stored.as_pointer()), [lane], inbounds=True), stored


def _read(context: Any, builder: Any, kind: StructType, value: Any, key: Any) -> Any:
    layout, address, lane = _locate(context, builder, kind, value, key)
    if not layout.letter:
        return pack(context, builder, kind.part(layout), address, lane)
    number = builder.load(_pointer(builder, kind, layout, address, lane)[0], align=1)
    extend = builder.zext if layout.letter.isupper() else builder.sext
    return extend(number, context.get_value_type(kind.part(layout)))  # which does nothing to a float


def _write(context: Any, builder: Any, kinds: Any, value: Any, key: Any, number: Any) -> None:
    layout, address, lane = _locate(context, builder, kinds[0], value, key)
    pointer, stored = _pointer(builder, kinds[0], layout, address, lane)
    number = context.cast(builder, number, kinds[-1], kinds[0].part(layout))
    builder.store(builder.trunc(number, stored), pointer, align=1)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        return kind.part(kind.layout.fields[name][1]) if name in kind.layout.fields else None


def _is_sequence(kind: Any, index: Any = types.int64) -> bool:
    return isinstance(kind, StructType) and bool(kind.layout.item) and isinstance(index, types.Integer | types.Boolean)


def _index(context: Any, builder: Any, signature: Any, values: Any, place: int = 1) -> Any:
    return context.cast(builder, values[place], signature.args[place], types.int64)


declare(operator.getitem, lambda kind, index: kind.part(kind.layout.item) if _is_sequence(kind, index) else None)
declare(operator.setitem, lambda kind, index, _: types.none if _is_sequence(kind, index) else None)
declare(len, lambda kind: types.int64 if _is_sequence(kind) else None)
declare(view, lambda layout, *_: StructType(layout.layout))
imputils.lower_getattr_generic(StructType)(_read)
extending.lower_builtin(len, StructType)(lambda _, __, signature, ___: _INDEX(signature.args[0].layout.length))


@imputils.lower_setattr_generic(StructType)
def _lower_setattr(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    _write(context, builder, signature.args, values[0], name, values[1])


@extending.lower_builtin(operator.getitem, StructType, types.Any)
def _lower_getitem(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _read(context, builder, signature.args[0], values[0], _index(context, builder, signature, values))


@extending.lower_builtin(operator.setitem, StructType, types.Any, types.Any)
def _lower_setitem(context: Any, builder: Any, signature: Any, values: Any) -> None:
    _write(context, builder, signature.args, values[0], _index(context, builder, signature, values), values[2])


@extending.lower_builtin(view, _LayoutType, types.Any, types.Integer)
def _lower_view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    source, index = signature.args[1], _index(context, builder, signature, values, 2)
    if isinstance(source, StructType):
        address = _locate(context, builder, source, values[1], index)[1]
    else:
        array = context.make_array(source)(context, builder, values[1])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
        offset = builder.mul(index, builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, _BYTE.as_pointer()), [offset], inbounds=True)
    return pack(context, builder, signature.return_type, address)
