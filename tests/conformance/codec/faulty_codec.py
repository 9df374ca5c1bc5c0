"""Our codec with one fault, which the argument names."""

import json
import math
import os
import subprocess
import sys
import time
import types
from pathlib import Path

import msgspec

from fusewire.codec import codegen
from fusewire.conformance.codec.testee import fast_codec, serve
from fusewire.protocol import DecodeError, quantise
from fusewire.protocol.defusal import SCHEMA

fault = sys.argv[1]
ROUNDINGS = {
    "half-even": lambda shifted: round(shifted - 0.5),
    "half-away": lambda shifted: math.floor(shifted) if shifted >= 0.5 else math.ceil(shifted - 1),
    "toward-zero": lambda shifted: int(shifted - 0.5),
}
if fault in ROUNDINGS:  # inside the real quantiser, which the vectors must not depend on
    quantise.math = codegen.math = types.SimpleNamespace(floor=ROUNDINGS[fault], fmod=math.fmod)
    quantise._rounder.cache_clear()
right_decode, right_encode = fast_codec(SCHEMA)


def changed(value, change):
    if isinstance(value, dict):
        return {key: changed(each, change) for key, each in value.items()}
    return [changed(each, change) for each in value] if isinstance(value, list | tuple) else change(value)


def block_ids(data):
    at = SCHEMA.header.size
    while at + 1 < len(data):
        yield data[at]
        at += 2 + data[at + 1]


def decode(data):
    if fault == "chokes-on-unknown-blocks" and set(block_ids(data)) - {block.id for block in SCHEMA.blocks}:
        raise DecodeError("block", "id", 0, "is unknown")
    try:
        snapshot = msgspec.to_builtins(right_decode(data))
    except DecodeError as error:
        if fault == "crashes-to-refuse":
            sys.exit("index out of range")
        if fault == "accepts-truncation" and error.offset == len(data):
            return {}
        if fault == "accepts-trailing-bytes" and error.field == "block_count" and error.offset < len(data):
            return {}
        raise
    if fault == "zero-for-withheld":
        snapshot["bomb"] = changed(snapshot["bomb"], lambda value: 0 if value is None else value)
    if fault == "multiplies-by-the-step":
        snapshot["sites"][0]["min_x"] = round(snapshot["sites"][0]["min_x"] * 10) * 0.1
    if fault == "integers-for-flags":
        return changed(snapshot, lambda value: int(value) if isinstance(value, bool) else value)
    if fault == "drops-unknown-kinds":
        snapshot["events"] = [event for event in snapshot["events"] if isinstance(event["kind"], str)]
    if fault == "lacks-bodies":
        snapshot.pop("bodies", None)
    if fault == "lacks-the-last-sound" and "sounds" in snapshot:
        snapshot["sounds"] = changed(snapshot["sounds"], lambda value: 8 if value == "beep" else value)
    return snapshot


def encode(values):
    if fault == "clamps-yaw" and values.get("yaw") is not None:
        values["yaw"] = min(max(values["yaw"], 0), 359.99)
    if fault == "clamps-the-stick" and values.get("move_x") is not None:
        values["move_x"] = min(max(values["move_x"], -1), 1)
    if values == {"fire": True}:
        break_down()
    return right_encode(values)


def break_down():
    if fault == "crash":
        os.abort()
    if fault == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
        Path(sys.argv[2]).write_text(json.dumps([os.getpid(), child.pid]))
        time.sleep(120)
    if fault == "flood":
        for _ in range(1000):
            os.write(1, b"x" * 65536)
    if fault == "garbage":
        os.write(2, b"\x1b[2J\x00</failure>]]>\xef\xbf\xbf&\n")
        os.write(1, b"\x1b]0;title\x07\xff<![CDATA[\n")
    if fault == "wrong-id":
        print('{"id": 0, "ok": ""}', flush=True)


if fault == "windows":
    sys.stdout.reconfigure(encoding="utf-8-sig", newline="\r\n")
serve(decode, encode)
