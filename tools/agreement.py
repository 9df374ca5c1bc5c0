"""The one property that the tests and the fuzzer hold the three codecs to: they agree about any bytes."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from fusewire.codec import codec_for, command_bytes_from_json, reference, to_json
from fusewire.codec.arrays import array_codec_for
from fusewire.codec.dump import dump_command, dump_snapshot
from fusewire.protocol import Block, DecodeError, Schema, View
from fusewire.protocol.rows import NONE


def agreed_snapshot(data: bytes, schema: Schema) -> View | None:
    """Return the snapshot that all three codecs read, or None if all refuse it with the same error."""
    fast, arrays = codec_for(schema), array_codec_for(schema)
    with contextlib.suppress(DecodeError):
        list(dump_snapshot(data, schema))
    snapshot, rows = _agreed(
        data, lambda: reference.decode(data, schema), lambda: fast.decode(data), lambda: arrays.decode([data])
    )
    if snapshot is None:
        return None
    parts = list(reference.walk(data, schema))
    filled = dict.fromkeys((block.name for block in schema.blocks), 0)
    for read in (part for part in parts if isinstance(part, reference.RawRecord)):
        layout = read.layout
        if isinstance(layout, Block):
            _check_row(rows[0][layout.name][filled[layout.name]] if layout.many else rows[0][layout.name], read)
            filled[layout.name] += 1
        else:
            _check_row(rows[0], read)
    assert filled == {name: rows[0][f"{name}_count"] for name in filled}, data.hex()
    encoded = fast.encode(snapshot)
    assert encoded == reference.encode(snapshot, schema) == arrays.encode(rows)[0], data.hex()
    skipped = any(isinstance(part, reference.Prefix) and not part.block for part in parts)
    assert fast.decode(encoded) == snapshot if skipped else encoded == data, data.hex()
    return snapshot  # type: ignore[no-any-return]


def agreed_command(data: bytes, schema: Schema) -> Any:
    fast, arrays = codec_for(schema), array_codec_for(schema)
    with contextlib.suppress(DecodeError):
        list(dump_command(data, schema))
    command, rows = _agreed(
        data,
        lambda: reference.decode_command(data, schema),
        lambda: fast.decode_command(data),
        lambda: arrays.decode_commands([data]),
    )
    if command is not None:
        own, *blocks = (part for part in reference.walk_command(data, schema) if isinstance(part, reference.RawRecord))
        for read in (own, *blocks):
            _check_row(rows[0], read)
        sent = fast.encode_command(command)
        assert sent == reference.encode_command(command, schema), data.hex()
        assert sent == arrays.encode_commands(rows)[0] == command_bytes_from_json(to_json(command), schema), data.hex()
        some_idle = any(all(set(read.raw[f.name]) == {f.idle} for f in read.layout.fields) for read in blocks)
        assert fast.decode_command(sent) == command if some_idle else sent == data, data.hex()
    return command


def _outcome(decode: Callable[[], Any]) -> Any:
    try:
        return decode()
    except DecodeError as error:
        return error


def _agreed(data: bytes, *decoders: Callable[[], Any]) -> tuple[Any, Any]:
    slow, fast, rows = map(_outcome, decoders)
    # By repr, because 1, 1.0 and True are equal, and so are a choice and its name.
    assert repr(slow) == repr(fast), data.hex()
    if isinstance(slow, DecodeError):
        assert repr(rows) == repr(slow), data.hex()
        assert 0 <= slow.offset <= len(data), data.hex()
        return None, None
    assert not isinstance(rows, DecodeError), data.hex()
    return slow, rows


def _check_row(row: Any, read: reference.RawRecord) -> None:
    for field in read.layout.fields:
        if field.name in row.dtype.names:
            wanted = [NONE if raw == field.absent else raw for raw in read.raw[field.name]]
            assert np.ravel(row[field.name]).tolist() == wanted, f"{read.layout.name}.{field.name}"
