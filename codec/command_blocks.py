"""Commands between their two forms: as they travel, and whole, with every block's record and no prefixes.

A whole command is one record of a fixed size, `Schema.whole_command`, so the code for records serves blocks too.
"""

from functools import lru_cache

from fusewire.protocol import EncodeError, Schema
from fusewire.protocol.schema import PREFIX_BYTES, Layout


def idle_record(layout: Layout) -> bytes:
    bits = 0
    for field in layout.fields:
        for index in range(field.count):
            bits |= field.idle % (1 << field.bits) << field.offset + index * field.bits
    return bits.to_bytes(layout.size, "little")


class CommandFraming:
    """A converter between the two forms of one schema's commands. Get it from `framing_for`."""

    def __init__(self, schema: Schema) -> None:
        self._schema, self._size, idle = schema, schema.command.size, idle_record(schema.whole_command)
        self.idle_blocks = idle[self._size :]  # what makes a bare record whole
        self._blocks: list[tuple[bytes, slice, bytes]] = []  # each one's prefix, its place when whole, and it idle
        start = self._size
        for block in schema.command_blocks:
            place = slice(start, start := start + block.size)
            self._blocks.append((bytes((block.id, block.size)), place, idle[place]))

    def expand(self, data: bytes) -> bytes:
        """Make the whole command. Raises LookupError unless the bytes are a record and known blocks, in order."""
        at = self._size
        if len(data) == at:
            return data + self.idle_blocks
        whole = data[:at]
        for prefix, _, idle in self._blocks:
            if data[at : at + PREFIX_BYTES] == prefix:
                whole += data[at + PREFIX_BYTES : (at := at + PREFIX_BYTES + len(idle))]
            else:
                whole += idle
        if at != len(data):
            raise LookupError
        return whole

    def compact(self, whole: bytes) -> bytes:
        """Make the bytes that travel. An idle block is left out, so a server that lacks it takes the command."""
        data = whole[: self._size]
        if whole.endswith(self.idle_blocks):
            return data
        for prefix, place, idle in self._blocks:
            if whole[place] != idle:
                data += prefix + whole[place]
        return data

    def compact_for(self, older: Schema, whole: bytes) -> bytes:
        """Compact a command for an older schema, and refuse it if it uses a block which that one lacks."""
        known = {block.id for block in older.command_blocks}
        for block, (_, place, idle) in zip(self._schema.command_blocks, self._blocks, strict=True):
            if block.id not in known and whole[place] != idle:
                raise missing_block(block)
        return self.compact(whole)


def missing_block(block: Layout) -> EncodeError:
    names = ", ".join(field.name for field in block.fields)
    return EncodeError(block.name, "id", f"this match's schema is older, and lacks the block: leave {names} idle")


@lru_cache(maxsize=64)
def framing_for(schema: Schema) -> CommandFraming:
    return CommandFraming(schema)
