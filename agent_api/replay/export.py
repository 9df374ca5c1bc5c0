"""An export is what one viewer saw and did, as JSON Lines or arrays, for analysis and imitation learning."""

from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from fusewire.agent_api.replay.format import ReplayError
from fusewire.agent_api.replay.reader import Replay
from fusewire.codec import codec_for
from fusewire.files.output import ORDINARY, check_destination, check_suffix, create_file


def write_json_lines(replay: Replay, seat: int | None, out: BinaryIO) -> None:
    codec, encoder = codec_for(replay.schema), msgspec.json.Encoder()
    for moment in replay.moments(seat):
        with replay.naming_errors():
            snapshot = moment.snapshot and codec.decode(moment.snapshot)
            command = moment.command and codec.decode_command(moment.command)
        out.write(
            encoder.encode({"tick": moment.tick, "snapshot": snapshot, "command": command, "debug": moment.debug})
            + b"\n"
        )


def arrays(replay: Replay, seat: int | None) -> dict[str, Any]:
    """Return the snapshots and commands as rows of raw integers, laid out as in `protocol.rows`.

    For a seat, row n of `commands` is what the game applied after row n of `snapshots`. The match's last
    snapshot has none, and is left out.
    """
    from fusewire.codec.arrays import array_codec_for  # Numba is slow to load, and JSON does not need it

    codec = array_codec_for(replay.schema)
    pairs = [each for each in replay.moments(seat) if each.snapshot and (each.command or seat is None)]
    with replay.naming_errors():
        found = {"snapshots": codec.decode([each.snapshot for each in pairs if each.snapshot])}
        if seat is not None:
            found["commands"] = codec.decode_commands([each.command for each in pairs if each.command])
    return {**found, "schema_json": np.array(replay.opening.schema_json)}


def check_export(source: Path, path: Path, *, overwrite: bool) -> None:
    """Refuse a bad destination. This is called first, since a slim replay takes a while to fill."""
    if path.exists() and source.exists() and path.samefile(source):
        raise ReplayError(f"{str(path)!r} is the replay itself: choose another name")
    check_suffix(path, "JSON Lines or arrays", ".jsonl", ".ndjson", ".npz")
    check_destination(path, overwrite=overwrite)


def export_to_file(replay: Replay, seat: int | None, path: Path, *, overwrite: bool) -> None:
    """Write arrays if the name ends in .npz, and otherwise JSON Lines. An export that fails leaves nothing."""
    try:
        with create_file(path, overwrite=overwrite, mode=ORDINARY) as out:
            if path.suffix.lower() == ".npz":
                np.savez_compressed(out, **arrays(replay, seat))
            else:
                write_json_lines(replay, seat, out)
    except OSError as error:
        raise ReplayError(f"cannot write {str(path)!r}: {error.strerror}") from None
