"""A game's wire layout as plain data: what every codec, table and export is built from.

A schema can arrive from a server, and code is generated from it, so it checks itself.
"""

import keyword
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from fusewire.protocol.errors import FusewireError

Kind = Literal["integer", "number", "angle", "flag", "choice"]
Reader = Literal["seat", "spectator"]

WIRE_VERSION = 1  # of the snapshot header and the block prefix
MAX_BLOCK_BYTES = 255  # a block's length is one byte
PREFIX_BYTES = 2
ROW_LIMIT = 2**31 - 1  # every value must fit the int32 rows that games and training use
WORD_BITS = (8, 16, 32)
STEP_LIMIT = 1_000_000  # so that a raw value times either part of a step is exact in a double
_SHOWN_CHANGES = 5
_PROSE = ("meaning", "audience")


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _check_names(names: Sequence[str]) -> None:
    for name, uses in Counter(names).items():
        legal = re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) and not keyword.iskeyword(name)
        _require(legal, f"{name!r} is not a lower-case identifier")
        _require(uses == 1, f"{name!r} is used twice")


class Field(msgspec.Struct, frozen=True, kw_only=True):
    """One value in a record. `low`, `high` and `absent` are raw: the integers on the wire."""

    name: str
    kind: Kind
    offset: int  # in bits, from the least significant bit of the record's first byte
    bits: int
    signed: bool
    low: int
    high: int
    absent: int | None = None  # the reserved value that decodes to None
    count: int = 1  # above 1, the field is that many values in a row
    step: tuple[int, int] = (1, 1)  # value = raw * step[0] / step[1]
    unit: str = ""
    choices: tuple[str, ...] = ()  # raw values past the last name, up to `high`, stay integers
    press: bool = False  # a command field that acts once, where others are held
    meaning: str = ""

    def __post_init__(self) -> None:
        name = self.name
        _check_names([name])
        _require(1 <= self.bits <= 32 and 1 <= self.count <= MAX_BLOCK_BYTES, f"{name} has an illegal size")
        floor, ceiling = raw_range(self.bits, self.signed)
        fits = max(floor, -ROW_LIMIT) <= self.low <= self.high <= min(ceiling, ROW_LIMIT)
        _require(fits, f"{name}'s range does not fit {self.bits} bits")
        if self.absent is not None:
            spare = floor <= self.absent <= ceiling and not self.low <= self.absent <= self.high
            _require(spare, f"{name} has no spare value to mean None")
        _require(
            0 < min(self.step) <= max(self.step) <= STEP_LIMIT,
            f"{name}'s step must be positive, with parts up to {STEP_LIMIT}",
        )
        _require(self.kind in ("number", "angle") or self.step == (1, 1), f"{name} has a step, so it must be a float")
        _require(self.unit.isprintable(), f"{name}'s unit must be printable")
        for choice in self.choices:
            legal = self.kind == "choice" and re.fullmatch(r"[A-Za-z0-9_-]{1,40}", choice)
            _require(legal, f"{name} cannot have the choice {choice!r}: use letters, digits, _ and -")
        if self.signed or self.count > 1:
            whole = self.bits in WORD_BITS and self.offset % 8 == 0
            _require(whole, f"{name} is signed or repeated, so it must be whole bytes")
        if self.kind == "angle":
            turn = self.low == 0 and (self.high + 1) * self.step[0] == 360 * self.step[1]
            _require(turn, f"{name}'s step must divide 360")
        if self.kind == "flag":
            _require((self.low, self.high) == (0, 1), f"{name} is a flag, so it holds 0 or 1")
        if self.kind == "choice":
            named = self.low == 0 < len(set(self.choices)) == len(self.choices) <= self.high + 1
            _require(named and self.bits <= 8, f"{name}'s choices must be distinct and fit it, in 8 bits at most")

    @property
    def idle(self) -> int:
        """The raw value of a command field that does nothing."""
        return 0 if self.absent is None else self.absent


def raw_range(bits: int, signed: bool) -> tuple[int, int]:
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)


