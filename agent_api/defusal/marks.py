"""Debug marks are the JSON that a seat sends beside a command. Only the replay keeps them."""

import math

import msgspec

from fusewire.agent_api.defusal.navigation.queries import MapQueries
from fusewire.agent_api.defusal.places import Goal, Point3D
from fusewire.protocol.session import MAX_DEBUG_BYTES

MAX_TEXT = 256  # characters, which fit in one message however JSON must escape them
_ROOM = MAX_DEBUG_BYTES - len('[{"kind":"dropped","count":9999999999}]')


class _Mark(msgspec.Struct, tag_field="kind", tag=str.lower, omit_defaults=True, frozen=True):
    pass


class Text(_Mark, frozen=True):
    text: str


class Dot(_Mark, frozen=True):
    at: Point3D
    text: str = ""


class Line(_Mark, frozen=True):
    points: list[Point3D]
    text: str = ""


class Dropped(_Mark, frozen=True):
    count: int  # marks that did not fit


DebugMark = Text | Dot | Line | Dropped


def read_marks(debug: bytes) -> list[DebugMark]:
    """Decode one message's marks. Bytes in any other format raise `msgspec.DecodeError`."""
    return msgspec.json.decode(debug, type=list[DebugMark]) if debug else []


class DebugMarks:
    """This collects one decision's marks. What is unknown or does not fit is left out, so drawing ends no match."""

    def __init__(self, queries: MapQueries) -> None:
        self._queries = queries
        self._marks: list[bytes] = []
        self._size = self._dropped = 0

    def text(self, text: object) -> None:
        self._add(Text(_label(text)))

    def dot(self, place: Goal, text: object = "") -> None:
        if spot := self._spot(place):
            self._add(Dot(spot, _label(text)))

    def line(self, *places: Goal, text: object = "") -> None:
        if len(spots := [spot for place in places if (spot := self._spot(place))]) > 1:
            self._add(Line(spots, _label(text)))

    def take(self) -> bytes:
        marks, dropped = self._marks, self._dropped
        self._marks, self._size, self._dropped = [], 0, 0
        if dropped:
            marks.append(msgspec.json.encode(Dropped(dropped)))
        return b"[" + b",".join(marks) + b"]" if marks else b""

    def _add(self, mark: DebugMark) -> None:
        data = msgspec.json.encode(mark)
        if self._size + len(data) + 1 > _ROOM:
            self._dropped += 1
        else:
            self._marks.append(data)
            self._size += len(data) + 1

    def _spot(self, place: Goal) -> Point3D | None:
        known = all(each is not None and math.isfinite(each) for each in (place.x, place.y, getattr(place, "z", 0)))
        spot = self._queries.above(place, 0) if known else None
        return spot and (round(float(spot[0]), 2), round(float(spot[1]), 2), round(float(spot[2]), 2))


def _label(text: object) -> str:
    return str(text)[:MAX_TEXT].encode(errors="replace").decode()
