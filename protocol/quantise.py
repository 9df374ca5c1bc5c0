"""Values to the integers on the wire, and back. The one rounding rule lives here."""

import math
import numbers
import reprlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from fusewire.protocol.errors import EncodeError
from fusewire.protocol.schema import Field

_REAL: tuple[Any, ...] = (float, int, np.bool_, numbers.Real)  # the abstract class is slow to ask, so it goes last


def is_legal(field: Field, raw: int) -> bool:
    return field.low <= raw <= field.high or raw == field.absent


def dequantise(field: Field, raw: int, choices: Sequence[str] = ()) -> Any:
    """Return the value of a legal raw integer. `choices` stands in for the field's plain names."""
    if raw == field.absent:
        return None
    if field.kind == "flag":
        return bool(raw)
    if field.kind == "choice":
        return (choices or field.choices)[raw] if raw < len(field.choices) else raw
    if field.kind == "integer":
        return raw
    # Dividing last makes equal lengths equal floats, whether they travel in cm or in dm.
    return raw * field.step[0] / field.step[1]


def rounding(step: tuple[int, int], value: str) -> str:
    """Write the rounding rule as a Python expression, so that generated encoders share it with `quantiser`.

    A value goes to the nearest step, halves upward, in doubles, which gives the same integer in every language.
    """
    numerator, denominator = step
    return f"floor({value} * {denominator}.0{f' / {numerator}.0' * (numerator != 1)} + 0.5)"


@cache
def _rounder(step: tuple[int, int]) -> Callable[[float], int]:
    return eval(f"lambda value: {rounding(step, 'value')}", {"floor": math.floor})  # type: ignore[no-any-return]


def legal_values(field: Field) -> str:
    """Say what a field can hold, in words."""
    if field.kind == "flag":
        return "true or false"
    if field.kind == "choice":
        unnamed = len(field.choices)
        more = f", or a number from {unnamed} to {field.high}" if unnamed <= field.high else ""
        return f"one of {', '.join(field.choices)}{more}"
    if field.kind == "angle":
        return "a finite number of degrees"
    span = f"from {dequantise(field, field.low):.10g} to {dequantise(field, field.high):.10g} {field.unit}".rstrip()
    return f"a whole number {span}" if field.kind == "integer" else f"a finite number {span}"


def quantiser(block: str, field: Field) -> Callable[[Any], int]:
    """Make the function that turns a field's value into its raw integer, and refuses what does not fit."""
    convert = _converter(field)
    low, high, absent = field.low, field.high, field.absent

    def quantise(value: Any) -> int:
        if value is None and absent is not None:
            return absent
        try:
            raw = convert(value)
        except (ValueError, OverflowError):  # how int(), floor() and fmod() refuse NaN and infinity
            raw = None
        if raw is None or not low <= raw <= high:
            # An array or a tensor of no dimensions stands for its one value.
            if getattr(value, "ndim", None) == 0 and not isinstance(value, np.generic):
                return quantise(value.tolist())
            raise EncodeError(block, field.name, f"{_shown(value)} is not {legal_values(field)}")
        return raw

    return quantise


def _shown(value: object) -> str:
    if shape := getattr(value, "shape", None):
        return f"an array of shape {shape}"
    try:
        return reprlib.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "this value"


def _converter(field: Field) -> Callable[[Any], int | None]:
    nearest = _rounder(field.step)
    codes = {name: code for code, name in enumerate(field.choices)}

    def whole(value: Any) -> int | None:
        # 3.0 counts, because JSON and JavaScript cannot tell it from 3.
        return int(value) if isinstance(value, _REAL) and int(value) == value else None

    def choice(value: Any) -> int | None:
        if isinstance(value, str):
            return codes.get(value)
        raw = whole(value)
        return raw if raw is not None and raw >= len(codes) else None

    def number(value: Any) -> int | None:
        return nearest(float(value)) if isinstance(value, _REAL) else None

    def angle(value: Any) -> int | None:
        raw = number(math.fmod(value, 360)) if isinstance(value, _REAL) else None
        return None if raw is None else raw % (field.high + 1)

    return {"flag": whole, "integer": whole, "choice": choice, "number": number, "angle": angle}[field.kind]
