"""The commands on their way into the game: what is held, what acts once, and what has gone stale.

They stay as bytes until the tick, when one call turns them all into rows. A block that a command leaves out
is idle, so it lets go of that block's held fields.
"""

from collections.abc import Sequence

from fusewire.codec.command_blocks import framing_for, idle_record
from fusewire.protocol import Field, Schema
from fusewire.protocol.rows import NONE
from fusewire.protocol.session import STALE_TICKS


def _bits(field: Field) -> list[tuple[int, int]]:
    """For each of a field's values: its mask in the record's integer, and the bits of its idle value."""
    mask, shifts = (1 << field.bits) - 1, range(field.offset, field.offset + field.bits * field.count, field.bits)
    return [(mask << shift, (field.idle & mask) << shift) for shift in shifts]


class Inputs:
    """This holds each seat's commands until the game takes them."""

    def __init__(self, schema: Schema, seats: int) -> None:
        fields, self._framing = schema.whole_command.fields, framing_for(schema)
        self._record_size, self._whole_size = schema.command.size, schema.whole_command.size
        self._latching = [bits for field in fields if field.press or field.kind == "flag" for bits in _bits(field)]
        self._held = sum(mask for field in fields if not field.press for mask, _ in _bits(field))
        self._spent = sum(idle for field in fields if field.press for _, idle in _bits(field))
        self._spent_record = self._spent % (1 << 8 * self._record_size)
        self._still = idle_record(schema.command)
        self._newest = [self._still] * seats
        self._waiting: dict[int, bytes] = {}  # by seat: what has not yet entered the game
        self._stale_at = [0] * seats
        self._named = [NONE] * seats
        self.last_command = self._named.copy()

    def submit(self, seats: Sequence[int], commands: Sequence[bytes], answered: int, tick: int) -> None:
        """Take in commands that have been checked."""
        for seat, command in zip(seats, commands, strict=True):
            earlier = self._waiting.get(seat)
            self._waiting[seat] = command if earlier is None else self._merge(earlier, command)
            self._newest[seat], self._named[seat], self._stale_at[seat] = command, answered, tick + STALE_TICKS

    def release(self, seats: Sequence[int]) -> None:
        """Stand still from the next tick on, after any command that is already waiting."""
        for seat in seats:
            self._stale_at[seat] = 0

    def take(self, tick: int) -> list[bytes]:
        """Return every seat's command for the step that starts at this tick."""
        waiting, self._waiting = self._waiting, {}
        self.last_command = self._named.copy()
        return [waiting.get(seat) or self._repeat(seat, tick) for seat in range(len(self._newest))]

    def _repeat(self, seat: int, tick: int) -> bytes:
        if tick >= self._stale_at[seat]:
            return self._still
        newest = self._newest[seat]
        if len(newest) == self._record_size:  # most commands have no block, and need no framing
            return (int.from_bytes(newest, "little") & self._held | self._spent_record).to_bytes(len(newest), "little")
        held = int.from_bytes(self._framing.expand(newest), "little") & self._held | self._spent
        return self._framing.compact(held.to_bytes(self._whole_size, "little"))

    def _merge(self, earlier: bytes, later: bytes) -> bytes:
        if len(earlier) == len(later) == self._record_size:
            return self._latch(earlier, later)
        return self._framing.compact(self._latch(self._framing.expand(earlier), self._framing.expand(later)))

    def _latch(self, earlier: bytes, later: bytes) -> bytes:
        """Merge two commands. The later wins, except where it would lose a press, or a tap of a held button."""
        old, new, kept = int.from_bytes(earlier, "little"), int.from_bytes(later, "little"), 0
        for mask, idle in self._latching:
            if new & mask == idle:
                kept |= mask
        return (old & kept | new & ~kept).to_bytes(len(later), "little")
