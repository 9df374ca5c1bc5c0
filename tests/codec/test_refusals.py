"""Each malformation of docs/wire/snapshot.md, with its exact block, field and offset, in every codec."""

import pickle

import pytest
from wire_example import COMMAND, SNAPSHOT

from fusewire.codec import DecodeError, decode, encode
from fusewire.codec.budget import budget_for
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.game import find_game

GOOD, GOOD_COMMAND = encode(SNAPSHOT), encode(COMMAND)
# Where each block's prefix lies in the example.
MATCH, ME, BODIES, BOMB, SITES, SURROUNDINGS, SOUNDS, EVENTS, END = 14, 25, 58, 74, 94, 122, 185, 189, 197
SEAT, BLOCK_COUNT = 8, 13


def put(at, replacement, data=GOOD):
    new = bytes.fromhex(replacement)
    return data[:at] + new + data[at + len(new) :]


def spliced(start, end, new, more_blocks):
    return put(BLOCK_COUNT, f"{GOOD[BLOCK_COUNT] + more_blocks:02x}", GOOD[:start] + bytes.fromhex(new) + GOOD[end:])


def hex_of(start, end):
    return GOOD[start:end].hex()


def fault(read, data):
    with pytest.raises(DecodeError) as caught:
        read(data)
    return caught.value.block, caught.value.field, caught.value.offset


MALFORMED = {
    "no bytes": (b"", "header", "wire_version", 0),
    "another wire version": (put(0, "02"), "header", "wire_version", 0),
    "another wire version, with a shorter header": (b"\x02\x00", "header", "wire_version", 0),
    "another game": (put(1, "3930"), "header", "game_id", 1),
    "another layout version": (put(3, "00"), "header", "layout_version", 3),
    "a header cut inside the tick": (GOOD[:6], "header", "tick", 6),
    "a tick of 2^31": (put(4, "00000080"), "header", "tick", 4),
    "a last command just below the reserved value": (put(9, "feffffff"), "header", "last_command", 9),
    "more blocks counted than sent": (spliced(END, END, "", 1), "header", "block_count", END),
    "fewer blocks counted than sent": (spliced(END, END, "", -1), "header", "block_count", EVENTS),
    "a byte after the end": (GOOD + b"\0", "header", "block_count", END),
    "a block id of 0": (spliced(MATCH, MATCH, "0001ff", 1), "block 0", "id", MATCH),
    "a block sent twice": (spliced(ME, ME, hex_of(MATCH, ME), 1), "match", "id", ME),
    "blocks out of order": (
        spliced(SOUNDS, END, hex_of(EVENTS, END) + hex_of(SOUNDS, EVENTS), 0), "sounds", "id", SOUNDS + 8
    ),
    "an unknown block sent twice": (spliced(END, END, "c801ffc801ff", 2), "block 200", "id", END + 3),
    "an unknown block ahead of lower ids": (spliced(EVENTS, EVENTS, "c801ff", 1), "events", "id", EVENTS + 3),
    "an id with no length": (GOOD[: ME + 1], "me", "length", ME + 1),
    "an empty block": (spliced(END, END, "0c00", 1), "radio", "length", END + 1),
    "an empty unknown block": (spliced(END, END, "c800", 1), "block 200", "length", END + 1),
    "a length that is not whole records": (put(BODIES + 1, "0d"), "bodies", "length", BODIES + 1),
    "one site": (spliced(SITES, SURROUNDINGS, "080d" + hex_of(SITES + 2, SITES + 15), 0), "sites", "length", SITES + 1),
    "two bombs": (spliced(BOMB, SITES, "0724" + hex_of(BOMB + 2, SITES) * 2, 0), "bomb", "length", BOMB + 1),
    "nine sounds": (spliced(SOUNDS, EVENTS, "0a12" + "0000" * 9, 0), "sounds", "length", SOUNDS + 1),
    "a spectator's block for a seat": (spliced(END, END, "400e" + hex_of(BODIES + 2, BOMB), 1), "players", "id", END),
    "a seat's block for a spectator": (put(SEAT, "ff"), "me", "id", ME),
    "a record cut between words": (GOOD[: ME + 4], "me", "y", ME + 4),
    "a record cut inside a shared word": (GOOD[: EVENTS + 5], "events", "kind", EVENTS + 5),
    "a record cut inside a repeated field": (GOOD[: SOUNDS - 7], "surroundings", "ranges", SOUNDS - 7),
    "an unknown block cut short": (spliced(END, END, "c803ffff", 1), "block 200", "payload", END + 4),
    "no bomb": (spliced(BOMB, SITES, "", -1), "bomb", "id", END - 20),
    "no sites": (spliced(SITES, SURROUNDINGS, "", -1), "sites", "id", END - 28),
    "no blocks": (put(BLOCK_COUNT, "00")[:MATCH], "match", "id", MATCH),
    "a closed choice past its names": (put(MATCH + 2, "14"), "match", "phase", MATCH + 2),
    "an integer below its range": (put(MATCH + 4, "00"), "match", "round", MATCH + 4),
    "an integer above its range": (put(ME + 21, "65"), "me", "health", ME + 21),
    "a whole turn of yaw": (put(ME + 14, "a08c"), "me", "yaw", ME + 14),
    "a pitch below straight down": (put(ME + 16, "d7dc"), "me", "pitch", ME + 16),
    "a flag of 2": (put(ME + 20, "81"), "me", "can_use", ME + 20),
    "a value between the range and the reserved one": (put(BOMB + 6, "fe"), "bomb", "carrier", BOMB + 6),
    "a bad field that starts in a word's second byte": (put(EVENTS + 4, "c587"), "events", "target", EVENTS + 5),
    "a bad field that crosses bytes": (put(SOUNDS + 2, "034e"), "sounds", "bearing", SOUNDS + 2),
    "a bad field in the second record": (put(SITES + 15, "02"), "sites", "letter", SITES + 15),
    "two faults, of which the first is named": (put(ME + 21, "65")[:-1], "me", "health", ME + 21),
}  # fmt: skip

