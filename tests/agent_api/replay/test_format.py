"""A second reader, which follows only "The file" in docs/replays.md, agrees with ours."""

import hashlib
import json
import re
import struct
import zlib
from pathlib import Path

import msgspec
import pytest
import zstandard

from fusewire.agent_api.replay import Replay
from fusewire.codec import decode
from support import ROOT, play_json

PAGE = (ROOT / "docs/replays.md").read_text()
SECTIONS = {1: "The opening", 2: "A chunk", 3: "The closing"}
TYPES = {"str": str, "int": int, "bin": bytes, "bool": bool, "nil": type(None), "array": list, "map": dict}
STORED = [Path(__file__).with_name("format_1.fwr"), *sorted((ROOT / "tests/ladder/format_1/replays").iterdir())]


def documented_types(kind):
    section = PAGE.partition(f"### {SECTIONS[kind]}\n")[2].partition("\n#")[0]
    rows = re.findall(r"^\| `(\w+)` \| (\w+)(?: or (\w+))?", section, re.MULTILINE)
    return {key: [TYPES[name] for name in names if name] for key, *names in rows}


def records(data, version):
    at = 18
    while at < len(data):
        kind, first, last, length, payload_crc, prefix_crc = struct.unpack_from("<B5I", data, at)
        payload = data[at + 21 : at + 21 + length]
        assert (zlib.crc32(data[at : at + 17]), zlib.crc32(payload)) == (prefix_crc, payload_crc)
        content, types = msgspec.msgpack.decode(zstandard.decompress(payload)), documented_types(kind)
        if version == 1:
            content = {1: {"ranked": False}, 2: {}, 3: {"forfeits": []}}[kind] | content
        assert content.keys() == types.keys()
        assert all(type(value) in types[key] for key, value in content.items())
        if kind == 2:
            ticks = [item[0] for key in ("steps", "hashes", "debug") for item in content[key]]
            ticks += [tick for own, _, _ in content["viewers"].values() for tick in own]
            assert (first, last) == (min(ticks), max(ticks))
        else:
            assert first == last == content.get("ticks", 0)
        if kind == 3:
            assert content["digest"] == hashlib.sha256(data[:at]).digest()
        yield kind, content
        at += 21 + length


def read(data):
    """The format, the opening, the closing, and each viewer's snapshots, commands and debug bytes by tick."""
    signature, version = struct.unpack_from("<16sH", data)
    kinds, (opening, *chunks, closing) = zip(*records(data, version), strict=True)
    assert (signature, kinds) == (b"FUSEWIRE REPLAY\n", (1, *[2] * len(chunks), 3))
    size, end = json.loads(opening["schema_json"])["command"]["size"], 0
    snapshots, commands, debug = {}, {}, {}
    for chunk in chunks:
        for tick, ticks, given in chunk["steps"]:
            assert tick == end
            end += ticks
            for seat in range(opening["seats"]):
                commands[seat, tick] = given[seat * size : (seat + 1) * size] if version == 1 else given[seat]
        for viewer, shown in chunk["viewers"].items():
            for tick, snapshot, marks in zip(*shown, strict=True):
                snapshots[viewer, tick] = snapshot
                sent_tick, _, _, acknowledged_tick, _, _ = struct.unpack("<6q", marks)
                assert acknowledged_tick <= sent_tick <= tick
        for tick, seat, note in chunk["debug"]:
            debug.setdefault((seat, tick), []).append(note)
        assert all(len(digest) == 32 for _, digest in chunk["hashes"])
    assert end == closing["ticks"]
    return version, opening, closing, (snapshots, commands, debug)


def agreed(path):
    version, opening, closing, by_tick = read(path.read_bytes())
    with Replay(path) as replay:
        assert [opening, closing] == msgspec.to_builtins([replay.opening, replay.closing], builtin_types=[bytes])
        viewers = range(-1, replay.opening.seats)
        moments = [(viewer, each) for viewer in viewers for each in replay.moments(None if viewer < 0 else viewer)]
    for name, found in zip(("snapshot", "command", "debug"), by_tick, strict=True):
        assert found == {(viewer, each.tick): value for viewer, each in moments if (value := getattr(each, name))}
    return version, closing, *by_tick


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem[:8])
def test_format_1(path):
    assert agreed(path)[0] == 1


def test_format_2(tmp_path):
    result = play_json("--seats", 2, "--rounds", 1, "--seed", 1, "--record", tmp_path / "match.fwr")
    version, closing, snapshots, commands, debug = agreed(tmp_path / "match.fwr")
    assert (version, closing["state_hash"], closing["score"]) == (2, result["state_hash"], result["score"])
    assert all(decode(snapshot).tick == tick for (_, tick), snapshot in snapshots.items())
    assert all((snapshots, commands, debug))
