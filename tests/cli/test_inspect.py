import json

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner
from wire_example import COMMAND, SNAPSHOT

from fusewire.cli import app
from fusewire.codec import encode, to_json
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import SCHEMA
from support import fusewire

GOOD = encode(SNAPSHOT)
LINES = GOOD.hex("\n", -16)


def inspect(*arguments, **options):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], **options)


def test_a_dump_shows_every_byte_once_with_its_meaning():
    data = GOOD[:13] + bytes([GOOD[13] + 1]) + GOOD[14:] + bytes([200, 7, *range(7)])
    lines = inspect(data.hex()).stdout.splitlines()
    assert bytes.fromhex("".join(line[6:24] for line in lines)) == data
    assert "  39  b8 88              me.yaw = 350.0 deg" in lines
    assert " 197  c8 07              block 200 (unknown, so skipped), 7 bytes" in lines


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        GOOD.hex().encode(),
        (LINES.upper() + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        ", ".join(f"0x{byte:02x}" for byte in GOOD).encode(),
        GOOD.hex(":").encode(),
        "".join(f"\\x{byte:02x}" for byte in GOOD).encode(),
    ],
    ids=["raw", "hex", "Windows", "UTF-16", "C array", "colons", "escapes"],
)
def test_a_file_or_standard_input_may_hold_bytes_or_hex(tmp_path, content):
    (tmp_path / "saved").write_bytes(content)
    wanted = to_json(SNAPSHOT) + "\n"
    assert inspect(tmp_path / "saved", "--json").stdout == inspect("-", "--json", input=content).stdout == wanted


def test_a_command_is_read_from_hex_or_from_bytes_that_look_like_text():
    assert inspect("--command", encode(COMMAND).hex(), "--json").stdout == to_json(COMMAND) + "\n"
    assert json.loads(inspect("--command", "-", "--json", input=b"12340 a\n1234").stdout)["move_x"] == 0.49


def test_it_points_at_the_first_bad_byte():
    done = fusewire("inspect", (GOOD[:46] + b"\x65" + GOOD[47:]).hex())
    row, pointer = done.stdout.splitlines()[-2:]
    assert (row[:4], row[pointer.index("^^") :][:2]) == ("  45", "65")
    assert (done.returncode, done.stderr) == (1, "error: me.health at offset 46: raw 101 is outside 0 to 100\n")


@pytest.mark.parametrize("length", [0, 2, 14, 15, 100])
def test_it_points_just_past_bytes_that_end_too_soon(length):
    done = inspect(GOOD[:length].hex())
    row, pointer = done.stdout.splitlines()[-2:]
    assert done.exception.offset == length == int(row[:4]) + (pointer.index("^^") - 6) // 3


def test_bad_bytes_leave_no_json():
    done = inspect(GOOD[:-1].hex(), "--json")
    assert (done.stdout, done.exception.offset) == ("", len(GOOD) - 1)


def test_a_schema_file_reads_a_game_that_is_not_installed(tmp_path):
    (tmp_path / "other.json").write_text(replace(SCHEMA, game="other", game_id=777).to_json(), encoding="utf-8-sig")
    data = (GOOD[:1] + (777).to_bytes(2, "little") + GOOD[3:]).hex()
    assert "no installed game has id 777" in str(inspect(data).exception)
    assert inspect(data, "--schema", tmp_path / "other.json", "--json").stdout == to_json(SNAPSHOT) + "\n"


@pytest.mark.parametrize(
    ("arguments", "given", "words"),
    [
        (["missing.bin"], None, "'missing.bin' is no file, and is not hex"),
        (["010"], None, "3 hex digits, and each byte needs two"),
        (["."], None, "cannot read '.'"),
        (["-"], b"01 01 0g", "holds text that is not hex: 'g' is not a hex digit"),
        (["-"], bytes(17 << 20), "is over 16 MiB"),
        (["01", "--schema", "-"], b"{}", "the schema is not legal"),
        (["01", "--schema", "x", "--game", "defusal"], None, "give one"),
        (["01", "--game", "chess"], None, "no game is called 'chess'"),
    ],
    ids=range(8),
)
def test_input_that_cannot_be_read_gets_one_message(arguments, given, words):
    error = inspect(*arguments, input=given).exception
    assert isinstance(error, FusewireError)
    assert words in str(error)