MALFORMED_COMMANDS = {
    "no bytes": (b"", "move_x", 0),
    "a byte short": (GOOD_COMMAND[:-1], "radio", 11),
    "a byte over": (GOOD_COMMAND + b"\0", "length", 12),
    "a stick past full": (put(1, "65", GOOD_COMMAND), "move_y", 1),
    "a whole turn of yaw": (put(2, "a08c", GOOD_COMMAND), "yaw", 2),
    "a pitch just above the reserved value": (put(4, "0180", GOOD_COMMAND), "pitch", 4),
    "a fourth weapon": (put(7, "0c", GOOD_COMMAND), "weapon", 7),
    "a radio message of 2^31": (put(8, "00000080", GOOD_COMMAND), "radio", 8),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_snapshot_is_refused_at_its_fault(decoder, name):
    data, *where = MALFORMED[name]
    assert fault(decoder.decode, data) == tuple(where)


@pytest.mark.parametrize("name", MALFORMED)
def test_the_fault_is_the_same_with_no_schema_given(name):
    data, *where = MALFORMED[name]
    assert fault(decode, data) == tuple(where)


@pytest.mark.parametrize("name", MALFORMED_COMMANDS)
def test_a_malformed_command_is_refused_at_its_fault(decoder, name):
    data, field, offset = MALFORMED_COMMANDS[name]
    assert fault(decoder.decode_command, data) == ("command", field, offset)


def test_every_prefix_of_a_snapshot_is_refused_at_its_end(decoder):
    fullest = bytes.fromhex(budget_for(find_game("defusal"), 4).worst_case_hex)
    data = put(BLOCK_COUNT, f"{fullest[BLOCK_COUNT] + 1:02x}", fullest) + bytes.fromhex("c802ffff")
    decoder.decode(data)
    assert [fault(decoder.decode, data[:length])[2] for length in range(len(data))] == list(range(len(data)))


@pytest.mark.parametrize("kind", [bytearray, memoryview])
def test_other_kinds_of_bytes_are_read_and_refused_alike(decoder, kind):
    assert repr(decoder.decode(kind(GOOD))) == repr(decoder.decode(GOOD))
    assert repr(decoder.decode_command(kind(GOOD_COMMAND))) == repr(decoder.decode_command(GOOD_COMMAND))
    for data, *where in MALFORMED.values():
        assert fault(decoder.decode, kind(data)) == fault(decode, kind(data)) == tuple(where)
    for data, *where in MALFORMED_COMMANDS.values():
        assert fault(decoder.decode_command, kind(data)) == ("command", *where)


def test_a_view_is_read_as_the_bytes_that_it_shows():
    assert decode(memoryview(GOOD).cast("b")) == decode(memoryview(GOOD[::-1])[::-1]) == SNAPSHOT


def test_an_unknown_version_or_game_is_refused_by_name():
    for data, words in [
        (put(0, "02"), "header.wire_version at offset 0: is 2, and this reader knows version 1"),
        (put(3, "00"), f"is 0, and this reader knows defusal's layout {SCHEMA.layout_version}"),
        (put(1, "3930"), "no installed game has id 12345"),
    ]:
        with pytest.raises(DecodeError, match=words):
            decode(data)


def test_an_error_crosses_between_processes():
    error = pickle.loads(pickle.dumps(DecodeError("me", "yaw", 39, "is wrong")))
    assert (error.block, error.field, error.offset, str(error)) == ("me", "yaw", 39, "me.yaw at offset 39: is wrong")


def test_unknown_blocks_are_skipped(codec):
    assert codec.decode(spliced(END, END, "3001aaffff" + "07" * 255, 2)) == SNAPSHOT


def test_an_unknown_kind_is_passed_on_as_its_number(codec):
    data = put(SOUNDS + 2, "df", put(EVENTS + 4, "ff"))
    seen = codec.decode(data)
    assert (seen.sounds[0].kind, seen.events[0].kind) == (31, 63)
    assert codec.encode(seen) == data
