"""The codec beside protobuf, MessagePack, FlatBuffers and JSON, on snapshots from real matches.

python benchmarks/codec_speed.py [--scale] [--json]
"""

import gc
import statistics
import sys
import time

import msgspec
import peer_formats as peers
from corpus import real_snapshots
from table import case, race, report

from fusewire.codec import decode, encode
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol.defusal import SCHEMA

SNAPSHOTS, BATCH, PASSES = 8192, 1024, 15


def microseconds(jobs, items):
    """For each job, its median pass over all items. The jobs take turns, so that they share the machine's moods."""
    gc.disable()  # its passes would cost the peers far more than us
    passes = {name: [] for name in jobs}
    for _ in range(PASSES):
        for name, job in jobs.items():
            began = time.thread_time()
            job()
            passes[name].append((time.thread_time() - began) * 1e6 / items)
    gc.enable()
    return {name: statistics.median(each) for name, each in passes.items()}


def reading(parse, read, messages):
    def job():
        for message in messages:
            read(parse(message))

    return job


def singles(snapshots):
    floats = [peers.content(decode(each), quantised=False) for each in snapshots]
    message, struct = peers.protobuf_class(quantised=False), peers.msgspec_class()
    read = peers.field_reader("seen.{} is not None")
    jobs = {
        "ours": reading(decode, read, snapshots),
        "protobuf": reading(
            message.FromString,
            peers.field_reader("seen.HasField('{}')"),
            [message(**each).SerializeToString() for each in floats],
        ),
        "msgspec": reading(
            msgspec.msgpack.Decoder(struct).decode,
            read,
            [msgspec.msgpack.encode(peers.positional(each)) for each in floats],
        ),
    }
    took, path = microseconds(jobs, len(snapshots)), "Decode one snapshot and read every field"
    yield race(path, took["ours"], "protobuf", took["protobuf"], "µs", lower_wins=True)
    yield race(path, took["ours"], "msgspec, in C", took["msgspec"], "µs", lower_wins=True)

    jobs = {
        "ours": reading(encode, id, list(map(decode, snapshots))),
        "protobuf": reading(lambda each: message(**each).SerializeToString(), id, floats),
    }
    took = microseconds(jobs, len(snapshots))
    yield race("Encode one snapshot", took["ours"], "protobuf", took["protobuf"], "µs", lower_wins=True)


def in_batches(convert, items, size=BATCH):
    parts = [items[start : start + size] for start in range(0, len(items), size)]

    def job():
        for part in parts:
            convert(part)

    return job


def batches(snapshots):
    codecs = {"ours": array_codec_for(SCHEMA), "msgspec": peers.MsgspecBatches(), "protobuf": peers.ProtobufBatches()}
    rows = codecs["ours"].decode(snapshots)
    messages = {name: codec.encode(rows) for name, codec in codecs.items()}
    assert all(codec.decode(messages[name]).tobytes() == rows.tobytes() for name, codec in codecs.items())
    ways = {
        f"Decode {BATCH:,} snapshots to arrays": {
            name: in_batches(each.decode, messages[name]) for name, each in codecs.items()
        },
        f"Encode {BATCH:,} snapshots from arrays": {
            name: in_batches(each.encode, rows) for name, each in codecs.items()
        },
    }
    for path, jobs in ways.items():
        took = microseconds(jobs, len(rows))
        ours, best = took.pop("ours"), min(took, key=took.get)
        yield race(path, ours, best, took[best], "µs each", lower_wins=True)


def sizes(snapshots):
    decoded = list(map(decode, snapshots))
    floats, integers = ([peers.content(each, quantised=way) for each in decoded] for way in (False, True))
    with_floats, with_integers = peers.protobuf_class(quantised=False), peers.protobuf_class(quantised=True)
    formats = [
        ("protobuf, floats", [with_floats(**each).SerializeToString() for each in floats]),
        ("protobuf, quantised", [with_integers(**each).SerializeToString() for each in integers]),
        ("MessagePack, quantised", [msgspec.msgpack.encode(peers.positional(each)) for each in integers]),
        ("FlatBuffers, quantised", list(map(peers.flatbuffer, integers))),
        ("JSON, quantised", [msgspec.json.encode(peers.positional(each)) for each in integers]),
    ]
    ours = statistics.fmean(map(len, snapshots))
    for name, messages in formats:
        yield race("Mean snapshot size", ours, name, statistics.fmean(map(len, messages)), "bytes", lower_wins=True)


def scale():
    arrays = array_codec_for(SCHEMA)
    for seats in (2, 16):
        snapshots, title = real_snapshots(2048, seats, seed=50), f"{seats // 2}v{seats // 2}"
        decoded = list(map(decode, snapshots))
        took = microseconds({"decode": reading(decode, id, snapshots), "encode": reading(encode, id, decoded)}, 2048)
        for way, each in took.items():
            yield case(f"`{way}`, one {title} snapshot", each, "µs")
    for size in (1, 16):
        took = microseconds({"decode": in_batches(arrays.decode, snapshots, size)}, len(snapshots))
        yield case(f"Decode to arrays, {title}, {size} at a time", took["decode"], "µs each")


def races():
    snapshots = real_snapshots(SNAPSHOTS)
    for part in (singles, batches, sizes):
        yield from part(snapshots)


if __name__ == "__main__":
    report(scale() if "--scale" in sys.argv else races())
