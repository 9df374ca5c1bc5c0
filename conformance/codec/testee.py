"""Our own testee. `serve` is all that one in another language needs; the rest chooses among our three codecs.

Run it as `python -m fusewire.conformance.codec.testee [fast|reference|arrays]`.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from fusewire.codec import codec_for, reference
from fusewire.protocol import DecodeError, EncodeError, Field, Schema
from fusewire.protocol.declare import classes_of
from fusewire.protocol.game import DEFAULT_GAME, find_game
from fusewire.protocol.quantise import dequantise
from fusewire.protocol.rows import NONE, converter_for

Decode = Callable[[bytes], Any]
Encode = Callable[[dict[str, Any]], bytes]


def serve(decode: Decode, encode: Encode) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if "decode" in request:
                answer = {"ok": msgspec.to_builtins(decode(bytes.fromhex(request["decode"])))}
            else:
                answer = {"ok": encode(request["encode"]).hex()}
        except (DecodeError, EncodeError) as error:
            answer = {"refused": str(error)}
        print(json.dumps({"id": request["id"], **answer}), flush=True)


def fast_codec(schema: Schema) -> tuple[Decode, Encode]:
    codec, command = codec_for(schema), classes_of(schema).records["command"]
    return codec.decode, lambda values: codec.encode_command(command(**values))


def reference_codec(schema: Schema) -> tuple[Decode, Encode]:
    command = classes_of(schema).records["command"]
    return lambda data: reference.decode(data, schema), lambda values: reference.encode_command(
        command(**values), schema
    )


def array_codec(schema: Schema) -> tuple[Decode, Encode]:
    """Wrap the array codec. Rows hold raw integers, so values go through the shared quantiser on either side."""
    from fusewire.codec.arrays import array_codec_for

    codec, command = array_codec_for(schema), classes_of(schema).records["command"]

    def value(field: Field, raw: Any) -> Any:
        if isinstance(raw, list):
            return [value(field, each) for each in raw]
        return None if raw == NONE else dequantise(field, raw)

    def decode(data: bytes) -> Any:
        (row,) = codec.decode([data])
        header = [field for field in schema.header.fields if field.name in row.dtype.names]
        view = {field.name: value(field, row[field.name].tolist()) for field in header}
        for block in schema.blocks_for("spectator" if view["seat"] is None else "seat"):
            held = np.atleast_1d(row[block.name])[: row[f"{block.name}_count"]]
            records = [{field.name: value(field, each[field.name].tolist()) for field in block.fields} for each in held]
            view[block.name] = records if block.many else next(iter(records), None)
        return view

    def encode(values: dict[str, Any]) -> bytes:
        known = {name: value for name, value in values.items() if name in command.__struct_fields__}
        cells = np.array(converter_for(schema).cells("command", command(**known)), np.int32)
        return codec.encode_commands(cells.view(codec.command_dtype))[0]

    return decode, encode


CODECS = {"fast": fast_codec, "reference": reference_codec, "arrays": array_codec}

if __name__ == "__main__":
    choice = sys.argv[1] if sys.argv[1:] else "fast"
    if choice not in CODECS:
        sys.exit(f"{choice!r} is not a codec: choose one of {', '.join(CODECS)}")
    serve(*CODECS[choice](find_game(os.environ.get("FUSEWIRE_GAME", DEFAULT_GAME)).schema))
