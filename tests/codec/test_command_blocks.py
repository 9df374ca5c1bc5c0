"""A command is its record, then optional blocks, in every codec and on the way into a game."""

from typing import Annotated

import numpy as np
import pytest
from agreement import agreed_command
from grown import SCHEMA, SPEC, Command, Tool
from msgspec.structs import replace

from fusewire.agent_api.server.inputs import Inputs
from fusewire.codec import (
    DecodeError,
    EncodeError,
    codec_for,
    command_bytes_from_json,
    decode_command,
    encode,
    reference,
    to_json,
)
from fusewire.codec.arrays import array_codec_for
from fusewire.codec.budget import budget_for
from fusewire.protocol import InBlock, Record, View, Wire, declare
from fusewire.protocol.rows import NONE
from fusewire.protocol.session import STALE_TICKS
from support import fusewire

SENT = {
    "32": Command(move_x=0.5),
    "00 01 02 ff 00": Command(paint=True),
    "00 07 02 01 02": Command(shout=513),
    "9c 01 02 02 0f 07 02 00 00": Command(move_x=-1, tool=Tool.ROLLER, flow=1.5, shout=0),
}
REFUSED = {
    "00 09 01 00": "block 9.id at offset 1: no such command block is known: the game has 1 (painting), 7 (shouting)",
    "00 07 02 00 00 01 02 ff 00": "painting.id at offset 5: id 1 follows 7, and ids must rise",
    "00 07 02 00 00 07 02 00 00": "shouting.id at offset 5: id 7 follows 7, and ids must rise",
    "00 07 04 00 00 00 00": "shouting.length at offset 2: is 4, and the block takes 2 bytes",
    "00 07 02 00": "shouting.shout at offset 4: the bytes end too soon",
    "00 01 02 ff c9": "painting.flow at offset 4: raw 201 is outside 0 to 200",
    "00 07": "command.length at offset 1: a byte is left over, which is too little for a block",
}


@pytest.mark.parametrize("text", SENT)
def test_only_the_blocks_that_do_something_travel(text):
    assert encode(SENT[text]).hex(" ") == text
    assert agreed_command(bytes.fromhex(text), SCHEMA) == SENT[text]


def test_an_idle_block_may_be_sent_and_a_choice_is_its_enum():
    assert agreed_command(bytes.fromhex("00 01 02 fe 00"), SCHEMA) == Command()
    assert agreed_command(encode(Command(tool="roller")), SCHEMA).tool is Tool.ROLLER


@pytest.mark.parametrize("text", REFUSED)
def test_a_bad_block_is_refused_by_name(text):
    assert agreed_command(bytes.fromhex(text), SCHEMA) is None
    with pytest.raises(DecodeError) as refusal:
        array_codec_for(SCHEMA).decode_commands([b"\0", bytes.fromhex(text), b""])
    assert (str(refusal.value), refusal.value.__notes__) == (REFUSED[text], ["in item 1 of the batch"])


def test_reused_rows_keep_nothing_of_an_earlier_block():
    decode = array_codec_for(SCHEMA).command_decoder(2)
    assert decode([b"\1", encode(Command(paint=True, shout=5))]).tolist() == [(1, 0, NONE, 0, NONE), (0, 1, NONE, 0, 5)]
    assert decode([b"\1", b"\2"]).tolist() == [(1, 0, NONE, 0, NONE), (2, 0, NONE, 0, NONE)]


@pytest.mark.parametrize("write", [lambda c, schema: codec_for(schema).encode_command(c), reference.encode_command])
@pytest.mark.parametrize("kept", [0, 1])
def test_an_order_that_an_older_schema_cannot_carry_is_refused(write, kept):
    older = replace(SCHEMA, command_blocks=SCHEMA.command_blocks[:kept])
    command = Command(move_x=0.5, paint=bool(kept))
    assert decode_command(write(command, older), older) == command
    with pytest.raises(EncodeError, match=r"shouting.id: .* lacks the block: leave shout idle"):
        write(Command(shout=1), older)


def test_held_fields_repeat_presses_act_once_and_a_stale_seat_is_idle():
    inputs = Inputs(SCHEMA, 1)
    inputs.submit([0], [encode(Command(move_x=1, paint=True, flow=2, tool="brush", shout=3))], 0, 0)
    taken = [decode_command(inputs.take(tick)[0], SCHEMA) for tick in (0, 1, STALE_TICKS)]
    held = Command(move_x=1, paint=True, flow=2)
    assert taken == [replace(held, tool=Tool.BRUSH, shout=3), held, Command()]


def test_within_a_tick_a_later_command_with_no_block_loses_no_press_or_tap():
    inputs = Inputs(SCHEMA, 1)
    for command in (Command(shout=3), Command(paint=True, flow=2), Command(move_x=1)):
        inputs.submit([0], [encode(command)], 0, 0)
    assert inputs.take(0) + inputs.take(1) == [encode(Command(move_x=1, paint=True, shout=3)), b"\x64"]


def test_the_budget_counts_every_block():
    assert budget_for(SPEC).command_bytes == len(encode(Command(paint=True, shout=1))) == 9


def test_inspect_shows_each_block(tmp_path):
    (tmp_path / "schema.json").write_text(SCHEMA.to_json())
    (tmp_path / "command").write_bytes(encode(Command(shout=513)))
    shown = fusewire("inspect", "--command", "--schema", tmp_path / "schema.json", tmp_path / "command").stdout
    assert "block 7 (shouting), 2 bytes" in shown
    assert "shouting.shout = 513" in shown


@pytest.mark.parametrize("wrap", [np.array, lambda value: np.array(value)[()], lambda value: np.array(value, object)])
def test_a_numpy_value_of_no_dimensions_is_its_python_value(wrap):
    values = {"move_x": 0.25, "paint": True, "tool": "roller", "flow": 2, "shout": 7}
    for plain in (values, {"tool": 9, "shout": None}):
        command = Command(**{name: wrap(value) for name, value in plain.items()})
        assert encode(command) == reference.encode_command(command, SCHEMA) == encode(Command(**plain))
        assert command_bytes_from_json(to_json(command), SCHEMA) == encode(command)


@pytest.mark.parametrize(
    ("value", "shown"),
    [(np.array(np.nan), "nan"), (np.array(2.0), "2.0"), (np.ma.masked, "None"), (np.zeros(1), "an array of shape")],
)
def test_a_numpy_value_that_does_not_fit_is_refused_as_what_it_holds(value, shown):
    with pytest.raises(EncodeError, match=f"command.move_x: {shown}"):
        encode(Command(move_x=value))


BYTE, ONE, TWO = Wire("u8", "A byte."), InBlock(1, "one"), InBlock(2, "two")


class Busy(Record):
    own: Annotated[int, BYTE] = 0
    extra: Annotated[int, BYTE, ONE] = 1


class Unordered(Record):
    own: Annotated[int, BYTE] = 0
    second: Annotated[int, BYTE, TWO] = 0
    first: Annotated[int, BYTE, ONE] = 0


class Ragged(Record):
    own: Annotated[int, BYTE] = 0
    extra: Annotated[bool, Wire("u1", "A bit."), ONE] = False


@pytest.mark.parametrize(
    ("command", "problem"),
    [(Busy, "extra must default to 0"), (Unordered, "in rising id"), (Ragged, "one's fields take 1 bits: widen one")],
)
def test_a_wrong_declaration_says_how_to_mend_it(command, problem):
    with pytest.raises(ValueError, match=problem):
        declare("wrong", game_id=902, layout_version=1, snapshot=View, command=command)