class Layout(msgspec.Struct, frozen=True, kw_only=True):
    """A fixed-size record: the header, the command, or one entry of a block."""

    name: str
    size: int  # in bytes
    fields: tuple[Field, ...]
    meaning: str = ""

    def __post_init__(self) -> None:
        _check_names([self.name])
        _require(0 < self.size <= MAX_BLOCK_BYTES, f"{self.name} must take 1 to {MAX_BLOCK_BYTES} bytes")
        end = 0
        for field in self.fields:
            _require(field.offset == end, f"{self.name}.{field.name} leaves a gap or overlaps")
            end += field.bits * field.count
        _require(end == self.size * 8, f"{self.name}'s fields take {end} bits: widen one to fill the last byte")
        _check_names([field.name for field in self.fields])
        for word in self.words():
            bits = sum(field.bits for field in word)
            _require(bits in WORD_BITS, f"{self.name}.{word[0].name} starts a word of {bits} bits, not 8, 16 or 32")

    def words(self) -> Iterator[tuple[Field, ...]]:
        """Group the fields by the little-endian integer that they share."""
        word: list[Field] = []
        for field in self.fields:
            word.append(field)
            if (field.offset + field.bits) % 8 == 0:
                yield tuple(word)
                word = []


class Block(Layout, frozen=True, kw_only=True):
    """A run of records in a snapshot. With no records, the block is left out."""

    id: int
    least: int  # above 0, the block is in every snapshot of its readers
    most: int
    many: bool  # decodes to a list, and not to one record or None
    readers: tuple[Reader, ...]
    audience: str = ""
    fleeting: bool = False  # covers the ticks since the previous snapshot, and is not repeated

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(1 <= self.id <= 255, f"{self.name}'s id must be from 1 to 255")
        counts = 0 <= self.least <= self.most and self.most >= 1 and (self.many or self.most == 1)
        _require(counts, f"{self.name}'s counts are illegal")
        _require(0 < len(self.readers) == len(set(self.readers)), f"{self.name} must name each of its readers once")
        size = self.most * self.size
        _require(size <= MAX_BLOCK_BYTES, f"{self.name} can take {size} bytes, over {MAX_BLOCK_BYTES}: split it")

    def count_problem(self, count: int) -> str | None:
        """Say why the block cannot hold this many records, or return None if it can."""
        if self.least <= count <= self.most:
            return None
        legal = f"exactly {self.most}" if self.least == self.most else f"{self.least} to {self.most}"
        return f"holds {count} records, and must hold {legal}"


class CommandBlock(Layout, frozen=True, kw_only=True):
    """One record that may follow the command's own. Where it is left out, its fields are idle."""

    id: int

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(1 <= self.id <= 255, f"{self.name}'s id must be from 1 to 255")


AnyLayout = TypeVar("AnyLayout", bound=Layout)


class Schema(msgspec.Struct, frozen=True, kw_only=True, eq=False, dict=True, omit_defaults=True):
    """All that a client needs to read a game's snapshots and write its commands.

    Two schemas are equal if they read the same bytes the same way, whatever their prose.
    """

    wire_version: int
    game: str
    game_id: int
    layout_version: int
    header: Layout
    blocks: tuple[Block, ...]
    command: Layout
    # These have a key of their own, which a client that knows nothing of them ignores.
    command_blocks: tuple[CommandBlock, ...] = ()

    def __post_init__(self) -> None:
        known = self.wire_version == WIRE_VERSION
        _require(known, f"the wire version is {self.wire_version}, and this reader knows version {WIRE_VERSION}")
        _check_names([self.game])
        named = (self.header.name, self.command.name) == ("header", "command")
        _require(named, "the header and the command must be called just that")
        _require(1 <= self.game_id <= 65535, "the game id must be from 1 to 65535")
        _require(1 <= self.layout_version <= 255, "the layout version must be from 1 to 255")
        for ids in ([block.id for block in self.blocks], [block.id for block in self.command_blocks]):
            _require(ids == sorted(set(ids)), "block ids must be distinct and rising")
        names = [block.name for block in self.blocks]
        _check_names(
            ["header", "command", "tick", "seat", "last_command", *names, *(b.name for b in self.command_blocks)]
        )
        for name in names:
            _require(f"{name}_count" not in names, f"{name}_count is the name that rows give to {name}'s count")
        for field in self.whole_command.fields:
            can_idle = field.absent is not None or field.low <= 0 <= field.high
            _require(can_idle, f"command.{field.name} must allow 0 or None, which a seat that does nothing sends")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schema) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @cached_property
    def identity(self) -> str:
        """Text that equal schemas share, and no others."""
        return self.without_prose().to_json()

    @cached_property
    def whole_command(self) -> Layout:
        """Every field of a command as one record: its own, then each block's. Rows and `Command` have this order."""
        fields, size = list(self.command.fields), self.command.size
        for block in self.command_blocks:
            fields += [replace(field, offset=8 * size + field.offset) for field in block.fields]
            size += block.size
        return Layout(name=self.command.name, size=size, fields=tuple(fields), meaning=self.command.meaning)

    @property
    def signature(self) -> int:
        """A snapshot's first four bytes, as one integer. They name its wire version, game and layout version."""
        return self.wire_version | self.game_id << 8 | self.layout_version << 24

    @property
    def longest_command(self) -> int:
        """The bytes of a command that has every block."""
        return self.whole_command.size + PREFIX_BYTES * len(self.command_blocks)

    def without_prose(self) -> "Schema":
        return replace(
            self,
            header=_without_prose(self.header),
            blocks=tuple(replace(_without_prose(block), audience="") for block in self.blocks),
            command=_without_prose(self.command),
            command_blocks=tuple(map(_without_prose, self.command_blocks)),
        )

    def why_cannot_read(self, older: "Schema") -> str | None:
        """Say why this schema cannot read all of the older one's bytes the same way, or return None if it can.

        It may have more optional blocks, more names in an open choice, other prose and another layout version.
        """
        return "; ".join(islice(_breaking_changes(older, self), _SHOWN_CHANGES)) or None

    def shared_with(self, theirs: "Schema") -> "Schema | None":
        """Find the schema with which this one's classes read their bytes, or None if neither extends the other."""
        if not theirs.why_cannot_read(self):
            return (
                self
                if theirs.layout_version == self.layout_version
                else replace(self, layout_version=theirs.layout_version)
            )
        return None if self.why_cannot_read(theirs) else theirs

    def blocks_for(self, reader: Reader) -> tuple[Block, ...]:
        return tuple(block for block in self.blocks if reader in block.readers)

    def to_json(self) -> str:
        """Return the schema as the JSON that the Welcome carries."""
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str | bytes) -> "Schema":
        """Read what `to_json` wrote, or raise `FusewireError`."""
        try:
            return msgspec.json.decode(text, type=Schema)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise FusewireError(f"the schema is not legal: {error}") from None


def _without_prose(layout: AnyLayout) -> AnyLayout:
    return replace(layout, meaning="", fields=tuple(replace(field, meaning="") for field in layout.fields))


def _breaking_changes(old: Schema, new: Schema) -> Iterator[str]:
    if (old.game, old.game_id) != (new.game, new.game_id):
        yield f"the game was {old.game} (id {old.game_id}), and is {new.game} (id {new.game_id})"
        return
    before, after = (
        {layout.name: layout for layout in (each.header, each.command, *each.blocks, *each.command_blocks)}
        for each in (old, new)
    )
    for name, layout in before.items():
        if type(after.get(name)) is type(layout):
            yield from _layout_changes(layout, after[name])
        else:
            yield f"the block {name} is gone"
    for block in new.blocks:
        if block.least and block.name not in before:
            yield f"the new block {block.name} is not optional, and older snapshots lack it"


def _layout_changes(old: Layout, new: Layout) -> Iterator[str]:
    before, after = ({field.name: field for field in layout.fields} for layout in (old, new))
    yield from (f"{old.name}.{name} is gone" for name in before if name not in after)
    yield from (f"{old.name}.{name} is new, and needs a new block" for name in after if name not in before)
    yield from _changed_values(old.name, old, new, but="fields")
    for name, field in before.items():
        if name in after:
            # A closed choice cannot gain a name without changing its `high`.
            yield from _changed_values(f"{old.name}.{name}", field, after[name], but="choices")
            for raw, choice in enumerate(field.choices):
                if after[name].choices[raw : raw + 1] != (choice,):
                    yield f"{old.name}.{name} no longer reads {raw} as {choice}"


def _changed_values(name: str, old: msgspec.Struct, new: msgspec.Struct, *, but: str) -> Iterator[str]:
    for key in old.__struct_fields__:
        if key != but and key not in _PROSE and getattr(old, key) != getattr(new, key):
            yield f"{name}'s `{key}` was {getattr(old, key)!r}, and is {getattr(new, key)!r}"
